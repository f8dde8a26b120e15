"""Planning: running the program at each site, and listing the marks that it makes there."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from ...backends.cpu import aligned, most
from ...backends.instructions import Instructions
from ...backends.interpreter import interpret, interpreter_address
from ...compiling.cache import kernel, plain_kernel
from ...compiling.target import CPU
from ...programs.schedule import Code
from ..colors.mixing import choose_paints
from ..layout.sites import LINE, TOUCH, Sites
from ..marks import shape
from ..marks.atlas import Atlas
from ..marks.shape import PLACED_ROWS, Mark
from .course import Course, decide
from .split import FIRST_UNIFORM, Stages
from .trails import MOST_STEPS, lay_trail

TILE, LANES = CPU.tile, CPU.width
# Of a tile of sites.
_MOST_MARKS = 2 * MOST_STEPS * TILE
place = CPU.lanewise(shape.place)


class Habits(NamedTuple):
    """What a picture's texture hardly shows of its marks, in about the units of its traits."""

    fewness: float
    relief: float
    bends: float
    lines: float
    # Marks that cross at random have much the texture of dots, and look nothing like them.
    disorder: float


class Plan(NamedTuple):
    """One individual's marks in order, for a canvas of any size, and what its pixels' code reads for each.

    The table has spare columns. Its rows are `Mark`'s, and then the uniforms.
    """

    count: int  # type: ignore[assignment]
    table: NDArray[np.float32]

    @property
    def uniforms(self) -> NDArray[np.float32]:
        return self.table[Mark.ROWS :]

    def placed(self, width: int, height: int, atlas: Atlas) -> tuple[NDArray[np.float32], Habits]:
        """Return the marks on a canvas of that size, and their habits."""
        placed, habits = _place_all(*self, atlas.levels, width, height)
        return placed, Habits(*habits)


class Prepared(NamedTuple):
    """All that planning reads but the program. Group g is the columns `groups[g, 0]` to `groups[g, 1]`."""

    sites: Sites
    values: NDArray[np.float32]
    groups: NDArray[np.int64]  # and then its layer
    guide: NDArray[np.float32]
    levels: NDArray[np.float32]
    amounts: NDArray[np.float32]
    pairs: NDArray[np.float32]


@register_jitable
def with_spare(marks: int) -> int:
    """Return a table's columns: room for a last vector, and odd so that rows share no cache sets."""
    return (marks // LANES + 2 | 1) * LANES


@CPU.function
def _habits(count: int, marks: Any) -> tuple[float, ...]:
    relief = bends = lines = astray = 0.0
    for mark in range(count):
        is_chained = marks[Mark.SPAN, mark] < 1 and marks[Mark.LAYER, mark] == TOUCH
        relief += marks[Mark.RELIEF, mark]
        bends += abs(marks[Mark.BEND, mark]) * is_chained
        lines += marks[Mark.LOAD, mark] * (marks[Mark.LAYER, mark] == LINE)
        astray += marks[Mark.ASTRAY, mark]
    number = max(count, 1)
    fewness = 36 / math.sqrt(math.sqrt(number))
    return fewness, 3 * relief / number, min(2.0, 60 * bends / number), min(2.5, lines / 330), astray / number


@plain_kernel
def _place_all(count: int, marks: Any, levels: Any, width: int, height: int) -> Any:
    placed = np.empty((PLACED_ROWS, with_spare(count)), np.float32)
    for mark in range(0, count, LANES):
        place(marks, levels, placed, mark, width, height)
    return placed, _habits(count, marks)


class Batch(NamedTuple):
    """A tile of sites: their courses, the program's registers there, and the site of each of their marks."""

    course: NDArray[np.float32]
    registers: NDArray[np.float32]
    slots: NDArray[np.int32]


@CPU.function
def copy_rows(batch: Batch, count: int, table: Any, first: int, lowest: int) -> None:
    """Give the marks from `first` on the rows of their sites, from `lowest` on, and their uniforms."""
    course, registers, slots = batch
    for row in range(lowest, len(table)):
        source = course[row] if row < Mark.ROWS else registers[(FIRST_UNIFORM + row - Mark.ROWS) * TILE :]
        destination = table[row, first:]
        for mark in range(np.uint32(count)):
            destination[mark] = source[np.uint32(slots[mark])]


@CPU.function
def _list_marks(guide: Any, layer: int, length: int, batch: Batch, trail: Any, table: Any, first: int) -> int:
    course, _, slots = batch
    count = 0
    for slot in range(length):
        if layer < TOUCH:
            slots[count] = slot
            count += course[Course.LAID, slot] != 0
        elif course[Course.LAID, slot]:
            for _ in range(lay_trail(guide, course, slot, layer == LINE, trail, table, first + count)):
                slots[count] = slot
                count += 1
    if layer >= TOUCH:
        for mark in range(first, first + count):
            table[Mark.SCALE, mark] = 1
    copy_rows(batch, count, table, first, 0 if layer < TOUCH else Mark.BRUSH)
    return count


@kernel
def pass_kernel(interpreter: int, code: Code, uniforms: int, prepared: Prepared) -> Any:
    sites, values, groups, guide, levels, amounts, pairs = prepared
    registers = aligned(most(code.registers) * TILE, amounts)
    course = aligned(Course.ROWS * (TILE + LANES), amounts).reshape(Course.ROWS, TILE + LANES)
    batch = Batch(course, registers, np.empty(_MOST_MARKS, np.int32))
    trail = np.empty((2, 2 * MOST_STEPS + 1), np.complex128)
    table, count = np.empty((Mark.ROWS + uniforms, with_spare(sites.shape[1] + _MOST_MARKS)), np.float32), 0
    for group in range(len(groups)):
        last, layer = groups[group, 1], groups[group, 2]
        own = code.instructions[code.starts[layer] : code.starts[layer + 1]]
        for at in range(groups[group, 0], last, TILE):
            if count + _MOST_MARKS + 2 * LANES > table.shape[1]:
                full, table = table, np.empty((len(table), with_spare(2 * table.shape[1])), np.float32)
                for row in range(len(table)):
                    for column in range(count):
                        table[row, column] = full[row, column]
            length = min(TILE, last - at)
            interpret(
                interpreter, own, registers, (values, at), (code.constants, 0), (length + LANES - 1) // LANES
            )
            for slot in range(0, length, LANES):
                decide(sites, at + slot, layer, registers, slot, levels, amounts, course)
                choose_paints(sites, at + slot, slot, amounts, pairs, course)
            count += _list_marks(guide, layer, length, batch, trail, table, count)
    return count, table


def plan_in_passes(instructions: Instructions, prepared: Prepared, stages: Stages) -> Plan:
    """The sites are fixed, so all can be evaluated at once."""
    return Plan(*pass_kernel(interpreter_address(instructions), stages.strokes, stages.uniforms, prepared))


def compile_planner() -> None:
    """Load or compile `pass_kernel`, which serves every language and medium, by planning no sites."""
    row, table, numbers = np.zeros(1, np.float32), np.zeros((1, 1), np.float32), np.zeros(1, np.int32)
    prepared = Prepared(table, table, np.zeros((0, 3), np.int64), table[None], table, row, table)
    pass_kernel(0, Code(numbers[None], numbers, table, numbers), 0, prepared)


def compile_placing() -> None:
    table = np.zeros((1, 1), np.float32)
    _place_all(0, table, table, 1, 1)
