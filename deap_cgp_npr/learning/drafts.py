"""A child in the making: its parent's graph, and new nodes drawn after it.

A new node is inactive until a move wires it in. Its constants are drawn to suit the values that
reach it, so a table's units do not matter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..fitting.machine import execute
from ..fitting.normal import WIDTH, Floats, Rows, Work, emit_nodes, node_value, part
from ..programs.program import CONSTANT, INPUT, OUTPUT, Ints, write_constant
from .draws import State, below, some_number, unit

# In `Draft.counts`: the nodes, the parent's among them, those that have been run, and the outputs.
NODES, INHERITED, RUN, TERMS = range(4)


class Draft(NamedTuple):
    """`functions` and `inputs` are those to draw from, the likelier ones several times.

    `odds` are the moves', summed up. `ornament`, from 0 to 1, is how readily a new node gets constants.
    """

    table: Ints
    outputs: Ints
    counts: NDArray[np.int64]
    probes: Ints
    functions: Ints
    odds: Floats
    add: int
    multiply: int
    inputs: NDArray[np.int64]
    ornament: float
    random: State
    work: Work
    rows: Rows


@part
def begin(draft: Draft, parent: Ints) -> None:
    counts = draft.counts
    counts[NODES] = counts[RUN] = counts[TERMS] = 0
    for row in range(len(parent)):
        for column in range(parent.shape[1]):
            draft.table[row, column] = parent[row, column]
        if parent[row, 0] == OUTPUT:
            draft.outputs[counts[TERMS]] = parent[row, 1]
            counts[TERMS] += 1
    counts[NODES] = counts[INHERITED] = len(parent) - counts[TERMS]


@part
def node(draft: Draft, kind: int, a: int, b: int) -> int:
    """Add a node and return it. A full draft, which no child could keep, gives its first."""
    row = draft.counts[NODES]
    if row + len(draft.outputs) >= len(draft.table):
        return 0
    for column in range(draft.table.shape[1]):
        draft.table[row, column] = kind if column == 0 else a if column == 1 else b if column == 2 else 0
    draft.counts[NODES] += 1
    return row


@part
def constant(draft: Draft, value: float) -> int:
    row = node(draft, CONSTANT, 0, 0)
    if row:
        write_constant(draft.table[row], value)
    return row


@part
def some_value(draft: Draft, source: int) -> float:
    """Return the node's value on one of the first rows."""
    work, counts = draft.work, draft.counts
    if source >= counts[RUN]:
        size = emit_nodes(work, draft.table, counts[RUN], source + 1)
        execute(work.machine, work.code, work.registers, draft.rows.inputs, work.uniforms, 0, size, 0, 1)
        counts[RUN] = source + 1
    return node_value(work, draft.rows, source, 0, below(draft.random, WIDTH))


@part
def scaled(draft: Draft, source: int, like: int) -> int:
    """Return the node times a constant, which may bring its spread near that of `like`, or near 1 for -1."""
    factor = some_number(draft.random)
    if unit(draft.random) < 0.6:
        spread = abs(some_value(draft, source) - some_value(draft, source))
        wanted = 1.0 if like < 0 else abs(some_value(draft, like) - some_value(draft, like))
        factor *= wanted / spread if 0 < wanted / spread < np.inf else 1.0
    return node(draft, draft.multiply, constant(draft, factor), source)


@part
def shifted(draft: Draft, source: int) -> int:
    """Return the node plus a constant, which may be of the node's own size, or centre it."""
    offset, chance = some_number(draft.random), unit(draft.random)
    if chance < 0.7:
        value = some_value(draft, source)
        offset = (
            offset
            if not 0 < abs(value) < np.inf
            else -value * (1 + 0.01 * offset if chance < 0.2 else 2 * offset)
        )
    return node(draft, draft.add, source, constant(draft, offset))


@part
def leaf(draft: Draft, limit: int) -> int:
    """Return an input, or one of the nodes before `limit`."""
    if limit and unit(draft.random) < 0.45:
        row = below(draft.random, limit)
        if draft.table[row, 0] != CONSTANT:
            return row
    return node(draft, INPUT, draft.inputs[below(draft.random, len(draft.inputs))], 0)


@part
def joined(draft: Draft, source: int, other: int, limit: int) -> int:
    """Return a random function of `source` and, if it takes more, of `other` and leaves before `limit`."""
    function = np.int64(draft.functions[below(draft.random, len(draft.functions))])
    arity, chance = draft.work.arities[function], unit(draft.random) / draft.ornament
    if arity == 1:
        source = scaled(draft, source, -1) if chance < 0.5 else source
        source = shifted(draft, source) if 0.35 < chance < 0.65 else source
    elif function == draft.add and chance < 0.6:
        other = scaled(draft, other, source)
    elif function != draft.add and chance < 0.25:
        other = shifted(draft, other)
    elif function != draft.add and function != draft.multiply and chance < 0.35:
        other = constant(draft, some_number(draft.random))
    extra = leaf(draft, limit) if arity > 2 else other
    row, place = node(draft, function, source, other), below(draft.random, np.int64(arity))
    for argument in range(arity if row else 0):
        is_next = argument == (place + 1) % arity
        draft.table[row, 1 + argument] = source if argument == place else other if is_next else extra
    return row


@part
def grown(draft: Draft, source: int, limit: int, more: float) -> int:
    """Return the node inside any number of new functions, each further one with the chance `more`."""
    while unit(draft.random) < more:
        source, more = joined(draft, source, leaf(draft, limit), limit), min(more, 0.35)
    return source


@part
def grafted(draft: Draft, donor: Ints) -> int:
    """Add another graph's nodes, and return one of them, most often an output.

    Two of its inputs may change places, since laws often treat several variables alike.
    """
    first = draft.counts[NODES]
    if first + len(donor) + len(draft.outputs) >= len(draft.table):
        return 0
    terms, one, other = (
        0,
        draft.inputs[below(draft.random, len(draft.inputs))],
        draft.inputs[below(draft.random, len(draft.inputs))],
    )
    is_swapped = unit(draft.random) < 0.4
    for row in range(len(donor)):
        kind = donor[row, 0]
        terms += kind == OUTPUT
        for column in range(donor.shape[1]):
            is_wire = kind >= 0 and 0 < column <= draft.work.arities[kind]
            draft.table[first + row, column] = donor[row, column] + first * is_wire
        if is_swapped and kind == INPUT and (donor[row, 1] == one or donor[row, 1] == other):
            draft.table[first + row, 1] = one + other - donor[row, 1]
    draft.counts[NODES] += len(donor) - terms
    if unit(draft.random) < 0.5:
        return first + donor[len(donor) - 1 - below(draft.random, terms), 1]
    return first + below(draft.random, len(donor) - terms)
