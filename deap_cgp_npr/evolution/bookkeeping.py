"""What the search loops share: evaluating, logging, and knowing when to stop."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypedDict

import numpy as np
from deap import base, tools
from numpy.typing import NDArray

from ..errors import InputError, check_number, check_whole
from .checkpoint import Checkpoint
from .toolboxes import HasFitness, unwrap
from .variation import set_result

Callback = Callable[[int, list[Any]], object]

# DEAP's logbook takes a gigabyte for this many rows, which the compiled loop can make in ten seconds.
_FULLY_LOGGED, _THEN_EVERY = 4_000_000, 1000


class Control(TypedDict, total=False):
    """The keywords that all the loops take. `start` is the first generation to make."""

    callback: Callback | None
    target: float | Sequence[float] | None
    max_evaluations: int | None
    max_seconds: float | None
    checkpoint: Checkpoint | None
    start: int
    log_every: int | None


def _check_directions(evaluate: object, weights: Sequence[float]) -> None:
    """Refuse weights whose signs oppose the problem's. A function around a problem is not checked."""
    problem, keywords = unwrap(evaluate)
    wanted = getattr(problem, "weights", ()) if hasattr(problem, "score") and not keywords else ()
    if len(wanted) == len(weights) and any(a * b < 0 for a, b in zip(wanted, weights, strict=True)):
        raise InputError(
            f"the fitness has the weights {tuple(weights)} and the problem {wanted}, so the search would "
            "look for the worst; create the fitness with weights=problem.weights"
        )


