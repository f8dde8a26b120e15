"""The sites of a drawing: soft tone, ordered hatching that builds up the darks, and contour lines.

smudge soft tone under the darks, from broad to fine
for each of four directions: rule parallel lines, keep them where the photo is darker than that
    layer's level, and break them into strokes
trace the contours, and dot in what is too small to hatch
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...colors.grading import luminance
from ...marks.brushes import bundled_brush
from ...photo.analysis import FINE_SIZE, Analysis
from ...photo.contours import contour_arcs
from ...photo.fields import Field, Points, at, blur, edge_tensor, noise, resized
from ...photo.scale import View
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
# On skin, hatching is this much thinner and shorter, and smudges do this share of what it would.
_THINNER_ON_SKIN, _SHORTER_ON_SKIN, _SMUDGED_ON_SKIN = 0.3, 0.6, 0.45
# A face is shaded with strokes so many pixels apart, where it lacks so much of this share of its tone.
_SHADINGS, _FACE_TONE = ((4.5, 0.05), (2.0, 0.09)), 1.3
# The share of its rectangle that a pen's or a pencil's stroke covers.
_BRUSHED = 0.6
# Each line's turn to join in. Those with any leading share of the turns are evenly spread.
_TURNS = np.array([0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]) / 16
# The pen's level, and how much of the photo's hue it has.
_PEN_LEVEL, _PEN_HUE = 0.07, 1.5


class _Planes(NamedTuple):
    """A view's, at its fine size, in which the long side is `side` pixels."""

    side: int
    dark: Field
    skin: Field
    features: Field
    share: Field
    spacing: Field

    @staticmethod
    def of(view: View, focus: float) -> _Planes:
        analysis = view.analysis
        planes = np.array([focus * analysis.skin, focus * analysis.features, view.share, view.spacing])
        return _Planes(analysis.fine_size, darkness(analysis), *analysis.finely(planes))

    def strokes(self, centers: Points, halves: Points, breadth: Field | float) -> Sites:
        sites = sites_at(centers, self.dark.shape[1], len(self.dark))
        sites[site.LENGTH], sites[site.DIRECTION] = 2 * np.abs(halves) / self.side, np.angle(halves)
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
    planes: _Planes,
    levels: Field,
    angle: float,
    spacing: float,
    longest: float,
    random: np.random.RandomState,
) -> tuple[Points, Points]:
    """Return the centres and half chords of parallel strokes, wherever it is darker than the levels."""
    dark = planes.dark
    height, width = dark.shape
    way = complex(math.cos(angle), math.sin(angle))
    reach = (np.abs([way.real, way.imag]) @ [[width, height], [height, width]]) / 2
    along, across = np.arange(-reach[0], reach[0] + 1), np.arange(-reach[1], reach[1], spacing)
    across = across + random.normal(0, _UNEVEN_GAPS * spacing, len(across))
    points = complex(width, height) / 2 + way * (along + 1j * across[:, None])
    # Lines join in by turns, so that the tone deepens evenly.
    turns = np.resize(_TURNS, len(across))[:, None] * at(planes.spacing, points)
    sooner = 0.06 * np.floor(4 * turns) - 0.06
    is_inside = (points.real >= 0) & (points.real < width) & (points.imag >= 0) & (points.imag < height)
    is_drawn = is_inside & (at(dark - levels, points) > sooner + random.normal(0, 0.012, (len(across), 1)))
    # Where another view takes over, they end by turns too.
    is_drawn &= (turns < 1) & (
        at(planes.share, points) > 0.05 + 0.9 * (0.618 * np.arange(len(across))[:, None] % 1)
    )
    # A hand hatches in rows, whose strokes end near each other.
    ends = 0.6 * noise(points.shape, longest, random)[:, :1]
    ends = ends + np.cumsum(random.normal(0, 0.09, (len(across), 1)), axis=0)
    along = along + np.cumsum(at(1 / (1 - _SHORTER_ON_SKIN * planes.skin) - 1, points), axis=1)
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


