"""Passes of brush strokes from coarse to fine, each laid where those before it are most wrong.

sketch = the canvas's mean colour
for each pass:
    need = the sketch's error, weighted toward the subject
    for each stroke: draw candidates in proportion to the need, and sketch the one that helps most
add the touches, the lines, and the finish on a face's features
"""

import functools

import numpy as np
from numpy.typing import NDArray

from ....backends.threads import side_by_side
from ....errors import InputError, check_whole
from ...colors.grading import graded, planned_grading
from ...colors.ground import ground
from ...marks.brushes import bundled_brush
from ...marks.paint import paint_named
from ...photo.fields import Field, at, blur
from ...photo.scale import View
from ...settings.declarations import Pass, Settings
from .. import sites as site
from ..finish import finish
from ..placement import Arrangement, Placement, in_each_view
from ..sites import BODY, DETAIL, LENGTH, Group, Sites, brushed_sites, flow_for, ranks, site_points
from ..sketch import sketch_best
from ..traced import with_touches_and_lines

# A pass with strokes this long, as a share of the longest, is part of the body. Shorter than the
# second, it is laid over the touches.
_BODY_LENGTH, _UNDER_TOUCHES = 0.25, 0.1
# The sum of the strokes' squared lengths, to which the time for a painting is proportional.
_MAX_PAINT = 5000
# Each stroke is the best of so many.
_CANDIDATES = 8
# How much more the subject's errors count. A mask is trusted more than an estimate.
_ESTIMATED_SUBJECT, _MASKED_SUBJECT = 1.5, 5.0
# A close-up lays no stroke longer than this share of the long side, and so many times as many as usual.
_LONGEST_CLOSE_UP, _DENSER_CLOSE_UP = 0.085, 0.8
# A face needs as many as if the style had this number of strokes, up to three times its own.
_FEWEST = 4500
# So many strokes, for each square of their length, cover a picture.
_COVERING = 55
# Skin gets this much less attention than its features.
_BROAD_ON_SKIN = 0.4


def _find_flows(view: View, settings: Settings) -> None:
    """Find what `_pass_sites` will need, the last first, so that another thread can share its work."""
    for _, each in _counts(view, settings)[:0:-1] if settings.rotation == "edges" else ():
        flow_for(view.analysis, settings, each.length * settings.stroke_length)


def _need(sketch: Field, colors: Field, length: float, side: int) -> Field:
    """Return how badly each pixel needs strokes of that many pixels."""
    error = blur(np.sqrt(((sketch - colors) ** 2).sum(axis=0)), length / 16) + 0.003
    # Against its surroundings, so that a soft face holds its own beside a busy pattern.
    return error / np.sqrt(blur(error, 0.04 * side))


