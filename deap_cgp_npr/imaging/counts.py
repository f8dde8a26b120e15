"""Reducing a picture to the integer counts from which its measures follow.

A packed picture is int32, red in the low byte, with spare rows and columns for vectors to overrun.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import kernel
from ..compiling.memory import Lanes, Memory
from ..compiling.symbols import Symbol
from ..compiling.target import CPU
from ..language.builtin import Value
from ..programs.program import Ints, Longs
from .files import Pixels

type Packed = NDArray[np.int32]

# The squared gradient S² is counted by its float32 bits, 256 bins to a doubling from S² = 4.
# That needs no logarithm for each pixel. Bin 0 takes all that the model drops.
GRADIENT_SHIFT, FIRST_GRADIENT_BIN, GRADIENT_BINS = 15, 129 << 8, 17 << 8
COLOR_BINS = 512
BINS = GRADIENT_BINS + COLOR_BINS
LUMINANCE_WEIGHTS = (299, 587, 114)
GRADIENT, COLOR, LUMINANCE_ERROR, COLOR_ERROR = range(4)


def padded(width: int, height: int) -> tuple[int, int]:
    """Return the rows and columns of the arrays that hold a picture of that size."""
    return (height // 16 + 1) * 16, ((width + 31) // 16 | 1) * 16


def pack(pixels: Pixels, weights: int | NDArray[np.integer] = 1) -> Packed:
    """Return the pixels packed. A photo's fourth byte is how much each pixel's errors count, 1 to 127."""
    height, width, _ = pixels.shape
    packed = np.zeros(padded(width, height), np.int32)
    unpack(packed, width, height)[:] = pixels
    packed[:height, :width] |= weights << 24
    return packed


def unpack(packed: Packed, width: int, height: int) -> Pixels:
    """Return a `(height, width, 3)` view."""
    return packed.view(np.uint8).reshape(len(packed), -1, 4)[:height, :width, :3]


def _differences(a: Value, b: Value) -> list[Value]:
    return [(a >> shift & 255) - (b >> shift & 255) for shift in (0, 8, 16)]


def pixel_terms(picture: Memory, photo: Memory, y: Symbol, x: Symbol, terms: Memory, slot: Symbol) -> None:
    """Write the bins and the errors of the pixels at (x, y) into a column of `terms`."""
    pixel = picture[y, Lanes(x)]
    diagonals = _differences(pixel, picture[y + 1, Lanes(x + 1)])
    diagonals += _differences(picture[y, Lanes(x + 1)], picture[y + 1, Lanes(x)])
    square: Any = sum(difference * difference for difference in diagonals)
    gradient = (square.astype(np.float32).view(np.int32) >> GRADIENT_SHIFT) - FIRST_GRADIENT_BIN
    wanted = photo[y, Lanes(x)]
    errors = [difference * (wanted >> 24) for difference in _differences(pixel, wanted)]
    terms[GRADIENT, Lanes(slot)] = np.maximum(gradient, 0)
    terms[COLOR, Lanes(slot)] = GRADIENT_BINS + ((pixel << 1 & 448) | (pixel >> 10 & 56) | (pixel >> 21 & 7))
    luminance: Value = sum(error * weight for error, weight in zip(errors, LUMINANCE_WEIGHTS, strict=True))
    terms[LUMINANCE_ERROR, Lanes(slot)] = abs(luminance)
    terms[COLOR_ERROR, Lanes(slot)] = sum(map(abs, errors))


_pixel_terms = CPU.lanewise(pixel_terms)


@CPU.function
def _count_rows(
    picture: Packed, photo: Packed, width: int, height: int, terms: Ints, bins: Ints, errors: Longs
) -> None:
    for y in range(height):
        for x in range(0, width, 16):
            _pixel_terms(picture, photo, y, x, terms, x)
        # The last row and column begin no 2×2 block.
        terms[GRADIENT, width - 1 if y < height - 1 else 0 :] = 0
        for x in range(width):
            bins[np.uint32(terms[GRADIENT, x])] += 1
            bins[np.uint32(terms[COLOR, x])] += 1
        luminance = color = 0
        for x in range(width):
            luminance += terms[LUMINANCE_ERROR, x]
            color += terms[COLOR_ERROR, x]
        errors[0] += luminance
        errors[1] += color


@kernel
def count(picture: Packed, photo: Packed, width: int, height: int) -> tuple[Ints, Longs]:
    """Return the picture's bins, and its summed luminance and colour errors from the photo."""
    bins, errors = np.full(BINS, 0, np.int32), np.full(2, 0, np.int64)
    _count_rows(picture, photo, width, height, np.empty((4, picture.shape[1]), np.int32), bins, errors)
    return bins, errors
