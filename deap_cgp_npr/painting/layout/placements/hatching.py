"""The sites of a drawing: soft tone, ordered hatching that builds up the darks, and contour lines.

smudge soft tone under the darks, from broad to fine
for each of four directions: rule parallel lines, keep them where the photo is darker than that
    layer's level, and break them into strokes
trace the contours, and dot in what is too small to hatch
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ...colors.grading import luminance
from ...marks.brushes import bundled_brush
from ...photo.analysis import FINE_SIZE, Analysis
from ...photo.contours import contour_arcs
from ...photo.fields import Field, Points, at, blur, noise, resized
from ...photo.tones import darkness
from ...settings.declarations import Settings
from .. import sites as site
from ..placement import Arrangement, Offsets, Placement
from ..sites import BODY, DETAIL, TOUCH, Group, Sites, ranks, sites_at
from ..traced import with_touches_and_lines

# A line's breadth at a `width` of 1, as a share of the long side.
_BREADTH = 0.005
# The directions of hatching, in the order in which a right hand lays them.
_ANGLES = np.radians([-52.0, -12.0, 38.0, -82.0])
# The darkness from which there are one, two, three and four layers of it.
_LEVELS = np.array([0.13, 0.36, 0.54, 0.68])
# About how many strokes a drawing has whose lines are a share 1 of the long side apart.
_STROKES_AT_UNIT_SPACING = 0.13
# A line's weight, in `_BREADTH`s: at the lightest, and what the darkest tone or the strongest contour adds.
_HATCH_WEIGHT, _HATCH_GAIN, _CONTOUR_WEIGHT, _CONTOUR_GAIN = 0.55, 1.1, 0.75, 1.7
# The hand's unevenness: in the gaps between lines, as a share of them, and in their angles, in radians.
_UNEVEN_GAPS, _UNEVEN_ANGLES = 0.09, 0.018
# Hatching is this much thinner on skin. Features that are darker than this are dotted in.
_THINNER_ON_SKIN, _ACCENT_DARKNESS = 0.3, 0.66
# The pen's level, and how much of the photo's hue it has.
_PEN_LEVEL, _PEN_HUE = 0.07, 1.5


def _strokes(shape: tuple[int, ...], centers: Points, halves: Points, breadth: Field | float) -> Sites:
    sites = sites_at(centers, shape[1], shape[0])
    sites[site.LENGTH], sites[site.DIRECTION] = 2 * np.abs(halves) / max(shape), np.angle(halves)
    sites[site.BREADTH] = breadth
    return sites


def _layers_before(analysis: Analysis, shape: tuple[int, ...]) -> Field:
    """Return, for each direction, how many others come before it. Hair, roofs and folds lead with theirs."""
    flow = blur(analysis.flow * (1 - analysis.calm) * (1 - analysis.skin), 7 * analysis.unit)
    votes = np.array([(flow * np.exp(-2j * angle)).real for angle in _ANGLES])
    votes[0] = np.maximum(votes[0], 0.3)
    first = resized(votes, shape).argmax(axis=0)
    return np.array([np.where(first == each, 0, each + (each < first)) for each in range(len(_ANGLES))])


def _hatching(
    dark: Field, levels: Field, angle: float, spacing: float, longest: float, random: np.random.RandomState
) -> tuple[Points, Points]:
    """Return the centres and half chords of parallel strokes, wherever it is darker than the levels."""
    height, width = dark.shape
    way = complex(math.cos(angle), math.sin(angle))
    reach = (np.abs([way.real, way.imag]) @ [[width, height], [height, width]]) / 2
    along, across = np.arange(-reach[0], reach[0] + 1), np.arange(-reach[1], reach[1], spacing)
    across = across + random.normal(0, _UNEVEN_GAPS * spacing, len(across))
    points = complex(width, height) / 2 + way * (along + 1j * across[:, None])
    # Lines join in by turns, so that the tone deepens evenly.
    sooner = np.resize([-0.06, 0.06, 0, 0.12], len(across))[:, None]
    is_inside = (points.real >= 0) & (points.real < width) & (points.imag >= 0) & (points.imag < height)
    is_drawn = is_inside & (at(dark - levels, points) > sooner + random.normal(0, 0.012, (len(across), 1)))
    # A hand hatches in rows, whose strokes end near each other.
    ends = 0.6 * noise(points.shape, longest, random)[:, :1]
    ends = ends + np.cumsum(random.normal(0, 0.09, (len(across), 1)), axis=0)
    rows = np.floor(along / longest + ends + random.normal(0, 0.05, (len(across), 1)))
    runs = np.pad(np.where(is_drawn, rows - rows.min() + 1, 0), ((0, 0), (1, 1)))
    line, first = np.nonzero((runs[:, 1:-1] != runs[:, :-2]) & is_drawn)
    last = np.nonzero((runs[:, 1:-1] != runs[:, 2:]) & is_drawn)[1]
    lengths = last - first + 1
    # Longer, for the tapered ends, and never quite parallel.
    halves = way * (0.54 * lengths + 0.6) * np.exp(1j * random.normal(0, _UNEVEN_ANGLES, len(line)))
    is_long = lengths > np.where(at(dark, points[line, first]) > 0.6, 1.5, 1.3 * spacing)
    return ((points[line, first] + points[line, last]) / 2)[is_long], halves[is_long]


def _dabs(wanted: Field, spacing: float, least: float, random: np.random.RandomState) -> Points:
    """Return the points of a loose grid at which `wanted` is more than `least`."""
    y, x = np.mgrid[spacing / 2 : len(wanted) : 0.87 * spacing, 0 : wanted.shape[1] : spacing]
    x[::2] += spacing / 2
    jitter = random.normal(size=x.size) + 1j * random.normal(size=x.size)
    points = (x + 1j * y).ravel() + spacing * 0.1 * jitter
    return points[at(wanted, points) > least]


def _smudges(dark: Field, settings: Settings, random: np.random.RandomState) -> Sites:
    """Return soft strokes from broad to fine, each adding what the broader ones left."""
    side, laid, groups = max(dark.shape), np.zeros_like(dark), []
    wanted = -np.log(1 - 0.92 * settings.smudge * dark)
    for share in (0.02, 0.007):
        spacing = max(1.0, share * side)
        left = wanted - laid
        # A broad stroke keeps clear of the lights beside it.
        unevenness = blur(np.abs(left - blur(left, spacing)), spacing / 2)
        own = np.maximum(blur(left, spacing / 2) - (share > 0.01) * 1.2 * unevenness, 0)
        points = _dabs(own, spacing, 0.015, random)
        halves = 2.3 * spacing * np.exp(1j * (_ANGLES[0] + random.normal(0, 0.15, len(points))))
        groups.append(_strokes(dark.shape, points, halves, 2.1 * spacing / side / settings.width))
        groups[-1][site.FAINT] = 1 - at(own, points) * random.uniform(0.3, 0.55, len(points)) / settings.load
        laid += blur(own, spacing / 2)
    return np.concatenate(groups, axis=1)


def _hatched(
    analysis: Analysis, settings: Settings, features: Field, skin: Field, random: np.random.RandomState
) -> Iterator[Sites]:
    """Yield the hatching of each direction."""
    dark = darkness(analysis)
    shape, side = dark.shape, max(dark.shape)
    spacing, unit = max(0.5, side * math.sqrt(_STROKES_AT_UNIT_SPACING / settings.strokes)), side / FINE_SIZE
    # Small flecks would break the hatching into crumbs, but a face is made of them.
    calmed = blur(dark, 2.2 * unit) * (1 - features) + blur(dark, 0.8 * unit) * features
    for number, (angle, before) in enumerate(zip(_ANGLES, _layers_before(analysis, shape), strict=True)):
        centers, halves = _hatching(calmed, _LEVELS[before], angle, spacing, _longest(settings, side), random)
        tone = np.mean([at(calmed, centers + each * halves) for each in (-0.5, 0, 0.5)], axis=0)
        breadth = _BREADTH * (_HATCH_WEIGHT + _HATCH_GAIN * tone) * (1 - _THINNER_ON_SKIN * at(skin, centers))
        sites = _strokes(shape, centers, halves, breadth)
        sites[site.BEND] = random.normal(0.025, 0.015, len(centers))
        sites[site.FAINT] = (0.62 - 0.75 * tone + random.normal(0, 0.05, len(centers))).clip(0.01, 0.8)
        sites[site.RANK] = ranks(-tone * random.uniform(0.7, 1, len(tone))) * (0.5 if number == 0 else 1)
        yield sites


def _longest(settings: Settings, side: int) -> float:
    return max(4.0, settings.stroke_length * side)


def _contours(analysis: Analysis, settings: Settings, features: Field) -> Sites:
    arcs = contour_arcs(analysis, settings.contours, _longest(settings, max(features.shape)), settings.focus)
    x, y, half_x, half_y, bend, strength, worth = arcs.T
    weight = (strength / 4).clip(0.2, 1) * (0.6 + 0.4 * np.tanh(worth / 4))
    breadth = _BREADTH * (_CONTOUR_WEIGHT + _CONTOUR_GAIN * weight)
    sites = _strokes(features.shape, x + 1j * y, 1.12 * (half_x + 1j * half_y), breadth)
    sites[site.BEND], sites[site.FAINT] = 1.12 * bend, 0.45 - 0.6 * weight
    sites[site.RANK], sites[site.PLAIN] = 0.6 * ranks(-worth), 0.55 + 0.35 * at(features, x + 1j * y)
    return sites


def _accents(analysis: Analysis, settings: Settings, features: Field, random: np.random.RandomState) -> Sites:
    """Return dabs on pupils, lashes and nostrils, which are too small to hatch."""
    dark, side = darkness(analysis), max(features.shape)
    unit = side / FINE_SIZE
    points = _dabs(dark * (2 * features).clip(0, 1), max(1.0, 1.3 * unit), _ACCENT_DARKNESS, random)
    points = points[np.argsort(-at(dark, points), kind="stable")[: round(settings.finish * settings.strokes)]]
    halves = 2.2 * unit * np.exp(1j * np.angle(at(analysis.flow, points * analysis.size / side)) / 2)
    sites = _strokes(dark.shape, points, halves, 2.1 * unit / side / settings.width)
    sites[site.FAINT], sites[site.PLAIN] = (2.2 - 2.3 * at(dark, points)).clip(0.01, 0.8), 1
    return sites


class Hatching(Placement):
    own_settings, is_drawing = ("contours", "smudge"), True
    looser = Offsets(body_laid=-0.6, body_length=0.7, body_width=0.55, detail_width=0.4, scatter=0.4)
    finer = Offsets(body_laid=0.6, body_width=-0.55, body_opacity=0.5, detail_width=-0.6)

    def arrange(
        self, analysis: Analysis, settings: Settings, colors: Field, random: np.random.RandomState
    ) -> Arrangement:
        features, skin = settings.focus * analysis.finely(np.array([analysis.features, analysis.skin]))
        groups = [Group(BODY, _smudges(darkness(analysis), settings, random))] if settings.smudge else []
        for _, sites in groups:
            sites[site.SHAPE], sites[site.PLAIN] = 1, 0.5
        groups += [Group(BODY, each) for each in _hatched(analysis, settings, features, skin, random)]
        groups.append(Group(DETAIL, _contours(analysis, settings, features)))
        groups.append(Group(DETAIL, _accents(analysis, settings, features, random)))
        groups = with_touches_and_lines(groups, [], analysis, settings, random)
        for layer, sites in groups:
            if layer >= TOUCH:
                sites[site.FAINT] = max(0.01, 1 - 0.75 / settings.load)
                continue
            # The pen has the photo's hue, if the style has any, and one tone.
            under = at(colors, site.site_points(sites, analysis.width, analysis.height))
            hue = under - luminance(under)
            pen = _PEN_LEVEL + _PEN_HUE * (hue - hue.min(axis=0)) * min(1, settings.saturation)
            sites[site.OWN : site.OWN + 3] = pen - under
        return Arrangement(groups, [bundled_brush("stump")] * bool(settings.smudge))

    def implied(self, changes: Mapping[str, object]) -> dict[str, object]:
        return {"placement": "passes"} if "passes" in changes else {}

    def toned(self, colors: Field, analysis: Analysis) -> Field:
        wanted, grey = 1 - 0.9 * resized(darkness(analysis), colors.shape[1:]), luminance(colors)
        return (wanted + (colors - grey) * (1.15 - wanted) / (grey + 0.3)).clip(0, 1)


PLACEMENT = Hatching()
