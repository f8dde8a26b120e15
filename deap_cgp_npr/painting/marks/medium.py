"""The settings as the kernels take them: a `Medium` to compile for, and `amounts` to read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compiling.memory import Memory, row_numbers
from ...language.builtin import Value
from ..colors.grading import Color, graded, grading
from ..settings.declarations import Settings

# The positions in `amounts`. BRUSHES is how many a program may choose from, GREY whether the picture
# has no colour, and DITHER whether neighbouring strokes mix their paints evenly.
Amount = row_numbers(
    "RELIEF WIDTH LOAD MANNER SATURATION CONTRAST BRIGHTNESS STREAKS GRAIN BRUSHES GREY DITHER"
)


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
    def of(settings: Settings, from_paints: bool = False) -> Medium:
        shaded, streaked = bool(settings.relief or settings.tone or settings.tint), bool(settings.streaks)
        is_graded = grading(settings) != (1, 1, 0) and not from_paints
        return Medium(settings.paint, shaded, is_graded, from_paints, streaked, settings.surface != "none")

    @property
    def from_afar(self) -> Medium:
        """The medium at the working size, where streaks and grain are too fine to see."""
        return self._replace(streaked=False, on_surface=False)


def amounts(settings: Settings, brushes: int, is_grey: bool, dithers: bool) -> NDArray[np.float32]:
    own = [settings.relief, settings.width, settings.load, settings.manner, *grading(settings)]
    return np.array([*own, settings.streaks, settings.grain, brushes, is_grey, dithers], np.float32)


def as_graded(color: Color, amounts: Memory | NDArray[np.float32]) -> list[Value]:
    return graded(color, amounts[Amount.SATURATION], amounts[Amount.CONTRAST], amounts[Amount.BRIGHTNESS])
