"""The paint that a mark leaves on the canvas.

These are traced, so the CPU runs them on 16 pixels at a time and CUDA on one for each thread.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...compiling.memory import Lanes
from ...compiling.symbols import lane_bits, loop
from ...compiling.target import Target
from ...language.builtin import Value
from ...language.painting import mix, unit
from ..marks.atlas import PER_STEP, SHORE
from ..marks.medium import Amount, Medium, as_graded, lit, luminance
from ..marks.shape import (
    LIGHT_U,
    LIGHT_V,
    LOAD,
    PLACED_ROWS,
    RIM,
    SHARPNESS,
    SHIFT,
    SPREAD,
    STREAK,
    TONE,
    locate,
)

# The registers of the colour program. Its three outputs come first. TEXTURE is three more values from
# the brush. A canvas has red, green and blue and, on a surface, how far its grain stands out.
OPACITY, TEXTURE, CANVAS, RESERVED_REGISTERS = 3, 4, 7, 11
GRAIN = 3
# How much the surface's grain lightens and darkens the picture.
_SURFACE_LIGHT = 0.04


def _bytes(texel: Value) -> list[Value]:
    return [(texel >> shift & 255).astype(np.float32) for shift in (0, 8, 16, 24)]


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


def _texture(medium: Medium, brush: list[Value], placed: Any, stroke: Any) -> dict[int, Value]:
    """Return what the medium needs of a texel: a wash's three densities, or the shade and the streak."""
    _, along, across, streak = brush
    if medium.paint == "wash":
        return {channel: brush[1 + channel] * (1 / 128) for channel in range(3)}
    shade = (along - 128) * placed[LIGHT_U, stroke] + (across - 128) * placed[LIGHT_V, stroke]
    return ({0: shade} if medium.shaded else {}) | ({1: streak * (1 / 128) - 1} if medium.streaked else {})


def _fill(
    target: Target, medium: Medium, brush: list[Value], placed: Any, stroke: Any, registers: Any, slot: Any
) -> Value:
    registers[Lanes(OPACITY * target.tile + slot)] = brush[0] * (1 / 255)
    for row, value in _texture(medium, brush, placed, stroke).items():
        registers[Lanes((TEXTURE + row) * target.tile + slot)] = value
    return lane_bits(brush[0] > 0)


def brush_loader(target: Target, medium: Medium, smooth: bool) -> Callable[..., Any]:
    """Return a step that fills the opacity and texture registers, and gives 0 if there is no paint."""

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
    return as_graded(colors, amounts) if medium.graded else colors


def _wash_cover(opacity: Value, grain: Any, placed: Any, stroke: Any, amounts: Any) -> Value:
    """Water creeps along the grain, leaves pigment at its shore, and lets it settle in the hollows."""
    inland = opacity * (255 / PER_STEP) - SHORE / PER_STEP + placed[SPREAD, stroke] + 0.3 * grain
    rim = 1 + 1.5 * placed[RIM, stroke] * (np.square(np.square(unit(1 - 0.3 * inland))) - 0.1)
    wet = np.where(opacity > 0, unit(inland * placed[SHARPNESS, stroke] + 0.5), 0)
    return wet * rim * (1 - 0.5 * amounts[Amount.GRAIN] * grain)


