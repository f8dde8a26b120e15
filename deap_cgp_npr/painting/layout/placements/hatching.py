"""The sites of a drawing: soft tone, ordered hatching that builds up the darks, and contour lines.

smudge soft tone under the darks, from broad to fine
for each of four directions: rule parallel lines, keep them where the photo is darker than that
    layer's level, and break them into strokes
trace the contours, and shade the faces
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ...colors.grading import luminance
from ...marks.brushes import bundled_brush
from ...photo.analysis import FINE_SIZE, Analysis
from ...photo.contours import contour_arcs
from ...photo.fields import Field, Points, at, blur, noise, resized
from ...photo.scale import View
from ...photo.tones import darkness
from ...settings.declarations import Settings
from .. import sites as site
from ..placement import Arrangement, Offsets, Placement, in_each_view
from ..shading import SLANT, Drawing, shading, smudges
from ..sites import BODY, DETAIL, TOUCH, Group, Sites, ranks
from ..traced import with_touches_and_lines

# A line's breadth at a `width` of 1, as a share of the long side.
_BREADTH = 0.005
# The directions of hatching, in the order in which a right hand lays them.
_ANGLES = np.array([SLANT, *np.radians([-12.0, 38.0, -82.0])])
# The darkness from which there are one, two, three and four layers of it.
_LEVELS = np.array([0.13, 0.36, 0.54, 0.68])
# About how many strokes a drawing has whose lines are a share 1 of the long side apart.
_STROKES_AT_UNIT_SPACING = 0.13
# A line's weight, in `_BREADTH`s: at the lightest, and what the darkest tone or the strongest contour adds.
_HATCH_WEIGHT, _HATCH_GAIN, _CONTOUR_WEIGHT, _CONTOUR_GAIN = 0.55, 1.1, 0.75, 1.7
# The hand's unevenness: in the gaps between lines, as a share of them, and in their angles, in radians.
_UNEVEN_GAPS, _UNEVEN_ANGLES = 0.09, 0.018
# On skin, hatching is this much thinner and shorter, and gives way this far to smudges, if there are any.
_THINNER_ON_SKIN, _SHORTER_ON_SKIN, _GIVES_WAY = 0.3, 0.6, 0.75
# There, a contour is as thin as at this `width`, however blunt the tool.
_SHARPENED = 0.22
# Elsewhere in a close-up, it takes back this power of what it shrinks by.
_BOLDER = 0.4
# Each line's turn to join in. Those with any leading share of the turns are evenly spread.
_TURNS = np.array([0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]) / 16
# The pen's level, and how much of the photo's hue it has.
_PEN_LEVEL, _PEN_HUE = 0.07, 1.5


def _layers_before(analysis: Analysis, shape: tuple[int, ...]) -> Field:
    """Return, for each direction, how many others come before it. Hair, roofs and folds lead with theirs."""
    flow = blur(analysis.flow * (1 - analysis.calm) * (1 - analysis.skin), 7 * analysis.unit)
    votes = np.array([(flow * np.exp(-2j * angle)).real for angle in _ANGLES])
    votes[0] = np.maximum(votes[0], 0.3)
    first = resized(votes, shape).argmax(axis=0)
    return np.array([np.where(first == each, 0, each + (each < first)) for each in range(len(_ANGLES))])


def _hatching(
    drawing: Drawing,
    levels: Field,
    angle: float,
    spacing: float,
    longest: float,
    random: np.random.RandomState,
) -> tuple[Points, Points]:
    """Return the centres and half chords of parallel strokes, wherever it is darker than the levels."""
    dark = drawing.dark
    height, width = dark.shape
    way = complex(math.cos(angle), math.sin(angle))
    reach = (np.abs([way.real, way.imag]) @ [[width, height], [height, width]]) / 2
    along, across = np.arange(-reach[0], reach[0] + 1), np.arange(-reach[1], reach[1], spacing)
    across = across + random.normal(0, _UNEVEN_GAPS * spacing, len(across))
    points = complex(width, height) / 2 + way * (along + 1j * across[:, None])
    is_drawn = (points.real >= 0) & (points.real < width) & (points.imag >= 0) & (points.imag < height)
    lines, inside = np.nonzero(is_drawn)[0], points[is_drawn]
    pixels = inside.imag.astype(int) * width + inside.real.astype(int)
    # Lines join in by turns, so that the tone deepens evenly. They end by turns where another view paints.
    turns = np.resize(_TURNS, len(across))[lines] * drawing.spacing.take(pixels)
    sooner = 0.06 * np.floor(4 * turns) - 0.06 + random.normal(0, 0.012, len(across))[lines]
    is_own = drawing.share.take(pixels) > (0.05 + 0.9 * (0.618 * np.arange(len(across)) % 1))[lines]
    if drawing.skin.any():
        longer = np.zeros(points.shape, np.float32)
        longer[is_drawn] = 1 / (1 - _SHORTER_ON_SKIN * drawing.skin.take(pixels)) - 1
        along = along + np.cumsum(longer, axis=1)
    is_drawn[is_drawn.copy()] = ((dark - levels).take(pixels) > sooner) & (turns < 1) & is_own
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


def _hatched(
    analysis: Analysis, drawing: Drawing, settings: Settings, random: np.random.RandomState
) -> Iterator[Sites]:
    """Yield the hatching of each direction."""
    side, dark, skin, features, *_ = drawing
    spacing, unit = max(0.5, side * math.sqrt(_STROKES_AT_UNIT_SPACING / settings.strokes)), side / FINE_SIZE
    # Small flecks would break the hatching into crumbs, but a face is made of them.
    calmed = blur(dark, 2.2 * unit) * (1 - features) + blur(dark, 0.8 * unit) * features
    calmed *= 1 - _GIVES_WAY * settings.smudge * skin
    drawing, longest = drawing._replace(dark=calmed), _longest(settings, side)
    for number, (angle, before) in enumerate(zip(_ANGLES, _layers_before(analysis, dark.shape), strict=True)):
        centers, halves = _hatching(drawing, _LEVELS[before], angle, spacing, longest, random)
        tone = np.mean([at(calmed, centers + each * halves) for each in (-0.5, 0, 0.5)], axis=0)
        breadth = _BREADTH * (_HATCH_WEIGHT + _HATCH_GAIN * tone) * (1 - _THINNER_ON_SKIN * at(skin, centers))
        sites = drawing.strokes(centers, halves, breadth * at(drawing.spacing, centers))
        sites[site.BEND] = random.normal(0.025, 0.015, len(centers))
        sites[site.FAINT] = (0.62 - 0.75 * tone + random.normal(0, 0.05, len(centers))).clip(0.01, 0.8)
        sites[site.RANK] = ranks(-tone * random.uniform(0.7, 1, len(tone))) * (0.5 if number == 0 else 1)
        yield sites


def _longest(settings: Settings, side: int) -> float:
    return max(4.0, settings.stroke_length * side)


def _contours(view: View, drawing: Drawing, settings: Settings) -> Sites:
    analysis = view.analysis
    arcs = contour_arcs(
        analysis, settings.contours, _longest(settings, drawing.side), settings.focus, drawing.share
    )
    x, y, half_x, half_y, bend, strength, worth = arcs.T
    weight = (strength / 4).clip(0.2, 1) * (0.6 + 0.4 * np.tanh(worth / 4))
    breadth = _BREADTH * (_CONTOUR_WEIGHT + _CONTOUR_GAIN * weight)
    # A subject's outline stays bold, however fine its hatching.
    centers, on_skin = x + 1j * y, (2 * at(drawing.skin, x + 1j * y)).clip(0, 1)
    scale = at(view.weight, centers * analysis.size / drawing.side)
    bolder = (analysis.zoom / np.maximum(scale, 1)).clip(1, 2.2) ** _BOLDER
    breadth *= scale * bolder ** (1 - on_skin) * min(1, _SHARPENED / settings.width) ** on_skin
    sites = drawing.strokes(centers, 1.12 * (half_x + 1j * half_y), breadth)
    sites[site.BEND], sites[site.FAINT] = 1.12 * bend, 0.45 - 0.6 * weight
    sites[site.RANK], sites[site.PLAIN] = 0.6 * ranks(-worth), 0.55 + 0.35 * at(drawing.features, x + 1j * y)
    return sites


def _groups(view: View, settings: Settings, random: np.random.RandomState) -> list[Group]:
    analysis, drawing = view.analysis, Drawing.of(view, settings.focus)
    soft, smudged = smudges(drawing, settings, random) if settings.smudge else (None, 0)
    hatched, contours = (
        list(_hatched(analysis, drawing, settings, random)),
        _contours(view, drawing, settings),
    )
    shaded = shading(drawing, smudged, np.hstack([*hatched, contours]), settings, random)
    groups = [Group(BODY, each, view) for each in (soft, *hatched) if each is not None]
    groups += [Group(DETAIL, each, view) for each in (contours, *shaded)]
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
        groups = in_each_view(_groups, views, settings, random)
        return Arrangement(groups, [bundled_brush("stump")] * bool(settings.smudge))

    def implied(self, changes: Mapping[str, object]) -> dict[str, object]:
        return {"placement": "passes"} if "passes" in changes else {}

    def toned(self, colors: Field, analysis: Analysis) -> Field:
        wanted, grey = 1 - 0.9 * resized(darkness(analysis), colors.shape[1:]), luminance(colors)
        return (wanted + (colors - grey) * (1.15 - wanted) / (grey + 0.3)).clip(0, 1)


PLACEMENT = Hatching()
