"""Watercolour, which filters the light of all that is under it."""

from collections.abc import Callable

import numpy as np

from ....language.builtin import Value
from ....language.painting import unit
from ...colors.grading import lit
from ...photo.fields import Field
from ...settings.declarations import Settings
from ..medium import Amount, Medium
from ..paint import Dab, Paint
from ..shape import LOAD, RIM, SHARPNESS, SPREAD, TONE
from ..textures import PER_STEP, SHORE, Texture, watery

# How far water creeps along the grain, how much pigment gathers at the shore, and how much in the hollows.
_CREEP, _EDGE_DARKENING, _GRANULATION = 0.3, 1.5, 0.5


class Wash(Paint):
    """A dab's opacity is how far inland it lies, and its texture the density of red, green and blue."""

    only_darkens, overrun_parts = True, 35
    # Each wash darkens all that is under it.
    faintness = 0.68, 0.3

    def blend(self, old: list[Value], new: list[Value], cover: Value, dab: Dab) -> list[Value]:
        # Twice the pigment does not take twice the light.
        return [old[at] / (1 + (1 - new[at]) * dab.texture[at] * np.maximum(cover, 0)) for at in range(3)]

    def texture(self, settings: Settings) -> Texture:
        return watery

    def read(self, medium: Medium, texel: list[Value], field: Callable[[int], Value]) -> dict[int, Value]:
        return {channel: texel[1 + channel] * (1 / 128) for channel in range(3)}

    def deposit(self, medium: Medium, color: list[Value], dab: Dab) -> tuple[list[Value], Value, None]:
        field, grain = dab.field, 0.0 if dab.grain is None else dab.grain
        inland = dab.opacity * (255 / PER_STEP) - SHORE / PER_STEP + field(SPREAD) + _CREEP * grain
        rim = 1 + _EDGE_DARKENING * field(RIM) * (np.square(np.square(unit(1 - 0.3 * inland))) - 0.1)
        wetness = np.where(dab.opacity > 0, unit(inland * field(SHARPNESS) + 0.5), 0)
        if medium.shaded:
            color = [lit(level, field(TONE + at), at) for at, level in enumerate(color)]
        settled = 1 - _GRANULATION * dab.amounts[Amount.GRAIN] * grain
        return color, wetness * rim * settled * field(LOAD), None

    def as_seen(self, colors: Field, loads: Field) -> Field:
        return 1 / (1 + (1 - colors) * loads)


PAINT = Wash()
