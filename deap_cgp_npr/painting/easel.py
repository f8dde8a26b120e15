"""A photo set up for painting: from a Program to its strokes, and from those to a picture."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..backends.choice import check_backend, on_best_backend
from ..backends.instructions import instructions_of
from ..backends.threads import spread_map
from ..errors import InputError, check_whole
from ..imaging.counts import Packed, padded
from ..imaging.files import Pixels, fitted
from ..language.language import Language
from ..language.painting import TERMINALS, WITH_FOCUS
from ..programs.program import Program
from .atlas import make_atlas
from .brushes import Brush
from .coverage import CoveragePlanner
from .cpu import Palette, Strokes, paint_rows
from .medium import Medium, amounts
from .plan import PassPlanner, Plan
from .settings import Settings
from .stages import pixel_leaves, stages
from .terminals import Terminals

MAX_OUTPUT_SIZE = 20_000
_BAND_PIXELS = 400_000
_SECONDS_PER_PIXEL = 1e-8


def check_output_size(size: int) -> None:
    check_whole("the output size", size, 1, MAX_OUTPUT_SIZE)


class Easel:
    """Everything about a painting but its program."""

    def __init__(
        self,
        photo: Pixels,
        settings: Settings,
        brushes: tuple[Brush, ...],
        seed: int,
        language: Language,
        backend: str,
        mask: Image.Image | None = None,
    ) -> None:
        check_backend(backend)
        check_whole("seed", seed, 0, 2**32 - 1)
        if language.inputs not in (TERMINALS, WITH_FOCUS):
            raise InputError(
                "a painting's primitive set must begin as primitive_set('painting'); add to that"
            )
        if mask is not None and not settings.focus:
            raise InputError("a mask does nothing where focus is 0; set focus, or choose another preset")
        self.settings, self.brushes, self.seed = settings, brushes, seed
        self.language, self.backend, self.instructions = language, backend, instructions_of(language)
        if None in self.instructions:
            name = language.operations[self.instructions.index(None)].name
            raise InputError(
                f"the primitive {name!r} cannot be compiled, and Python is too slow to paint; write it for "
                "one pixel, with arithmetic, `if`, `try`, math and loops of a fixed length"
            )
        # NumPy promises that RandomState's numbers never change, and stored styles depend on them.
        random = np.random.RandomState(seed)
        self.terminals = terminals = Terminals(photo, settings, random.uniform(), mask)
        self.width, self.height = terminals.width, terminals.height
        self._leaves, self._working = pixel_leaves(settings), self._palette(settings.size)
        self.planner = (
            PassPlanner(terminals, settings, language, self._working.instructions, random)
            if settings.placement == "passes"
            else CoveragePlanner(terminals, settings, self._working.instructions, random, brushes)
        )

    def _palette(self, size: int) -> Palette:
        settings = self.settings
        atlas = make_atlas(self.brushes, settings.stroke_length * size, settings.relief > 0)
        return Palette(
            self.instructions, Medium.of(settings), amounts(settings), atlas, size != settings.size
        )

    def plan(self, program: Program) -> Plan:
        return self.planner(stages(program, self.language, self._leaves))

    def _strokes(self, program: Program, width: int, height: int, palette: Palette) -> Strokes:
        split = stages(program, self.language, self._leaves)
        plan = self.planner(split)
        return Strokes(
            split, plan.strokes, plan.placed(width, height, palette.atlas, palette.amounts), plan.outputs
        )

    def seconds(self, pixels: int | None = None) -> float:
        """Return roughly how long one thread takes to paint that many pixels, or the working size."""
        return (pixels or self.width * self.height) * _SECONDS_PER_PIXEL + min(
            self.settings.strokes, 20_000
        ) * 1e-7

    def paint(self, program: Program) -> Packed:
        """Paint at the working size, on the calling thread."""
        job = self._strokes(program, self.width, self.height, self._working)
        picture = np.empty(self.terminals.planes.shape[1:], np.int32)
        paint_rows(self._working, job, self.terminals.planes, self.width, 0, self.height, picture)
        return picture

    @functools.cached_property
    def _card_canvas(self) -> Any:
        from .cuda import CardCanvas

        return CardCanvas(self._palette(self.settings.size), self.terminals.planes, 0)

    def paint_on_card(self, programs: Sequence[Program]) -> Any:
        """Plan on the CPU's threads and paint at the working size; the pictures stay on the card."""
        return self._card_canvas.paint(
            spread_map(
                lambda program: self._strokes(program, self.width, self.height, self._working), programs, 2e-4
            )
        )

    def render(self, program: Program, size: int | None = None, strokes: int | None = None) -> Image.Image:
        """Paint with a long side of `size`, or only the first `strokes` of that painting.

        At the working size this is the picture that is scored. Any other is painted band by band,
        so that the terminals are never held at full size.
        """
        size = self.settings.size if size is None else size
        check_output_size(size)
        width, height = fitted(*self.terminals.photo.size, size)
        return on_best_backend(
            self.backend,
            self.instructions,
            self.seconds(width * height),
            [program],
            lambda _, on_card: self._render(program, size, strokes, on_card),
        )[0]

    def _render(self, program: Program, size: int, strokes: int | None, on_card: bool) -> Image.Image:
        width, height = fitted(*self.terminals.photo.size, size)
        if on_card:
            from .cuda import CardCanvas
        palette = self._working if size == self.settings.size else self._palette(size)
        job = self._strokes(program, width, height, palette)
        job = job if strokes is None else job._replace(number=min(int(strokes), job.number))
        picture = np.empty(padded(width, height), np.int32)
        rows = max(16, _BAND_PIXELS // width) if palette.smooth else height

        def paint_band(top: int) -> None:
            bottom, planes = min(height, top + rows), self.terminals.planes
            if palette.smooth:
                planes = self.terminals.band(job.stages.pixel_terminals.tolist(), width, height, top, bottom)
            if on_card:
                picture[top:bottom] = (
                    CardCanvas(palette, planes, top).paint([job]).copy_to_host()[0, : bottom - top]
                )
            else:
                paint_rows(palette, job, planes, width, top, bottom, picture)

        spread_map(paint_band, range(0, height, rows), 0 if on_card else self.seconds(width * rows))
        return Image.frombytes(
            "RGB", (width, height), picture.data.cast("B"), "raw", "RGBX", picture.strides[0]
        )
