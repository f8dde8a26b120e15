"""Painting a whole batch on a card, in one launch.

A pixel depends only on the strokes that cover it, in order. So a block takes a 16×16 tile of one
picture, marks the strokes that touch it, and lays those, with its canvas in the registers.
"""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...backends.card import fetch, kept, kept_on_host, launch_interpreter, send, send_together
from ...backends.instructions import Instructions
from ...backends.interpreter import interpreter
from ...backends.threads import spread
from ...compiling.cache import named
from ...compiling.cuda import CUDA, cuda, cuda_kernel
from ...compiling.symbols import FLOAT32
from ...imaging.counts import Packed
from ...programs.schedule import IN_INPUTS
from ..marks.medium import Medium
from ..marks.shape import PLACED_ROWS, touches
from ..planning.split import CANVAS
from ..planning.terminals import CANVAS_TERMINALS, GRAIN_PLANE, Planes
from .materials import Materials, Strokes
from .pixels import GRAIN, brush_loader, paint_layer, picture_step

THREADS, SIDE = CUDA.threads, 16
TILE = SIDE * SIDE
_TARGET = dataclasses.replace(CUDA, tile=TILE)
_STEPS = TILE // THREADS
# Strokes are marked this many at a time, a bit for each.
_MARKED = 32 * THREADS
# The columns of `starts`: where a picture's code and strokes begin, and the registers that it needs.
_CODE, _STROKES, _REGISTERS = range(3)
_SECONDS_PER_STROKE = 3e-8
_int64, _uint32 = np.int64, np.uint32
_touches = CUDA.function(touches)


class _Batch(NamedTuple):
    """The code and the strokes of all the pictures."""

    code: Any
    starts: Any
    placed: Any
    uniforms: Any


class _View(NamedTuple):
    """What the pictures share. The planes are in tiles, `across` to a row, from the row `top` on."""

    texels: Any
    amounts: Any
    planes: Any
    across: int
    top: int


