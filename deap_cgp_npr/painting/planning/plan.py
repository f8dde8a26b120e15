"""Planning: running the program at each site, and listing the marks that it makes there."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.cpu import aligned, most
from ...backends.instructions import Instructions
from ...backends.interpreter import interpret, interpreter_address
from ...compiling.cache import kernel, plain_kernel
from ...compiling.target import CPU
from ...programs.schedule import Code
from ..layout.sites import LINE, TOUCH
from ..marks import shape
from ..marks.atlas import Atlas
from ..marks.shape import PLACED_ROWS, Mark, Marks, with_spare
from .course import Course, SiteTables, stroke_planner
from .split import FIRST_UNIFORM, SplitProgram
from .trails import MOST_STEPS, lay_trail

TILE, LANES = CPU.tile, CPU.width
# Of a tile of sites.
_MOST_MARKS = 2 * MOST_STEPS * TILE
place, plan_stroke = CPU.lanewise(shape.place), stroke_planner(CPU)


class MarkStatistics(NamedTuple):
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

    def placed(self, width: int, height: int, atlas: Atlas) -> tuple[NDArray[np.float32], MarkStatistics]:
        """Return the marks on a canvas of that size, and their statistics."""
        placed, statistics = _place_all(*self, atlas.levels, width, height)
        return placed, MarkStatistics(*statistics)


@CPU.function
def _statistics(count: int, marks: Marks) -> tuple[float, ...]:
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
def _place_all(count: int, marks: Marks, levels: NDArray[np.float32], width: int, height: int) -> Any:
    placed = np.empty((PLACED_ROWS, with_spare(count)), np.float32)
    for mark in range(0, count, LANES):
        place(marks, levels, placed, mark, width, height)
    return placed, _statistics(count, marks)


class Batch(NamedTuple):
    """A tile of sites: their courses, the program's registers there, and the site of each of their marks."""

    course: NDArray[np.float32]
    registers: NDArray[np.float32]
    slots: NDArray[np.int32]


@CPU.function
def copy_rows(batch: Batch, count: int, table: Marks, first: int, lowest: int) -> None:
    """Give the marks from `first` on the rows of their sites, from `lowest` on, and their uniforms."""
    course, registers, slots = batch
    for row in range(lowest, len(table)):
        source = course[row] if row < Mark.ROWS else registers[(FIRST_UNIFORM + row - Mark.ROWS) * TILE :]
        destination = table[row, first:]
        for mark in range(np.uint32(count)):
            destination[mark] = source[np.uint32(slots[mark])]


@CPU.function
def _list_marks(
    guide: NDArray[np.float32],
    layer: int,
    length: int,
    batch: Batch,
    trail: NDArray[np.complex128],
    table: Marks,
    first: int,
) -> int:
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
def pass_kernel(interpreter: int, code: Code, uniforms: int, tables: SiteTables) -> Any:
    sites, values, groups, guide, _, amounts, _ = tables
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
                plan_stroke(tables, at + slot, layer, registers, slot, course)
            count += _list_marks(guide, layer, length, batch, trail, table, count)
    return count, table


def plan_in_passes(instructions: Instructions, tables: SiteTables, split: SplitProgram) -> Plan:
    """The sites are fixed, so all can be evaluated at once."""
    return Plan(*pass_kernel(interpreter_address(instructions), split.strokes, split.uniforms, tables))


def compile_planner() -> None:
    """Load or compile `pass_kernel`, which serves every language and medium, by planning no sites."""
    row, table, numbers = np.zeros(1, np.float32), np.zeros((1, 1), np.float32), np.zeros(1, np.int32)
    tables = SiteTables(table, table, np.zeros((0, 3), np.int64), table[None], table, row, table)
    pass_kernel(0, Code(numbers[None], numbers, table, numbers), 0, tables)


def compile_placing() -> None:
    table = np.zeros((1, 1), np.float32)
    _place_all(0, table, table, 1, 1)
