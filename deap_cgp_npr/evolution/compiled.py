"""Driving the kernel of `generations` in bursts, between which Python logs, saves and hears Ctrl-C."""

import copy
import functools
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..cgp.dice import Generator
from ..cgp.genes import Genes, GridLayout, Mask
from ..cgp.genome import Genome
from ..cgp.operators import Options, mutate_active, mutate_order
from ..cgp.scorers import Circuit, scorer_for
from ..cgp.variation import checked_options
from ..compiling.cache import lean_kernel
from ..compiling.calls import address_of, signature_of
from ..programs.program import Floats, Ints
from .bookkeeping import Bookkeeper
from .generations import Breeding, Finish, GenePool, Scoring, Stretch, make_generations
from .recognition import NeedsPython, Operator, Pieces, Strategy, bar_of, check_parents, registered
from .schedules import Decay

# The longest that Ctrl-C, `max_seconds` and a checkpoint have to wait.
_BURST_SECONDS = 0.02
_MOST_GENERATIONS = 2**14
_NO_RATES, _ANYONE = np.empty(0), np.array([math.nan])

_operator_kernel = functools.cache(lean_kernel)


def _individual(like: Genome, pool: GenePool, slot: int) -> Any:
    individual = copy.copy(like)
    individual.genes[:], individual.fitness = pool.genes[slot], type(like.fitness)()
    individual.fitness.wvalues = (pool.fitness.item(slot),)
    return individual


