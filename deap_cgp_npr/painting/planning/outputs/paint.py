"""The outputs that say what colour a stroke has, and how thick it is."""

import numpy as np

from ....language.builtin import Value
from ...layout import sites as site
from ..stroke import Stroke, for_all_layers, for_each_layer, less, more

# How many times its site's accent a stroke can take, in hue and in lightness.
_ACCENT_HUE, _ACCENT_LIGHT = 2, 2.2
# How far colours can be enriched, and dulled: a dull painting soon looks dead.
_RICHER, _DULLER = 0.5, 0.08
# The logarithm of how far the load can rise, and fall: full paint has little more to cover.
_THICKER, _THINNER = 0.3, 0.9


@for_all_layers
def relief(stroke: Stroke, amount: Value) -> None:
    """Thick paint would hide the subject's features, so it has less."""
    stroke.relief *= less(amount) + 1.1 * more(amount) * (1 - 0.7 * stroke.care)


@for_all_layers
def broken(stroke: Stroke, amount: Value) -> None:
    stroke.accent_hue = _ACCENT_HUE * more(amount) * stroke.free


@for_all_layers
def warmth(stroke: Stroke, amount: Value) -> None:
    """The subject is never made cold."""
    stroke.warmer = 0.3 * np.maximum(amount, stroke.care - 1) * stroke.free


@for_all_layers
def vivid(stroke: Stroke, amount: Value) -> None:
    stroke.richer = _RICHER * more(amount) + _DULLER * np.minimum(amount, 0)


@for_each_layer
def opacity(stroke: Stroke, amount: Value) -> None:
    stroke.load *= np.exp(stroke.either(amount > 0, _THICKER, _THINNER) * amount)


@for_each_layer
def light(stroke: Stroke, amount: Value) -> None:
    """A line is always darker than what it lies on, and the clearest is the darkest."""
    line = (0.35 * amount - 0.5) * (1.1 - 0.6 * stroke.row(site.RANK))
    stroke.lighter = np.where(stroke.is_line, line, 0.2 * amount * stroke.free)


@for_each_layer
def tone(stroke: Stroke, amount: Value) -> None:
    stroke.accent_light, stroke.tone = _ACCENT_LIGHT * more(amount) * stroke.free, less(amount)
