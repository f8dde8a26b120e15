"""The Program format, and bringing any graph into it.

A Program is the bytes of an int32 table. A row is a node: an opcode and the earlier rows that are
its arguments, or one of the kinds below. The outputs come last. Rows stand in the order in which a
depth-first walk from the outputs finishes them, and no two are equal, so individuals that compute
the same formulas have the same bytes.
"""

from collections.abc import Sequence
from typing import NewType

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import plain_kernel
from ..compiling.target import CPU
from ..language.language import Language

Program = NewType("Program", bytes)
type Programs = Sequence[Program]
type Ints = NDArray[np.int32]
type Longs = NDArray[np.int64]
type Floats = NDArray[np.float64]

INPUT = -1  # a column of the data
CONSTANT = -2  # the two halves of a float64
OUTPUT = -3  # the row whose value is an output
UNIFORM = -4  # a row of the uniforms: one value for all the points of a call
REGISTER = -5  # a register that the calling kernel fills


def table_width(language: Language) -> int:
    return 1 + max(2, language.max_arity)


def as_table(program: bytes, language: Language) -> Ints:
    return np.frombuffer(program, np.int32).reshape(-1, table_width(language))


def stack(programs: Sequence[Program], language: Language) -> tuple[Ints, NDArray[np.int64]]:
    """Return the programs as one table, and the number of bytes in each."""
    return as_table(b"".join(programs), language), np.array(list(map(len, programs)), np.int64)


def count_outputs(program: bytes, language: Language) -> int:
    return int((as_table(program, language)[:, 0] == OUTPUT).sum())


def argument_rows(row: Sequence[int], language: Language) -> Sequence[int]:
    return row[1 : 1 + (language.arities[row[0]] if row[0] >= 0 else row[0] == OUTPUT)]


def constant_value(row: Sequence[int]) -> float:
    return float(np.array(row[1:3], np.int32).view(np.float64)[0])


@plain_kernel
def write_constant(row: Ints, value: float) -> None:
    bits = np.float64(value).view(np.int64)
    row[0], row[1], row[2] = CONSTANT, bits, bits >> 32


@CPU.function
def write_output(table: Ints, row: int, source: int) -> None:
    for column in range(table.shape[1]):
        table[row, column] = 0
    table[row, 0], table[row, 1] = OUTPUT, source


@plain_kernel
def read_constant(row: Ints) -> float:
    return np.int64((np.int64(row[2]) << 32) | (np.int64(row[1]) & 0xFFFFFFFF)).view(np.float64)


@plain_kernel
def is_sound(table: Ints, arities: Ints, inputs: int) -> bool:
    """Say whether every row is of a known kind and reads only inputs and earlier nodes."""
    nodes = len(table)
    while nodes and table[nodes - 1, 0] == OUTPUT:
        nodes -= 1
    sound = nodes < len(table)
    for row in range(len(table)):
        kind = table[row, 0]
        if 0 <= kind < len(arities) or row >= nodes:
            for argument in range(arities[kind] if kind >= 0 else 1):
                sound &= 0 <= table[row, 1 + argument] < min(row, nodes)
        else:
            sound &= kind == CONSTANT or (kind == INPUT and 0 <= table[row, 1] < inputs)
    return sound


@plain_kernel
def empty_slots(rows: int) -> Ints:
    """Return the hash table with which `find_or_add` makes a table of up to that many rows."""
    capacity = 16
    while capacity < 2 * rows:
        capacity *= 2
    return np.full(capacity, -1, np.int32)


@CPU.function
def find_or_add(table: Ints, size: int, slots: Ints) -> int:
    """Return the earlier row that equals row `size`, or else note that row and return it."""
    slot = 0
    for column in range(table.shape[1]):
        slot = (slot + table[size, column]) * 0x9E3779B1 & 0x7FFFFFFF
        slot ^= slot >> 15
    while True:
        slot &= len(slots) - 1
        if slots[slot] < 0:
            slots[slot] = size
            return size
        same = True
        for column in range(table.shape[1]):
            same &= table[slots[slot], column] == table[size, column]
        if same:
            return int(slots[slot])
        slot += 1


@plain_kernel
def canonical(graph: Ints, outputs: Ints, arities: Ints) -> Ints:
    """Return the Program table for the given rows of an acyclic graph, whose rows are in any order."""
    nodes, width = graph.shape
    table = np.full((nodes + len(outputs), width), 0, np.int32)
    row_of = np.full(nodes, -1, np.int32)
    path = np.empty(nodes, np.int32)
    slots, size = empty_slots(nodes), np.int64(0)
    for output in outputs:
        path[0], depth = output, int(row_of[output] < 0)
        while depth:
            node = path[depth - 1]
            arity = arities[graph[node, 0]] if graph[node, 0] >= 0 else 0
            done = 0
            while done < arity and row_of[graph[node, 1 + done]] >= 0:
                done += 1
            if done < arity:
                path[depth] = graph[node, 1 + done]
                depth += 1
                continue
            for column in range(width):
                if graph[node, 0] < 0 or column == 0:
                    table[size, column] = graph[node, column]
                else:
                    table[size, column] = row_of[graph[node, column]] if column <= arity else 0
            row_of[node] = find_or_add(table, size, slots)
            size += row_of[node] == size
            depth -= 1
    for output in outputs:
        write_output(table, size, row_of[output])
        size += 1
    return table[:size]
