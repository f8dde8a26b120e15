"""Finished pictures of expressions: smoothed, and in a palette's colours."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image

from ..errors import check_whole
from ..imaging.files import Pixels
from ..imaging.oklab import from_oklab, levels, to_oklab
from ..language.language import Language
from ..primitives.meaning import meanings_of
from ..primitives.probes import CallStyle
from ..programs.program import Program
from .domain import MAX_POINTS, Domain
from .rewrite import PIXELS

MOST_SAMPLES = 8
_BAND_POINTS = 2**22
# Gives some rows of one frame.
_Source = Callable[[int | None, slice], Image.Image]


def _ramp(paints: Sequence[str]) -> Pixels:
    """Return 256 colours that run through the paints from the darkest to the lightest."""
    lab = to_oklab(levels(paints))
    lab, places = lab[:, np.argsort(lab[0], kind="stable")], np.linspace(0, 255, len(paints))
    steps = np.array([np.interp(range(256), places, each) for each in lab])
    return np.rint(255 * from_oklab(steps).T).astype(np.uint8)


class Pictures:
    """Draws at `shape`: rows, columns and perhaps frames. A pixel is the mean of `samples`² points.

    With `paints`, a picture's darkest points get the darkest paint, and its lightest the lightest.
    """

    def __init__(
        self,
        language: Language,
        shape: Sequence[int],
        limits: Sequence[float],
        backend: str,
        samples: int = 1,
        paints: Sequence[str] = (),
    ) -> None:
        check_whole("the samples along a pixel's side", samples, 1, MOST_SAMPLES)
        self.shape, self.samples, self.ramp = shape, samples, _ramp(paints) if paints else None
        grid = (shape[0] * samples, shape[1] * samples, *shape[2:])
        self.domain = Domain(language, grid, limits, backend, MAX_POINTS * samples**2)
        # A primitive that reads the whole grid gives other values on a part of it.
        self.at_once = any(meaning.style is CallStyle.WHOLE for meaning in meanings_of(language))

    def _source(self, program: Program) -> _Source:
        packing = self.domain.all_pointwise([program], 3, PIXELS)
        whole = self.domain.evaluator().pictures(packing)[0] if self.at_once else None

        def part(at: int | None, rows: slice) -> Image.Image:
            if whole is not None:
                return Image.fromarray(whole[rows] if at is None else whole[rows, :, at])
            points = self.domain.evaluator(at=at, rows=rows).pictures(packing)[0]
            return Image.fromarray(points if at is None else points[:, :, 0])

        return part

    def _palette(self, part: _Source, frames: Sequence[int | None]) -> Pixels | None:
        """Return the colour for each grey. One table serves all frames, or they would flicker."""
        if self.ramp is None:
            return None
        rows = slice(0, None, 1 if self.at_once else math.ceil(self.domain.shape[0] / 64))
        greys = [part(at, rows).convert("L") for at in frames[:: math.ceil(len(frames) / 8)]]
        low, high = np.percentile(np.array(greys), [0.5, 99.5])
        return self.ramp[np.rint(np.interp(range(256), (low - 0.5, high + 0.5), (0, 255))).astype(int)]

    def frames(self, program: Program) -> Iterator[Image.Image]:
        """Yield the one picture, or one for each frame."""
        part, (height, width) = self._source(program), self.shape[:2]
        frames: Sequence[int | None] = range(self.shape[2]) if self.shape[2:] else [None]
        palette = self._palette(part, frames)
        step = max(1, _BAND_POINTS // (width * self.samples**2))
        for at in frames:
            picture = Image.new("RGB", (width, height))
            for top in range(0, height, step):
                band = part(at, slice(top * self.samples, (top + step) * self.samples))
                if palette is not None:
                    band = Image.fromarray(palette[np.asarray(band.convert("L"))])
                picture.paste(band.reduce(self.samples), (0, top))
            yield picture
