"""The paint that a mark leaves on the canvas.

These are traced, so the CPU runs them on 16 pixels at a time and CUDA on one for each thread.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..compiling.memory import Lanes
from ..compiling.symbols import lane_bits, loop
from ..compiling.target import Target
from ..language.builtin import Value
from ..language.painting import mix, unit
from .medium import BRIGHTNESS, CONTRAST, SATURATION, Medium, graded, lit
from .shape import LIGHT_U, LIGHT_V, LOAD, SHIFT, TONE, locate

# The registers of the colour program. Its three outputs come first.
OPACITY, CANVAS, SHADE, RESERVED_REGISTERS = 3, 4, 7, 8


def _bytes(texel: Value) -> list[Value]:
    return [(texel >> shift & 255).astype(np.float32) for shift in (0, 8, 16)]


def _sample(placed: Any, stroke: Any, texels: Any, x: Any, y: Any, smooth: bool) -> list[Value]:
    index, pitch, column, row = locate(placed, stroke, x, y, smooth)
    if not smooth:
        return _bytes(texels[index])
    right, down = column - np.floor(column), row - np.floor(row)
    corners = zip(*(_bytes(texels[index + step]) for step in (0, 1, pitch, pitch + 1)), strict=True)
    return [(a + (b - a) * right) * (1 - down) + (c + (d - c) * right) * down for a, b, c, d in corners]


def covered(placed: Any, stroke: Any, texels: Any, x: Any, y: Any) -> Value:
    """Return a bit for each pixel from (x, y) on that the stroke paints."""
    return lane_bits(_sample(placed, stroke, texels, x, y, smooth=False)[0] > 0)


def _shade(along: Value, across: Value, placed: Any, stroke: Any) -> Value:
    return (along - 128) * placed[LIGHT_U, stroke] + (across - 128) * placed[LIGHT_V, stroke]


def _fill(
    target: Target, medium: Medium, brush: list[Value], placed: Any, stroke: Any, registers: Any, slot: Any
) -> Value:
    opacity, along, across = brush
    registers[Lanes(OPACITY * target.tile + slot)] = opacity * (1 / 255)
    if medium.shaded:
        registers[Lanes(SHADE * target.tile + slot)] = _shade(along, across, placed, stroke)
    return lane_bits(opacity > 0)


def brush_loader(target: Target, medium: Medium, smooth: bool) -> Callable[..., Any]:
    """Return a step that fills the opacity and shade registers, and gives 0 if there is no paint."""

    def load(placed: Any, stroke: Any, texels: Any, x: Any, y: Any, registers: Any, slot: Any) -> Value:
        return _fill(
            target, medium, _sample(placed, stroke, texels, x, y, smooth), placed, stroke, registers, slot
        )

    return target.lanewise(load)


def _paint_color(medium: Medium, colors: list[Value], placed: Any, stroke: Any, amounts: Any) -> list[Value]:
    shifts = [placed[SHIFT + channel, stroke] for channel in range(3)]
    colors = (
        shifts if medium.from_paints else [unit(unit(a) + b) for a, b in zip(colors, shifts, strict=True)]
    )
    return (
        graded(colors, amounts[SATURATION], amounts[CONTRAST], amounts[BRIGHTNESS])
        if medium.graded
        else colors
    )


def _lay(
    medium: Medium,
    colors: list[Value],
    opacity: Value,
    shade: Value,
    canvas: Any,
    at: Any,
    gap: Any,
    placed: Any,
    stroke: Any,
) -> None:
    cover, pixels = opacity * placed[LOAD, stroke], [Lanes(at + channel * gap) for channel in range(3)]
    if medium.shaded:
        colors = [
            lit(color, shade + placed[TONE + channel, stroke], channel)
            for channel, color in enumerate(colors)
        ]
    for place, old, color in zip(pixels, [canvas[each] for each in pixels], colors, strict=True):
        if medium.paint == "replace":
            canvas[place] = np.where(opacity > 0, color, old)
        elif medium.paint == "blend":
            canvas[place] = mix(old, color, unit(cover))
        else:
            # A cover above 1 overshoots, as pigment does where it gathers.
            canvas[place] = unit(old - unit(old - color) * cover)


def paint_layer(target: Target, medium: Medium) -> Callable[..., Any]:
    """Return a step that lays the colour registers on the canvas, whose channels are `gap` apart."""

    def lay(
        registers: Any, slot: Any, canvas: Any, at: Any, gap: Any, placed: Any, stroke: Any, amounts: Any
    ) -> None:
        *colors, opacity, shade = (
            registers[Lanes(row * target.tile + slot)] for row in (0, 1, 2, OPACITY, SHADE)
        )
        _lay(
            medium,
            _paint_color(medium, colors, placed, stroke, amounts),
            opacity,
            shade,
            canvas,
            at,
            gap,
            placed,
            stroke,
        )

    return target.lanewise(lay)


def split_steps(target: Target, medium: Medium) -> list[Callable[..., Any]]:
    """Return the steps before and after fetching the nearest texels, for the caller to fetch many at once.

    A CPU overlaps three short loops far better than one long one. The last step is for a mark of one
    colour, which is in the registers' first lanes: it lays all of the mark's `spans` at once.
    """

    def find(placed: Any, stroke: Any, x: Any, y: Any, found: Any, slot: Any) -> None:
        found[Lanes(slot)] = locate(placed, stroke, x, y, smooth=False)[0]

    def load(placed: Any, stroke: Any, found: Any, registers: Any, slot: Any) -> None:
        _fill(target, medium, _bytes(found[Lanes(slot)]), placed, stroke, registers, slot)

    def lay_evenly(
        placed: Any,
        stroke: Any,
        found: Any,
        registers: Any,
        spans: Any,
        count: Any,
        canvas: Any,
        gap: Any,
        amounts: Any,
    ) -> None:
        colors = _paint_color(
            medium, [registers[Lanes(row * target.tile)] for row in range(3)], placed, stroke, amounts
        )
        # Read once, since the compiler cannot tell that painting leaves the table as it is.
        fields = {(row, 0): placed[row, stroke] for row in (LIGHT_U, LIGHT_V, LOAD, TONE, TONE + 1, TONE + 2)}
        for span in loop(count):
            opacity, along, across = _bytes(found[Lanes(span * target.width)])
            shade = _shade(along, across, fields, 0)
            _lay(medium, colors, opacity * (1 / 255), shade, canvas, spans[span], gap, fields, 0)

    return [target.lanewise(find), target.lanewise(load), target.lanewise(lay_evenly)]


def round_to_picture(canvas: Any, at: Any, gap: Any, picture: Any, y: Any, x: Any) -> None:
    levels = [(canvas[Lanes(at + channel * gap)] * 255 + 0.5).astype(np.int32) for channel in range(3)]
    picture[y, Lanes(x)] = levels[0] | levels[1] << 8 | levels[2] << 16
