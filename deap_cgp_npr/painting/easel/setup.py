"""A photo set up for painting in one style's settings: from a Program to its marks, and on to a picture.

Three things go into a painting, each far cheaper than the one before: the photo's `Analysis`, the
`Layout` of sites, and one individual's `Plan`. An easel joins the first two, and makes the third.
"""

import copy
import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...backends.choice import Cost, check_backend
from ...backends.instructions import Instructions, instructions_of
from ...backends.threads import spread_map
from ...errors import InputError, check_whole
from ...imaging.counts import Packed
from ...imaging.files import Picture
from ...language.language import Language
from ...programs.program import Program
from ..colors.mixing import pairs_table, pigments
from ..colors.palettes import Colors
from ..colors.thinning import for_paints
from ..layout.layers import Layout
from ..layout.placement import Coverage, placement_of
from ..marks.atlas import make_atlas
from ..marks.brushes import Brush
from ..marks.medium import Medium, amounts
from ..marks.paint import paint_named
from ..photo.analysis import Analysis, analyzed
from ..photo.boxes import NO_FACES, Faces, read_faces
from ..photo.subject import check_boxes_count, check_mask_counts
from ..planning.course import SiteTables
from ..planning.coverage import coverage_planner
from ..planning.plan import MarkStatistics, Plan, plan_in_passes
from ..planning.split import SplitProgram, pixel_leaves, split_program
from ..planning.terminals import Terminals, site_terminals
from ..raster.cpu import paint_rows
from ..raster.materials import Materials, Strokes
from ..settings.declarations import Settings

_SECONDS_PER_PIXEL = 1e-8


@dataclass(frozen=True)
class Recipe:
    """All that a painting depends on, besides its photo and its program."""

    language: Language = dataclasses.field(repr=False)
    settings: Settings
    brushes: tuple[Brush, ...] = dataclasses.field(repr=False)
    colors: Colors = dataclasses.field(repr=False)
    seed: int

    def __post_init__(self) -> None:
        check_whole("seed", self.seed, 0, 2**32 - 1)

    @property
    def needs_faces(self) -> bool:
        """With no focus, they matter only to new colours, under which skin keeps its complexion."""
        return bool(self.settings.focus or self.colors.paints or self.colors.samples)

    def analysis(self, photo: Picture | Analysis, mask: Picture | None, faces: Faces) -> Analysis:
        """Return the photo's analysis at the working size. It has no faces unless they are needed."""
        order = read_faces(faces)
        check_boxes_count(order, self.settings)
        return analyzed(photo, self.settings.size, mask, order if self.needs_faces else NO_FACES)

    def easel(
        self,
        photo: Picture | Analysis,
        backend: str = "auto",
        mask: Picture | None = None,
        faces: Faces = "auto",
    ) -> Easel:
        return Easel(self.analysis(photo, mask, faces), self, backend)


def _compiled(language: Language) -> Instructions:
    if None in (instructions := instructions_of(language)):
        name = language.operations[instructions.index(None)].name
        raise InputError(
            f"the primitive {name!r} cannot be compiled, and Python is too slow to paint; write it for "
            "one pixel, with arithmetic, `if`, `try`, math and loops of a fixed length"
        )
    return instructions


