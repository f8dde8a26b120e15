"""A photo set up for painting in one style's settings: from a Program to its marks, and on to a picture.

Three things go into a painting, each far cheaper than the one before: the photo's `Analysis`, the
`Layout` of sites, and one individual's `Plan`. An easel joins the first two, and makes the third.
"""

import copy
import functools
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ...backends.choice import Cost, check_backend
from ...backends.instructions import instructions_of
from ...backends.threads import spread_map
from ...errors import InputError, check_whole
from ...imaging.counts import Packed
from ...imaging.oklab import to_oklab
from ...language.language import Language
from ...language.painting import ALL_TERMINALS, LAYERS, WITH_FOCUS
from ...programs.program import Program
from ..colors.mixing import pairs_table, pigments
from ..colors.palettes import Colors
from ..colors.recoloring import accents
from ..layout.layers import Layout
from ..layout.sites import ACCENT, OWN, site_pixels
from ..marks.atlas import make_atlas, texture_of
from ..marks.brushes import Brush
from ..marks.medium import Medium, amounts
from ..photo.analysis import Analysis
from ..photo.subject import check_mask_counts
from ..planning.coverage import CoveragePlanner
from ..planning.plan import Habits, Plan, Prepared, plan_in_passes, with_spare
from ..planning.split import Stages, pixel_leaves, stages
from ..planning.terminals import PHOTO_TERMINALS, Terminals
from ..raster.cpu import Kit, Strokes, paint_rows
from ..settings.declarations import BY_COVERAGE, Settings
from .rendering import Rendering

_SECONDS_PER_PIXEL = 1e-8
# An easel takes what depends only on the photo, settings, colours and seed from a twin that is still in use.
_IN_USE: "weakref.WeakValueDictionary[Any, Easel]" = weakref.WeakValueDictionary()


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
        if analysis.mask is not None:
            check_mask_counts(settings)
        check_whole("seed", seed, 0, 2**32 - 1)
        self.photo, self.is_grey = (
            analysis.photo,
            bool(settings.keep_grey and colors == Colors() and analysis.is_grey),
        )
        analysis = analysis.leveled(*analysis.levels(settings.levels)) if settings.levels else analysis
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
        twin = _IN_USE.get(key := (analysis, settings, colors, seed))
        self.terminals: Terminals = twin.terminals if twin else Terminals(analysis, settings, colors, seed)
        self.layout: Layout = (
            twin.layout if twin else Layout.of(analysis, settings, seed, colors, self.terminals.colors)
        )
        self.paints: tuple[str, ...] = twin.paints if twin else colors.paints
        # The program's brushes, and then the layout's own.
        self.shapes = (*brushes, *self.layout.shapes)
        if settings.pigments and not self.paints:
            aim = np.moveaxis(self.terminals.aim_pixels, 2, 0) / 255
            self.paints = pigments(aim, 0.2 + analysis.care * settings.focus, settings.pigments)
        self._leaves, self.working = pixel_leaves(settings), self.kit(settings.size)
        sites, values, groups = twin.prepared[:3] if twin else self._sites_values_and_groups()
        self.prepared: Prepared = Prepared(
            sites,
            values,
            groups,
            self.layout.guide,
            self.working.atlas.levels,
            self.working.amounts,
            pairs_table(self.paints),
        )
        self._layers = 1 + int(self.prepared.groups[:, 2].max())
        self._planner = None
        if settings.placement in BY_COVERAGE:
            self._planner = CoveragePlanner(self.instructions, self.prepared, self.layout, settings, brushes)
        _IN_USE.setdefault(key, self)

    def _sites_values_and_groups(self) -> tuple[Any, Any, Any]:
        layers, counts = np.array([(layer, sites.shape[1]) for layer, sites in self.layout.groups]).T
        ends = np.cumsum(counts)
        spare = (0, with_spare(ends[-1]) - ends[-1])
        sites = np.concatenate([each.sites for each in self.layout.groups], axis=1)
        # A drawing of a white picture may have no sites.
        sites = np.pad(sites, ((0, 0), spare), "edge" if ends[-1] else "constant")
        values = np.empty((len(ALL_TERMINALS), sites.shape[1]), np.float32)
        values[: len(WITH_FOCUS)] = self.terminals.values[:, *site_pixels(sites, self.analysis)]
        values[PHOTO_TERMINALS] += sites[OWN : OWN + 3]
        lab = to_oklab(self.terminals.colors) if self.colors != Colors() else self.analysis.lab
        found = self.layout.terminals(self.analysis, lab, sites, np.pad(np.repeat(layers, counts), spare))
        for name, value in found.items():
            values[ALL_TERMINALS.index(name)] = value
        sites[ACCENT : ACCENT + 3] = accents(
            values[PHOTO_TERMINALS], self.colors, np.random.RandomState([self.seed, 2])
        )
        return sites, values, np.column_stack([ends - counts, ends, layers])

    def kit(self, size: int) -> Kit:
        settings = self.settings
        atlas = make_atlas(self.shapes, settings.stroke_length * size, texture_of(settings))
        numbers = amounts(settings, len(self.brushes), self.is_grey, self.paints != self.colors.paints)
        return Kit(
            self.instructions, Medium.of(settings, bool(self.paints)), numbers, atlas, size != settings.size
        )

    def plan(self, program: Program, for_card: bool = False) -> tuple[Stages, Plan]:
        split = stages(program, self.language, self._leaves, self._layers, for_card)
        return split, self._planner(split) if self._planner else plan_in_passes(
            self.instructions, self.prepared, split
        )

    def with_sites(self, prepared: Prepared) -> "Easel":
        """Return an easel that lays its strokes there instead."""
        other = copy.copy(self)
        other.prepared, other._planner, other._layers = prepared, None, len(LAYERS)
        return other

    def strokes(self, program: Program, width: int, height: int, kit: Kit, for_card: bool = False) -> Strokes:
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
        job = self.strokes(program, self.width, self.height, self.working)
        picture = np.empty(self.terminals.planes.shape[1:], np.int32)
        paint_rows(self.working, job, self.terminals.planes, self.width, 0, self.height, picture)
        return picture, job.habits

    @functools.cached_property
    def _card_canvas(self) -> Any:
        from ..raster.cuda import CardCanvas

        canvas = CardCanvas(self.working)
        canvas.show(self.terminals.planes, 0, range(len(self.terminals.planes)))
        return canvas

    def paint_on_card(self, programs: Sequence[Program]) -> tuple[Any, list[Habits]]:
        """Plan on the CPU's threads and paint at the working size; the pictures stay on the card."""
        jobs = spread_map(
            lambda each: self.strokes(each, self.width, self.height, self.working, True), programs, 2e-4
        )
        return self._card_canvas.paint(jobs), [job.habits for job in jobs]

    def render(self, program: Program, size: int | None = None) -> Image.Image:
        """Paint with a long side of `size`. At the working size this is the picture that is scored."""
        return Rendering(self, program, size).picture()
