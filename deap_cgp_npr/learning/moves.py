"""The mutations of a graph whose outputs are the terms of a sum."""

import numpy as np

from ..compiling.memory import row_numbers
from ..fitting.marquardt import eliminate, lone_step
from ..fitting.normal import ALL, FIXED, Floats, linearize, part
from ..programs.program import CONSTANT, OUTPUT, Ints, read_constant, write_constant
from .drafts import (
    INHERITED,
    NODES,
    TERMS,
    Draft,
    begin,
    constant,
    grafted,
    grown,
    joined,
    leaf,
    node,
    scaled,
    shifted,
)
from .draws import below, some_number, unit

# The first six change one wire, or all the wires from one node. The last three need the parent's gains.
ODDS = {
    "WRAP": 14,
    "REWIRE": 8,
    "BYPASS": 10,
    "REFUNCTION": 6,
    "WEIGH": 5,
    "GRAFT": 3,
    "NUDGE": 2,
    "ADD": 3,
    "DROP": 6,
    "BORROW": 3,
    "FOLD": 4,
    "FACTOR": 2,
    "SPLIT": 2,
    "BEST_TERM": 5,
    "BEST_SWAP": 5,
    "BEST_INSERT": 5,
}
MOVE = row_numbers(" ".join(ODDS))


@part
def _drop(draft: Draft, term: int) -> None:
    draft.counts[TERMS] -= 1
    draft.outputs[term] = draft.outputs[draft.counts[TERMS]]


@part
def _append(draft: Draft, output: int) -> None:
    """With no room for another term, it takes the place of one."""
    if draft.counts[TERMS] == len(draft.outputs):
        _drop(draft, below(draft.random, len(draft.outputs)))
    draft.outputs[draft.counts[TERMS]] = output
    draft.counts[TERMS] += 1


@part
def _redirect(draft: Draft, old: int, new: int) -> None:
    for row in range(draft.counts[INHERITED]):
        kind = draft.table[row, 0]
        for argument in range(1, 1 + draft.work.arities[kind] if kind >= 0 else 1):
            if draft.table[row, argument] == old:
                draft.table[row, argument] = new
    for term in range(draft.counts[TERMS]):
        if draft.outputs[term] == old:
            draft.outputs[term] = new


@part
def _change_wire(draft: Draft, move: int, donor: Ints) -> None:
    table, arities, count = draft.table, draft.work.arities, draft.counts[INHERITED]
    while True:
        reader, place = (
            below(draft.random, count + draft.counts[TERMS]),
            below(draft.random, table.shape[1] - 1),
        )
        is_output = reader >= count
        if place < (1 if is_output else arities[table[reader, 0]] if table[reader, 0] >= 0 else 0):
            old = np.int64(draft.outputs[reader - count] if is_output else table[reader, 1 + place])
            if table[old, 0] >= 0 or not MOVE.BYPASS <= move <= MOVE.REFUNCTION or unit(draft.random) < 0.1:
                break
    everywhere = unit(draft.random) < 0.25
    # What a new node reads must come before all that will read it.
    limit, kind = old + 1 if everywhere else min(reader, count), table[old, 0]
    if move == MOVE.WRAP:
        new = grown(
            draft, joined(draft, old, grown(draft, leaf(draft, limit), limit, 0.25), limit), limit, 0.15
        )
    elif move == MOVE.WEIGH:
        new = shifted(draft, old) if unit(draft.random) < 0.6 else scaled(draft, old, old)
    elif move == MOVE.GRAFT:
        new = grafted(draft, donor)
        new = joined(draft, old, new, limit) if unit(draft.random) < 0.5 else new
    elif move == MOVE.REWIRE or kind < 0:
        is_number = unit(draft.random) < 0.1 * draft.ornament
        new = (
            constant(draft, some_number(draft.random))
            if is_number
            else grown(draft, leaf(draft, limit), limit, 0.35)
        )
    else:
        first = below(draft.random, np.int64(arities[kind]))
        first = (first + (table[table[old, 1 + first], 0] == CONSTANT)) % arities[kind]
        new = np.int64(table[old, 1 + first])
        if move == MOVE.REFUNCTION:
            other = (
                np.int64(table[old, 1 + (first + 1) % arities[kind]])
                if arities[kind] > 1
                else leaf(draft, limit)
            )
            new = joined(draft, new, other, limit)
    if everywhere:
        _redirect(draft, old, new)
    elif is_output:
        draft.outputs[reader - count] = new
    else:
        table[reader, 1 + place] = new


@part
def _fold(draft: Draft, mix: Floats, has_gains: bool) -> None:
    """Make one term of a function of the last two or more, which keep their proportions."""
    terms, limit = draft.counts[TERMS], draft.counts[INHERITED]
    kept = below(draft.random, terms) if unit(draft.random) < 0.5 else 0
    total, first_gain = (
        np.int64(draft.outputs[kept]),
        mix[0, 1 + kept] if has_gains and mix[0, 1 + kept] else 1.0,
    )
    for term in range(kept + 1, terms):
        gain = constant(draft, mix[0, 1 + term] / first_gain if has_gains else some_number(draft.random))
        total = node(
            draft, draft.add, total, node(draft, draft.multiply, gain, np.int64(draft.outputs[term]))
        )
    if has_gains and unit(draft.random) < 0.5:
        total = node(draft, draft.add, total, constant(draft, mix[0, 0] / first_gain))
    draft.counts[TERMS] = kept
    _append(draft, joined(draft, total, grown(draft, leaf(draft, limit), limit, 0.25), limit))


