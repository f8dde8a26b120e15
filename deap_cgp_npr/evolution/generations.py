"""Generations of `eaOnePlusLambda` as one kernel. Each step makes the draws that the plain loop's makes."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.chunks import LARGE_SUM, SMALL_SUM
from ..cgp.dice import Dice, below, chance
from ..cgp.genes import GridLayout, agree, mark_active
from ..cgp.operators import Options
from ..compiling.cache import lean_kernel
from ..compiling.calls import call_kernel, call_python
from ..compiling.target import CPU
from ..programs.program import Ints


class GenePool(NamedTuple):
    """The parents' and children's genomes, in numbered slots. The last slot is for a mate."""

    genes: NDArray[np.float64]
    fitness: NDArray[np.float64]  # times its weight, so that more is better
    active: NDArray[np.bool_]
    nodes: Ints  # the active ones
    counts: Ints  # of those, or -1 if neither they nor `active` have been found
    parents: Ints  # slots, of which tournaments may repeat some
    children: Ints  # the slots that no parent has; the latest generation's children are the first
    contenders: Ints
    flags: NDArray[np.bool_]  # scratch, for each address and each slot

    @staticmethod
    def make(layout: GridLayout, mu: int, lambda_: int) -> GenePool:
        slots = mu + max(mu, lambda_) + 1
        genes, nodes = np.zeros((slots, layout.length)), np.zeros((slots, layout.nodes), np.int32)
        counts, children = np.zeros(slots, np.int32), np.zeros(slots, np.int32)
        parents, contenders = np.zeros(mu, np.int32), np.zeros(lambda_ + mu, np.int32)
        fitness, active = np.zeros(slots), np.zeros(genes.shape, bool)
        flags = np.zeros(max(slots, layout.terminals + layout.nodes), bool)
        return GenePool(genes, fitness, active, nodes, counts, parents, children, contenders, flags)


class Breeding(NamedTuple):
    """The toolbox's operators, as addresses of kernels, with their arguments."""

    mutate: int
    mutate_options: Options
    always_shows: bool  # whether it always changes an active gene
    mate: int
    mate_options: Options
    cxpb: float
    reorder: int
    reorder_every: int  # or 0
    tournsize: int  # or 0, to take the best


class Finish(NamedTuple):
    """The steps from the total of the outputs' summed losses to a metric, as in `Metric.finish`."""

    is_mean: bool = True
    takes_root: bool = False
    from_one: bool = False
    # Whether the problem makes a sum again that is very small or large.
    rescales: bool = True


class Scoring(NamedTuple):
    """A problem: its scorer's address and data, and how the outputs' sums become a fitness."""

    score: int
    data: Any
    sums: NDArray[np.float64]
    spreads: NDArray[np.float64]  # each sum is divided by its own
    values: int  # the rows times the outputs
    finish: Finish
    weight: float
    ask: int  # the id of a function from a slot to its fitness


class Stretch(NamedTuple):
    """One call's generations and limits. The kernel writes each generation's evaluations into `nevals`."""

    first: int
    nevals: NDArray[np.int64]
    rates: NDArray[np.float64]  # each one's `indpb`, or none
    evaluations: int  # the most to make
    target: float  # weighted, or NaN
    bar: NDArray[np.float64]  # a hall of fame ignores fitnesses up to the first of these, and the others


@CPU.function
def _copy(pool: GenePool, source: int, slot: int) -> None:
    genes, copied = pool.genes[source], pool.genes[slot]
    for gene in range(len(genes)):
        copied[gene] = genes[gene]
    pool.fitness[slot], pool.counts[slot] = pool.fitness[source], -1


@CPU.function
def _mark(pool: GenePool, slot: int, layout: GridLayout) -> None:
    if pool.counts[slot] < 0:
        mark_active(pool.active[slot], pool.flags, pool.genes[slot], layout)
        nodes, reached, count = pool.nodes[slot], pool.flags[layout.terminals :], 0
        for node in range(layout.nodes):
            nodes[np.uint64(count)] = node
            count += reached[np.uint64(node)]
        pool.counts[slot] = count


@CPU.function
def _list_free_slots(pool: GenePool) -> None:
    pool.flags[: len(pool.fitness)] = False
    for slot in pool.parents:
        pool.flags[slot] = True
    count = 0
    for slot in range(len(pool.fitness)):
        pool.children[count] = slot
        count += not pool.flags[slot]


