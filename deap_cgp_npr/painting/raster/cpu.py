"""Laying strokes on the CPU."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.cpu import aligned
from ...backends.interpreter import interpret, interpreter_address
from ...compiling.cache import Kernel, kernel, named
from ...compiling.memory import Lanes, Memory
from ...compiling.symbols import Symbol, lane_bits
from ...compiling.target import CPU
from ...imaging.counts import Packed
from ...language.builtin import Value
from ...programs.program import Ints
from ..marks.medium import Medium
from ..marks.paint import paint_named
from ..marks.shape import mark_outline, mark_rows, reaches, row_span
from ..planning.split import CANVAS, OPACITY
from ..planning.terminals import FIRST_CANVAS_TERMINAL, GRAIN_PLANE, OPACITY_TERMINAL, Planes
from .materials import Materials, Strokes
from .pixels import GRAIN, brush_loader, paint_layer, picture_step, split_steps

TILE, LANES = CPU.tile, CPU.width
_CHANNELS = GRAIN + 1
# The canvas is painted in strips whose planes fit in the second-level cache.
_STRIP_BYTES = 800_000


class _Job(NamedTuple):
    """What the kernel reads of a `Materials` and of `Strokes`."""

    interpreter: int
    code: Ints
    registers: Ints
    read: Ints
    marks: int
    placed: NDArray[np.float32]
    uniforms: NDArray[np.float32]
    texels: Ints
    amounts: NDArray[np.float32]


class _Strip(NamedTuple):
    """Some rows of the picture. The canvas's channels are `gap` apart, and the planes' begin at `first`."""

    top: int
    bottom: int
    width: int
    pitch: int
    canvas: NDArray[np.float32]
    gap: int
    planes: Planes
    first: int


class _Scratch(NamedTuple):
    """A span is a run of 16 pixels. `spans` has where each begins, and `found` the texels under it."""

    registers: NDArray[np.float32]
    inputs: NDArray[np.float32]
    spans: Ints
    found: Ints


@CPU.lanewise
def _copy(source: Memory, start: Symbol, destination: Memory, at: Symbol) -> None:
    destination[Lanes(at)] = source[Lanes(start)]


@CPU.lanewise
def _copy_plane(planes: Memory, terminal: Symbol, start: Symbol, inputs: Memory, slot: Symbol) -> None:
    inputs[terminal, Lanes(slot)] = planes[terminal, Lanes(start)]


@CPU.lanewise
def _make_bare(canvas: Memory, at: Symbol) -> None:
    canvas[Lanes(at)] = at.trace.constant(-1, canvas.dtype)


@CPU.lanewise
def _has_bare(canvas: Memory, at: Symbol) -> Symbol:
    return lane_bits(canvas[Lanes(at)] < 0)


@CPU.lanewise
def _keep_to_bare(canvas: Memory, at: Symbol, registers: Memory, slot: Symbol) -> None:
    opacity = Lanes(OPACITY * TILE + slot)
    kept: Value = np.where(canvas[Lanes(at)] < 0, registers[opacity], 0)
    registers[opacity] = kept


@CPU.lanewise
def _fill_bare(ground: Memory, start: Symbol, canvas: Memory, at: Symbol) -> None:
    canvas[Lanes(at)] = np.where(canvas[Lanes(at)] < 0, ground[Lanes(start)], canvas[Lanes(at)])


@CPU.function
def _fill_from_ground(strip: _Strip) -> None:
    for channel in range(3):
        ground = strip.planes[FIRST_CANVAS_TERMINAL + channel]
        for at in range(0, (strip.bottom - strip.top) * strip.pitch, LANES):
            _fill_bare(ground, strip.first + at, strip.canvas, channel * strip.gap + at)


@CPU.function
def _fetch_terminals(read: Ints, strip: _Strip, scratch: _Scratch, count: int) -> None:
    registers, inputs, spans, _ = scratch
    for terminal in read:
        channel = terminal - FIRST_CANVAS_TERMINAL
        if 0 <= channel < 3:
            for span in range(count):
                at = channel * strip.gap + spans[span]
                _copy(strip.canvas, at, registers, (CANVAS + channel) * TILE + span * LANES)
        elif terminal != OPACITY_TERMINAL:
            for span in range(count):
                _copy_plane(strip.planes, terminal, strip.first + spans[span], inputs, span * LANES)


def _span_painter(medium: Medium, smooth: bool) -> Kernel:
    lay, (_, load_found, lay_evenly) = paint_layer(CPU, medium), split_steps(CPU, medium)

    @CPU.function
    def color_spans(
        job: _Job, stroke: int, strip: _Strip, scratch: _Scratch, count: int, backwards: bool
    ) -> None:
        """Lay the stroke on the first `count` spans, whose brush is in the registers or has been `found`."""
        placed, amounts, canvas, gap = job.placed, job.amounts, strip.canvas, strip.gap
        registers, inputs, spans, found = scratch
        if not smooth:
            texels = job.texels
            for slot in range(count * LANES):
                found[np.uint32(slot)] = texels[np.uint32(found[np.uint32(slot)])]
            if not (len(job.read) or backwards):
                interpret(job.interpreter, job.code, registers, (inputs, 0), (job.uniforms, stroke), 1)
                lay_evenly(scratch, count, canvas, gap, (placed, stroke, amounts))
                return
            # Spans that get no paint are left out.
            located, count = count, 0
            for span in range(located):
                spans[count] = at = spans[span]
                painted = load_found(placed, stroke, found, span * LANES, registers, count * LANES)
                count += painted & (_has_bare(canvas, at) if backwards else -1) != 0
        _fetch_terminals(job.read, strip, scratch, count)
        interpret(job.interpreter, job.code, registers, (inputs, 0), (job.uniforms, stroke), count)
        for span in range(count):
            if backwards:
                _keep_to_bare(canvas, spans[span], registers, span * LANES)
            lay(registers, span * LANES, (canvas, spans[span], gap), (placed, stroke, amounts))

    return color_spans


def _stroke_painter(medium: Medium, smooth: bool) -> Kernel:
    color_spans, locate = _span_painter(medium, smooth), split_steps(CPU, medium)[0]
    load_smooth = brush_loader(CPU, medium, smooth=True)

    @CPU.function
    def lay_stroke(job: _Job, stroke: int, strip: _Strip, scratch: _Scratch, backwards: bool) -> None:
        placed, spans, registers = job.placed, scratch.spans, scratch.registers
        y, end = mark_rows(placed, stroke, strip.top, strip.bottom)
        outline = mark_outline(placed, stroke)
        x, right = row_span(outline, y, strip.width)
        while y < end:
            count = 0
            while y < end and count < len(spans):
                if x >= right:
                    y += 1
                    x, right = row_span(outline, y, strip.width)
                    continue
                spans[count] = at = (y - strip.top) * strip.pitch + x
                if not backwards or _has_bare(strip.canvas, at):
                    if smooth:
                        painted = load_smooth(placed, stroke, job.texels, x, y, registers, count * LANES)
                        count += painted != 0
                    else:
                        locate(placed, stroke, x, y, scratch.found, count * LANES)
                        count += 1
                x += LANES
            color_spans(job, stroke, strip, scratch, count, backwards)

    return lay_stroke


@functools.cache
def _kernel(medium: Medium, smooth: bool) -> Kernel:
    lay_stroke, round_to_picture = _stroke_painter(medium, smooth), picture_step(CPU, medium)
    is_opaque, on_surface = paint_named(medium.paint).is_opaque, medium.on_surface

    @CPU.function
    def paint_strip(job: _Job, strip: _Strip, scratch: _Scratch, picture: Packed) -> None:
        # Where paint is opaque and ignores the canvas, only a pixel's last stroke shows. So strokes
        # are laid from the last, on pixels that are still bare, which are marked by -1.
        backwards, canvas, gap = is_opaque, strip.canvas, strip.gap
        for terminal in job.read:
            backwards &= not 0 <= terminal - FIRST_CANVAS_TERMINAL < 3
        for at in range(0, GRAIN * gap, LANES):
            _make_bare(canvas, at)
        if on_surface:
            for at in range(0, (strip.bottom - strip.top) * strip.pitch, LANES):
                _copy(strip.planes[GRAIN_PLANE], strip.first + at, canvas, GRAIN * gap + at)
        if not backwards:
            _fill_from_ground(strip)
        for turn in range(job.marks):
            stroke = job.marks - 1 - turn if backwards else turn
            if reaches(job.placed, stroke, strip.top, strip.bottom):
                lay_stroke(job, stroke, strip, scratch, backwards)
        if backwards:
            _fill_from_ground(strip)
        for y in range(strip.top, strip.bottom):
            for x in range(0, strip.width, LANES):
                round_to_picture(canvas, (y - strip.top) * strip.pitch + x, gap, job.amounts, picture, y, x)

    def paint(job: _Job, planes: Planes, width: int, top: int, bottom: int, picture: Packed) -> None:
        pitch, like = picture.shape[1], job.amounts
        rows = max(4, _STRIP_BYTES // (4 * pitch * (3 + len(job.read))))
        gap = (rows * pitch // LANES | 1) * LANES
        canvas, registers = aligned(_CHANNELS * gap, like), aligned(job.registers[0] * TILE, like)
        inputs = aligned(len(planes) * TILE, like).reshape(len(planes), TILE)
        scratch = _Scratch(
            registers, inputs, aligned(TILE // LANES, job.registers), aligned(TILE, job.registers)
        )
        for start in range(top, bottom, rows):
            strip = _Strip(
                start, min(bottom, start + rows), width, pitch, canvas, gap, planes, (start - top) * pitch
            )
            paint_strip(job, strip, scratch, picture)

    return kernel(named(paint, f"{medium} {smooth}"))


def paint_rows(
    materials: Materials, job: Strokes, planes: Planes, width: int, top: int, bottom: int, picture: Packed
) -> None:
    """Paint rows top..bottom of the picture. Row 0 of `planes` is the picture's row `top`."""
    code = job.split.pixel
    program = interpreter_address(materials.instructions), code.instructions, code.registers
    whole = _Job(
        *program,
        job.split.pixel_terminals,
        job.number,
        job.placed,
        job.uniforms,
        materials.atlas.texels,
        materials.amounts,
    )
    paint = _kernel(materials.medium if materials.smooth else materials.medium.from_afar, materials.smooth)
    paint(whole, planes.reshape(len(planes), -1), width, top, bottom, picture)
