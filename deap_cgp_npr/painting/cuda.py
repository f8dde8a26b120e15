"""Painting and counting a whole batch on a card, in two launches.

A pixel depends only on the strokes that cover it, in order. So a block takes a 16×16 tile of one
picture, marks the strokes that touch it, and lays those, with its canvas in the registers.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends.card import launch, launch_interpreter
from ..backends.instructions import Instructions
from ..backends.interpreter import interpreter
from ..compiling.cache import named
from ..compiling.cuda import CUDA, cuda, cuda_kernel
from ..compiling.symbols import FLOAT32
from ..imaging.counts import BINS, COLOR, COLOR_ERROR, GRADIENT, LUMINANCE_ERROR, Packed, pixel_terms
from . import strokes
from .cpu import Palette, Strokes
from .medium import Medium
from .strokes import BEND, CANVAS, REACH_X, REACH_Y, U_X, U_Y, V_X, V_Y, X, Y
from .terminals import FIRST_CANVAS_TERMINAL, Planes

TILE, THREADS, SIDE = CUDA.tile, CUDA.threads, 16
_STEPS = TILE // THREADS
# Strokes are marked this many at a time, a bit for each.
_MARKED = 32 * THREADS
_ROWS_PER_COUNT = 32
_int32, _int64, _uint32, _float32 = np.int32, np.int64, np.uint32, np.float32


@CUDA.function
def _touches(placed: Any, stroke: int, left: int, top: int) -> bool:
    """Say whether the stroke may cover a pixel of the tile, with half a pixel to spare."""
    half = _float32(SIDE / 2)
    dx, dy = _float32(left) + half - placed[X, stroke], _float32(top) + half - placed[Y, stroke]
    if abs(dx) > placed[REACH_X, stroke] + half or abs(dy) > placed[REACH_Y, stroke] + half:
        return False
    u_x, u_y, v_x, v_y = placed[U_X, stroke], placed[U_Y, stroke], placed[V_X, stroke], placed[V_Y, stroke]
    along = abs(dx * u_x + dy * u_y) - half * (abs(u_x) + abs(u_y))
    across = abs(dx * v_x + dy * v_y) - half * (abs(v_x) + abs(v_y)) - abs(placed[BEND, stroke])
    return max(along, across) < _float32(1)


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
                    if _touches(placed, first + offset, left, first_row + top):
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


_pixel_terms = CUDA.lanewise(pixel_terms)


@cuda_kernel
def count_kernel(pictures: Any, photo: Any, width: int, height: int, bins: Any, errors: Any) -> None:
    """Add the counts of some rows of one picture to `bins` and `errors`."""
    tally = cuda.shared.array(BINS, _int32)
    terms = cuda.shared.array((4, THREADS), _int32)
    lane = cuda.threadIdx.x
    strip, picture = divmod(cuda.blockIdx.x, len(pictures))
    for index in range(lane, BINS, THREADS):
        tally[index] = 0
    cuda.syncthreads()
    luminance = color = _int64(0)
    for y in range(strip * _ROWS_PER_COUNT, min(height, (strip + 1) * _ROWS_PER_COUNT)):
        for x in range(lane, width, THREADS):
            _pixel_terms(pictures[picture], photo, y, x, terms, lane)
            if x < width - 1 and y < height - 1 and terms[GRADIENT, lane]:
                cuda.atomic.add(tally, terms[GRADIENT, lane], 1)
            cuda.atomic.add(tally, terms[COLOR, lane], 1)
            luminance += _int64(terms[LUMINANCE_ERROR, lane])
            color += _int64(terms[COLOR_ERROR, lane])
    cuda.atomic.add(errors, (picture, 0), luminance)
    cuda.atomic.add(errors, (picture, 1), color)
    cuda.syncthreads()
    for index in range(lane, BINS, THREADS):
        if tally[index]:
            cuda.atomic.add(bins, (picture, index), tally[index])


class CardCanvas:
    """Rows of a picture, from `top` on, with their terminals and the brushes on the card."""

    def __init__(self, palette: Palette, planes: Planes, top: int) -> None:
        self.kernel_for = functools.partial(
            paint_kernel, palette.instructions, palette.medium, palette.smooth
        )
        self.texels, self.amounts, self.top = (
            cuda.to_device(palette.atlas.texels),
            cuda.to_device(palette.amounts),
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
        uniforms = np.zeros((max(len(job.uniforms) for job in batch), placed.shape[1]), np.float32)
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


class CardCounter:
    """Counts pictures on the card against a photo that stays there."""

    def __init__(self, photo: Packed, width: int, height: int) -> None:
        self.photo, self.width, self.height = cuda.to_device(photo), width, height

    def __call__(self, pictures: Any) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        count = pictures.shape[0]
        bins, errors = (
            cuda.to_device(np.zeros((count, BINS), np.int32)),
            cuda.to_device(np.zeros((count, 2), np.int64)),
        )
        blocks = count * -(-self.height // _ROWS_PER_COUNT)
        launch(count_kernel, blocks, 0, pictures, self.photo, self.width, self.height, bins, errors)
        return bins.copy_to_host(), errors.copy_to_host()
