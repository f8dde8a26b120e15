"""The structural similarity of two pictures (Wang et al. 2004), with a Gaussian window of σ 1.5."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import kernel
from ..compiling.memory import Lanes, Memory
from ..compiling.symbols import Symbol, fma
from ..compiling.target import CPU
from ..errors import InputError
from ..programs.program import Floats
from .files import Pixels

_SIDE = 11
_BELL = [math.exp(-((offset - _SIDE // 2) ** 2) / (2 * 1.5**2)) for offset in range(_SIDE)]
_WINDOW = [weight / sum(_BELL) for weight in _BELL]
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
# Levels are centred, so that float32 keeps enough digits of their squares.
_MIDDLE = 128
_Rows = NDArray[np.float32]


def _weighted(values: list[Any]) -> Any:
    total = values[0] * _WINDOW[0]
    for value, weight in zip(values[1:], _WINDOW[1:], strict=True):
        total = fma(value, weight, total)
    return total


@CPU.lanewise
def _along_row(moments: Memory, ring: Memory, row: Symbol, x: Symbol) -> None:
    for moment in range(4):
        ring[row, moment, Lanes(x)] = _weighted([moments[moment, Lanes(x + step)] for step in range(_SIDE)])


@CPU.lanewise
def _down_and_compare(ring: Memory, top: Symbol, x: Symbol, totals: Memory) -> None:
    columns = ([ring[(top + step) & 15, moment, Lanes(x)] for step in range(_SIDE)] for moment in range(4))
    a, b, squares, product = map(_weighted, columns)
    structure = (2 * (product - a * b) + _C2) / (squares - a * a - b * b + _C2)
    a, b = a + _MIDDLE, b + _MIDDLE
    similarity = structure * (2 * a * b + _C1) / (a * a + b * b + _C1)
    totals[Lanes(x)] = totals[Lanes(x)] + similarity.astype(np.float64)


@CPU.function
def _add_channel(
    first: Pixels, second: Pixels, channel: int, moments: _Rows, ring: _Rows, totals: Floats
) -> None:
    height, width, _ = first.shape
    for y in range(height):
        for x in range(width):
            a, b = np.float32(first[y, x, channel] - _MIDDLE), np.float32(second[y, x, channel] - _MIDDLE)
            moments[0, x], moments[1, x], moments[2, x], moments[3, x] = a, b, a * a + b * b, a * b
        for x in range(0, width - _SIDE + 1, 16):
            _along_row(moments, ring, y & 15, x)
            if y >= _SIDE - 1:
                _down_and_compare(ring, y - _SIDE + 1, x, totals)


@kernel
def _mean_similarity(first: Pixels, second: Pixels) -> float:
    height, width, _ = first.shape
    pitch = (width // 16 + 2 | 1) * 16
    moments, totals = np.full((4, pitch), 0, np.float32), np.full(pitch, 0, np.float64)
    ring = np.empty((16, 4, pitch), np.float32)
    for channel in range(3):
        _add_channel(first, second, channel, moments, ring, totals)
    return totals[: width - _SIDE + 1].mean() / (3 * (height - _SIDE + 1))


def check_ssim_size(height: int, width: int) -> None:
    if min(height, width) < _SIDE:
        raise InputError(f"SSIM needs {_SIDE} pixels each way, and the picture is {width}×{height}")


def ssim(first: Pixels, second: Pixels) -> float:
    """Return the mean SSIM of `first` and `second`, each `uint8 (height, width, 3)`; 1 means the same."""
    if first.shape != second.shape or first.shape[2:] != (3,) or not first.dtype == second.dtype == np.uint8:
        shapes = f"{first.shape} and {second.shape}"
        raise InputError(f"SSIM takes two uint8 RGB pictures of one shape, not {shapes}")
    check_ssim_size(*first.shape[:2])
    return _mean_similarity(first, second)