def _lay(medium: Medium, colors: list[Value], opacity: Value, texture: Any, spot: Any, mark: Any) -> None:
    (canvas, at, gap), (placed, stroke, amounts) = spot, mark
    *pixels, surface = (Lanes(at + channel * gap) for channel in range(4))
    is_wash, grain = medium.paint == "wash", canvas[surface] if medium.on_surface else 0.0
    cover = (_wash_cover(opacity, grain, placed, stroke, amounts) if is_wash else opacity) * placed[
        LOAD, stroke
    ]
    if medium.on_surface and not is_wash:
        # A light touch reaches only the peaks, and a heavy one fills most hollows.
        pressure = unit(cover)
        cover = cover + amounts[Amount.GRAIN] * grain * pressure * (1.2 + pressure * (3.6 - 3.9 * pressure))
        cover = np.maximum(cover, 0)
        # Thick paint buries the surface.
        canvas[surface] = grain * (1 - 0.6 * pressure * placed[RIM, stroke])
    if medium.streaked:
        streak = texture[1]
        colors = [
            unit(color + streak * placed[STREAK + channel, stroke]) for channel, color in enumerate(colors)
        ]
        # Some bristles drag the wet paint beneath through the stroke.
        cover = unit(cover) * (1 - unit(-0.2 - streak) * 0.6 * unit(amounts[Amount.STREAKS]))
    if medium.shaded:
        colors = [
            lit(color, placed[TONE + channel, stroke] + (0 if is_wash else texture[0]), channel)
            for channel, color in enumerate(colors)
        ]
    for channel, (old, color) in enumerate(zip([canvas[each] for each in pixels], colors, strict=True)):
        if medium.paint == "replace":
            new = np.where(opacity > 0, color, old)
        elif medium.paint == "blend":
            new = mix(old, color, unit(cover))
        elif is_wash:
            # Twice the pigment does not take twice the light.
            new = old / (1 + (1 - color) * texture[channel] * np.maximum(cover, 0))
        else:
            # A cover above 1 overshoots, as pigment does where it gathers.
            new = unit(old - unit(old - color) * cover)
        canvas[pixels[channel]] = new


def paint_layer(target: Target, medium: Medium) -> Callable[..., Any]:
    """Return a step that lays the colour registers on a spot, for a mark.

    A spot is `(canvas, at, gap)`, with the channels `gap` apart. A mark is `(placed, stroke, amounts)`.
    """

    def lay(registers: Any, slot: Any, spot: Any, mark: Any) -> None:
        values = [registers[Lanes(row * target.tile + slot)] for row in range(CANVAS)]
        colors = _paint_color(medium, values[:OPACITY], *mark)
        _lay(medium, colors, values[OPACITY], values[TEXTURE:], spot, mark)

    return target.lanewise(lay)


def split_steps(target: Target, medium: Medium) -> list[Callable[..., Any]]:
    """Return the steps before and after fetching the nearest texels, for the caller to fetch many at once.

    A CPU overlaps three short loops far better than one long one. The last step is for a mark of one
    colour, which is in the registers' first lanes: it lays all of the mark's `spans` at once.
    """

    def find(placed: Any, stroke: Any, x: Any, y: Any, found: Any, slot: Any) -> None:
        found[Lanes(slot)] = locate(placed, stroke, x, y, smooth=False)[0]

    def load(placed: Any, stroke: Any, found: Any, at: Any, registers: Any, slot: Any) -> Value:
        return _fill(target, medium, _bytes(found[Lanes(at)]), placed, stroke, registers, slot)

    def lay_evenly(scratch: Any, count: Any, canvas: Any, gap: Any, mark: Any) -> None:
        registers, spans, found, (placed, stroke, amounts) = (
            scratch.registers,
            scratch.spans,
            scratch.found,
            mark,
        )
        colors = _paint_color(medium, [registers[Lanes(row * target.tile)] for row in range(3)], *mark)
        # Read once, since the compiler cannot tell that painting leaves the table as it is.
        fields = {(row, 0): placed[row, stroke] for row in range(LIGHT_U, PLACED_ROWS)}
        for span in loop(count):
            brush = _bytes(found[Lanes(span * target.width)])
            texture = _texture(medium, brush, fields, 0)
            _lay(
                medium,
                colors,
                brush[0] * (1 / 255),
                texture,
                (canvas, spans[span], gap),
                (fields, 0, amounts),
            )

    return [target.lanewise(find), target.lanewise(load), target.lanewise(lay_evenly)]


def picture_step(target: Target, medium: Medium) -> Callable[..., Any]:
    """Return the step that lights the canvas's surface and rounds it to a packed picture."""

    def round_to_picture(canvas: Any, at: Any, gap: Any, amounts: Any, picture: Any, y: Any, x: Any) -> None:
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
