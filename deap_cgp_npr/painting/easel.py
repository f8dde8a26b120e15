"""A photo set up for painting in one style's settings: from a Program to its marks, and on to a picture.

Three things go into a painting, each far cheaper than the one before: the photo's `Analysis`, the
`Layout` of sites, and one individual's `Plan`. An easel joins the first two, and makes the third.
"""

import functools
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..backends.choice import Cost, check_backend, on_best_backend
from ..backends.instructions import instructions_of
from ..backends.threads import spread_map
from ..errors import InputError, check_whole
from ..imaging.counts import Packed, padded
from ..imaging.files import fitted
from ..imaging.oklab import to_oklab
from ..language.language import Language
from ..language.painting import ALL_TERMINALS, WITH_FOCUS
from ..programs.program import Program
from .analysis import Analysis
from .atlas import make_atlas
from .brushes import Brush
from .colors import Colors
from .coverage import CoveragePlanner
from .cpu import Kit, Strokes, paint_rows
from .layout import Layout
from .medium import Medium, amounts
from .mixing import pairs_table
from .plan import Habits, Plan, Prepared, plan_in_passes, with_spare
from .recoloring import accents
from .settings import Settings
from .sites import ACCENT, site_pixels
from .stages import Stages, pixel_leaves, stages
from .terminals import PHOTO_TERMINALS, Terminals

MAX_OUTPUT_SIZE = 20_000
_BAND_PIXELS = 400_000
_SECONDS_PER_PIXEL = 1e-8


def check_output_size(size: int) -> None:
    check_whole("the output size", size, 1, MAX_OUTPUT_SIZE)


