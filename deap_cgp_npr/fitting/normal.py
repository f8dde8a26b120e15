"""The normal equations of a program at its present constants, summed a tile of rows at a time.

The unknowns are the offset and gains of each column of y, and then the free constants. Sums go in an
order that no processor changes, so a fit has the same bits everywhere.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.cpu import aligned
from ..compiling.cache import Kernel
from ..compiling.dispatchers import Part
from ..compiling.memory import Lanes, Memory, load_lanes, store_lanes
from ..compiling.symbols import FLOAT64, Symbol, fma, loop
from ..compiling.target import CPU
from ..programs.program import CONSTANT, INPUT, OUTPUT, Floats, Ints, read_constant
from ..programs.schedule import IN_INPUTS, IN_UNIFORMS
from .machine import ADD_PRODUCT, COLUMN, LOSS, PRIMITIVES, RESIDUAL, ROOT, STRIDE, TILE, Machine, execute
from .sums import lane_sum, running_sum

WIDTH = CPU.width
# The first registers, as operands. The least-squares columns follow them.
_WANTED, _WEIGHT, _PREDICTED, _LOSS, _ROOT, _RESIDUAL, _COLUMNS = range(0, 28, 4)
_ZERO = IN_UNIFORMS
# What `linearize` finds the slopes of.
MIX, ALL = 0, 1

# For the parts of a kernel that allocate nothing, where counting references would take a third of the time.
part: Callable[[Kernel], Kernel] = functools.partial(Part, allocates=False)


class Rows(NamedTuple):
    """A row of `inputs` for each input, and of `goals` for each column of y and then the weights' roots.

    Both are padded to whole vectors, with weights of 0.
    """

    inputs: Floats
    goals: Floats


class Work(NamedTuple):
    """One thread's scratch. `equations[level]` is a lower triangle, and the right side its last column."""

    machine: NDArray[np.int64]
    arities: Ints
    code: Ints
    registers: Floats
    uniforms: Floats
    # For each node: its operand, its adjoint's, whether that has a value yet, and whether it is fixed.
    nodes: Ints
    equations: Floats
    # The factors of the equations; then, for each unknown, the inverse pivot, the step, the old value,
    # and for each level the number taken off its term.
    numbers: Floats
    mixed: bool
    is_squares: bool


OPERAND, ADJOINT, REACHED, FIXED = range(4)
SHIFTS = -2