@CPU.function
def _fitness(pool: GenePool, slot: int, parent: int, layout: GridLayout, scoring: Scoring) -> float:
    likely, finish, total = pool.nodes[parent][: pool.counts[parent]], scoring.finish, 0.0
    call_kernel(scoring.score, (pool.genes[slot], likely, layout, scoring.data, scoring.sums))
    for output, each in enumerate(scoring.sums):
        if each < 0 or (finish.rescales and (each < SMALL_SUM or each > LARGE_SUM)):
            return call_python(scoring.ask, slot) * scoring.weight
        total += each / scoring.spreads[output]
    value = total / scoring.values if finish.is_mean else total
    value = math.sqrt(value) if finish.takes_root else 1 - value if finish.from_one else value
    return value * scoring.weight if math.isfinite(value) else -math.inf


@CPU.function
def _select(pool: GenePool, tournsize: int, dice: Dice) -> None:
    """Choose parents from the contenders, the earlier winning ties."""
    parents, fitness = pool.parents, pool.fitness
    if tournsize:
        for place in range(len(parents)):
            for entry in range(tournsize):
                slot = pool.contenders[int(chance(dice) * len(pool.contenders))]
                if entry == 0 or fitness[slot] > fitness[parents[place]]:
                    parents[place] = slot
        return
    for seen, slot in enumerate(pool.contenders):
        place = min(seen, len(parents))
        while place and fitness[slot] > fitness[parents[place - 1]]:
            if place < len(parents):
                parents[place] = parents[place - 1]
            place -= 1
        if place < len(parents):
            parents[place] = slot


@CPU.function
def _is_news(fitness: float, bar: NDArray[np.float64]) -> bool:
    if fitness <= bar[0]:
        return False
    is_known = False
    for known in bar[1:]:
        is_known |= fitness == known
    return not is_known


@lean_kernel
def make_generations(
    stretch: Stretch, pool: GenePool, layout: GridLayout, dice: Dice, breeding: Breeding, scoring: Scoring
) -> tuple[int, bool, bool]:
    """Return how many it made, whether the last has a child for the hall of fame, and whether it is over.

    It stops early at such a child. It is over at the target, and when the evaluations left are too few
    for another generation.
    """
    mu, mate, left = len(pool.parents), len(pool.fitness) - 1, stretch.evaluations
    lambda_, options = len(pool.contenders) - mu, breeding.mutate_options
    for made in range(len(stretch.nevals)):
        generation, nevals, has_news = stretch.first + made, 0, False
        if len(stretch.rates):
            options = Options(stretch.rates[made], options.sigma, options.terminal, options.reach)
        if breeding.reorder_every and generation % breeding.reorder_every == 0:
            _list_free_slots(pool)
            for place in range(mu):
                slot = pool.children[place]
                _copy(pool, pool.parents[place], slot)
                call_kernel(breeding.reorder, (pool.genes[slot], pool.active[slot], layout, dice, options))
                pool.parents[place] = slot
        _list_free_slots(pool)
        for index in range(lambda_):
            slot, parent = pool.children[index], pool.parents[(generation * lambda_ + index) % mu]
            genes, marked = pool.genes[slot], parent
            _mark(pool, parent, layout)
            _copy(pool, parent, slot)
            if breeding.cxpb and chance(dice) < breeding.cxpb:
                _copy(pool, pool.parents[below(dice, mu)], mate)
                call_kernel(breeding.mate, (genes, pool.genes[mate], layout, dice, breeding.mate_options))
                _mark(pool, slot, layout)
                pool.counts[slot], marked = -1, slot
            call_kernel(breeding.mutate, (genes, pool.active[marked], layout, dice, options))
            is_changed = breeding.always_shows and marked == parent
            if is_changed or not agree(genes, pool.genes[parent], pool.active[parent]):
                pool.fitness[slot] = _fitness(pool, slot, parent, layout, scoring)
                nevals += 1
            has_news |= _is_news(pool.fitness[slot], stretch.bar)
            pool.contenders[index] = slot
        for place in range(mu):
            pool.contenders[lambda_ + place] = pool.parents[place]
        _select(pool, breeding.tournsize, dice)
        stretch.nevals[made], left = nevals, left - nevals
        is_over = left < lambda_
        for slot in pool.parents:
            is_over |= pool.fitness[slot] >= stretch.target
        if has_news or is_over:
            return made + 1, has_news, is_over
    return len(stretch.nevals), False, False
