"""One stroke on the canvas: where it lies, what it covers and the paint that it leaves.

These are traced, so the CPU runs them on 16 pixels at a time and CUDA on one for each thread.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..compiling.memory import Lanes, lane_numbers
from ..compiling.symbols import clamp, lane_bits
from ..compiling.target import Target
from ..language.builtin import Value
from ..language.painting import mix, unit
from . import sites as site
from .atlas import LEVEL_ASPECT, LEVEL_LENGTH, LEVEL_START, LEVEL_WIDTH, LEVELS, SMALLEST_POWER
from .medium import BRIGHTNESS, CONTRAST, LOAD, RELIEF, SATURATION, WIDTH_SHARE, Medium, graded

SMALLEST_SCALE = 0.35

# The rows of a table of placed strokes, in pixels. From its centre, u runs along a stroke and v
# across it, each from -1 to 1. REACH is half its bounding box. START holds an int32's bits.
(X, Y, REACH_X, REACH_Y, U_X, U_Y, V_X, V_Y, BEND, START, LENGTH, WIDTH, LIGHT_U, LIGHT_V, TONE) = range(15)
PLACED_FIELDS = TONE + 3

# The registers of the colour program. Its three outputs come first.
OPACITY, CANVAS, SHADE, RESERVED_REGISTERS = 3, 4, 7, 8

# The light comes from the upper left and is warm, so that shadows are cool.
_LIGHT_X, _LIGHT_Y = 0.6, 0.8
_LIGHT_COLOR = (1.1, 1.0, 0.8)


def place(
    sites: Any,
    outputs: Any,
    levels: Any,
    placed: Any,
    stroke: Any,
    width: Any,
    height: Any,
    brushes: Any,
    amounts: Any,
) -> None:
    """Turn sites and the program's scale, rotation and brush into strokes on a canvas of that size."""
    at = Lanes(stroke)
    scale, rotation, choice = (unit(outputs[row, at]) for row in range(3))
    width, height, brushes = (each.astype(np.float32) for each in (width, height, brushes))
    length = (
        sites[site.LENGTH, at] * np.maximum(width, height) * (SMALLEST_SCALE + (1 - SMALLEST_SCALE) * scale)
    )
    angle = sites[site.DIRECTION, at] + rotation * math.pi
    cos, sin = np.cos(angle), np.sin(angle)

    # The smallest level with a texel for each pixel.
    power = ((length.view(np.int32) - 1) >> 23) - 126
    level = clamp(choice * brushes, 0, brushes - 1).astype(np.int32) * LEVELS + clamp(
        power - SMALLEST_POWER, 0, LEVELS - 1
    )
    half_length = length / 2
    aspect = levels[LEVEL_ASPECT, level] / amounts[WIDTH_SHARE]
    half_width = half_length / aspect
    # A stroke that is turned off the edge no longer follows its curve, and half a turn mirrors it.
    bend = sites[site.BEND, at] * np.cos(rotation * math.pi) * aspect
    aside = half_width * (1 + abs(bend))
    light = amounts[RELIEF] / 127
    fields = {
        X: sites[site.X, at] * width,
        Y: sites[site.Y, at] * height,
        REACH_X: abs(cos) * half_length + abs(sin) * aside,
        REACH_Y: abs(sin) * half_length + abs(cos) * aside,
        U_X: cos / half_length,
        U_Y: sin / half_length,
        V_X: -sin / half_width,
        V_Y: cos / half_width,
        BEND: bend,
        START: levels[LEVEL_START, level],
        LENGTH: levels[LEVEL_LENGTH, level],
        WIDTH: levels[LEVEL_WIDTH, level],
        LIGHT_U: (cos * _LIGHT_X + sin * _LIGHT_Y) * light,
        LIGHT_V: (cos * _LIGHT_Y - sin * _LIGHT_X) * light,
        **{TONE + channel: sites[site.TONE + channel, at] for channel in range(3)},
    }
    for field, value in fields.items():
        placed[field, at] = value


def _bytes(texel: Value) -> list[Value]:
    return [(texel >> shift & 255).astype(np.float32) for shift in (0, 8, 16)]


def _locate(placed: Any, stroke: Any, x: Any, y: Any, smooth: bool) -> tuple[Value, ...]:
    """Return the texel under each pixel from (x, y) on, a clear one off the stroke, and its place."""
    dx = lane_numbers(x).astype(np.float32) + 0.5 - placed[X, stroke]
    dy = y.astype(np.float32) + 0.5 - placed[Y, stroke]
    u = dx * placed[U_X, stroke] + dy * placed[U_Y, stroke]
    v = dx * placed[V_X, stroke] + dy * placed[V_Y, stroke] - u * u * placed[BEND, stroke]
    inside = (abs(u) < 1) & (abs(v) < 1)
    length, width = placed[LENGTH, stroke], placed[WIDTH, stroke]
    # Past the border, and for blending, from the texels' centres.
    margin = 0.5 if smooth else 1
    column = np.where(inside, (u + 1) * (length / 2) + margin, 0)
    row = np.where(inside, (v + 1) * (width / 2) + margin, 0)
    pitch = length.astype(np.int32) + 2
    index = placed[START, stroke].view(np.int32) + row.astype(np.int32) * pitch + column.astype(np.int32)
    return index, pitch, column, row