class Easel:
    """A photo, prepared by a recipe. Its costly parts are in the analysis's cache, so a second is cheap."""

    def __init__(self, analysis: Analysis, recipe: Recipe, backend: str) -> None:
        check_backend(backend)
        settings, seed = recipe.settings, recipe.seed
        self.colors = colors = recipe.colors.at_strength(settings.color_strength)
        if colors.paints:
            settings = for_paints(settings, placement_of(settings).is_drawing)
        if analysis.mask is not None:
            check_mask_counts(settings)
        self.recipe, self.settings, self.backend = recipe, settings, backend
        self.language, self.instructions = recipe.language, _compiled(recipe.language)
        self.photo, self.width, self.height = analysis.photo, analysis.width, analysis.height
        self.is_grey = bool(settings.keep_grey and colors == Colors() and analysis.is_grey)
        if settings.levels:
            levels = analysis.cache.get(("levels", settings.levels), lambda: analysis.levels(settings.levels))
            analysis = analysis.leveled(*levels)
        analysis.find_faces_meanwhile()
        self.analysis, self.placement, cached = analysis, placement_of(settings), analysis.cache.get

        placed = settings.for_sites, colors, seed
        seen = placed, settings.vividness, settings.surface, settings.mix_paints
        terminals = cached(("terminals", seen), lambda: Terminals(analysis, settings, colors, seed))
        layout = cached(("layout", placed), lambda: Layout(analysis, settings, seed, terminals.colors))
        sites = cached(("sites", seen), lambda: site_terminals(analysis, terminals, layout, colors, seed))
        self.terminals, self.layout = terminals, layout
        self.paints = colors.paints or cached(("pigments", seen, settings.pigments), self._pigments)
        # The program's brushes, and then the layout's own.
        self.shapes = (*recipe.brushes, *self.layout.shapes)
        self.working, self._leaves = self.materials(settings.size), pixel_leaves(settings)
        pairs = pairs_table(self.paints, bool(colors.paints and settings.mix_paints))
        rest = self.layout.guide, self.working.atlas.levels, self.working.amounts, pairs
        self._plan_at(SiteTables(*sites, *rest), self.layout.coverage)

    def _plan_at(self, tables: SiteTables, coverage: Coverage | None) -> None:
        self.tables, self._layers = tables, 1 + int(tables.groups[:, 2].max())
        self._planner = (
            coverage_planner(self.instructions, tables, coverage, self.settings, self.recipe.brushes)
            if coverage
            else functools.partial(plan_in_passes, self.instructions, tables)
        )

    def _pigments(self) -> tuple[str, ...]:
        if not (count := self.settings.pigments):
            return ()
        aim = np.moveaxis(self.terminals.aim_pixels, 2, 0) / 255
        return pigments(aim, 0.2 + self.analysis.care * self.settings.focus, count)

    def materials(self, size: int) -> Materials:
        """Return the materials for a picture with that long side."""
        settings, recipe, longest = self.settings, self.recipe, self.settings.stroke_length * size
        texture = paint_named(settings.paint).texture(settings)
        key = "atlas", self.shapes, longest, texture
        atlas = self.analysis.cache.get(key, lambda: make_atlas(self.shapes, longest, texture))
        numbers = amounts(settings, len(recipe.brushes), self.is_grey, self.paints != recipe.colors.paints)
        medium = Medium.of(settings, bool(self.paints))
        return Materials(self.instructions, medium, numbers, atlas, size != settings.size)

    def plan(self, program: Program, for_card: bool = False) -> tuple[SplitProgram, Plan]:
        split = split_program(program, self.language, self._leaves, self._layers, for_card)
        return split, self._planner(split)

    def with_sites(self, tables: SiteTables) -> Easel:
        """Return an easel that lays its strokes there instead."""
        other = copy.copy(self)
        other._plan_at(tables, None)
        return other

    def strokes(
        self, program: Program, width: int, height: int, materials: Materials, for_card: bool = False
    ) -> Strokes:
        split, plan = self.plan(program, for_card)
        placed, statistics = plan.placed(width, height, materials.atlas)
        return Strokes(split, plan.count, placed, plan.uniforms, statistics)

    def seconds(self, pixels: int | None = None) -> float:
        """Return roughly how long one thread takes to paint that many pixels, or the working size."""
        strokes = self.settings.strokes * (1 + self.settings.touches)
        return (pixels or self.width * self.height) * _SECONDS_PER_PIXEL + min(strokes, 20_000) * 1e-7

    def cost(self, count: int) -> Cost:
        """Return that of so many paintings at the working size. The CPU plans a card's strokes too."""
        return Cost(count * self.seconds(), count * self.seconds(1))

    def paint(self, program: Program) -> tuple[Packed, MarkStatistics]:
        """Paint at the working size, on the calling thread; return the picture and the plan's statistics."""
        job = self.strokes(program, self.width, self.height, self.working)
        picture = np.empty(self.terminals.planes.shape[1:], np.int32)
        paint_rows(self.working, job, self.terminals.planes, self.width, 0, self.height, picture)
        return picture, job.statistics

    @functools.cached_property
    def _card_canvas(self) -> Any:
        from ..raster.cuda import CardCanvas

        canvas = CardCanvas(self.working)
        canvas.show(self.terminals.planes, 0, range(len(self.terminals.planes)))
        return canvas

    def paint_on_card(self, programs: Sequence[Program]) -> tuple[Any, list[MarkStatistics]]:
        """Plan on the CPU's threads and paint at the working size; the pictures stay on the card."""
        jobs = spread_map(
            lambda each: self.strokes(each, self.width, self.height, self.working, True), programs, 2e-4
        )
        return self._card_canvas.paint(jobs), [job.statistics for job in jobs]
