"""Planning by Bakurov's placements, which track the pixels that are painted."""

import functools
import math
from typing import Any

import numpy as np

from ..backends.cpu import aligned
from ..backends.instructions import Instructions
from ..backends.interpreter import interpreter
from ..compiling.cache import Kernel, kernel, named
from ..compiling.target import CPU
from ..imaging.files import fitted
from . import strokes
from .atlas import make_atlas
from .brushes import Brush
from .medium import amounts
from .plan import Plan, place, with_spare
from .settings import Settings
from .sites import COVERAGE_CELLS, SITE_FIELDS, Sites, cell_sites, site_pixels
from .spans import row_span, stroke_outline, stroke_rows
from .stages import Stages
from .strokes import PLACED_FIELDS
from .terminals import Terminals

TILE, LANES = CPU.tile, CPU.width
_NEXT, _SKIP, _SCAN = range(3)
_covered = CPU.lanewise(strokes.covered)

# The coverage grid is a row of 16-bit words for each row of cells, with a bit set for each bare cell.


@CPU.function
def _count_bits(word: int) -> int:
    word -= word >> 1 & 0x5555
    word = (word & 0x3333) + (word >> 2 & 0x3333)
    return ((word + (word >> 4) & 0x0F0F) * 0x0101) >> 8 & 31


@CPU.function
def _next_bare(bare: Any, bare_in_row: Any, x: int, y: int) -> tuple[int, int]:
    """Return the first bare cell from (x, y) on, row by row and around. There must be one."""
    while True:
        for word in range(x // LANES, bare.shape[1] if bare_in_row[y] else 0):
            bits = np.int64(bare[y, word]) >> max(0, x - word * LANES)
            if bits:
                return max(x, word * LANES) + _count_bits((bits & -bits) - 1), y
        x, y = 0, (y + 1) % len(bare)


@CPU.function
def _cover(bare: Any, bare_in_row: Any, placed: Any, texels: Any, columns: int) -> int:
    """Mark the cells under stroke 0 as painted, and return how many were bare."""
    outline, total = stroke_outline(placed, 0), 0
    top, bottom = stroke_rows(placed, 0, 0, len(bare))
    for y in range(top, bottom):
        left, right = row_span(outline, y, columns)
        for word in range(left // LANES, (right + LANES - 1) // LANES if left < right else 0):
            if bare[y, word]:
                painted = np.int64(bare[y, word] & _covered(placed, 0, texels, word * LANES, y))
                bare[y, word] ^= painted
                bare_in_row[y] -= _count_bits(painted)
                total += _count_bits(painted)
    return total


@functools.cache
def _coverage_kernel(instructions: Instructions) -> Kernel:
    execute = interpreter(instructions, CPU)

    def plan(
        code: Any,
        constants: Any,
        register_count: int,
        output_count: int,
        read: Any,
        planes: Any,
        pixels: Any,
        cells: Sites,
        order: Any,
        columns: int,
        placement: int,
        limit: int,
        may_stay_bare: int,
        texels: Any,
        levels: Any,
        medium: Any,
    ) -> Any:
        rows, bare_cells = cells.shape[1] // columns, cells.shape[1]
        bare = np.full((rows, (columns + LANES - 1) // LANES), 0xFFFF, np.uint16)
        bare[:, -1] = 0xFFFF >> -columns % LANES
        bare_in_row = np.full(rows, columns)
        capacity = with_spare(limit)
        sites, outputs = (
            np.zeros((SITE_FIELDS, capacity), np.float32),
            np.zeros((output_count, capacity), np.float32),
        )
        # One stroke at a time, in lane 0.
        inputs, site = np.zeros((len(planes), LANES), np.float32), np.ones((SITE_FIELDS, LANES), np.float32)
        geometry, placed = np.zeros((3, LANES), np.float32), np.empty((PLACED_FIELDS, LANES), np.float32)
        registers, count = aligned(register_count * TILE, planes[0, 0]), 0
        for candidate in order:
            if count == limit or bare_cells <= may_stay_bare:
                break
            y, x = divmod(np.int64(candidate), columns)
            if placement == _NEXT:
                x, y = _next_bare(bare, bare_in_row, x, y)
            was_bare = np.int64(bare[y, x // LANES]) >> x % LANES & 1
            if placement == _SKIP and not was_bare:
                continue
            # A centre counts as painted even under a hole in the brush, or it would be chosen for ever.
            bare[y, x // LANES] ^= was_bare << x % LANES
            bare_in_row[y] -= was_bare

            cell = y * columns + x
            for terminal in read:
                inputs[terminal, 0] = planes[terminal, pixels[0, cell], pixels[1, cell]]
            execute(0, len(code), code, registers, 0, inputs, 0, constants, 0, 1)
            for row in range(SITE_FIELDS):
                sites[row, count] = site[row, 0] = cells[row, cell]
            for row in range(output_count):
                outputs[row, count] = registers[row * TILE]
            for row in range(3):
                geometry[row, 0] = outputs[row, count]
            place(site, geometry, levels, placed, 0, columns, rows, levels.shape[1] // strokes.LEVELS, medium)
            bare_cells -= was_bare + _cover(bare, bare_in_row, placed, texels, columns)
            count += 1
        return count, sites, outputs

    return kernel(named(plan, str(instructions)))


class CoveragePlanner:
    """Bakurov's three placements, in which each stroke depends on what those before it painted."""

    def __init__(
        self,
        terminals: Terminals,
        settings: Settings,
        instructions: Instructions,
        random: np.random.RandomState,
        brushes: tuple[Brush, ...],
    ) -> None:
        long_side = min(settings.size, COVERAGE_CELLS)
        columns, rows = fitted(terminals.width, terminals.height, long_side)
        cells = cell_sites(terminals, settings, columns, rows, random)
        order = (
            np.arange(rows * columns) if settings.placement == "scan" else random.permutation(rows * columns)
        )
        self.kernel = _coverage_kernel(instructions)
        self.arguments = (
            terminals.planes,
            np.array(site_pixels(cells, terminals), np.int32),
            cells,
            order,
            columns,
            {"next": _NEXT, "skip": _SKIP, "scan": _SCAN}[settings.placement],
            min(settings.strokes, len(order)),
            len(order) - math.ceil(settings.coverage * len(order)),
            *make_atlas(brushes, settings.stroke_length * long_side, settings.relief > 0),
            amounts(settings),
        )

    def __call__(self, stages: Stages) -> Plan:
        code = stages.stroke
        return Plan(
            *self.kernel(
                code.instructions,
                code.constants,
                code.registers,
                stages.stroke_outputs,
                stages.stroke_terminals,
                *self.arguments,
            )
        )
