"""Changing colours' saturation, contrast and light. All of it works on arrays, and in kernels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...language.builtin import Value
from ...language.painting import unit
from ..settings.declarations import Settings

# Red, green and blue.
Color = Sequence[Value] | NDArray[np.floating]
# The light is warm, so that shadows are cool.
_LIGHT_COLOR = (1.1, 1.0, 0.8)
# The share of that light which even black paint catches, and the share that grows with its own level.
_SHEEN, _REFLECTED = 0.35, 0.55


def planned_grading(settings: Settings) -> tuple[float, float, float]:
    """Return the grading for which the strokes' places are chosen."""
    return settings.saturation, settings.contrast, settings.brightness


def grading(settings: Settings) -> tuple[float, float, float]:
    return settings.saturation * settings.vividness, settings.contrast, settings.brightness


def luminance(color: Color) -> Value:
    return 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]


def graded(color: Color, saturation: Value, contrast: Value, brightness: Value) -> list[Value]:
    grey = luminance(color)
    saturated = (grey + (channel - grey) * saturation for channel in color)
    return [unit((level - 0.5) * contrast + (0.5 + brightness)) for level in saturated]


def lit(level: Value, light: Value, channel: int) -> Value:
    """Return one channel's level under more or less light."""
    return unit(level + light * (_SHEEN * _LIGHT_COLOR[channel] + _REFLECTED * _LIGHT_COLOR[channel] * level))
