"""Where strokes may go, layer by layer, and all about each place that no program changes."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...backends.threads import side_by_side
from ...compiling.memory import row_numbers
from ...imaging.files import fitted
from ..colors.palettes import Colors
from ..marks.brushes import Brush
from ..photo.analysis import Analysis
from ..photo.fields import Field, Points, at, blur, centered, edge_tensor, noise
from ..settings.declarations import BY_COVERAGE, MAX_STROKES, Settings
from .finish import finish
from .placements.hatching import drawing
from .placements.washes import washes
from .sites import (
    BODY,
    CALM,
    CARE,
    CHANCE,
    COVERAGE_CELLS,
    DETAIL,
    DIRECTION,
    FAINT,
    FREE,
    LENGTH,
    LINE,
    PICKED,
    PLAIN,
    PULL,
    RANK,
    SHAPE,
    SWIRL,
    TOUCH,
    Group,
    Sites,
    Y,
    cell_sites,
    find_flows,
    pass_sites,
    ranks,
    site_points,
    sites_at,
)

# What a long stroke reads at each pixel on its way.
Guide = row_numbers("FLOW*2 SWIRL*2 PULL FORMS*3 CONTOUR")
# A pass with strokes this long, as a share of the longest, is part of the body. Shorter than the
# second, it is laid over the touches.
_BODY_LENGTH, _UNDER_TOUCHES = 0.25, 0.1
_PLASTIC = 1.324717957244746


def _noise(analysis: Analysis, cell: float, random: np.random.RandomState) -> Field:
    return noise((analysis.height, analysis.width), cell * analysis.unit, random).astype(float)


def _swirl(analysis: Analysis, random: np.random.RandomState) -> Points:
    """Return a stream that winds across the picture and around eddies, as numbers of twice its angle."""
    rows = np.arange(analysis.height)[:, None] / analysis.unit
    stream = edge_tensor((_noise(analysis, 40, random) + rows / 130)[None]) + 1e-12
    return stream / np.abs(stream)


def _points(analysis: Analysis, sites: Sites) -> Points:
    return site_points(sites, analysis.width, analysis.height)


def _traced_sites(analysis: Analysis, points: Points, random: np.random.RandomState) -> Sites:
    sites = sites_at(points, analysis.width, analysis.height)
    sites[LENGTH] = random.uniform(0.7, 1.3, len(points))
    sites[DIRECTION] = np.angle(at(analysis.flow, points)) / 2 + np.pi * random.randint(0, 2, len(points))
    return sites


def _touch_sites(analysis: Analysis, count: int, random: np.random.RandomState) -> Sites:
    """Any leading part of these is spread evenly. RANK is the area that each of them would have."""
    rank, side = np.arange(count) + 0.5, max(analysis.width, analysis.height)
    area = analysis.width * analysis.height
    jitter = random.normal(0, 0.22, (2, count)) * np.sqrt(area / rank)
    x, y = ((rank / _PLASTIC**power + random.uniform()) % 1 for power in (1, 2))
    points = (x * analysis.width + jitter[0]) % analysis.width + 1j * (
        (y * analysis.height + jitter[1]) % analysis.height
    )
    sites = _traced_sites(analysis, points, random)
    sites[RANK] = rank * side**2 / area
    return sites[:, random.permutation(count)]


def _line_sites(analysis: Analysis, count: int, random: np.random.RandomState) -> Sites:
    """Spread along the clearest contours. RANK runs from 0, for the clearest, to 1."""
    crests = analysis.contours[1] * (1 - 0.6 * (analysis.skin > 0.9))
    y, x = np.nonzero(crests)
    chosen = random.permutation(len(y))[: min(count, round(len(y) / (3.5 * analysis.unit)))]
    points = x[chosen] + 0.5 + 1j * (y[chosen] + 0.5)
    # On the darker side, where a line looks like a shadow.
    across = 1j * np.sqrt(at(analysis.flow, points)) * analysis.unit
    is_darker = at(analysis.forms[0], points + 2 * across) < at(analysis.forms[0], points - 2 * across)
    sites = _traced_sites(analysis, points + np.where(is_darker, 0.7, -0.7) * across, random)
    sites[RANK] = ranks(-at(crests, points) * random.uniform(0.95, 1, len(points)))
    return sites


class Layout:
    """The `groups` of sites in the order of painting. Get one with `Layout.of`.

    Under a placement that tracks coverage, the one group is the grid's cells, which are tried in `order`.
    """

    def __init__(self, analysis: Analysis, settings: Settings, seed: int, colors: Field) -> None:
        # NumPy promises that RandomState's numbers never change, and stored styles depend on them.
        random = np.random.RandomState(seed)
        # The first is the terminal `constant`.
        random.uniform()
        self.shapes: list[Brush] = []
        if settings.placement not in BY_COVERAGE:
            self.groups = self._planned(analysis, settings, colors, random)
        else:
            self.cells = fitted(analysis.width, analysis.height, min(settings.size, COVERAGE_CELLS))
            self.groups = [Group(BODY, cell_sites(analysis, settings, *self.cells, random))]
            count = self.cells[0] * self.cells[1]
            self.order = np.arange(count) if settings.placement == "scan" else random.permutation(count)
        # A stream of its own, so that the number of strokes does not move the eddies.
        fields = np.random.RandomState([seed, 1])
        swirl, care = _swirl(analysis, fields), analysis.care * settings.focus
        self._noises = {
            "ripples": centered(_noise(analysis, 12, fields)),
            "clouds": centered(_noise(analysis, 50, fields)),
        }
        seeds = fields.uniform(0, settings.size, (220, 2))
        self._patches = KDTree(seeds), fields.uniform(-1, 1, len(seeds))
        # Strokes are free where the photo is calm, and lose that on its outlines and on the subject.
        loose, skin = 1 - 0.85 * analysis.outlines, analysis.skin * settings.focus
        free = (0.9 + 0.1 * analysis.calm) * (1 - 0.45 * care) * (1 - 0.2 * skin) * (0.35 + 0.65 * loose)
        pull = np.square((0.65 + 0.35 * analysis.calm) * (1 - 0.4 * care) * (1 - 0.6 * skin) * loose)
        guide = [analysis.flow.real, analysis.flow.imag, swirl.real, swirl.imag, pull]
        self.guide = np.stack([*guide, *analysis.forms, analysis.contours[0]], axis=2).astype(np.float32)
        for layer, sites in self.groups:
            points = _points(analysis, sites)
            sites[[CALM, CARE, FREE, PULL]] = [at(each, points) for each in (analysis.calm, care, free, pull)]
            sites[[FREE, PULL]] *= 1 - sites[PLAIN]
            if layer < TOUCH:
                # Unlike a touch, this stroke does not stop at an edge, so it needs room to turn or grow.
                room = (at(analysis.room, points) / (0.25 * sites[LENGTH] * settings.size)).clip(0, 1)
                sites[FREE] *= 0.4 + 0.6 * room
                sites[PULL] *= room**3
                back = 0.3 * sites[LENGTH] * settings.size * np.exp(1j * sites[DIRECTION])
                picked = at(colors, points - back) - at(colors, points)
                sites[PICKED : PICKED + 3] = picked / (1 + np.linalg.norm(picked, axis=0) / 0.2)
            sites[SWIRL], sites[SWIRL + 1] = at(swirl.real, points), at(swirl.imag, points)
            sites[CHANCE : CHANCE + 3] = random.uniform(-1, 1, (3, len(points)))

    @staticmethod
    def of(analysis: Analysis, settings: Settings, seed: int, scheme: Colors, colors: Field) -> "Layout":
        """`colors` are the photo's in that scheme."""
        key = settings.for_sites, seed, scheme
        return analysis.kept("layout", key, lambda: Layout(analysis, settings, seed, colors))

    @staticmethod
    def _in_passes(
        analysis: Analysis, settings: Settings, random: np.random.RandomState
    ) -> tuple[list[Group], int]:
        """Return the passes, and how many of them lie under the touches."""
        groups, touches_at = [], 0
        passes, _, slope = side_by_side(
            lambda: pass_sites(analysis, settings, random),
            lambda: find_flows(analysis, settings),
            lambda: blur(analysis.slope, 1.5 * analysis.unit),
        )
        # What matters most is the last to be left out.
        matters = slope * (0.25 + analysis.care * settings.focus) ** 2
        chances = np.random.RandomState(0)
        for number, (sites, (_, length, _)) in enumerate(zip(passes, settings.passes, strict=True)):
            # The first pass is always laid, or a search would hide in the wash, which is close to the photo.
            if number:
                sites[RANK] = ranks(
                    -at(matters, _points(analysis, sites)) * chances.uniform(0.4, 1, sites.shape[1])
                )
            groups.append(Group(BODY if length >= _BODY_LENGTH or not number else DETAIL, sites))
            touches_at = number + 1 if length >= _UNDER_TOUCHES or not number else touches_at
        return groups, touches_at

    def _planned(
        self, analysis: Analysis, settings: Settings, colors: Field, random: np.random.RandomState
    ) -> list[Group]:
        touches, lines, finest = (
            min(MAX_STROKES, round(settings.strokes * each))
            for each in (settings.touches, settings.lines, settings.finish)
        )
        finishing = None
        if settings.placement == "passes":
            (groups, touches_at), finishing = side_by_side(
                lambda: self._in_passes(analysis, settings, random),
                lambda: finest and finish(analysis, settings, finest),
            )
        else:
            groups, self.shapes = (drawing if settings.placement == "hatching" else washes)(
                analysis, settings, colors, random
            )
            touches_at = len(groups)
        if touches:
            groups.insert(touches_at, Group(TOUCH, _touch_sites(analysis, touches, random)))
        if lines:
            groups.append(Group(LINE, _line_sites(analysis, lines, random)))
        if finishing:
            sites, shape = finishing
            self.shapes.append(shape)
            sites[SHAPE] = len(self.shapes)
            groups.append(Group(DETAIL, sites))
        for layer, sites in groups:
            if settings.paint == "wash" and (layer >= TOUCH or settings.placement != "washes"):
                # Each wash darkens all that is under it.
                sites[FAINT] = 0.3 if layer == LINE else 0.68
            elif settings.placement == "hatching" and layer >= TOUCH:
                sites[FAINT] = max(0.01, 1 - 0.75 / settings.load)
        return groups

    def terminals(
        self, analysis: Analysis, lab: Field, sites: Sites, layers: NDArray[np.int64]
    ) -> dict[str, Field]:
        """Return the stroke terminals at these sites, for a picture of those colours."""
        points, lab = _points(analysis, sites), blur(lab, 3 * analysis.unit)
        planes = {
            "lightness": centered(lab[0], 0.03),
            "redness": centered(lab[1], 0.01),
            "yellowness": centered(lab[2], 0.01),
            "calm": centered(blur(analysis.calm, 3 * analysis.unit), 0.1),
            "subject": centered(analysis.care, 0.1),
            "ridge": centered(analysis.forms[0] - blur(analysis.forms[0], 5 * analysis.unit), 0.01),
            **self._noises,
        }
        cells, values = self._patches
        return {name: at(plane, points) for name, plane in planes.items()} | {
            "height": 1 - 2 * sites[Y],
            "layer": layers / 1.5 - 1,
            "patch": values[cells.query(np.column_stack([points.real, points.imag]))[1]],
            "chance": sites[CHANCE],
        }