class Easel:
    """Everything about a painting but its program."""

    def __init__(
        self,
        analysis: Analysis,
        settings: Settings,
        brushes: tuple[Brush, ...],
        colors: Colors,
        seed: int,
        language: Language,
        backend: str,
    ) -> None:
        check_backend(backend)
        if analysis.mask is not None and not settings.focus:
            raise InputError("a mask does nothing where focus is 0; set focus, or choose another preset")
        self.analysis, self.settings, self.brushes, self.colors, self.seed = (
            analysis,
            settings,
            brushes,
            colors,
            seed,
        )
        self.language, self.backend, self.instructions = language, backend, instructions_of(language)
        if None in self.instructions:
            name = language.operations[self.instructions.index(None)].name
            raise InputError(
                f"the primitive {name!r} cannot be compiled, and Python is too slow to paint; write it for "
                "one pixel, with arithmetic, `if`, `try`, math and loops of a fixed length"
            )
        self.width, self.height = analysis.width, analysis.height
        self.layout = Layout.of(analysis, settings, seed)
        self.terminals = Terminals(analysis, settings, colors, self.layout.constant)
        self._leaves, self._working = pixel_leaves(settings), self._kit(settings.size)
        self.prepared = self._prepare()
        self._layers = 1 + int(self.prepared.groups[:, 2].max())
        self._planner: Any = functools.partial(plan_in_passes, self.instructions, self.prepared)
        if settings.placement != "passes":
            self._planner = CoveragePlanner(self.instructions, self.prepared, self.layout, settings, brushes)

    def _prepare(self) -> Prepared:
        layers, counts = np.array([(layer, sites.shape[1]) for layer, sites in self.layout.groups]).T
        ends = np.cumsum(counts)
        spare = (0, with_spare(ends[-1]) - ends[-1])
        sites = np.pad(
            np.concatenate([each.sites for each in self.layout.groups], axis=1), ((0, 0), spare), "edge"
        )
        values = np.empty((len(ALL_TERMINALS), sites.shape[1]), np.float32)
        values[: len(WITH_FOCUS)] = self.terminals.values[:, *site_pixels(sites, self.analysis)]
        lab = to_oklab(self.terminals.colors) if self.colors != Colors() else self.analysis.lab
        found = self.layout.terminals(self.analysis, lab, sites, np.pad(np.repeat(layers, counts), spare))
        for name, value in found.items():
            values[ALL_TERMINALS.index(name)] = value
        sites[ACCENT : ACCENT + 3] = accents(
            values[PHOTO_TERMINALS], self.colors, np.random.RandomState([self.seed, 2])
        )
        groups = np.column_stack([ends - counts, ends, layers])
        return Prepared(
            sites,
            values,
            groups,
            self.layout.guide,
            self._working.atlas.levels,
            self._working.amounts,
            pairs_table(self.colors.paints),
        )

    def _kit(self, size: int) -> Kit:
        settings = self.settings
        atlas = make_atlas(self.brushes, settings.stroke_length * size, settings.relief > 0)
        medium = Medium.of(settings, bool(self.colors.paints))
        return Kit(self.instructions, medium, amounts(settings), atlas, size != settings.size)

    def plan(self, program: Program, for_card: bool = False) -> tuple[Stages, Plan]:
        split = stages(program, self.language, self._leaves, self._layers, for_card)
        return split, self._planner(split)

    def _strokes(
        self, program: Program, width: int, height: int, kit: Kit, for_card: bool = False
    ) -> Strokes:
        split, plan = self.plan(program, for_card)
        placed, habits = plan.placed(width, height, kit.atlas)
        return Strokes(split, plan.count, placed, plan.uniforms, habits)

    def seconds(self, pixels: int | None = None) -> float:
        """Return roughly how long one thread takes to paint that many pixels, or the working size."""
        strokes = self.settings.strokes * (1 + self.settings.touches)
        return (pixels or self.width * self.height) * _SECONDS_PER_PIXEL + min(strokes, 20_000) * 1e-7

    def cost(self, count: int) -> Cost:
        """Return that of so many paintings at the working size. The CPU plans a card's strokes too."""
        return Cost(count * self.seconds(), count * self.seconds(1))

    def paint(self, program: Program) -> tuple[Packed, Habits]:
        """Paint at the working size, on the calling thread; return the picture and the plan's habits."""
        job = self._strokes(program, self.width, self.height, self._working)
        picture = np.empty(self.terminals.planes.shape[1:], np.int32)
        paint_rows(self._working, job, self.terminals.planes, self.width, 0, self.height, picture)
        return picture, job.habits

    @functools.cached_property
    def _card_canvas(self) -> Any:
        from .cuda import CardCanvas

        canvas = CardCanvas(self._working)
        canvas.show(self.terminals.planes, 0, range(len(self.terminals.planes)))
        return canvas

    def paint_on_card(self, programs: Sequence[Program]) -> tuple[Any, list[Habits]]:
        """Plan on the CPU's threads and paint at the working size; the pictures stay on the card."""
        jobs = spread_map(
            lambda each: self._strokes(each, self.width, self.height, self._working, True), programs, 2e-4
        )
        return self._card_canvas.paint(jobs), [job.habits for job in jobs]

    def render(self, program: Program, size: int | None = None) -> Image.Image:
        """Paint with a long side of `size`. At the working size this is the picture that is scored."""
        return self.in_progress(program, size, [1.0])[0]

    def in_progress(self, program: Program, size: int | None, shares: Sequence[float]) -> list[Image.Image]:
        """Return the painting after each of those shares of its marks."""
        size = self.settings.size if size is None else size
        check_output_size(size)
        width, height = fitted(*self.analysis.photo.size, size)
        kit = self._working if size == self.settings.size else self._kit(size)

        def render(shares: Sequence[float], on_card: bool) -> list[Image.Image]:
            job = self._strokes(program, width, height, kit, on_card)
            numbers = sorted({round(share * job.number) for share in shares})
            return [self._render(job._replace(number=each), kit, width, height, on_card) for each in numbers]

        # Making the terminals for one picture, and moving them and it, takes as long as painting it.
        seconds = self.seconds(width * height)
        parts = on_best_backend(self.backend, self.instructions, Cost(seconds, seconds), shares, render)
        return [picture for part in parts for picture in part]

    def _render(self, job: Strokes, kit: Kit, width: int, height: int, on_card: bool) -> Image.Image:
        """Any size but the working one is painted band by band, so that no terminal is held at full size."""
        picture = np.empty(padded(width, height), np.int32)
        rows = max(16, _BAND_PIXELS // width) if kit.smooth else height

        read, canvas, turn = job.stages.pixel_terminals.tolist(), None, threading.Lock()
        if on_card:
            from .cuda import CardCanvas

            canvas = CardCanvas(kit)

        def paint_band(top: int) -> None:
            bottom, planes = min(height, top + rows), self.terminals.planes
            if kit.smooth:
                planes = self.terminals.band(read, width, height, top, bottom)
            if canvas is None:
                paint_rows(kit, job, planes, width, top, bottom, picture)
                return
            with turn:
                canvas.show(planes, top, read)
                picture[top:bottom] = canvas.paint([job]).copy_to_host()[0, : bottom - top]

        spread_map(paint_band, range(0, height, rows), self.seconds(width * rows))
        return Image.frombytes(
            "RGB", (width, height), picture.data.cast("B"), "raw", "RGBX", picture.strides[0]
        )
