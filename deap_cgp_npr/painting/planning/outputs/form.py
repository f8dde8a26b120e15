"""The outputs that say whether a stroke is laid, which way it goes, and how large it is."""

import math

import numpy as np

from ....language.builtin import Value
from ...layout import sites as site
from ...layout.sites import TOUCH
from ..stroke import Stroke, for_all_layers, for_each_layer, less, more

# At its strongest, a swirl or a slant pulls so many times as hard as the photo's edges.
_PULL = 7
# The most radians that `turn` gives, and the `cross` from which some strokes lie across the rest.
_TURN, _CROSSING = 0.8, 0.45
# So many of the body's strokes and of the details are always laid, and touches cover at most so often.
_LEAST_BODY, _LEAST_DETAIL, _MOST_COVER = 0.12, 0.06, 3.2
# The logarithm of how far a size can change, for a placement's stroke, a touch and a line.
_LONGER, _WIDER = (0.8, 1.75, 0.5), (1, 1.15, 0.6)


@for_all_layers
def turn(stroke: Stroke, amount: Value) -> None:
    stroke.turn += _TURN * amount


@for_all_layers
def swirl(stroke: Stroke, amount: Value) -> None:
    stroke.swirl = _PULL * np.square(more(amount))


@for_all_layers
def slant(stroke: Stroke, amount: Value) -> None:
    stroke.slant = _PULL * np.square(more(amount))


@for_all_layers
def angle(stroke: Stroke, amount: Value) -> None:
    """That of the slant. It is doubled, as all directions here are, so its two ends overlap."""
    stroke.slant_angle = 1.2 * (math.pi * amount)


@for_all_layers
def scatter(stroke: Stroke, amount: Value) -> None:
    stroke.astray += np.square(more(amount)) * stroke.row(site.CHANCE + 1)


@for_all_layers
def cross(stroke: Stroke, amount: Value) -> None:
    stroke.astray += stroke.either(abs(stroke.row(site.CHANCE + 2)) < amount - _CROSSING, 1, 0)


@for_all_layers
def curve(stroke: Stroke, amount: Value) -> None:
    side = stroke.either(stroke.row(site.CHANCE + 1) * stroke.row(site.CHANCE + 2) > 0, 1, -1)
    stroke.follow, stroke.curl = less(amount), np.square(more(amount)) * stroke.free * side


@for_each_layer
def laid(stroke: Stroke, amount: Value) -> None:
    body = _LEAST_BODY + (1 - _LEAST_BODY) * less(amount)
    detail = _LEAST_DETAIL + (1 - _LEAST_DETAIL) * np.square(less(amount))
    traced = stroke.either(stroke.is_touch, _MOST_COVER, 1) * more(amount)
    stroke.share = np.where(stroke.layer >= TOUCH, traced, np.where(stroke.is_body, body, detail))


@for_each_layer
def length(stroke: Stroke, amount: Value) -> None:
    """A placement's stroke may always shrink, but grows only as far as it is free."""
    change = _LONGER[0] * np.where(
        amount > 0, amount * stroke.free, amount * stroke.either(stroke.is_body, 0.5, 1)
    )
    stroke.length *= np.exp(change)
    stroke.log_width -= change
    stroke.trail_length *= np.exp(stroke.either(stroke.is_line, _LONGER[2], _LONGER[1]) * amount)


@for_each_layer
def width(stroke: Stroke, amount: Value) -> None:
    shrunk = amount * stroke.either(stroke.is_body, 0.8, 1.2)
    stroke.log_width += _WIDER[0] * np.where(amount > 0, amount * stroke.free, shrunk)
    stroke.trail_breadth *= np.exp(stroke.either(stroke.is_line, _WIDER[2], _WIDER[1]) * amount)
    stroke.spread = amount * (0.3 + 1.7 * stroke.free)


@for_each_layer
def brush(stroke: Stroke, amount: Value) -> None:
    """A little over half, so that every brush is within reach of the middle one."""
    stroke.brush += 0.55 * amount
