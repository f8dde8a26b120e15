"""Planning by Bakurov's placements, which track the pixels that are painted."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.cpu import aligned
from ...backends.instructions import Instructions
from ...backends.interpreter import interpret, interpreter_address
from ...compiling.cache import kernel
from ...compiling.target import CPU
from ...programs.program import Ints
from ...programs.schedule import Code
from ..layout.placement import Coverage
from ..layout.sites import BODY
from ..marks.atlas import make_atlas
from ..marks.brushes import Brush
from ..marks.paint import paint_named
from ..marks.sampling import covered
from ..marks.shape import PLACED_ROWS, Mark, Marks, mark_outline, mark_rows, row_span, with_spare
from ..settings.declarations import Settings
from .course import Course, SiteTables
from .plan import Batch, Plan, copy_rows, place, plan_stroke
from .split import SplitProgram

TILE, LANES = CPU.tile, CPU.width
_covered = CPU.lanewise(covered)

# The coverage grid is a row of 16-bit words for each row of cells, with a bit set for each bare cell.


@CPU.function
def _count_bits(word: int) -> int:
    word -= word >> 1 & 0x5555
    word = (word & 0x3333) + (word >> 2 & 0x3333)
    return ((word + (word >> 4) & 0x0F0F) * 0x0101) >> 8 & 31


@CPU.function
def _next_bare(bare: NDArray[np.uint16], bare_in_row: NDArray[np.int64], x: int, y: int) -> tuple[int, int]:
    """Return the first bare cell from (x, y) on, row by row and around. There must be one."""
    while True:
        for word in range(x // LANES, bare.shape[1] if bare_in_row[y] else 0):
            bits = np.int64(bare[y, word]) >> max(0, x - word * LANES)
            if bits:
                return max(x, word * LANES) + _count_bits((bits & -bits) - 1), y
        x, y = 0, (y + 1) % len(bare)


@CPU.function
def _cover(
    bare: NDArray[np.uint16], bare_in_row: NDArray[np.int64], placed: Marks, texels: Ints, columns: int
) -> int:
    """Mark the cells under stroke 0 as painted, and return how many were bare."""
    outline, total = mark_outline(placed, 0), 0
    top, bottom = mark_rows(placed, 0, 0, len(bare))
    for y in range(top, bottom):
        if not bare_in_row[y]:
            continue
        left, right = row_span(outline, y, columns)
        for word in range(left // LANES, (right + LANES - 1) // LANES if left < right else 0):
            if bare[y, word]:
                painted = np.int64(bare[y, word] & _covered(placed, 0, texels, word * LANES, y))
                bare[y, word] ^= painted
                bare_in_row[y] -= _count_bits(painted)
                total += _count_bits(painted)
    return total


class _Rules(NamedTuple):
    """The cells in their `order`, when to stop, and the brushes at the size of the grid of cells."""

    order: NDArray[np.int64]
    columns: int
    moves_on: bool
    skips: bool
    limit: int
    may_stay_bare: int
    texels: Ints
    levels: NDArray[np.float32]


@kernel
def _plan_by_coverage(interpreter: int, code: Code, uniforms: int, tables: SiteTables, rules: _Rules) -> Any:
    values, amounts = tables.values, tables.amounts
    order, columns, moves_on, skips, limit, may_stay_bare, texels, levels = rules
    rows, bare_cells = len(order) // columns, len(order)
    bare = np.full((rows, (columns + LANES - 1) // LANES), 0xFFFF, np.uint16)
    bare[:, -1] = 0xFFFF >> -columns % LANES
    bare_in_row = np.full(rows, columns, np.int64)
    table = np.empty((Mark.ROWS + uniforms, with_spare(limit)), np.float32)
    # One stroke at a time, in lane 0.
    course = np.empty((Course.ROWS, LANES), np.float32)
    placed = np.empty((PLACED_ROWS, LANES), np.float32)
    registers, count = aligned(code.registers[0] * TILE, amounts), 0
    batch = Batch(course, registers, np.full(1, 0, np.int32))
    for candidate in order:
        if count == limit or bare_cells <= may_stay_bare:
            break
        y, x = divmod(np.int64(candidate), columns)
        if moves_on:
            x, y = _next_bare(bare, bare_in_row, x, y)
        was_bare = np.int64(bare[y, x // LANES]) >> x % LANES & 1
        if skips and not was_bare:
            continue
        # A centre counts as painted even under a hole in the brush, or it would be chosen for ever.
        bare[y, x // LANES] ^= was_bare << x % LANES
        bare_in_row[y] -= was_bare

        cell = y * columns + x
        interpret(interpreter, code.instructions, registers, (values, cell), (code.constants, 0), 1)
        plan_stroke(tables, cell, BODY, registers, 0, course)
        copy_rows(batch, 1, table, count, 0)
        place(course, levels, placed, 0, columns, rows)
        bare_cells -= was_bare + _cover(bare, bare_in_row, placed, texels, columns)
        count += 1
    return count, table


def coverage_planner(
    instructions: Instructions,
    tables: SiteTables,
    coverage: Coverage,
    settings: Settings,
    brushes: Sequence[Brush],
) -> Callable[[SplitProgram], Plan]:
    """Return what plans a program's strokes one by one, each by what those before it painted."""
    cells, texture = len(coverage.order), paint_named(settings.paint).texture(settings)
    atlas = make_atlas(brushes, settings.stroke_length * max(coverage.cells), texture)
    limits = min(settings.strokes, cells), cells - math.ceil(settings.coverage * cells)
    rules = _Rules(coverage.order, coverage.cells[0], coverage.moves_on, coverage.skips, *limits, *atlas)

    def plan(split: SplitProgram) -> Plan:
        interpreter = interpreter_address(instructions)
        return Plan(*_plan_by_coverage(interpreter, split.strokes, split.uniforms, tables, rules))

    return plan