def _smudges(planes: _Planes, settings: Settings, random: np.random.RandomState) -> tuple[Sites, Field]:
    """Return soft strokes from broad to fine, each adding what the broader ones left, and their density."""
    side, laid, groups = planes.side, np.zeros_like(planes.dark), []
    smudge = settings.smudge + (min(_SMUDGED_ON_SKIN, settings.smudge) - settings.smudge) * planes.skin
    wanted = -np.log(1 - 0.92 * smudge * planes.dark) * planes.share
    for share in (0.02, 0.007):
        spacing = max(1.0, share * side)
        left = wanted - laid
        # A broad stroke keeps clear of the lights beside it.
        unevenness = blur(np.abs(left - blur(left, spacing)), spacing / 2)
        own = np.maximum(blur(left, spacing / 2) - (share > 0.01) * 1.2 * unevenness, 0)
        points = _dabs(own, spacing, 0.015, random)
        halves = 2.3 * spacing * np.exp(1j * (_ANGLES[0] + random.normal(0, 0.15, len(points))))
        groups.append(planes.strokes(points, halves, 2.1 * spacing / side / settings.width))
        groups[-1][site.FAINT] = 1 - at(own, points) * random.uniform(0.3, 0.55, len(points)) / settings.load
        laid += blur(own, spacing / 2)
    sites = np.concatenate(groups, axis=1)
    sites[site.SHAPE], sites[site.PLAIN] = 1, 0.5
    return sites, blur(laid, 0.004 * side)


def _hatched(
    analysis: Analysis, planes: _Planes, settings: Settings, random: np.random.RandomState
) -> Iterator[Sites]:
    """Yield the hatching of each direction."""
    side, dark, skin, features, *_ = planes
    spacing, unit = max(0.5, side * math.sqrt(_STROKES_AT_UNIT_SPACING / settings.strokes)), side / FINE_SIZE
    # Small flecks would break the hatching into crumbs, but a face is made of them.
    calmed = blur(dark, 2.2 * unit) * (1 - features) + blur(dark, 0.8 * unit) * features
    if settings.smudge:
        calmed *= 1 - 0.75 * settings.smudge * skin
    planes, longest = planes._replace(dark=calmed), _longest(settings, side)
    for number, (angle, before) in enumerate(zip(_ANGLES, _layers_before(analysis, dark.shape), strict=True)):
        centers, halves = _hatching(planes, _LEVELS[before], angle, spacing, longest, random)
        tone = np.mean([at(calmed, centers + each * halves) for each in (-0.5, 0, 0.5)], axis=0)
        breadth = _BREADTH * (_HATCH_WEIGHT + _HATCH_GAIN * tone) * (1 - _THINNER_ON_SKIN * at(skin, centers))
        sites = planes.strokes(centers, halves, breadth * at(planes.spacing, centers))
        sites[site.BEND] = random.normal(0.025, 0.015, len(centers))
        sites[site.FAINT] = (0.62 - 0.75 * tone + random.normal(0, 0.05, len(centers))).clip(0.01, 0.8)
        sites[site.RANK] = ranks(-tone * random.uniform(0.7, 1, len(tone))) * (0.5 if number == 0 else 1)
        yield sites


def _longest(settings: Settings, side: int) -> float:
    return max(4.0, settings.stroke_length * side)


def _contours(analysis: Analysis, planes: _Planes, settings: Settings) -> Sites:
    arcs = contour_arcs(
        analysis, settings.contours, _longest(settings, planes.side), settings.focus, planes.share
    )
    x, y, half_x, half_y, bend, strength, worth = arcs.T
    weight = (strength / 4).clip(0.2, 1) * (0.6 + 0.4 * np.tanh(worth / 4))
    breadth = _BREADTH * (_CONTOUR_WEIGHT + _CONTOUR_GAIN * weight)
    breadth *= np.minimum(1, 0.22 / settings.width) ** (at(planes.skin, x + 1j * y) * 2).clip(0, 1)
    sites = planes.strokes(
        x + 1j * y, 1.12 * (half_x + 1j * half_y), breadth * at(planes.spacing, x + 1j * y)
    )
    sites[site.BEND], sites[site.FAINT] = 1.12 * bend, 0.45 - 0.6 * weight
    sites[site.RANK], sites[site.PLAIN] = 0.6 * ranks(-worth), 0.55 + 0.35 * at(planes.features, x + 1j * y)
    return sites


def _density(planes: _Planes, sites: Sites, settings: Settings) -> Field:
    """Return about how much those strokes darken each pixel, as the logarithm of the light."""
    height, width = planes.dark.shape
    lengths, breadths = sites[site.LENGTH] * planes.side, sites[site.BREADTH] * settings.width * planes.side
    opacities = _BRUSHED * (settings.load * (1 - sites[site.FAINT])).clip(0, 1.3)
    steps = np.ceil(lengths).astype(int).clip(1)
    stroke = np.repeat(np.arange(len(steps)), steps)
    along = (np.arange(len(stroke)) + 0.5 - (np.cumsum(steps) - steps)[stroke]) / steps[stroke] * 2 - 1
    halves = (lengths / 2 * np.exp(1j * sites[site.DIRECTION]))[stroke]
    points = site.site_points(sites, width, height)[stroke] + halves * along * (
        1 + 1j * sites[site.BEND, stroke] * along
    )
    pixels = at(np.arange(height * width).reshape(height, width), points)
    amounts = (opacities * breadths * lengths / steps)[stroke]
    return np.bincount(pixels, amounts, height * width).reshape(height, width)


