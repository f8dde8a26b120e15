"""Reducing a picture to integer sums that describe its brushwork, and its distance from an aim.

The picture is halved several times. At three of those scales the energy of its marks is pooled over
small and larger windows, and each window says how strong its marks are, how evenly they fill it, which
way they run and whether they are lines or edges. The steps are traced, so the CPU and CUDA share them.

All the pictures on the way are **levels** of one flat buffer, and a **task** makes or reads one.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, kernel
from ..compiling.memory import EveryOther, Lanes, Memory, row_numbers
from ..compiling.symbols import Symbol
from ..compiling.target import CPU, Target
from ..language.builtin import Value
from ..programs.program import Ints, Longs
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
_Flat = NDArray[np.float32]
_Task = tuple[int, int, int]
# A `Reference` without its tasks.
_Aim = tuple[_Flat, _Flat, Ints]


class Reference(NamedTuple):
    """What pictures of one size are measured against. `buffer` holds the aim."""

    curve: NDArray[np.float32]
    buffer: NDArray[np.float32]
    levels: NDArray[np.int32]
    tasks: NDArray[np.int32]


class _Cursor:
    """The pixel (x, y) in every plane of a `buffer`, whose table of `levels` says where each begins."""

    def __init__(self, buffer: Memory, levels: Memory, y: Symbol, x: Symbol) -> None:
        self.buffer, self.levels, self.y, self.x = buffer, levels, y, x

    def place(self, level: Symbol | int, plane: Symbol | int, y: Symbol, x: Symbol) -> Symbol:
        row = plane * self.levels[level, Level.HEIGHT] + y
        return self.levels[level, Level.START] + row * self.levels[level, Level.PITCH] + x

    def lanes(self, level: Symbol | int, plane: Symbol | int) -> Lanes:
        return Lanes(self.place(level, plane, self.y, self.x))

    def patch(self, level: Symbol, plane: Symbol | int) -> list[list[Value]]:
        """Return the 4×4 pixels of that level that this pixel, of a level half its size, stands for."""
        ys, xs = ([2 * start + step for step in range(4)] for start in (self.y, self.x))
        return [[self.buffer[EveryOther(self.place(level, plane, y, x))] for x in xs] for y in ys]


def _convert(at: _Cursor, picture: Memory, curve: Memory) -> None:
    """Write level 0: lightness and two opponent colours, smoothed to hide the strokes' jagged edges."""
    red_and_blue: Any = 0
    green: Any = 0
    for down, row_weight in enumerate((1, 3, 1)):
        for right, weight in enumerate((1, 3, 1)):
            pixel = picture[at.y + down, Lanes(at.x + right)]
            red_and_blue = red_and_blue + (pixel & 0xFF00FF) * (weight * row_weight)
            green = green + (pixel >> 8 & 255) * (weight * row_weight)
    red, blue = red_and_blue & 0xFFFF, red_and_blue >> 16
    lightness = curve[(77 * red + 150 * green + 29 * blue) >> 11]
    redness = (red - green).astype(np.float32) * (1 / (25 * 255))
    yellowness = (red + green - 2 * blue).astype(np.float32) * (1 / (50 * 255))
    for plane, value in enumerate((lightness, redness, yellowness)):
        at.buffer[at.lanes(0, plane)] = value


def _halve(at: _Cursor, source: Symbol, result: Symbol, plane: Symbol) -> None:
    def binomial(a: Value, b: Value, c: Value, d: Value) -> Value:
        return (a + d) + 3 * (b + c)

    rows = [binomial(*row) for row in at.patch(source, plane)]
    at.buffer[at.lanes(result, plane)] = binomial(*rows) * (1 / 64)


def _marks_at(around: list[list[Value]]) -> list[Value]:
    """Return the first five `Marks` of 3×3 pixels, from slopes (for edges) and curvatures (for lines)."""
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


def _find_marks(at: _Cursor, source: Symbol, result: Symbol) -> None:
    lightness, *colors = (at.patch(source, plane) for plane in range(3))
    corners = (0, 0), (0, 1), (1, 0), (1, 1)
    four = [_marks_at([row[x : x + 3] for row in lightness[y : y + 3]]) for y, x in corners]
    hues = [each[a][b] - each[3 - a][3 - b] for each in colors for a, b in ((1, 1), (1, 2))]
    planes: list[Value] = [sum(each) * 0.25 for each in zip(*four, strict=True)]
    planes.append(np.sqrt(sum(each * each for each in hues)))
    for plane, value in enumerate(planes):
        at.buffer[at.lanes(result, plane)] = value


