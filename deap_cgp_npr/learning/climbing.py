"""One climber's turn: a 1+1 search that fits each child's constants, and may accept a worse child."""

from typing import NamedTuple

import numpy as np

from ..compiling.cache import plain_kernel
from ..fitting.marquardt import settle, tune
from ..fitting.normal import Floats, part
from ..programs.program import OUTPUT, Ints, canonical
from .drafts import NODES, TERMS, Draft
from .draws import below, unit
from .moves import mutate

# The chances of one more move, and of the parent being its own donor.
_AGAIN, _SELFING = 0.3, 0.25
# A child's constants are fitted if its loss is within this many times what it needs, or by this chance.
_REACH, _LUCK = 30.0, 0.1
# The most steps, and the share of the loss that a step must gain on constants, and on a mix.
_STEPS, _LEAST_GAIN, _TOLERANCE = 5, 0.1, 0.03


class Temper(NamedTuple):
    """A graph costs the logarithm of its loss plus `floor`, and `price` for each node but `rebate` a term.

    A child wins if it costs less than its parent plus a random margin of mean `heat`.
    """

    price: float
    heat: float
    floor: float
    rebate: int


class Graphs(NamedTuple):
    """Graph g is `tables[g, : lengths[g]]`."""

    tables: Ints
    lengths: Ints
    losses: Floats


def new_graphs(count: int, rows: int, width: int) -> Graphs:
    return Graphs(np.zeros((count, rows, width), np.int32), np.zeros(count, np.int32), np.full(count, np.inf))


@plain_kernel
def written_size(table: Ints, arities: Ints) -> int:
    """Return the nodes of the terms' sum, with its offset and gains, when shared parts are written out."""
    sizes, total = np.empty(len(table), np.int64), 1
    for row in range(len(table)):
        kind, size = table[row, 0], 1
        for argument in range(arities[kind] if kind >= 0 else 0):
            size += sizes[table[row, 1 + argument]]
        sizes[row] = min(size, 2**40)
        total += sizes[table[row, 1]] + 3 if kind == OUTPUT else 0
    return total


@part
def _store(graphs: Graphs, place: int, table: Ints, loss: float) -> None:
    graphs.lengths[place], graphs.losses[place] = len(table), loss
    for row in range(len(table)):
        for column in range(table.shape[1]):
            graphs.tables[place, row, column] = table[row, column]


@plain_kernel
def climb(draft: Draft, found: Graphs, donors: Graphs, children: int, temper: Temper) -> None:
    """Go on from `found`'s first graph, and leave there the last parent, and the best seen at each price."""
    work, rows, random, most = draft.work, draft.rows, draft.random, len(found.lengths)
    cost = np.inf
    gains, mix = (
        np.full(1 + len(draft.outputs), 0, np.float64),
        np.full((1, 1 + len(draft.outputs)), 0, np.float64),
    )
    for child in range(children):
        table = parent = found.tables[0, : found.lengths[0]]
        for term in range(len(gains)):
            mix[0, term] = gains[term]
        # The first child is the parent itself, which these rows have not yet judged.
        moves, size = 0, written_size(table, work.arities)
        while child and size < most and (moves == 0 or unit(random) < _AGAIN):
            place = below(draft.random, len(donors.lengths))
            donor = parent if unit(random) < _SELFING else donors.tables[place, : donors.lengths[place]]
            mutate(draft, table, mix, moves == 0, donor)
            table = canonical(
                draft.table[: draft.counts[NODES]], draft.outputs[: draft.counts[TERMS]], work.arities
            )
            moves, size = moves + 1, written_size(table, work.arities)
        paid = size
        for row in range(len(table)):
            paid -= temper.rebate * (table[row, 0] == OUTPUT)
        goal = np.exp(cost - temper.price * paid - temper.heat * np.log(unit(random))) - temper.floor
        if size >= most or goal < 0:
            continue
        for term in range(len(gains)):
            mix[0, term] = 0
        loss = settle(work, rows, table, mix, _TOLERANCE)
        if loss < np.inf and (loss < _REACH * goal or unit(random) < _LUCK):
            loss = tune(work, rows, table, mix, loss, _STEPS, _LEAST_GAIN, goal)
        if loss < found.losses[paid]:
            _store(found, paid, table, loss)
        if loss < goal:
            _store(found, 0, table, loss)
            cost = np.log(loss + temper.floor) + temper.price * paid
            for term in range(len(gains)):
                gains[term] = mix[0, term]
