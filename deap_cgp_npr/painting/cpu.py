"""Laying strokes on the CPU."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.cpu import aligned
from ..backends.instructions import Instructions
from ..backends.interpreter import interpreter
from ..compiling.cache import Kernel, kernel, named
from ..compiling.memory import Lanes
from ..compiling.symbols import lane_bits
from ..compiling.target import CPU
from ..imaging.counts import Packed
from . import strokes
from .atlas import Atlas
from .medium import Medium
from .plan import Habits
from .shape import mark_outline, mark_rows, reaches, row_span
from .stages import Stages
from .strokes import CANVAS, GRAIN, OPACITY
from .terminals import FIRST_CANVAS_TERMINAL, GRAIN_PLANE, OPACITY_TERMINAL, Planes

TILE, LANES = CPU.tile, CPU.width
_CHANNELS = GRAIN + 1
# The canvas is painted in strips whose planes fit in the second-level cache.
_STRIP_BYTES = 800_000


class Strokes(NamedTuple):
    """One program's strokes, placed on a canvas."""

    stages: Stages
    number: int
    placed: NDArray[np.float32]
    uniforms: NDArray[np.float32]
    habits: Habits


class Kit(NamedTuple):
    """What all the programs painted at one size have in common."""

    instructions: Instructions
    medium: Medium
    amounts: NDArray[np.float32]
    atlas: Atlas
    smooth: bool


@CPU.lanewise
def _copy(source: Any, start: Any, destination: Any, at: Any) -> None:
    destination[Lanes(at)] = source[Lanes(start)]


@CPU.lanewise
def _copy_plane(planes: Any, terminal: Any, start: Any, inputs: Any, slot: Any) -> None:
    inputs[terminal, Lanes(slot)] = planes[terminal, Lanes(start)]


@CPU.lanewise
def _has_bare(canvas: Any, at: Any) -> Any:
    return lane_bits(canvas[Lanes(at)] < 0)


@CPU.lanewise
def _keep_to_bare(canvas: Any, at: Any, registers: Any, slot: Any) -> None:
    opacity = Lanes(OPACITY * TILE + slot)
    registers[opacity] = np.where(canvas[Lanes(at)] < 0, registers[opacity], 0)


@CPU.lanewise
def _fill_bare(ground: Any, start: Any, canvas: Any, at: Any) -> None:
    canvas[Lanes(at)] = np.where(canvas[Lanes(at)] < 0, ground[Lanes(start)], canvas[Lanes(at)])