class Bookkeeper:
    """One run's logbook and limits. The arguments are those of `eaOnePlusLambda`."""

    def __init__(
        self,
        population: list[Any],
        toolbox: base.Toolbox,
        ngen: int | None,
        stats: tools.Statistics | None,
        halloffame: Any,
        verbose: bool,
        callback: Callback | None = None,
        target: float | Sequence[float] | None = None,
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        checkpoint: Checkpoint | None = None,
        start: int = 0,
        log_every: int | None = None,
    ) -> None:
        if not isinstance(population, list) or not population or not hasattr(population[0], "fitness"):
            raise InputError("population must be a list of individuals, such as [toolbox.individual()]")
        _check_directions(toolbox.evaluate, population[0].fitness.weights)
        if ngen is not None:
            check_whole("ngen", ngen, 0)
        elif callback is target is max_evaluations is max_seconds is None:
            raise InputError("ngen is None; give it, or a callback, target, max_evaluations or max_seconds")
        if max_evaluations is not None:
            check_whole("max_evaluations", max_evaluations, 1)
        if max_seconds is not None:
            check_number("max_seconds", max_seconds, 0)
        if log_every is not None:
            check_whole("log_every", log_every, 1)
        self.toolbox, self.stats, self.halloffame = toolbox, stats, halloffame
        self.verbose, self.callback, self.ngen, self._log_every = verbose, callback, ngen, log_every
        self.target = target if target is None or isinstance(target, Sequence) else (target,)
        self.evaluations_left = math.inf if max_evaluations is None else max_evaluations
        self.deadline = math.inf if max_seconds is None else time.monotonic() + max_seconds
        self.population, self.checkpoint, self.start, self._evaluations = population, checkpoint, start, 0
        self.logbook = tools.Logbook()
        self.logbook.header = ["gen", "nevals", *(stats.fields if stats else [])]
        if checkpoint is not None:
            checkpoint.restore(population, halloffame, self.logbook, toolbox)
            self.start = self.logbook[-1]["gen"] + 1 if self.logbook else start
            self.evaluations_left = max(0, self.evaluations_left - sum(self.logbook.select("nevals")))
        self.generation = self.start

    def evaluate(self, individuals: list[Any]) -> list[Any]:
        """Evaluate those that need it, as far as the limit allows, and return all with a fitness."""
        invalid = [individual for individual in individuals if not individual.fitness.valid]
        if len(invalid) > self.evaluations_left:
            invalid = invalid[: int(self.evaluations_left)]
        self._score(invalid)
        if not self.evaluations_left:
            individuals = [individual for individual in individuals if individual.fitness.valid]
        if self.halloffame is not None:
            self.halloffame.update(individuals)
        return individuals

    def _score(self, batch: list[Any]) -> None:
        for individual, values in zip(batch, self.toolbox.map(self.toolbox.evaluate, batch), strict=True):
            set_result(individual, values)
        self._evaluations += len(batch)
        self.evaluations_left = max(0, self.evaluations_left - len(batch))

    def _score_again(self) -> None:
        """Evaluate parents whose fitness a callback has deleted, even past the limit on evaluations."""
        if invalid := [each for each in self.population if not each.fitness.valid]:
            self._score(invalid)
            if self.halloffame is not None:
                self.halloffame.update(invalid)

    def generations(self) -> Iterator[int]:
        """Yield each generation's number, and log it once the caller has made it, or has made more."""
        stopped = self.start > 0 and self._at_a_limit(self.start - 1)
        while not stopped:
            yield self.generation
            if self.logs_now:
                self.log()
            stopped = bool(self.callback and self.callback(self.generation, self.population))
            if self.callback:
                self._score_again()
            stopped = stopped or self._at_a_limit(self.generation)
            if stopped and not self.logs_now:
                self.log()
            # The logbook's last row tells a later call where to go on.
            if self.checkpoint is not None and (stopped or (self.logs_now and self.saving_is_due)):
                self.checkpoint.save(self.population, self.halloffame, self.logbook)
            self.generation += 1

    @property
    def log_every(self) -> int:
        return self._log_every or (1 if self.generation <= _FULLY_LOGGED else _THEN_EVERY)

    @property
    def logs_now(self) -> bool:
        return self.generation % self.log_every == 0

    @property
    def saving_is_due(self) -> bool:
        return self.checkpoint is not None and self.checkpoint.pace.due

    @property
    def generations_left(self) -> float:
        """The number of generations that `ngen` allows after the present one."""
        return math.inf if self.ngen is None else self.ngen - self.generation

    @property
    def generations_to_a_visit(self) -> float:
        """The most generations, the present one included, that the compiled loop may make without Python."""
        if self.stats or self.verbose or self.saving_is_due:
            return 1 + -self.generation % self.log_every
        return 1 + _FULLY_LOGGED - self.generation if self.generation <= _FULLY_LOGGED else math.inf

    def log(self) -> None:
        record = self.stats.compile(self.population) if self.stats else {}
        self.logbook.record(gen=self.generation, nevals=self._evaluations, **record)
        self._evaluations = 0
        if self.verbose:
            print(self.logbook.stream)
        if self.generation == _FULLY_LOGGED and self._log_every is None and self.generations_left:
            logging.getLogger("deap_cgp_npr").warning(
                "To spare memory, the logbook now gets a row every %d generations; log_every sets that.",
                _THEN_EVERY,
            )

    def advance(self, nevals: NDArray[np.int64]) -> None:
        """Log generations that the compiled loop made, given each one's evaluations; leave the last open."""
        first, every, total = self.generation, self.log_every, int(np.add.reduce(nevals))
        self.generation += len(nevals) - 1
        self.evaluations_left -= total
        if rows := range(first + -first % every, self.generation, every):
            so_far = np.cumsum(nevals)[rows.start - first : -1 : every]
            counts = np.diff(so_far, prepend=-self._evaluations).tolist()
            self.logbook += [{"gen": row, "nevals": count} for row, count in zip(rows, counts, strict=True)]
            self._evaluations = -int(so_far[-1])
        self._evaluations += total

    def goals(self, weights: Sequence[float]) -> list[float]:
        """Return the target times the weights; without one, values that nothing reaches."""
        target = [math.nan] * len(weights) if self.target is None else self.target
        if len(target) != len(weights):
            raise InputError(f"target has {len(target)} values; give {len(weights)}")
        return [goal * weight for goal, weight in zip(target, weights, strict=True)]

    def _at_a_limit(self, generation: int) -> bool:
        is_last = self.ngen is not None and generation >= self.ngen
        if is_last or not self.evaluations_left or time.monotonic() >= self.deadline:
            return True
        return self.target is not None and any(map(self._reaches_target, self.population))

    def _reaches_target(self, individual: HasFitness) -> bool:
        pairs = zip(individual.fitness.wvalues, self.goals(individual.fitness.weights), strict=True)
        return all(value >= goal for value, goal in pairs)
