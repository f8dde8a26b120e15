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
from ...marks.paint import paint_named
from ...photo.analysis import Analysis
from ...photo.fields import Field, at, blur
from ...settings.declarations import Settings
from .. import sites as site
from ..finish import finish
from ..placement import Arrangement, Placement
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


def _find_flows(analysis: Analysis, settings: Settings) -> None:
    """Find what `_pass_sites` will need, the last first, so that another thread can share its work."""
    for each in settings.passes[:0:-1] if settings.rotation == "edges" else ():
        flow_for(analysis, settings, each.length * settings.stroke_length)


def _need(sketch: Field, colors: Field, length: float) -> Field:
    """Return how badly each pixel needs strokes of that many pixels."""
    error = blur(np.sqrt(((sketch - colors) ** 2).sum(axis=0)), length / 16) + 0.003
    # Against its surroundings, so that a soft face holds its own beside a busy pattern.
    return error / np.sqrt(blur(error, 0.04 * max(error.shape)))


@functools.lru_cache(maxsize=4)
def _z_order(height: int, width: int) -> NDArray[np.intp]:
    """Return the pixels in an order that keeps neighbours close."""
    y, x = np.indices((height, width)).reshape(2, -1)
    bits = range(max(height, width).bit_length())
    return np.argsort(sum((x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1 for bit in bits))


def _pass_sites(analysis: Analysis, settings: Settings, random: np.random.RandomState) -> list[Sites]:
    """Return the sites of each pass, from coarse to fine, each correcting the passes before it."""
    order = _z_order(analysis.height, analysis.width)
    shares = np.cumsum([0, *(each.share for each in settings.passes)])
    counts = np.diff(np.rint(shares / shares[-1] * settings.strokes).astype(int))
    colors = np.array(graded(analysis.colors, *planned_grading(settings)))
    canvas = ground(analysis, analysis.colors, settings)
    canvas = canvas.astype(np.float32).mean(axis=(1, 2), keepdims=True, dtype=float)
    certainty = _ESTIMATED_SUBJECT if analysis.mask is None else _MASKED_SUBJECT
    sketch, attention = np.zeros_like(colors) + canvas, 1 + certainty * settings.focus * analysis.focus
    glaze = settings.load if paint_named(settings.paint).only_darkens else 0
    passes: list[Sites] = []
    for count, (_, length, power) in zip(counts, settings.passes, strict=True):
        length *= settings.stroke_length
        reachable = np.minimum(sketch, colors) if glaze else colors
        # Candidates for one stroke come from one equal share of the need, so strokes do not clump.
        need = attention * _need(sketch, reachable, length * settings.size)
        need = np.cumsum(need.ravel()[order] ** power)
        total = count * _CANDIDATES
        picks = (np.arange(total) + random.uniform(size=total)) / max(total, 1) * need[-1]
        pixels = np.divmod(order[np.searchsorted(need, picks)], analysis.width)
        y, x = pixels + random.uniform(0.2, 0.8, (2, total))
        sites = brushed_sites(analysis, settings, x + 1j * y, length, random)
        sites[LENGTH] *= random.uniform(0.6, 1, total)
        strokes = np.column_stack([x, y, sites[LENGTH] * settings.size, *sites[[site.DIRECTION, site.BEND]]])
        groups = np.arange(total).reshape(count, _CANDIDATES)[random.permutation(count)]
        chosen = sketch_best(sketch, colors, strokes, groups, float(settings.width), float(glaze))
        passes.append(np.ascontiguousarray(sites[:, chosen]))
    return passes


def _groups(analysis: Analysis, settings: Settings, random: np.random.RandomState) -> list[Group]:
    passes, _, slope = side_by_side(
        lambda: _pass_sites(analysis, settings, random),
        lambda: _find_flows(analysis, settings),
        lambda: blur(analysis.slope, 1.5 * analysis.unit),
    )
    # What matters most is the last to be left out.
    matters, chances = slope * (0.25 + analysis.care * settings.focus) ** 2, np.random.RandomState(0)
    # The first pass is always laid, or a search would hide in the wash, which is close to the photo.
    groups = [Group(BODY, passes[0])]
    for sites, each in zip(passes[1:], settings.passes[1:], strict=True):
        points = site_points(sites, analysis.width, analysis.height)
        sites[site.RANK] = ranks(-at(matters, points) * chances.uniform(0.4, 1, len(points)))
        groups.append(Group(BODY if each.length >= _BODY_LENGTH else DETAIL, sites))
    return groups


class Passes(Placement):
    own_settings, can_retouch = ("passes",), True

    def arrange(
        self, analysis: Analysis, settings: Settings, colors: Field, random: np.random.RandomState
    ) -> Arrangement:
        finest = settings.places(settings.finish)
        groups, finishing = side_by_side(
            lambda: _groups(analysis, settings, random), lambda: finest and finish(analysis, settings, finest)
        )
        under = 1 + max(at * (each.length >= _UNDER_TOUCHES) for at, each in enumerate(settings.passes))
        groups = with_touches_and_lines(groups[:under], groups[under:], analysis, settings, random)
        if not finishing:
            return Arrangement(groups)
        sites, shape = finishing
        sites[site.SHAPE] = 1
        return Arrangement([*groups, Group(DETAIL, sites)], [shape])

    def check(self, settings: Settings) -> None:
        super().check(settings)
        check_whole("the number of passes", len(settings.passes), 1, 32)
        shares, lengths, _ = np.transpose(settings.passes)
        if settings.strokes * np.average(lengths**2, weights=shares) * settings.stroke_length**2 > _MAX_PAINT:
            raise InputError("so many strokes of that length would bury the canvas; use fewer, or shorter")


PLACEMENT = Passes()