@CUDA.function
def _mark_touching(placed: Any, first: int, last: int, left: int, top: int, marks: Any) -> None:
    """The whole block sets a bit in `marks` for each stroke from `first` on that may touch its tile."""
    marks[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for offset in range(cuda.threadIdx.x, min(_MARKED, last - first), THREADS):
        if _touches(placed, first + offset, left, top, SIDE):
            cuda.atomic.or_(marks, offset >> 5, _uint32(1 << (offset & 31)))
    cuda.syncthreads()


@functools.cache
def paint_kernel(instructions: Instructions, medium: Medium, smooth: bool, spilled: bool) -> Any:
    medium = medium if smooth else medium.from_afar
    execute, lay = interpreter(instructions, _TARGET), paint_layer(_TARGET, medium)
    load, round_to_picture = brush_loader(_TARGET, medium, smooth), picture_step(_TARGET, medium)
    real = CUDA.types.float32

    def paint(spill: Any, share: Any, batch: _Batch, view: _View, pictures: Any) -> None:
        jobs, fewest, most = share
        code, starts, placed, uniforms = batch
        texels, amounts, planes, across, first_row = view
        registers = spill[cuda.blockIdx.x] if spilled else cuda.shared.array(0, real)
        marks = cuda.shared.array(THREADS, _uint32)
        lane = cuda.threadIdx.x
        for job in range(cuda.blockIdx.x, jobs, cuda.gridDim.x):
            picture, tile = divmod(job, planes.shape[1] // TILE)
            if not fewest <= starts[picture, _REGISTERS] <= most:
                continue
            left, top = tile % across * SIDE, tile // across * SIDE
            for channel in range(GRAIN + 1):
                for slot in range(lane, TILE, THREADS):
                    registers[(CANVAS + channel) * TILE + slot] = planes[channel, tile * TILE + slot]

            last = starts[picture + 1, _STROKES]
            for first in range(starts[picture, _STROKES], last, _MARKED):
                _mark_touching(placed, first, last, left, first_row + top, marks)
                # Each thread has its own four pixels, so the strokes need no barriers between them.
                for word in range((min(_MARKED, last - first) + 31) >> 5):
                    bits = _int64(marks[word])
                    while bits:
                        stroke = first + 32 * word + cuda.ffs(bits) - 1
                        bits &= bits - 1
                        has_paint = 0
                        for slot in range(lane, TILE, THREADS):
                            x, y = left + slot % SIDE, first_row + top + slot // SIDE
                            has_paint |= load(placed, stroke, texels, x, y, registers, slot)
                        if has_paint:
                            begin, end = starts[picture, _CODE], starts[picture + 1, _CODE]
                            inputs = planes, tile * TILE + lane
                            execute(begin, end, code, (registers, lane), inputs, (uniforms, stroke), _STEPS)
                            for slot in range(lane, TILE, THREADS):
                                spot = registers, CANVAS * TILE + slot, TILE
                                lay(registers, slot, spot, (placed, stroke, amounts))
                cuda.syncthreads()

            for slot in range(lane, TILE, THREADS):
                x, y = left + slot % SIDE, top + slot // SIDE
                round_to_picture(registers, CANVAS * TILE + slot, TILE, amounts, pictures[picture], y, x)

    return cuda_kernel(named(paint, f"{instructions} {medium} {smooth} {spilled}"))


class CardCanvas:
    """Paints with one materials, whose brushes stay on the card."""

    def __init__(self, materials: Materials) -> None:
        self.kernel_for = functools.partial(
            paint_kernel, materials.instructions, materials.medium, materials.smooth
        )
        self.texels, self.amounts = cuda.to_device(materials.atlas.texels), cuda.to_device(materials.amounts)

    def show(self, planes: Planes, top: int, read: Iterable[int]) -> None:
        """Take the terminals for the picture's rows from `top` on. Only those that are `read` are sent."""
        sent = list(dict.fromkeys([*CANVAS_TERMINALS, GRAIN_PLANE, *read]))
        self.top, self.shape, self.rows = top, planes.shape[1:], np.zeros(len(planes), np.int32)
        self.rows[sent] = range(len(sent))
        tiles = planes[sent].reshape(len(sent), self.shape[0] // SIDE, SIDE, -1, SIDE).swapaxes(2, 3)
        self.planes = cuda.to_device(tiles.reshape(len(sent), -1))

    def picture(self, job: Strokes) -> Packed:
        return fetch(self.paint([job]))[0]

    def paint(self, batch: Sequence[Strokes]) -> Any:
        """Return the packed pictures, on the card, where the next batch replaces them."""
        codes = [job.split.pixel for job in batch]
        starts = np.zeros((len(batch) + 1, 3), np.int32)
        starts[1:, :2] = np.cumsum([(len(job.split.pixel.instructions), job.number) for job in batch], axis=0)
        starts[:-1, _REGISTERS] = registers = np.concatenate([code.registers for code in codes])
        code = np.concatenate([code.instructions for code in codes])
        operands = code[:, 2:]
        is_input = operands & 3 == IN_INPUTS
        operands[is_input] = 4 * self.rows[operands[is_input] >> 2] + IN_INPUTS
        firsts = starts[:, _STROKES].tolist()
        # A stroke's fields lie side by side, so that a thread needs one address for all of them.
        placed = kept_on_host("placed", (firsts[-1], PLACED_ROWS), np.float32)
        uniforms = kept_on_host(
            "uniforms", (firsts[-1], max(2, *(job.split.uniforms for job in batch))), np.float32
        )

        def gather(first: int, last: int) -> None:
            for job, at in zip(batch[first:last], firsts[first:last], strict=True):
                placed[at : at + job.number] = job.placed[:, : job.number].T
                uniforms[at : at + job.number, : job.split.uniforms] = job.uniforms[:, : job.number].T

        # Threads gain nothing on a picture of few strokes.
        spread(gather, len(batch), (firsts[-1] - 2000 * len(batch)) * _SECONDS_PER_STROKE)
        code, starts = send_together("pixel code", code, starts)
        pictures = kept("pictures", (len(batch), *self.shape), np.int32)
        marks = send("placed", placed, transposed=True), send("uniforms", uniforms, transposed=True)
        view = _View(self.texels, self.amounts, self.planes, self.shape[1] // SIDE, self.top)
        tiles, work = len(batch) * self.planes.shape[1] // TILE, _Batch(code, starts, *marks)
        launch_interpreter(self.kernel_for, tiles, registers, TILE, FLOAT32, work, view, pictures)
        return pictures