@functools.lru_cache(maxsize=16)
def _z_order(height: int, width: int) -> NDArray[np.intp]:
    """Return the pixels in an order that keeps neighbours close."""
    y, x = np.indices((height, width)).reshape(2, -1)
    bits = range(max(height, width).bit_length())
    return np.argsort(sum((x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1 for bit in bits))


def _counts(view: View, settings: Settings) -> list[tuple[int, Pass]]:
    """Return the passes that the view lays, each with its number of strokes."""
    shares = np.cumsum([0, *(each.share for each in settings.passes)])
    counts = np.diff(np.rint(shares / shares[-1] * settings.strokes).astype(int))
    passes = list(zip(counts.tolist(), settings.passes, strict=True))
    if not view.is_closeup:
        return passes
    # The whole picture's broad strokes lie under it, and serve for its own.
    longest = max(_LONGEST_CLOSE_UP / settings.stroke_length, min(each.length for each in settings.passes))
    (_, first), *rest = [(count, each) for count, each in passes if each.length <= longest]
    # They may be anywhere on a face, though, so its first pass must cover it.
    cover = _COVERING / (settings.width * (first.length * settings.stroke_length) ** 2)
    more = min(3, max(1, _FEWEST / settings.strokes))
    passes = [
        (min(cover, settings.strokes) * more, first._replace(power=0)),
        *((n * more, each) for n, each in rest),
    ]
    area = (view.share / view.spacing**2).sum() / settings.size**2
    return [(round(count * area * _DENSER_CLOSE_UP), each) for count, each in passes]


def _pass_sites(view: View, settings: Settings, random: np.random.RandomState) -> list[tuple[Pass, Sites]]:
    """Return the sites of each pass, from coarse to fine, each correcting the passes before it."""
    analysis = view.analysis
    order = _z_order(analysis.height, analysis.width)
    colors = np.array(graded(analysis.colors, *planned_grading(settings)))
    canvas = ground(analysis, analysis.colors, settings)
    canvas = canvas.astype(np.float32).mean(axis=(1, 2), keepdims=True, dtype=float)
    certainty = _ESTIMATED_SUBJECT if analysis.mask is None else _MASKED_SUBJECT
    sketch, attention = np.zeros_like(colors) + canvas, 1 + certainty * settings.focus * analysis.focus
    # A face is a few broad planes, and only its features are exact. A large one has room for more.
    attention = attention * (
        1 - _BROAD_ON_SKIN / view.broader**2 * settings.focus * analysis.skin * (1 - analysis.features)
    )
    glaze = settings.load if paint_named(settings.paint).only_darkens else 0
    # The whole picture is painted under its close-ups too, since it shows between their strokes.
    density = view.share / view.spacing**2 if view.is_closeup else view.weight.clip(0.6) ** -2
    passes = []
    for count, each in _counts(view, settings):
        length = each.length * settings.stroke_length
        reachable = np.minimum(sketch, colors) if glaze else colors
        # Candidates for one stroke come from one equal share of the need, so strokes do not clump.
        need = (attention * _need(sketch, reachable, length * settings.size, settings.size)) ** each.power
        # A gap between the broad strokes would be a wrinkle.
        need *= density * (1 + (each.power < 1) * 1.5 * settings.focus * analysis.skin)
        need = np.cumsum(need.ravel()[order])
        total = count * _CANDIDATES
        picks = (np.arange(total) + random.uniform(size=total)) / max(total, 1) * need[-1]
        pixels = np.divmod(order[np.searchsorted(need, picks)], analysis.width)
        y, x = pixels + random.uniform(0.2, 0.8, (2, total))
        sites = brushed_sites(view, settings, x + 1j * y, length, random)
        sites[LENGTH] *= random.uniform(0.6, 1, total)
        strokes = np.column_stack([x, y, sites[LENGTH] * settings.size, *sites[[site.DIRECTION, site.BEND]]])
        groups = np.arange(total).reshape(count, _CANDIDATES)[random.permutation(count)]
        chosen = sketch_best(sketch, colors, strokes, groups, float(settings.width), float(glaze))
        passes.append((each, np.ascontiguousarray(sites[:, chosen])))
    return passes


def _groups(view: View, settings: Settings, random: np.random.RandomState) -> list[Group]:
    """Return the view's passes, with its touches among them and its lines after them."""
    analysis = view.analysis
    passes, _, slope = side_by_side(
        lambda: _pass_sites(view, settings, random),
        lambda: _find_flows(view, settings),
        lambda: blur(analysis.slope, 1.5 * analysis.unit),
    )
    # What matters most is the last to be left out.
    matters, chances = slope * (0.25 + analysis.care * settings.focus) ** 2, np.random.RandomState(0)
    # The first pass is always laid, or a search would hide in the wash, which is close to the photo.
    groups = [Group(BODY, passes[0][1], view)]
    for each, sites in passes[1:]:
        points = site_points(sites, analysis.width, analysis.height)
        sites[site.RANK] = ranks(-at(matters, points) * chances.uniform(0.4, 1, len(points)))
        groups.append(Group(BODY if each.length >= _BODY_LENGTH else DETAIL, sites, view))
    under = 1 + max(at * (each.length >= _UNDER_TOUCHES) for at, (each, _) in enumerate(passes))
    return with_touches_and_lines(groups[:under], groups[under:], view, settings, random)


class Passes(Placement):
    own_settings, can_retouch = ("passes",), True

    def arrange(self, views: list[View], settings: Settings, random: np.random.RandomState) -> Arrangement:
        finest = settings.places(settings.finish)
        groups, finishing = side_by_side(
            lambda: in_each_view(_groups, views, settings, random),
            lambda: [Group(DETAIL, finish(view, settings, finest), view) for view in views if finest],
        )
        for group in finishing:
            group.sites[site.SHAPE] = 1
        return Arrangement(groups + finishing, [bundled_brush("spot")] * bool(finest))

    def check(self, settings: Settings) -> None:
        super().check(settings)
        check_whole("the number of passes", len(settings.passes), 1, 32)
        shares, lengths, _ = np.transpose(settings.passes)
        if settings.strokes * np.average(lengths**2, weights=shares) * settings.stroke_length**2 > _MAX_PAINT:
            raise InputError("so many strokes of that length would bury the canvas; use fewer, or shorter")


PLACEMENT = Passes()
