"""How a mark's colour meets the canvas."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ...compiling.memory import Memory
from ...language.builtin import Value
from ...language.painting import unit
from ..colors.grading import lit
from ..photo.fields import Field
from ..plugins import PAINTS, plugin
from ..settings.declarations import Settings
from .medium import Amount, Medium
from .shape import LIGHT_U, LIGHT_V, LOAD, RIM, STREAK, TONE
from .textures import Texture, flat, raised, wet

# By their place among a brush's three further values.
SHADE, STREAKINESS = 0, 1
# How far thick paint buries the surface's grain, and how far bristles drag the wet paint beneath through it.
_BURIAL, _DRAG = 0.6, 0.6


class Dab(NamedTuple):
    """A mark at some pixels: its brush's `opacity` and `texture` there, and the surface's `grain` or None.

    `field` gives the mark's rows of the placed table.
    """

    opacity: Value
    texture: Mapping[int, Value]
    grain: Value | None
    field: Callable[[int], Value]
    amounts: Memory


class Paint:
    """Paint from a bristle brush. A subclass says how it blends, and overrides what else differs.

    Methods that take a `Medium` or a `Dab` are traced: they have no branches on values.
    """

    # Whether no later mark can lighten what it has darkened.
    only_darkens = False
    # Whether a mark wholly hides those before it.
    is_opaque = False
    # The share of their load that its strokes, and its lines, lack, but for shapes of their own.
    faintness: tuple[float, float] | None = None
    # In a film, its marks are taken to overrun what they show by one such part of the long side.
    overrun_parts = 80

    def blend(self, old: list[Value], new: list[Value], cover: Value, dab: Dab) -> list[Value]:
        """Return the canvas's red, green and blue after `cover` of the `new` colour is laid on the `old`."""
        raise NotImplementedError

    def texture(self, settings: Settings) -> Texture:
        return wet if settings.streaks else raised if settings.relief else flat

    def read(self, medium: Medium, texel: list[Value], field: Callable[[int], Value]) -> dict[int, Value]:
        """Return a dab's `texture`, given the four bytes of the brush's texel."""
        _, along, across, streak = texel
        shade = (along - 128) * field(LIGHT_U) + (across - 128) * field(LIGHT_V)
        found = {SHADE: shade} if medium.shaded else {}
        return found | ({STREAKINESS: streak * (1 / 128) - 1} if medium.streaked else {})

    def deposit(
        self, medium: Medium, color: list[Value], dab: Dab
    ) -> tuple[list[Value], Value, Value | None]:
        """Return the colour as it leaves the brush, how far it covers, and the grain if that changes."""
        cover, grain, field = dab.opacity * dab.field(LOAD), dab.grain, dab.field
        if grain is not None:
            # A light touch reaches only the peaks, and a heavy one fills most hollows.
            pressure = unit(cover)
            caught = dab.amounts[Amount.GRAIN] * grain * pressure * (1.2 + pressure * (3.6 - 3.9 * pressure))
            cover, grain = np.maximum(cover + caught, 0), grain * (1 - _BURIAL * pressure * field(RIM))
        if medium.streaked:
            streak = dab.texture[STREAKINESS]
            color = [unit(level + streak * field(STREAK + at)) for at, level in enumerate(color)]
            cover = unit(cover) * (1 - unit(-0.2 - streak) * _DRAG * unit(dab.amounts[Amount.STREAKS]))
        if medium.shaded:
            color = [lit(level, field(TONE + at) + dab.texture[SHADE], at) for at, level in enumerate(color)]
        return color, cover, grain

    def as_seen(self, colors: Field, loads: Field) -> Field:
        """Return how marks of those `(3, n)` colours look on white, for a list of strokes."""
        return colors


def paint_named(name: str) -> Paint:
    return plugin(PAINTS, name).PAINT