def new_work(
    machine: Machine, arities: Ints, width: int, nodes: int, unknowns: int, mixed: bool, is_squares: bool
) -> Work:
    """Return scratch for tables of that width, with up to so many rows and unknowns."""
    code = np.zeros((nodes * (width + 3) + unknowns + 4, width + 4), np.int32)
    registers = aligned((_COLUMNS // 4 + unknowns + 2 * nodes) * STRIDE, np.empty(0))
    address = np.array([machine.address])
    uniforms, notes = np.zeros((3 * nodes + 4, 1)), np.zeros((nodes, 4), np.int32)
    equations, numbers = np.zeros((2, unknowns, unknowns + 1)), np.zeros((unknowns + 5, unknowns + 1))
    return Work(address, arities, code, registers, uniforms, notes, equations, numbers, mixed, is_squares)


@CPU.lanewise
def _add_dot(registers: Memory, a: Symbol, b: Symbol, steps: Symbol, sums: Memory, *place: Symbol) -> None:
    total = running_sum(steps)
    for step in loop(steps):
        first, second = (registers[Lanes((each >> 2) * STRIDE + step * WIDTH)] for each in (a, b))
        store_lanes(total, fma(first, second, load_lanes(steps.trace, total, FLOAT64)))
    sums[place] = sums[place] + lane_sum(load_lanes(steps.trace, total, FLOAT64))


@CPU.lanewise
def _load(registers: Memory, operand: Symbol, goals: Memory, row: Symbol, at: Symbol, steps: Symbol) -> None:
    for step in loop(steps):
        registers[Lanes((operand >> 2) * STRIDE + step * WIDTH)] = goals[row, Lanes(at + step * WIDTH)]


@part
def _emit(code: Ints, size: int, opcode: int, destination: int, a: int, b: int, c: int) -> int:
    code[size, 0], code[size, 1], code[size, 2], code[size, 3], code[size, 4] = opcode, destination, a, b, c
    return size + 1


@part
def emit_nodes(work: Work, table: Ints, first: int, last: int) -> int:
    """Write the code for the table's rows `first..last` into `work.code`, and return its length."""
    code, nodes, size = work.code, work.nodes, 0
    for row in range(first, last):
        kind = table[row, 0]
        if kind == CONSTANT:
            work.uniforms[1 + row, 0] = read_constant(table[row])
            nodes[row, OPERAND] = 4 * (1 + row) + IN_UNIFORMS
        elif kind == INPUT:
            nodes[row, OPERAND] = 4 * table[row, 1] + IN_INPUTS
        else:
            nodes[row, OPERAND] = _COLUMNS + 4 * (work.equations.shape[1] + 2 * row)
            code[size, 0], code[size, 1] = PRIMITIVES + kind * table.shape[1], nodes[row, OPERAND]
            for argument in range(work.arities[kind]):
                code[size, 2 + argument] = nodes[table[row, 1 + argument], OPERAND]
            size += 1
    return size


@part
def node_value(work: Work, rows: Rows, node: int, at: int, lane: int) -> float:
    """Return a node's value on row `at + lane` of the data. The tile that starts `at` must just have run."""
    operand = work.nodes[node, OPERAND]
    if operand & 3 == IN_UNIFORMS:
        return work.uniforms[operand >> 2, 0]
    if operand & 3 == IN_INPUTS:
        return rows.inputs[operand >> 2, at + lane]
    return work.registers[(operand >> 2) * STRIDE + lane]


@part
def _emit_backwards(work: Work, table: Ints, count: int, size: int) -> int:
    """Append the code of the reverse pass, from each adjoint to its arguments'; return the new length."""
    code, nodes = work.code, work.nodes
    for row in range(count - 1, -1, -1):
        kind = table[row, 0]
        for place in range(work.arities[kind] if kind >= 0 and nodes[row, REACHED] else 0):
            source = table[row, 1 + place]
            if nodes[source, ADJOINT]:
                for argument in range(work.arities[kind]):
                    code[size, 5 + argument] = nodes[table[row, 1 + argument], OPERAND]
                opcode, adjoint = PRIMITIVES + kind * table.shape[1] + 1 + place, nodes[source, ADJOINT]
                total = adjoint if nodes[source, REACHED] else _ZERO
                size = _emit(code, size, opcode, adjoint, total, nodes[row, ADJOINT], nodes[row, OPERAND])
                nodes[source, REACHED] = True
    for row in range(count):
        if table[row, 0] == CONSTANT and nodes[row, ADJOINT] and not nodes[row, REACHED]:
            size = _emit(code, size, COLUMN, nodes[row, ADJOINT], _ZERO, _ZERO, _ZERO)
    return size


@CPU.function
def _place_adjoints(work: Work, table: Ints, count: int, level: int, linear: int, probes: Ints) -> int:
    """Give an adjoint to each node that leads to a free constant or a site; return the number of columns."""
    nodes, capacity, columns = work.nodes, work.equations.shape[1], linear
    for row in range(count):
        nodes[row, ADJOINT] = 0
    for probe in range(len(probes)):
        if probes[probe, 0] >= 0:
            nodes[probes[probe, 0], ADJOINT] = _COLUMNS + 4 * (capacity + 2 * probes[probe, 0] + 1)
    for row in range(count if level == ALL else 0):
        kind = table[row, 0]
        if kind == CONSTANT and not nodes[row, FIXED]:
            nodes[row, ADJOINT], columns = _COLUMNS + 4 * columns, columns + 1
        for argument in range(work.arities[kind] if kind >= 0 else 0):
            if nodes[table[row, 1 + argument], ADJOINT]:
                nodes[row, ADJOINT] = nodes[row, OPERAND] + 4
    return columns


@CPU.function
def _emit_loss(work: Work, outputs: Ints, count: int, gains: int, shifts: int, root: int, size: int) -> int:
    """Write the code that mixes one column's outputs, finds its loss and starts their adjoints."""
    code, nodes = work.code, work.nodes
    for term in range(len(outputs)):
        total = _PREDICTED if term else 4 * gains + IN_UNIFORMS
        value, gain = nodes[outputs[term, 1], OPERAND], 4 * (gains + 1 + term) + IN_UNIFORMS
        size = _emit(code, size, ADD_PRODUCT, _PREDICTED, total, gain, value)
    size = _emit(code, size, LOSS, _LOSS, _PREDICTED, _WANTED, _WEIGHT)
    size = _emit(code, size, ROOT, root, _PREDICTED, _WANTED, _WEIGHT)
    code[size, 5] = root
    size = _emit(code, size, RESIDUAL, _RESIDUAL, _PREDICTED, _WANTED, _WEIGHT)
    for row in range(count):
        nodes[row, REACHED] = False
    for term in range(len(outputs)):
        node = outputs[term, 1]
        if work.mixed:
            shift = 4 * (shifts + term) + IN_UNIFORMS
            size = _emit(code, size, COLUMN, _COLUMNS + 4 + 4 * term, nodes[node, OPERAND], shift, root)
        if nodes[node, ADJOINT]:
            total = nodes[node, ADJOINT] if nodes[node, REACHED] else _ZERO
            gain = 4 * (gains + 1 + term) + IN_UNIFORMS
            size = _emit(code, size, ADD_PRODUCT, nodes[node, ADJOINT], total, gain, root)
            nodes[node, REACHED] = True
    return size


@part
def linearize(
    work: Work, rows: Rows, table: Ints, mix: Floats, level: int, has_run: bool, probes: Ints
) -> tuple[float, int, int]:
    """Fill `equations[level]`; return the summed loss, and the numbers of linear and of all unknowns.

    `mix[column]` is an offset and a gain for each of that column's outputs. `has_run` says that no
    constant has changed since the last call. A probe is a site and a node. It adds an equation, against
    the unknowns alone, for a gain with which the node would join the site, or the mix if that is -1.
    """
    code, nodes, uniforms, registers = work.code, work.nodes, work.uniforms, work.registers
    count, groups, length = len(table), len(rows.goals) - 1, rows.goals.shape[1]
    while table[count - 1, 0] == OUTPUT:
        count -= 1
    terms, capacity = (len(table) - count) // groups, work.equations.shape[1]
    forwards, linear = emit_nodes(work, table, 0, count), (terms + 1) * work.mixed
    columns = _place_adjoints(work, table, count, level, linear, probes)
    equations, others = work.equations, (groups - 1) * linear
    for i in range(others + columns + len(probes)):
        equations[level, i, capacity] = 0
        for j in range(i + 1):
            equations[level, i, j] = 0
    # The loss is summed in the spare uniform after the nodes', and the mix and its shifts follow.
    gains, shifts, root = count + 2, count + 3 + terms, _COLUMNS if linear else _ROOT
    uniforms[count + 1, 0] = 0

    for group in range(groups):
        outputs = table[count + group * terms : count + (group + 1) * terms]
        for term in range(terms + 1):
            uniforms[gains + term, 0] = mix[group, term]
        size = _emit_loss(work, outputs, count, gains, shifts, root, forwards)
        if level == ALL:
            size = _emit_backwards(work, table, count, size)
        for probe in range(len(probes)):
            site, value = probes[probe, 0], nodes[probes[probe, 1], OPERAND]
            adjoint = root if site < 0 else nodes[site, ADJOINT]
            size = _emit(code, size, COLUMN, _COLUMNS + 4 * (columns + probe), value, _ZERO, adjoint)

        for at in range(0, length, TILE):
            steps = min(TILE, length - at) // WIDTH
            if length > TILE or not (has_run or group):
                execute(work.machine, code, registers, rows.inputs, uniforms, 0, forwards, at, steps)
            for term in range(terms if linear and not at else 0):
                # A term far from 0, such as a date, would be lost beside the offset's column of ones.
                value = node_value(work, rows, np.int64(outputs[term, 1]), at, 0)
                uniforms[shifts + term, 0] = value if abs(value) < np.inf else 0
                work.numbers[SHIFTS + level, group * linear + 1 + term] = uniforms[shifts + term, 0]
            _load(registers, _WANTED, rows.goals, group, at, steps)
            _load(registers, _WEIGHT, rows.goals, groups, at, steps)
            execute(work.machine, code, registers, rows.inputs, uniforms, forwards, size, at, steps)
            _add_dot(registers, _LOSS, _WEIGHT, steps, uniforms, count + 1, 0)
            for i in range(columns + len(probes)):
                row, column = i + (group * linear if i < linear else others), _COLUMNS + 4 * i
                _add_dot(registers, column, _RESIDUAL, steps, equations, level, row, capacity)
                _add_dot(registers, column, column, steps, equations, level, row, row)
                for j in range(min(i, columns)):
                    place = j + (group * linear if j < linear else others)
                    _add_dot(registers, column, _COLUMNS + 4 * j, steps, equations, level, row, place)
    return uniforms[count + 1, 0], groups * linear, others + columns