def _shading(
    planes: _Planes, laid: Field, settings: Settings, random: np.random.RandomState
) -> Iterator[Sites]:
    """Yield small strokes that give a face the tone that it still lacks: on its planes, then its features."""
    lack = -np.log(1 - 0.95 * planes.dark) * _FACE_TONE - laid
    for spacing, least in _SHADINGS:
        spacing = max(1.0, spacing * planes.side / FINE_SIZE)
        seen = blur(lack, 0.45 * spacing)
        own = seen.clip(0) * (2 * planes.skin).clip(0, 1) * planes.share
        points = _dabs(own, spacing, least, random)
        edges = edge_tensor(blur(planes.dark, 0.4 * spacing)[None]) * spacing**2
        flow = at(blur(edges, 0.7 * spacing), points) + 0.25 * np.exp(2j * _ANGLES[0])
        length = 3.2 * spacing
        # The ink that each must lay, as its breadth if it were opaque. A pen cannot lay it thinly.
        amount = at(own, points) * 0.87 * spacing**2 / length / _BRUSHED
        opacity = (amount / (0.75 * spacing)).clip(max(0.1, 1 - 1.4 * settings.smudge), 1.3)
        halves = length / 2 * np.exp(0.5j * np.angle(flow))
        sites = planes.strokes(points, halves, amount / opacity / planes.side / settings.width)
        sites[site.FAINT], sites[site.PLAIN] = 1 - opacity / settings.load, 0.9
        lack -= blur(_density(planes, sites, settings), 0.25 * spacing)
        yield sites


def _groups(view: View, settings: Settings, random: np.random.RandomState) -> list[Group]:
    analysis, planes = view.analysis, _Planes.of(view, settings.focus)
    smudges, laid = _smudges(planes, settings, random) if settings.smudge else (None, 0)
    lines = [*_hatched(analysis, planes, settings, random), _contours(analysis, planes, settings)]
    groups = [Group(BODY, each, view) for each in (smudges, *lines[:-1]) if each is not None]
    groups.append(Group(DETAIL, lines[-1], view))
    if (planes.skin * planes.share).any():
        laid = laid + blur(_density(planes, np.concatenate(lines, axis=1), settings), 0.002 * planes.side)
        groups += [Group(DETAIL, each, view) for each in _shading(planes, laid, settings, random)]
    groups = with_touches_and_lines(groups, [], view, settings, random)
    for layer, sites, _ in groups:
        if layer >= TOUCH:
            sites[site.FAINT] = max(0.01, 1 - 0.75 / settings.load)
            continue
        # The pen has the photo's hue, if the style has any, and one tone.
        under = at(view.colors, site.site_points(sites, analysis.width, analysis.height))
        hue = under - luminance(under)
        pen = _PEN_LEVEL + _PEN_HUE * (hue - hue.min(axis=0)) * min(1, settings.saturation)
        sites[site.OWN : site.OWN + 3] = pen - under
    return groups


class Hatching(Placement):
    own_settings, is_drawing = ("contours", "smudge"), True
    looser = Offsets(body_laid=-0.6, body_length=0.7, body_width=0.55, detail_width=0.4, scatter=0.4)
    finer = Offsets(body_laid=0.6, body_width=-0.55, body_opacity=0.5, detail_width=-0.6)

    def arrange(self, views: list[View], settings: Settings, random: np.random.RandomState) -> Arrangement:
        groups = [group for view in views for group in _groups(view, settings, random)]
        return Arrangement(groups, [bundled_brush("stump")] * bool(settings.smudge))

    def implied(self, changes: Mapping[str, object]) -> dict[str, object]:
        return {"placement": "passes"} if "passes" in changes else {}

    def toned(self, colors: Field, analysis: Analysis) -> Field:
        wanted, grey = 1 - 0.9 * resized(darkness(analysis), colors.shape[1:]), luminance(colors)
        return (wanted + (colors - grey) * (1.15 - wanted) / (grey + 0.3)).clip(0, 1)


PLACEMENT = Hatching()