def _logarithm(value: Value) -> Value:
    return np.log(value + _FAINT)


def _store(terms: Memory, lane: Symbol, values: list[Value]) -> None:
    for row, value in enumerate(values):
        # Past the picture, where nothing is counted, a lane may hold anything.
        units: Value = np.where(abs(value) < 100, value * (1 / UNIT), 0)
        terms[row, Lanes(lane)] = units.astype(np.int32)


def _describe(at: _Cursor, level: Symbol, terms: Memory, lane: Symbol) -> None:
    planes = (at.buffer[at.lanes(level, plane)] for plane in range(Marks.ROWS))
    energy, square, upright, slanting, lines, hues = planes
    uneven = np.sqrt(np.maximum(square - energy * energy, 0))
    directed = np.sqrt(upright * upright + slanting * slanting)
    shares = [each / (energy + _FAINT) for each in (uneven, directed, upright, slanting, lines)]
    _store(terms, lane, [_logarithm(energy), *shares, _logarithm(hues + _FAINT)])


def _compare(at: _Cursor, aim: Memory, level: Symbol, terms: Memory, lane: Symbol) -> None:
    places = [at.lanes(level, plane) for plane in range(PICTURE_PLANES)]
    lightness, red, yellow = (at.buffer[each] - aim[each] for each in places[:3])
    errors = [abs(lightness), np.sqrt(red * red + yellow * yellow)]
    _store(terms, lane, [each * aim[places[WEIGHT]] for each in errors])


@functools.cache
def row_task(target: Target, add: Kernel) -> Kernel:
    """Return a function that does one thread's share of one row of a task.

    `add(sums, index, term)` adds to the task's `sums[REGIONS * Feature.ROWS]`.
    """

    def traced(step: Callable[..., None]) -> Kernel:
        return target.lanewise(lambda at, *others: step(_Cursor(*at), *others))

    steps = traced(_convert), traced(_halve), traced(_find_marks), traced(_describe), traced(_compare)
    convert, halve, find_marks, describe, compare = steps
    width, stride = target.width, target.stride

    @target.function
    def run(
        task: _Task, y: int, thread: int, picture: Packed, buffer: _Flat, aims: _Aim, terms: Ints, sums: Longs
    ) -> None:
        (kind, source, result), (curve, aim, levels) = task, aims
        columns = levels[result, Level.WIDTH]
        for x in range(thread, columns, stride):
            at = buffer, levels, y, x
            if kind == CONVERT:
                convert(at, picture, curve)
            elif kind == HALVE:
                for plane in range(levels[result, Level.PLANES]):
                    halve(at, source, result, plane)
            elif kind == FIND_MARKS:
                find_marks(at, source, result)
            else:
                if kind == DESCRIBE:
                    describe(at, result, terms, thread)
                else:
                    compare(at, aim, result, terms, thread)
                first = levels[result, Level.START] + y * levels[result, Level.PITCH] + x
                for lane in range(min(width, columns - x)):
                    region = int(aim[first + lane]) if kind == DESCRIBE else 0
                    for feature in range(Feature.ROWS if kind == DESCRIBE else 2):
                        add(sums, region * Feature.ROWS + feature, terms[feature, thread + lane])

    return run


@CPU.function
def _add(sums: Longs, index: int, term: int) -> None:
    sums[np.uint32(index)] += term


_run_row = row_task(CPU, _add)


@kernel
def run_tasks(picture: Packed, reference: Reference, buffer: NDArray[np.float32]) -> NDArray[np.int64]:
    """Return `(tasks, REGIONS * Feature.ROWS)` sums."""
    curve, aim, levels, tasks = reference
    sums = np.full((len(tasks), REGIONS * Feature.ROWS), 0, np.int64)
    terms = np.empty((Feature.ROWS, 16), np.int32)
    for number in range(len(tasks)):
        task = tasks[number, Task.KIND], tasks[number, Task.SOURCE], tasks[number, Task.RESULT]
        own = sums[number]
        for y in range(levels[task[Task.RESULT], Level.HEIGHT]):
            _run_row(task, y, 0, picture, buffer, (curve, aim, levels), terms, own)
    return sums