class CompiledLoop:
    """The kernel and its data for one search. Making one compiles, or loads, all that it needs."""

    def __init__(self, books: Bookkeeper, strategy: Strategy, pieces: Pieces) -> None:
        self.pieces = pieces
        self.books, self.strategy, self.registered = books, strategy, registered(books.toolbox)
        self.like = copy.deepcopy(books.population[0])
        self.layout, self.generator = GridLayout(*self.like.grid.layout), Generator(self.like.grid)
        self.pool = GenePool.make(self.layout, strategy.mu, strategy.lambda_)
        self.nevals, self.length = np.zeros(_MOST_GENERATIONS, np.int64), 1
        self.target = float(books.goals(self.like.fitness.weights)[0])
        # Code of the user's may look at anything or change it, so it has its turn after each generation.
        has_own_schedule = not isinstance(strategy.schedule, Decay | None)
        self.is_stepwise = books.callback is not None or has_own_schedule or bar_of(books.halloffame) is None
        # Statistics are trusted not to draw from `random` once they have been seen not to.
        self.trusts_stats = not books.stats
        # It must not hold `self`, or a huge logbook would wait for the garbage collector.
        in_slot = functools.partial(_individual, self.like, self.pool)
        self.ask: Callable[[int], float] = lambda slot: pieces.problem(in_slot(slot))[0]
        genes, active = self.pool.genes[0], self.pool.active[0]
        always_shows = pieces.mutate.function is mutate_active and not self.layout.scaled
        mutation = *self._operator(pieces.mutate, active), always_shows
        crossover = *self._operator(pieces.mate, genes), float(strategy.cxpb)
        reorder, _ = self._operator(Operator(mutate_order, Options()) if strategy.reorder else None, active)
        breeding = Breeding(*mutation, *crossover, reorder, int(strategy.reorder or 0), pieces.tournsize)
        self.arguments = self.pool, self.layout, self.generator.dice, breeding, self._scoring(pieces)
        # Calling what this returns spares Numba reading all those types again for each burst.
        signature = signature_of(Stretch(0, self.nevals, _NO_RATES, 0, 0.0, _NO_RATES), *self.arguments)
        self.kernel = make_generations.compile(signature)  # type: ignore[attr-defined]

    def _operator(self, operator: Operator | None, second: Genes | Mask) -> tuple[int, Options]:
        if operator is None:
            return 0, Options()
        signature = signature_of(self.pool.genes[0], second, self.layout, self.generator.dice, Options())
        return address_of(_operator_kernel(operator.function), signature), operator.options

    def _scoring(self, pieces: Pieces) -> Scoring:
        score, data = scorer_for(pieces.evaluator, self.like)
        finish, sums = pieces.finish, np.zeros(self.layout.outputs)
        if isinstance(data, Circuit) and finish == Finish():
            # A count of 0 has lost nothing, and a plain mean of counts rounds alike either way.
            finish = Finish(rescales=False)
        signature = signature_of(self.pool.genes[0], self.pool.nodes[0], self.layout, data, sums)
        spreads, values = np.array(pieces.spreads), pieces.evaluator.rows * len(sums)
        address, weight = address_of(score, signature), float(self.like.fitness.weights[0])
        return Scoring(address, data, sums, spreads, values, finish, weight, ask=id(self.ask))

    def _individuals(self, slots: Ints) -> list[Any]:
        return [_individual(self.like, self.pool, slot) for slot in slots.tolist()]

    def _take_parents(self) -> None:
        parents = self.books.population
        check_parents(parents, self.like)
        for slot, parent in enumerate(parents):
            if not parent.fitness.valid or math.isnan(parent.fitness.wvalues[0]):
                raise NeedsPython("a parent has no fitness")
            # This refuses invalid genes, which the kernel would follow.
            parent.program()
            self.pool.genes[slot], self.pool.fitness[slot] = parent.genes, parent.fitness.wvalues[0]
            self.pool.parents[slot], self.pool.counts[slot] = slot, -1

    def _stretch(self, bar: Floats) -> Stretch:
        books, schedule, rates = self.books, self.strategy.schedule, _NO_RATES
        first, count = books.generation, 1 if self.is_stepwise else self.length
        count = int(min(count, books.generations_left + 1, books.generations_to_a_visit))
        if schedule:
            given = [schedule(generation) for generation in range(first, first + count)]
            checked_options(self.like.grid, indpb=given[0])
            rates = np.array(given, float)
            if self.is_stepwise:
                # The schedule may have drawn.
                self.generator.take()
        evaluations = int(min(books.evaluations_left, sys.maxsize))
        return Stretch(first, self.nevals[:count], rates, evaluations, self.target, bar)

    def _run(self, stretch: Stretch) -> tuple[bool, bool]:
        """Return whether a child is for the hall of fame, and whether the kernel can go no further."""
        began = time.monotonic()
        made, has_news, is_over = self.kernel(stretch, *self.arguments)
        if made == self.length:
            fitting = made * _BURST_SECONDS / 2 / (time.monotonic() - began + 1e-6)
            self.length = max(1, int(min(fitting, 4 * made, _MOST_GENERATIONS)))
        self.books.advance(self.nevals[:made])
        return has_news, is_over or not self.books.generations_left

    def burst(self) -> None:
        """Make the generation that `books` is at, and perhaps more; leave it at the last, unlogged."""
        books, pieces, halloffame = self.books, self.pieces, self.books.halloffame
        has_other_data = pieces.problem.plain_evaluator is not pieces.evaluator
        if registered(books.toolbox) != self.registered or has_other_data:
            raise NeedsPython("the toolbox or the problem changed during the search")
        self._take_parents()
        self.is_stepwise |= self.generator.take()
        end, bar = min(time.monotonic() + _BURST_SECONDS, books.deadline), bar_of(halloffame)
        while True:
            has_news, is_over = self._run(self._stretch(_ANYONE if bar is None else bar))
            is_last = is_over or self.is_stepwise or books.saving_is_due or time.monotonic() >= end
            if is_last := is_last or (books.logs_now and not self.trusts_stats):
                self.generator.give()
            # This comes first, so that after Ctrl-C no parent is missing from the hall of fame.
            if has_news:
                halloffame.update(self._individuals(self.pool.children[: self.strategy.lambda_]))
                bar = bar_of(halloffame)
            if is_last or (books.logs_now and books.stats):
                books.population[:] = self._individuals(self.pool.parents)
            if is_last:
                self.trusts_stats |= books.logs_now
                return
            if books.logs_now:
                books.log()
            books.generation += 1
