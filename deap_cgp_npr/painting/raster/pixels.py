"""The paint that a mark leaves on the canvas.

These are traced, so the CPU runs them on 16 pixels at a time and CUDA on one for each thread.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...compiling.memory import Lanes, Memory
from ...compiling.symbols import Symbol, lane_bits, loop
from ...compiling.target import Target
from ...language.builtin import Value
from ...language.painting import unit
from ..colors.grading import luminance
from ..marks import paints  # noqa: F401  (so that a kernel is compiled anew when a paint changes)
from ..marks.medium import Amount, Medium, as_graded
from ..marks.paint import Dab, paint_named
from ..marks.sampling import sample, texel_bytes
from ..marks.shape import (
    LIGHT_U,
    PLACED_ROWS,
    SHIFT,
    locate,
)
from ..planning.split import CANVAS, OPACITY, TEXTURE

# A canvas has red, green and blue and, on a surface, how far its grain stands out.
GRAIN = 3
# The canvas, a place on it, and the gap between its channels.
Spot = tuple[Memory, Symbol, Symbol]
# The placed marks, the number of one, and the medium's amounts.
PlacedMark = tuple[Memory, Symbol, Memory]
# How much the surface's grain lightens and darkens the picture.
_SURFACE_LIGHT = 0.04


def _fields(placed: Memory, stroke: Symbol) -> Callable[[int], Value]:
    return lambda row: placed[row, stroke]


def _fill(
    target: Target,
    medium: Medium,
    texel: list[Value],
    field: Callable[[int], Value],
    registers: Memory,
    slot: Symbol,
) -> Value:
    registers[Lanes(OPACITY * target.tile + slot)] = texel[0] * (1 / 255)
    for row, value in paint_named(medium.paint).read(medium, texel, field).items():
        registers[Lanes((TEXTURE + row) * target.tile + slot)] = value
    return lane_bits(texel[0] > 0)


def brush_loader(target: Target, medium: Medium, smooth: bool) -> Callable[..., Any]:
    """Return a step that fills the opacity and texture registers, and gives 0 if there is no paint."""

    def load(
        placed: Memory, stroke: Symbol, texels: Memory, x: Symbol, y: Symbol, registers: Memory, slot: Symbol
    ) -> Value:
        texel = sample(placed, stroke, texels, x, y, smooth)
        return _fill(target, medium, texel, _fields(placed, stroke), registers, slot)

    return target.lanewise(load)


def _paint_color(
    medium: Medium, colors: list[Value], placed: Memory, stroke: Symbol, amounts: Memory
) -> list[Value]:
    shifts = [placed[SHIFT + channel, stroke] for channel in range(3)]
    colors = (
        shifts if medium.from_paints else [unit(unit(a) + b) for a, b in zip(colors, shifts, strict=True)]
    )
    return as_graded(colors, amounts) if medium.graded else colors


def _lay(medium: Medium, color: list[Value], dab: Dab, spot: Spot) -> None:
    paint, (canvas, at, gap) = paint_named(medium.paint), spot
    *pixels, surface = (Lanes(at + channel * gap) for channel in range(GRAIN + 1))
    dab = dab._replace(grain=canvas[surface]) if medium.on_surface else dab
    color, cover, grain = paint.deposit(medium, color, dab)
    if grain is not None:
        canvas[surface] = grain
    for pixel, level in zip(
        pixels, paint.blend([canvas[each] for each in pixels], color, cover, dab), strict=True
    ):
        canvas[pixel] = level


def paint_layer(target: Target, medium: Medium) -> Callable[..., Any]:
    """Return a step that lays the colour registers on a spot, for a mark."""

    def lay(registers: Memory, slot: Symbol, spot: Spot, mark: PlacedMark) -> None:
        values = [registers[Lanes(row * target.tile + slot)] for row in range(CANVAS)]
        colors = _paint_color(medium, values[:OPACITY], *mark)
        dab = Dab(values[OPACITY], dict(enumerate(values[TEXTURE:])), None, _fields(*mark[:2]), mark[2])
        _lay(medium, colors, dab, spot)

    return target.lanewise(lay)


def split_steps(target: Target, medium: Medium) -> list[Callable[..., Any]]:
    """Return the steps before and after fetching the nearest texels, for the caller to fetch many at once.

    A CPU overlaps three short loops far better than one long one. The last step is for a mark of one
    colour, which is in the registers' first lanes: it lays all of the mark's `spans` at once.
    """

    def find(placed: Memory, stroke: Symbol, x: Symbol, y: Symbol, found: Memory, slot: Symbol) -> None:
        found[Lanes(slot)] = locate(placed, stroke, x, y, smooth=False)[0]

    def load(
        placed: Memory, stroke: Symbol, found: Memory, at: Symbol, registers: Memory, slot: Symbol
    ) -> Value:
        return _fill(target, medium, texel_bytes(found[Lanes(at)]), _fields(placed, stroke), registers, slot)

    def lay_evenly(
        buffers: tuple[Memory, ...], count: Symbol, canvas: Memory, gap: Symbol, mark: PlacedMark
    ) -> None:
        (registers, _, spans, found), (placed, stroke, amounts) = buffers, mark
        colors = _paint_color(medium, [registers[Lanes(row * target.tile)] for row in range(3)], *mark)
        # Read once, since the compiler cannot tell that painting leaves the table as it is.
        field = {row: placed[row, stroke] for row in range(LIGHT_U, PLACED_ROWS)}.__getitem__
        for span in loop(count):
            texel = texel_bytes(found[Lanes(span * target.width)])
            texture = paint_named(medium.paint).read(medium, texel, field)
            _lay(
                medium,
                colors,
                Dab(texel[0] * (1 / 255), texture, None, field, amounts),
                (canvas, spans[span], gap),
            )

    return [target.lanewise(find), target.lanewise(load), target.lanewise(lay_evenly)]


def picture_step(target: Target, medium: Medium) -> Callable[..., Any]:
    """Return the step that lights the canvas's surface and rounds it to a packed picture."""

    def round_to_picture(
        canvas: Memory, at: Symbol, gap: Symbol, amounts: Memory, picture: Memory, y: Symbol, x: Symbol
    ) -> None:
        color = [canvas[Lanes(at + channel * gap)] for channel in range(3)]
        if medium.on_surface:
            light = _SURFACE_LIGHT * canvas[Lanes(at + GRAIN * gap)]
            color = [unit(each + light * (0.35 + 0.65 * each)) for each in color]
        grey = unit(luminance(color))
        levels = [
            (np.where(amounts[Amount.GREY] > 0, grey, each) * 255 + 0.5).astype(np.int32) for each in color
        ]
        picture[y, Lanes(x)] = levels[0] | levels[1] << 8 | levels[2] << 16

    return target.lanewise(round_to_picture)
