"""Reducing a batch of pictures to sums on the card, so that no picture has to leave it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...backends.card import fetch, kept, kept_zeros, launch
from ...compiling.cuda import CUDA, cuda, cuda_kernel
from ...imaging.counts import BINS, COLOR, COLOR_ERROR, GRADIENT, LUMINANCE_ERROR, Packed, pixel_terms
from ...imaging.texture import REGIONS, Feature, Level, Reference, Task, row_task

THREADS, _FEATURES, _SUMS = CUDA.threads, Feature.ROWS, REGIONS * Feature.ROWS
# A block counts as many rows as leave about this many blocks, to fill a large card.
_COUNTING_BLOCKS = 1000
_int32, _int64 = np.int32, np.int64
_pixel_terms = CUDA.lanewise(pixel_terms)


@cuda_kernel
def count_kernel(
    pictures: Any, photo: Any, width: int, height: int, rows: int, bins: Any, errors: Any
) -> None:
    """Add the counts of some rows of one picture to `bins` and `errors`."""
    tally = cuda.shared.array(BINS, _int32)
    terms = cuda.shared.array((4, THREADS), _int32)
    lane = cuda.threadIdx.x
    strip, picture = divmod(cuda.blockIdx.x, len(pictures))
    for index in range(lane, BINS, THREADS):
        tally[index] = 0
    cuda.syncthreads()
    luminance = color = _int64(0)
    for y in range(strip * rows, min(height, (strip + 1) * rows)):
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


@CUDA.function
def _add(sums: Any, index: int, term: int) -> None:
    cuda.atomic.add(sums, index, term)


_run_row = row_task(CUDA, _add)


@cuda_kernel
def texture_kernel(number: int, task: Any, pictures: Any, buffers: Any, reference: Any, sums: Any) -> None:
    """Do one row of one task for one picture. A row's sums fit in 32 bits."""
    terms = cuda.shared.array((_FEATURES, THREADS), _int32)
    tally = cuda.shared.array(_SUMS, _int32)
    lane = cuda.threadIdx.x
    y, picture = divmod(cuda.blockIdx.x, len(pictures))
    for index in range(lane, _SUMS, THREADS):
        tally[index] = 0
    cuda.syncthreads()
    _run_row(task, y, lane, pictures[picture], buffers[picture], reference, terms, tally)
    cuda.syncthreads()
    for index in range(lane, _SUMS, THREADS):
        if tally[index]:
            cuda.atomic.add(sums, (picture, number * _SUMS + index), _int64(tally[index]))


class CardCounter:
    """Measures pictures on the card against a photo and a reference that stay there."""

    def __init__(self, photo: Packed, width: int, height: int, reference: Reference) -> None:
        self.photo, self.width, self.height = cuda.to_device(photo), width, height
        self.reference, self.held = reference, tuple(map(cuda.to_device, reference[:3]))

    def counts(self, pictures: Any) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        count = pictures.shape[0]
        bins, errors = kept_zeros("bins", (count, BINS), np.int32), kept_zeros("errors", (count, 2), np.int64)
        rows = min(32, max(2, count * self.height // _COUNTING_BLOCKS))
        blocks = count * -(-self.height // rows)
        launch(count_kernel, blocks, 0, pictures, self.photo, self.width, self.height, rows, bins, errors)
        return fetch(bins), fetch(errors)

    def texture(self, pictures: Any) -> NDArray[np.int64]:
        count, (_, aim, levels, tasks) = pictures.shape[0], self.reference
        buffers = kept("levels", (count, len(aim)), np.float32)
        sums = kept_zeros("sums", (count, len(tasks) * _SUMS), np.int64)
        for number, task in enumerate(map(tuple, tasks.tolist())):
            if rows := int(levels[task[Task.RESULT], Level.HEIGHT]):
                launch(texture_kernel, count * rows, 0, number, task, pictures, buffers, self.held, sums)
        return fetch(sums).reshape(count, len(tasks), _SUMS)