def _sample(placed: Any, stroke: Any, texels: Any, x: Any, y: Any, smooth: bool) -> list[Value]:
    index, pitch, column, row = _locate(placed, stroke, x, y, smooth)
    if not smooth:
        return _bytes(texels[index])
    right, down = column - np.floor(column), row - np.floor(row)
    corners = zip(*(_bytes(texels[index + step]) for step in (0, 1, pitch, pitch + 1)), strict=True)
    return [(a + (b - a) * right) * (1 - down) + (c + (d - c) * right) * down for a, b, c, d in corners]


def covered(placed: Any, stroke: Any, texels: Any, x: Any, y: Any) -> Value:
    """Return a bit for each pixel from (x, y) on that the stroke paints."""
    return lane_bits(_sample(placed, stroke, texels, x, y, smooth=False)[0] > 0)


def _fill(
    target: Target, medium: Medium, brush: list[Value], placed: Any, stroke: Any, registers: Any, slot: Any
) -> Value:
    opacity, along, across = brush
    registers[Lanes(OPACITY * target.tile + slot)] = opacity * (1 / 255)
    if medium.shaded:
        shade = (along - 128) * placed[LIGHT_U, stroke] + (across - 128) * placed[LIGHT_V, stroke]
        registers[Lanes(SHADE * target.tile + slot)] = shade
    return lane_bits(opacity > 0)


def brush_loader(target: Target, medium: Medium, smooth: bool) -> Callable[..., Any]:
    """Return a step that fills the opacity and shade registers, and gives 0 if there is no paint."""

    def load(placed: Any, stroke: Any, texels: Any, x: Any, y: Any, registers: Any, slot: Any) -> Value:
        return _fill(
            target, medium, _sample(placed, stroke, texels, x, y, smooth), placed, stroke, registers, slot
        )

    return target.lanewise(load)


def split_brush_loader(target: Target, medium: Medium) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Return the steps before and after fetching the nearest texels, for the caller to fetch many at once.

    A CPU overlaps three short loops far better than one long one.
    """

    def locate(placed: Any, stroke: Any, x: Any, y: Any, found: Any, slot: Any) -> None:
        found[Lanes(slot)] = _locate(placed, stroke, x, y, smooth=False)[0]

    def load(placed: Any, stroke: Any, found: Any, registers: Any, slot: Any) -> None:
        _fill(target, medium, _bytes(found[Lanes(slot)]), placed, stroke, registers, slot)

    return target.lanewise(locate), target.lanewise(load)


def paint_layer(target: Target, medium: Medium) -> Callable[..., Any]:
    """Return a step that lays the colour registers on the canvas, whose channels are `gap` apart."""

    def lay(
        registers: Any, slot: Any, canvas: Any, at: Any, gap: Any, placed: Any, stroke: Any, amounts: Any
    ) -> None:
        opacity, shade = (registers[Lanes(row * target.tile + slot)] for row in (OPACITY, SHADE))
        colors = [unit(registers[Lanes(channel * target.tile + slot)]) for channel in range(3)]
        if medium.graded:
            colors = graded(colors, amounts[SATURATION], amounts[CONTRAST], amounts[BRIGHTNESS])
        cover = opacity * amounts[LOAD]
        for channel, (color, warmth) in enumerate(zip(colors, _LIGHT_COLOR, strict=True)):
            if medium.shaded:
                # Dark paint catches some light too.
                color = unit(
                    color + (shade + placed[TONE + channel, stroke]) * (0.35 * warmth + 0.55 * warmth * color)
                )
            pixels = Lanes(at + channel * gap)
            old = canvas[pixels]
            if medium.paint == "replace":
                canvas[pixels] = np.where(opacity > 0, color, old)
            elif medium.paint == "blend":
                canvas[pixels] = mix(old, color, unit(cover))
            else:
                # A cover above 1 overshoots, as pigment does where it gathers.
                canvas[pixels] = unit(old - unit(old - color) * cover)

    return target.lanewise(lay)


def round_to_picture(canvas: Any, at: Any, gap: Any, picture: Any, y: Any, x: Any) -> None:
    levels = [(canvas[Lanes(at + channel * gap)] * 255 + 0.5).astype(np.int32) for channel in range(3)]
    picture[y, Lanes(x)] = levels[0] | levels[1] << 8 | levels[2] << 16
