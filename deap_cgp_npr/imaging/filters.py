"""SciPy's Gaussian, box and Sobel filters with `mode="nearest"`, several times as fast.

They are much of the work in laying out a painting. SciPy's order of sums is kept, and so are its results.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, lean_kernel
from ..compiling.target import CPU
from ..programs.program import Floats

Plane = NDArray[Any]

# Unsigned indices spare the test for one that counts from the end, which would keep loops out of vectors.
_unsigned = np.uint64


@CPU.function
def _repeat_ends(line: Plane, reach: int) -> None:
    for x in range(reach):
        line[x], line[-1 - x] = line[reach], line[-1 - reach]


@CPU.function
def _add_pairs(total: Floats, first: Plane, second: Plane, weight: float) -> None:
    for x in range(_unsigned(len(total))):
        total[x] += (np.float64(first[x]) + second[x]) * weight


@CPU.function
def _move(total: Floats, result: Plane) -> None:
    for x in range(_unsigned(len(total))):
        result[x], total[x] = total[x], 0


@lean_kernel
def _weigh(plane: Plane, weights: Floats, line: Plane, total: Floats, result: Plane) -> None:
    """Blur the plane into `result`. `weights` go outwards from the middle one, which is halved."""
    reach = len(weights) - 1
    for y in range(len(plane)):
        for turn in range(reach + 1):
            step = turn and reach + 1 - turn
            _add_pairs(total, plane[max(y - step, 0)], plane[min(y + step, len(plane) - 1)], weights[step])
        _move(total, line[reach:])
        _repeat_ends(line, reach)
        for turn in range(reach + 1):
            step = turn and reach + 1 - turn
            _add_pairs(total, line[reach - step :], line[reach + step :], weights[step])
        _move(total, result[y])


@lean_kernel
def _average(plane: Plane, reach: int, line: Plane, total: Floats, result: Plane) -> None:
    last, width, size = len(plane) - 1, _unsigned(len(total)), 2 * reach + 1
    middle, ahead = line[reach:], line[2 * reach :]
    for y in range(-2 * reach, last + 1):
        new, old, row = plane[max(0, min(y + reach, last))], plane[max(y - reach - 1, 0)], result[max(y, 0)]
        for x in range(width):
            total[x] += np.float64(new[x]) - old[x] * (y > 0)
            middle[x] = total[x] / size
        if y >= 0:
            _repeat_ends(line, reach)
            running = leaving = 0.0
            for place in range(2 * reach):
                running += line[place]
            for x in range(width):
                running += ahead[x] - leaving
                row[x], leaving = running / size, line[x]


def _filtered(planes: Plane, kernel: Kernel, reach: int, argument: Floats | int) -> Plane:
    if planes.dtype.kind == "c":
        result = np.empty(planes.shape, planes.dtype)
        result.real = _filtered(planes.real, kernel, reach, argument)
        result.imag = _filtered(planes.imag, kernel, reach, argument)
        return result
    planes, result = np.require(planes, requirements=["C", "W"]), np.empty(planes.shape, planes.dtype)
    width = planes.shape[-1]
    for index in np.ndindex(planes.shape[:-2]):
        line, total = np.empty(width + 2 * reach, planes.dtype), np.zeros(width)
        kernel(planes[index], argument, line, total, result[index])
    return result


def bell(planes: Plane, sigma: float, cut_off: int = 3) -> Plane:
    """Return the Gaussian blur of each plane, which reaches `cut_off` times `sigma`."""
    if not (reach := int(cut_off * sigma + 0.5)):
        return planes.copy()
    weights = np.exp(-0.5 / (sigma * sigma) * np.arange(-reach, reach + 1) ** 2)
    weights /= weights.sum()
    weights[reach] /= 2
    return _filtered(planes, _weigh, reach, weights[reach:])


def mirrored_bell(planes: Plane, sigma: float) -> Plane:
    """Return the Gaussian blur with SciPy's defaults: it reaches 4 `sigma`, and mirrors the edges."""
    reach, (height, width) = int(4 * sigma + 0.5), planes.shape[-2:]
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(reach, reach)] * 2, "symmetric")
    return bell(padded, sigma, 4)[..., reach : reach + height, reach : reach + width].copy()


def slopes(plane: Plane) -> tuple[Plane, Plane]:
    """Return Sobel's differences down and across."""

    def down(padded: Plane) -> Plane:
        steps = (padded[2:] - padded[:-2]).astype(float, copy=False)
        smooth = steps[:, :-2] + steps[:, 2:]
        steps *= 2
        smooth += steps[:, 1:-1]
        return smooth.astype(plane.dtype, copy=False)

    padded = np.pad(plane, 1, "edge")
    return down(padded), down(padded.T).T


def box(planes: Plane, reach: int) -> Plane:
    """Return the means of squares that go `reach` pixels each way."""
    return _filtered(planes, _average, reach, reach) if reach else planes.copy()