@CPU.function
def _fill_from_ground(planes: Any, first: int, length: int, canvas: Any) -> None:
    for channel in range(3):
        for at in range(0, length, LANES):
            _fill_bare(
                planes[FIRST_CANVAS_TERMINAL + channel],
                first + at,
                canvas,
                channel * (len(canvas) // _CHANNELS) + at,
            )


@functools.cache
def _kernel(instructions: Instructions, medium: Medium) -> Kernel:
    execute, afar = interpreter(instructions, CPU), medium.from_afar
    lay, lay_afar = strokes.paint_layer(CPU, medium), strokes.paint_layer(CPU, afar)
    locate, load_found, lay_evenly = strokes.split_steps(CPU, afar)
    load_smooth = strokes.brush_loader(CPU, medium, smooth=True)
    round_to_picture = strokes.picture_step(CPU, medium)
    replaces, differs, on_surface = medium.paint == "replace", medium != afar, medium.on_surface

    @CPU.function
    def flush(
        spans: Any,
        count: int,
        stroke: int,
        backwards: bool,
        smooth: bool,
        code: Any,
        read: Any,
        placed: Any,
        uniforms: Any,
        amounts: Any,
        planes: Any,
        first: int,
        inputs: Any,
        canvas: Any,
        registers: Any,
    ) -> None:
        """Colour the runs of 16 pixels that begin at `spans`, whose brush is in the registers."""
        gap = len(canvas) // _CHANNELS
        for terminal in read:
            channel = terminal - FIRST_CANVAS_TERMINAL
            if 0 <= channel < 3:
                for span in range(count):
                    _copy(
                        canvas,
                        channel * gap + spans[span],
                        registers,
                        (CANVAS + channel) * TILE + span * LANES,
                    )
            elif terminal != OPACITY_TERMINAL:
                for span in range(count):
                    _copy_plane(planes, terminal, first + spans[span], inputs, span * LANES)
        execute(0, len(code), code, registers, 0, inputs, 0, uniforms, stroke, count)
        for span in range(count):
            if backwards:
                _keep_to_bare(canvas, spans[span], registers, span * LANES)
            if differs and not smooth:
                lay_afar(registers, span * LANES, canvas, spans[span], gap, placed, stroke, amounts)
            else:
                lay(registers, span * LANES, canvas, spans[span], gap, placed, stroke, amounts)

    @CPU.function
    def paint_strip(
        count: int,
        placed: Any,
        texels: Any,
        smooth: bool,
        width: int,
        pitch: int,
        top: int,
        bottom: int,
        spans: Any,
        found: Any,
        backwards: bool,
        colouring: Any,
    ) -> None:
        code, read, _, uniforms, amounts, _, _, inputs, canvas, registers = colouring
        is_even = not (len(read) or smooth or backwards)
        for turn in range(count):
            stroke = count - 1 - turn if backwards else turn
            if not reaches(placed, stroke, top, bottom):
                continue
            y, end = mark_rows(placed, stroke, top, bottom)
            outline = mark_outline(placed, stroke)
            x, right = row_span(outline, y, width)
            while y < end:
                waiting = 0
                while y < end and waiting < len(spans):
                    if x >= right:
                        y += 1
                        x, right = row_span(outline, y, width)
                        continue
                    spans[waiting] = (y - top) * pitch + x
                    if not backwards or _has_bare(canvas, (y - top) * pitch + x):
                        if smooth:
                            waiting += (
                                load_smooth(placed, stroke, texels, x, y, registers, waiting * LANES) != 0
                            )
                        else:
                            locate(placed, stroke, x, y, found, waiting * LANES)
                            waiting += 1
                    x += LANES
                if not smooth:
                    for slot in range(waiting * LANES):
                        found[np.uint32(slot)] = texels[np.uint32(found[np.uint32(slot)])]
                if is_even:
                    execute(0, len(code), code, registers, 0, inputs, 0, uniforms, stroke, 1)
                    lay_evenly(
                        placed,
                        stroke,
                        found,
                        registers,
                        spans,
                        waiting,
                        canvas,
                        len(canvas) // _CHANNELS,
                        amounts,
                    )
                    continue
                if not smooth:
                    for span in range(waiting):
                        load_found(placed, stroke, found, registers, span * LANES)
                flush(spans, waiting, stroke, backwards, smooth, *colouring)

    def paint(
        code: Any,
        register_counts: Any,
        read: Any,
        count: int,
        placed: Any,
        uniforms: Any,
        texels: Any,
        smooth: bool,
        amounts: Any,
        planes: Planes,
        width: int,
        top: int,
        bottom: int,
        picture: Packed,
    ) -> None:
        pitch, flat = planes.shape[2], planes.reshape(len(planes), -1)
        rows = max(4, _STRIP_BYTES // (4 * pitch * (3 + len(read))))
        gap = (rows * pitch // LANES | 1) * LANES
        canvas, registers = aligned(_CHANNELS * gap, flat[0]), aligned(register_counts[0] * TILE, flat[0])
        inputs = aligned(len(planes) * TILE, flat[0]).reshape(len(planes), TILE)
        spans, found = np.empty(TILE // LANES, np.int32), aligned(TILE, picture[0])
        # Where paint replaces and ignores the canvas, only a pixel's last stroke shows. So strokes
        # are laid from the last, on pixels that are still bare, which are marked by -1.
        backwards = replaces
        for terminal in read:
            backwards &= not 0 <= terminal - FIRST_CANVAS_TERMINAL < 3
        for start in range(top, bottom, rows):
            end, first = min(bottom, start + rows), (start - top) * pitch
            canvas[: GRAIN * gap] = -1
            for at in range(0, (end - start) * pitch if on_surface else 0, LANES):
                _copy(flat[GRAIN_PLANE], first + at, canvas, GRAIN * gap + at)
            colouring = (code, read, placed, uniforms, amounts, flat, first, inputs, canvas, registers)
            if not backwards:
                _fill_from_ground(flat, first, (end - start) * pitch, canvas)
            paint_strip(
                count, placed, texels, smooth, width, pitch, start, end, spans, found, backwards, colouring
            )
            if backwards:
                _fill_from_ground(flat, first, (end - start) * pitch, canvas)
            for y in range(start, end):
                for x in range(0, width, LANES):
                    round_to_picture(canvas, (y - start) * pitch + x, gap, amounts, picture, y, x)

    return kernel(named(paint, f"{instructions} {medium}"))


def paint_rows(
    kit: Kit, job: Strokes, planes: Planes, width: int, top: int, bottom: int, picture: Packed
) -> None:
    """Paint rows top..bottom of the picture. Row 0 of `planes` is the picture's row `top`."""
    code = job.stages.pixel
    _kernel(kit.instructions, kit.medium)(
        code.instructions,
        code.registers,
        job.stages.pixel_terminals,
        job.number,
        job.placed,
        job.uniforms,
        kit.atlas.texels,
        kit.smooth,
        kit.amounts,
        planes,
        width,
        top,
        bottom,
        picture,
    )
