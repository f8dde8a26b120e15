"""Painting a whole batch on a card, in one launch.

A pixel depends only on the strokes that cover it, in order. So a block takes a 16×16 tile of one
picture, marks the strokes that touch it, and lays those, with its canvas in the registers.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..backends.card import launch_interpreter
from ..backends.instructions import Instructions
from ..backends.interpreter import interpreter
from ..compiling.cache import named
from ..compiling.cuda import CUDA, cuda, cuda_kernel
from ..compiling.symbols import FLOAT32
from . import strokes
from .cpu import Kit, Strokes
from .medium import Medium
from .shape import touches
from .strokes import CANVAS
from .terminals import FIRST_CANVAS_TERMINAL, Planes

TILE, THREADS, SIDE = CUDA.tile, CUDA.threads, 16
_STEPS = TILE // THREADS
# Strokes are marked this many at a time, a bit for each.
_MARKED = 32 * THREADS
_int64, _uint32 = np.int64, np.uint32
_touches = CUDA.function(touches)


@functools.cache
def paint_kernel(instructions: Instructions, medium: Medium, smooth: bool, spilled: bool) -> Any:
    execute, lay = interpreter(instructions, CUDA), strokes.paint_layer(CUDA, medium)
    load, round_to_picture = (
        strokes.brush_loader(CUDA, medium, smooth),
        CUDA.lanewise(strokes.round_to_picture),
    )
    real = CUDA.types.float32

    def paint(
        spill: Any,
        jobs: int,
        code: Any,
        starts: Any,
        placed: Any,
        uniforms: Any,
        texels: Any,
        amounts: Any,
        planes: Any,
        across: int,
        first_row: int,
        pictures: Any,
    ) -> None:
        registers = spill[cuda.blockIdx.x] if spilled else cuda.shared.array(0, real)
        marks = cuda.shared.array(THREADS, _uint32)
        lane = cuda.threadIdx.x
        for job in range(cuda.blockIdx.x, jobs, cuda.gridDim.x):
            tile, picture = divmod(job, len(pictures))
            left, top = tile % across * SIDE, tile // across * SIDE
            for channel in range(3):
                for slot in range(lane, TILE, THREADS):
                    registers[(CANVAS + channel) * TILE + slot] = planes[
                        FIRST_CANVAS_TERMINAL + channel, tile * TILE + slot
                    ]

            last = starts[1, picture + 1]
            for first in range(starts[1, picture], last, _MARKED):
                marks[lane] = 0
                cuda.syncthreads()
                for offset in range(lane, min(_MARKED, last - first), THREADS):
                    if _touches(placed, first + offset, left, first_row + top, SIDE):
                        cuda.atomic.or_(marks, offset >> 5, _uint32(1 << (offset & 31)))
                cuda.syncthreads()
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
                            execute(
                                starts[0, picture],
                                starts[0, picture + 1],
                                code,
                                registers,
                                lane,
                                planes,
                                tile * TILE + lane,
                                uniforms,
                                stroke,
                                _STEPS,
                            )
                            for slot in range(lane, TILE, THREADS):
                                lay(
                                    registers,
                                    slot,
                                    registers,
                                    CANVAS * TILE + slot,
                                    TILE,
                                    placed,
                                    stroke,
                                    amounts,
                                )
                cuda.syncthreads()

            for slot in range(lane, TILE, THREADS):
                round_to_picture(
                    registers,
                    CANVAS * TILE + slot,
                    TILE,
                    pictures[picture],
                    top + slot // SIDE,
                    left + slot % SIDE,
                )

    return cuda_kernel(named(paint, f"{instructions} {medium} {smooth} {spilled}"))


class CardCanvas:
    """Rows of a picture, from `top` on, with their terminals and the brushes on the card."""

    def __init__(self, kit: Kit, planes: Planes, top: int) -> None:
        self.kernel_for = functools.partial(paint_kernel, kit.instructions, kit.medium, kit.smooth)
        self.texels, self.amounts, self.top = (
            cuda.to_device(kit.atlas.texels),
            cuda.to_device(kit.amounts),
            top,
        )
        count, *self.shape = planes.shape
        tiles = planes.reshape(count, self.shape[0] // SIDE, SIDE, -1, SIDE).swapaxes(2, 3)
        self.planes = cuda.to_device(np.ascontiguousarray(tiles).reshape(count, -1))

    def paint(self, batch: Sequence[Strokes]) -> Any:
        """Return the packed pictures, on the card."""
        codes = [job.stages.pixel for job in batch]
        starts = np.zeros((2, len(batch) + 1), np.int32)
        starts[:, 1:] = np.cumsum(
            [[len(code.instructions) for code in codes], [job.number for job in batch]], axis=1
        )
        # One spare stroke, since a card cannot hold an empty array.
        placed = np.concatenate(
            [*(job.placed[:, : job.number] for job in batch), batch[0].placed[:, :1]], axis=1
        )
        uniforms = np.zeros((max(1, *(len(job.uniforms) for job in batch)), placed.shape[1]), np.float32)
        for job, first in zip(batch, starts[1], strict=False):
            uniforms[: len(job.uniforms), first : first + job.number] = job.uniforms[:, : job.number]
        arrays = (np.concatenate([code.instructions for code in codes]), starts, placed, uniforms)
        pictures = cuda.device_array((len(batch), *self.shape), np.int32)
        launch_interpreter(
            self.kernel_for,
            len(batch) * self.planes.shape[1] // TILE,
            max(code.registers for code in codes),
            FLOAT32,
            *map(cuda.to_device, arrays),
            self.texels,
            self.amounts,
            self.planes,
            self.shape[1] // SIDE,
            self.top,
            pictures,
        )
        return pictures
