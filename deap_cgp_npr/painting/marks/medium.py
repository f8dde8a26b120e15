"""How paint behaves, in the two forms that the kernels take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compiling.memory import row_numbers
from ...language.builtin import Value
from ...language.painting import unit
from ..settings.declarations import Settings

# The positions in `amounts`. BRUSHES is how many a program may choose from, GREY whether the picture
# has no colour, and DITHER whether neighbouring strokes mix their paints evenly.
Amount = row_numbers(
    "RELIEF WIDTH LOAD MANNER SATURATION CONTRAST BRIGHTNESS STREAKS GRAIN BRUSHES GREY DITHER"
)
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
    streaked: bool
    on_surface: bool

    @staticmethod
    def of(settings: Settings, from_paints: bool = False) -> "Medium":
        is_wash = settings.paint == "wash"
        return Medium(
            settings.paint,
            bool(settings.relief or settings.tone or settings.tint),
            grading(settings) != (1, 1, 0) and not from_paints,
            from_paints,
            bool(settings.streaks) and not is_wash,
            settings.surface != "none",
        )

    @property
    def from_afar(self) -> "Medium":
        """The medium at the working size, where streaks and grain are too fine to see."""
        return self._replace(streaked=False, on_surface=False)


def planned_grading(settings: Settings) -> tuple[float, float, float]:
    """Return the grading for which the strokes' places are chosen."""
    return settings.saturation, settings.contrast, settings.brightness


def grading(settings: Settings) -> tuple[float, float, float]:
    return settings.saturation * settings.vividness, settings.contrast, settings.brightness


def amounts(settings: Settings, brushes: int, is_grey: bool, dithers: bool) -> NDArray[np.float32]:
    own = [settings.relief, settings.width, settings.load, settings.manner, *grading(settings)]
    return np.array([*own, settings.streaks, settings.grain, brushes, is_grey, dithers], np.float32)


def luminance(color: Any) -> Value:
    return 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]


def as_graded(color: Any, amounts: Any) -> list[Value]:
    return graded(color, amounts[Amount.SATURATION], amounts[Amount.CONTRAST], amounts[Amount.BRIGHTNESS])


def graded(color: Any, saturation: Value, contrast: Value, brightness: Value) -> list[Value]:
    grey = luminance(color)
    return [
        unit((grey + (channel - grey) * saturation - 0.5) * contrast + (0.5 + brightness))
        for channel in color
    ]


def lit(level: Value, light: Value, channel: int) -> Value:
    """Dark paint catches some light too."""
    return unit(level + light * (0.35 * _LIGHT_COLOR[channel] + 0.55 * _LIGHT_COLOR[channel] * level))