@part
def _try_many(draft: Draft, move: int, mix: Floats) -> None:
    """Draw many inactive nodes, and wire in the one that should lower the loss most."""
    work, probes, limit, terms = draft.work, draft.probes, draft.counts[INHERITED], draft.counts[TERMS]
    term = below(draft.random, terms)
    is_swap = move == MOVE.BEST_SWAP or (move == MOVE.BEST_TERM and terms == len(draft.outputs))
    for probe in range(len(probes)):
        site = below(draft.random, limit) if move == MOVE.BEST_INSERT else -1
        reach = site + 1 if site >= 0 else limit
        if site >= 0 and unit(draft.random) < 0.4:
            source = node(draft, draft.multiply, site, grown(draft, leaf(draft, reach), reach, 0.4))
        elif is_swap and unit(draft.random) < 0.6:
            source = grown(draft, np.int64(draft.outputs[term]), reach, 1.0)
        else:
            source = grown(draft, leaf(draft, reach), reach, 0.8)
        probes[probe, 0], probes[probe, 1] = site, source
    count = draft.counts[NODES]
    for row in range(limit, count):
        work.nodes[row, FIXED] = True
    for output in range(terms):
        draft.table[count + output, 0], draft.table[count + output, 1] = OUTPUT, draft.outputs[output]
    table, gain = draft.table[: count + terms], mix[0, 1 + term]
    if is_swap:
        mix[0, 1 + term] = 0
    _, _, unknowns = linearize(work, draft.rows, table, mix, ALL, False, probes)
    mix[0, 1 + term] = gain
    for row in range(limit, count):
        work.nodes[row, FIXED] = False
    if is_swap:
        # No unknown with such a pivot is free, so the term stays out.
        work.equations[ALL, 1 + term, 1 + term] = np.inf
    for unknown in range(unknowns):
        eliminate(work, ALL, unknown, unknown, 1e-3 * (unknown > terms))
    best, most, step = 0, 0.0, 1.0
    for probe in range(len(probes)):
        gain = eliminate(work, ALL, unknowns + probe, unknowns, 1e-9)
        if most < gain < np.inf:
            best, most, step = probe, gain, lone_step(work, unknowns + probe)
    site, source = np.int64(probes[best, 0]), np.int64(probes[best, 1])
    if site >= 0:
        _redirect(
            draft,
            site,
            node(draft, draft.add, site, node(draft, draft.multiply, constant(draft, step), source)),
        )
    elif is_swap:
        draft.outputs[term] = source
    else:
        _append(draft, source)


@part
def mutate(draft: Draft, parent: Ints, mix: Floats, has_gains: bool, donor: Ints) -> None:
    """Make a draft of the parent with one move. `has_gains` says that `mix` is the parent's."""
    begin(draft, parent)
    outputs, terms, limit = draft.outputs, draft.counts[TERMS], draft.counts[INHERITED]
    # The terms' order decides which nodes can read which, and which terms fold together.
    term, last = below(draft.random, terms), terms - 1
    outputs[term], outputs[last] = outputs[last], outputs[term]
    if has_gains:
        mix[0, 1 + term], mix[0, 1 + last] = mix[0, 1 + last], mix[0, 1 + term]
    chance, move = unit(draft.random) * draft.odds[-1 if has_gains else MOVE.BEST_TERM - 1], 0
    while draft.odds[move] <= chance:
        move += 1
    if move == MOVE.NUDGE:
        row = below(draft.random, limit)
        while row < limit and draft.table[row, 0] != CONSTANT:
            row += 1
        if row < limit:
            write_constant(
                draft.table[row], read_constant(draft.table[row]) * 1.5 * some_number(draft.random)
            )
            return
        move = MOVE.WEIGH
    if (
        move == MOVE.SPLIT
        and draft.table[outputs[last], 0] >= 0
        and draft.work.arities[draft.table[outputs[last], 0]] > 1
    ):
        row = outputs[last]
        outputs[last] = draft.table[row, 1]
        _append(draft, np.int64(draft.table[row, 2]))
    elif move <= MOVE.GRAFT:
        _change_wire(draft, move, donor)
    elif move == MOVE.DROP and terms > 1:
        _drop(draft, last)
    elif move == MOVE.BORROW:
        _append(draft, grafted(draft, donor))
    elif move == MOVE.FOLD:
        _fold(draft, mix, has_gains)
    elif move == MOVE.FACTOR:
        factor = grown(draft, leaf(draft, limit), limit, 0.5)
        for each in range(terms):
            outputs[each] = node(draft, draft.multiply, np.int64(outputs[each]), factor)
    elif move >= MOVE.BEST_TERM:
        _try_many(draft, move, mix)
    else:
        _append(draft, grown(draft, leaf(draft, limit), limit, 0.8))
