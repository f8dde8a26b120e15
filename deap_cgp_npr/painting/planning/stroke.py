"""One stroke as a program's outputs find it, and how an output of a manner is declared."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...compiling.memory import Memory
from ...compiling.symbols import FLOAT32, Symbol
from ...language.builtin import Value
from ..layout import sites as site
from ..layout.sites import BODY, LINE, TOUCH
from ..marks.medium import Amount

# The plain length and breadth of each.
_TOUCH, _LINE = (0.036, 0.0085), (0.075, 0.0042)


class Stroke:
    """The plain stroke at a site, whose properties a manner's outputs change one after another.

    Each is traced: a value for each lane. Lengths are shares of the picture's long side.
    """

    def __init__(self, row: Callable[[int], Value], layer: Symbol, amounts: Memory, brush: Value) -> None:
        self.row, self.layer, self.amounts = row, layer, amounts
        self.is_body, self.is_touch, self.is_line = layer == BODY, layer == TOUCH, layer == LINE
        self.calm, self.care, self.free = row(site.CALM), row(site.CARE), row(site.FREE)
        zero, one = self.number(0), self.number(1)
        # The share of its layer's sites that get a stroke; for touches, how often they cover the canvas.
        self.share = self.either(layer >= TOUCH, 0, 1)
        # A place among the brushes, from 0 to 1, and how far a wash's shore moves out.
        self.brush, self.spread = brush, zero
        # The size of a placement's stroke, and that of a touch or a line.
        self.length, self.log_width = row(site.LENGTH), zero
        self.trail_length = self.either(self.is_line, _LINE[0], _TOUCH[0])
        self.trail_breadth = self.either(self.is_line, _LINE[1], _TOUCH[1])
        # Radians off the edge, by design and by chance; and the pulls of the swirl and of a slant.
        self.turn = self.astray = self.swirl = self.slant = self.slant_angle = zero
        # How far it keeps to the edge's curve, and a curl of its own.
        self.follow, self.curl = one, zero
        self.load, self.relief = amounts[Amount.LOAD] * (1 - row(site.FAINT)), amounts[Amount.RELIEF]
        # Changes of colour. It takes the lightness and the hue of its site's ACCENT by these two factors.
        self.lighter = self.richer = self.warmer = self.accent_light = self.accent_hue = zero
        # The share that it keeps of its site's TONE.
        self.tone = one

    def number(self, value: float) -> Value:
        return self.layer.trace.constant(value, FLOAT32)

    def either(self, condition: Value, then: float, otherwise: float) -> Value:
        return np.where(condition, self.number(then), otherwise)


class Output(NamedTuple):
    """`effect` changes a stroke by an amount in -1..1. At 0 it changes nothing, to the last bit.

    One that is `for_each_layer` is four outputs, such as `body_length` and `line_length`.
    """

    name: str
    effect: Callable[[Stroke, Value], None]
    for_each_layer: bool


def for_all_layers(effect: Callable[[Stroke, Value], None]) -> Output:
    return Output(effect.__name__, effect, False)


def for_each_layer(effect: Callable[[Stroke, Value], None]) -> Output:
    return Output(effect.__name__, effect, True)


def more(amount: Value) -> Value:
    return np.maximum(amount, 0)


def less(amount: Value) -> Value:
    """Return 1 for an amount that is not negative, and 0 for -1."""
    return 1 + np.minimum(amount, 0)
