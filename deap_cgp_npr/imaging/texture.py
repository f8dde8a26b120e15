"""Reducing a picture to integer sums that describe its brushwork, and its distance from an aim.

The picture is halved several times. At three of those scales the energy of its marks is pooled over
small and larger windows, and each window says how strong its marks are, how evenly they fill it, which
way they run and whether they are lines or edges. The steps are traced, so the CPU and CUDA share them.

All the pictures on the way are **levels** of one flat buffer, and a **task** makes or reads one.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, kernel
from ..compiling.filling import filled
from ..compiling.memory import EveryOther, Lanes, row_numbers
from ..compiling.target import CPU, Target
from ..language.builtin import Value
from .counts import Packed

# A level's place in the buffer, and its size.
Level = row_numbers("START PITCH HEIGHT WIDTH PLANES")
Task = row_numbers("KIND SOURCE RESULT")
CONVERT, HALVE, FIND_MARKS, DESCRIBE, COMPARE = range(5)
# A picture's planes are its lightness and two opponent colours. In a reference, a picture also has the
# weight of each pixel's error, and a level of marks has each window's region as its first plane.
PICTURE_PLANES, WEIGHT = 4, 3
Marks = row_numbers("ENERGY SQUARE UPRIGHT SLANTING LINES HUES")
# The sums of a task that describes. One that compares has the errors in lightness and in colour.
Feature = row_numbers("STRENGTH UNEVEN DIRECTED UPRIGHT SLANTING LINES HUES")
REGIONS = 8
# Terms are summed in these units, which is exact in any order.
UNIT = 2.0**-14
_LINE_WEIGHT, _FAINT = 0.6, 0.002


class Reference(NamedTuple):
    """What pictures of one size are measured against. `buffer` holds the aim."""

    curve: NDArray[np.float32]
    buffer: NDArray[np.float32]
    levels: NDArray[np.int32]
    tasks: NDArray[np.int32]


def _place(levels: Any, level: Any, plane: Any, y: Any, x: Any) -> Value:
    row = plane * levels[level, Level.HEIGHT] + y
    return levels[level, Level.START] + row * levels[level, Level.PITCH] + x


def _convert(picture: Any, curve: Any, buffer: Any, levels: Any, y: Any, x: Any) -> None:
    """A little smoothing hides the jagged edges that strokes have at the working size."""
    red_and_blue: Any = 0
    green: Any = 0
    for down, row_weight in enumerate((1, 3, 1)):
        for right, weight in enumerate((1, 3, 1)):
            pixel = picture[y + down, Lanes(x + right)]
            red_and_blue = red_and_blue + (pixel & 0xFF00FF) * (weight * row_weight)
            green = green + (pixel >> 8 & 255) * (weight * row_weight)
    red, blue = red_and_blue & 0xFFFF, red_and_blue >> 16
    planes = (
        curve[(77 * red + 150 * green + 29 * blue) >> 11],
        (red - green).astype(np.float32) * (1 / (25 * 255)),
        (red + green - 2 * blue).astype(np.float32) * (1 / (50 * 255)),
    )
    for plane, value in enumerate(planes):
        buffer[Lanes(_place(levels, 0, plane, y, x))] = value


def _patch(buffer: Any, levels: Any, level: Any, plane: Any, y: Any, x: Any) -> list[list[Value]]:
    """Return the 4×4 pixels that pixel (x, y) of a level half this size stands for."""
    return [
        [buffer[EveryOther(_place(levels, level, plane, 2 * y + down, 2 * x + right))] for right in range(4)]
        for down in range(4)
    ]


def _halve(buffer: Any, levels: Any, source: Any, result: Any, plane: Any, y: Any, x: Any) -> None:
    def binomial(a: Value, b: Value, c: Value, d: Value) -> Value:
        return (a + d) + 3 * (b + c)

    rows = [binomial(*row) for row in _patch(buffer, levels, source, plane, y, x)]
    buffer[Lanes(_place(levels, result, plane, y, x))] = binomial(*rows) * (1 / 64)


def _marks_at(around: list[list[Value]]) -> list[Value]:
    """Slopes find edges and curvatures find lines, so that together they follow a stroke across its width."""
    columns = [a + 2 * b + c for a, b, c in zip(*around, strict=True)]
    rows = [a + 2 * b + c for a, b, c in around]
    gx, gy = (columns[2] - columns[0]) * 0.125, (rows[2] - rows[0]) * 0.125
    xx, yy = ((a + c - 2 * b) * 0.25 for a, b, c in (columns, rows))
    xy = (around[0][0] + around[2][2] - around[0][2] - around[2][0]) * 0.25
    lines, trace = _LINE_WEIGHT * (xx * xx + yy * yy + 2 * xy * xy), _LINE_WEIGHT * (xx + yy)
    square = gx * gx + gy * gy + lines + 1e-6
    size = np.sqrt(square)
    directions = gx * gx - gy * gy + trace * (xx - yy), 2 * (gx * gy + trace * xy)
    inverse = 1 / size
    return [size, square, *(each * inverse for each in (*directions, lines))]


def _find_marks(buffer: Any, levels: Any, source: Any, result: Any, y: Any, x: Any) -> None:
    lightness, *colors = (_patch(buffer, levels, source, plane, y, x) for plane in range(3))
    four = [
        _marks_at([row[right : right + 3] for row in lightness[down : down + 3]])
        for down in (0, 1)
        for right in (0, 1)
    ]
    hues = [each[a][b] - each[3 - a][3 - b] for each in colors for a, b in ((1, 1), (1, 2))]
    planes = [
        *(sum(each) * 0.25 for each in zip(*four, strict=True)),
        np.sqrt(sum(each * each for each in hues)),
    ]
    for plane, value in enumerate(planes):
        buffer[Lanes(_place(levels, result, plane, y, x))] = value


def _logarithm(value: Value) -> Value:
    return np.log(value + _FAINT)


def _store(terms: Any, lane: Any, values: list[Value]) -> None:
    for row, value in enumerate(values):
        # Past the picture, where nothing is counted, a lane may hold anything.
        terms[row, Lanes(lane)] = np.where(abs(value) < 100, value * (1 / UNIT), 0).astype(np.int32)


def _describe(buffer: Any, levels: Any, level: Any, y: Any, x: Any, terms: Any, lane: Any) -> None:
    energy, square, upright, slanting, lines, hues = (
        buffer[Lanes(_place(levels, level, plane, y, x))] for plane in range(Marks.ROWS)
    )
    shares = [
        np.sqrt(np.maximum(square - energy * energy, 0)),
        np.sqrt(upright * upright + slanting * slanting),
    ]
    shares = [each / (energy + _FAINT) for each in (*shares, upright, slanting, lines)]
    _store(terms, lane, [_logarithm(energy), *shares, _logarithm(hues + _FAINT)])


def _compare(buffer: Any, aim: Any, levels: Any, level: Any, y: Any, x: Any, terms: Any, lane: Any) -> None:
    places = [Lanes(_place(levels, level, plane, y, x)) for plane in range(PICTURE_PLANES)]
    lightness, red, yellow = (buffer[each] - aim[each] for each in places[:3])
    errors = [abs(lightness), np.sqrt(red * red + yellow * yellow)]
    _store(terms, lane, [each * aim[places[WEIGHT]] for each in errors])


@functools.cache
def row_task(target: Target, add: Kernel) -> Kernel:
    """Return a function that does one thread's share of one row of a task.

    `add(sums, index, term)` adds to the task's `sums[REGIONS * Feature.ROWS]`.
    """
    steps: list[Any] = [_convert, _halve, _find_marks, _describe, _compare]
    convert, halve, find_marks, describe, compare = map(target.lanewise, steps)
    width, stride = target.width, target.stride

    @target.function
    def run(
        task: Any, y: int, thread: int, picture: Any, buffer: Any, reference: Any, terms: Any, sums: Any
    ) -> None:
        (kind, source, result), (curve, aim, levels) = task, reference
        columns = levels[result, Level.WIDTH]
        for x in range(thread, columns, stride):
            if kind == CONVERT:
                convert(picture, curve, buffer, levels, y, x)
            elif kind == HALVE:
                for plane in range(levels[result, Level.PLANES]):
                    halve(buffer, levels, source, result, plane, y, x)
            elif kind == FIND_MARKS:
                find_marks(buffer, levels, source, result, y, x)
            else:
                if kind == DESCRIBE:
                    describe(buffer, levels, result, y, x, terms, thread)
                else:
                    compare(buffer, aim, levels, result, y, x, terms, thread)
                first = levels[result, Level.START] + y * levels[result, Level.PITCH] + x
                for lane in range(min(width, columns - x)):
                    region = int(aim[first + lane]) if kind == DESCRIBE else 0
                    for feature in range(Feature.ROWS if kind == DESCRIBE else 2):
                        add(sums, region * Feature.ROWS + feature, terms[feature, thread + lane])

    return run


@CPU.function
def _add(sums: Any, index: int, term: int) -> None:
    sums[np.uint32(index)] += term


_run_row = row_task(CPU, _add)


@kernel
def run_tasks(picture: Packed, reference: Reference, buffer: NDArray[np.float32]) -> NDArray[np.int64]:
    """Return `(tasks, REGIONS * Feature.ROWS)` sums."""
    curve, aim, levels, tasks = reference
    sums, terms = (
        filled((len(tasks), REGIONS * Feature.ROWS), 0, np.int64),
        np.empty((Feature.ROWS, 16), np.int32),
    )
    for number in range(len(tasks)):
        task = tasks[number, Task.KIND], tasks[number, Task.SOURCE], tasks[number, Task.RESULT]
        own = sums[number]
        for y in range(levels[task[Task.RESULT], Level.HEIGHT]):
            _run_row(task, y, 0, picture, buffer, (curve, aim, levels), terms, own)
    return sums
