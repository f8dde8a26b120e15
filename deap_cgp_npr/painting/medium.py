"""How paint behaves, in the two forms that the kernels take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..language.builtin import Value
from ..language.painting import unit
from .settings import Settings

# The positions in `amounts`.
RELIEF, WIDTH_SHARE, LOAD, MANNER, SATURATION, CONTRAST, BRIGHTNESS = range(7)
# The light is warm, so that shadows are cool.
_LIGHT_COLOR = (1.1, 1.0, 0.8)


class Medium(NamedTuple):
    """What a kernel is compiled for, so that a style pays only for what it uses.

    With `from_paints`, a mark's shift is its whole colour.
    """

    paint: str
    shaded: bool
    graded: bool
    from_paints: bool

    @staticmethod
    def of(settings: Settings, from_paints: bool = False) -> "Medium":
        shaded = bool(settings.relief or settings.tone or settings.tint)
        return Medium(settings.paint, shaded, grading(settings) != (1, 1, 0) and not from_paints, from_paints)


def grading(settings: Settings) -> tuple[float, float, float]:
    return settings.saturation, settings.contrast, settings.brightness


def amounts(settings: Settings) -> NDArray[np.float32]:
    return np.array(
        [settings.relief, settings.width, settings.load, settings.manner, *grading(settings)], np.float32
    )


def graded(color: Any, saturation: Value, contrast: Value, brightness: Value) -> list[Value]:
    grey = 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]
    return [
        unit((grey + (channel - grey) * saturation - 0.5) * contrast + (0.5 + brightness))
        for channel in color
    ]


def lit(level: Value, light: Value, channel: int) -> Value:
    """Dark paint catches some light too."""
    return unit(level + light * (0.35 * _LIGHT_COLOR[channel] + 0.55 * _LIGHT_COLOR[channel] * level))
