"""What the search loops share: evaluating, logging, and knowing when to stop."""

import functools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypedDict

from deap import tools

from ..errors import InputError, check_number, check_whole
from .checkpoint import Checkpoint
from .variation import set_result

Callback = Callable[[int, list[Any]], object]


class Control(TypedDict, total=False):
    """The keywords that both loops take. `start` is the first generation to make."""

    callback: Callback | None
    target: float | Sequence[float] | None
    max_evaluations: int | None
    max_seconds: float | None
    checkpoint: Checkpoint | None
    start: int


def _check_directions(evaluate: Any, weights: Sequence[float]) -> None:
    """A problem knows which way is better. A function around it may turn that, so it is not checked."""
    while type(evaluate) is functools.partial and not (evaluate.args or evaluate.keywords):
        evaluate = evaluate.func
    wanted = getattr(evaluate, "weights", ()) if hasattr(evaluate, "score") else ()
    if len(wanted) == len(weights) and any(a * b < 0 for a, b in zip(wanted, weights, strict=True)):
        raise InputError(
            f"the fitness has the weights {tuple(weights)} and the problem {wanted}, so the search would "
            "look for the worst; create the fitness with weights=problem.weights"
        )


class Progress:
    """One run's logbook and limits. The arguments are those of `eaOnePlusLambda`."""

    def __init__(
        self,
        population: list[Any],
        toolbox: Any,
        ngen: int | None,
        stats: Any,
        halloffame: Any,
        verbose: bool,
        callback: Callback | None = None,
        target: float | Sequence[float] | None = None,
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        checkpoint: Checkpoint | None = None,
        start: int = 0,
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
        self.toolbox, self.stats, self.halloffame = toolbox, stats, halloffame
        self.verbose, self.callback, self.ngen = verbose, callback, ngen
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

    def evaluate(self, individuals: list[Any]) -> list[Any]:
        """Evaluate those that need it, as far as the limit allows, and return all with a fitness."""
        invalid = [individual for individual in individuals if not individual.fitness.valid]
        if len(invalid) > self.evaluations_left:
            invalid = invalid[: int(self.evaluations_left)]
        for individual, values in zip(invalid, self.toolbox.map(self.toolbox.evaluate, invalid), strict=True):
            set_result(individual, values)
        self._evaluations = len(invalid)
        self.evaluations_left -= len(invalid)
        if not self.evaluations_left:
            individuals = [individual for individual in individuals if individual.fitness.valid]
        if self.halloffame is not None:
            self.halloffame.update(individuals)
        return individuals

    def generations(self) -> Iterator[int]:
        """Yield each generation's number, and log it once the caller has made it."""
        generation, stopped = self.start, self.start > 0 and self._at_a_limit(self.start - 1)
        while not stopped:
            yield generation
            record = self.stats.compile(self.population) if self.stats else {}
            self.logbook.record(gen=generation, nevals=self._evaluations, **record)
            if self.verbose:
                print(self.logbook.stream)
            stopped = bool(self.callback and self.callback(generation, self.population)) or self._at_a_limit(
                generation
            )
            if self.checkpoint is not None and (stopped or self.checkpoint.pace.due):
                self.checkpoint.save(self.population, self.halloffame, self.logbook)
            generation += 1

    def _at_a_limit(self, generation: int) -> bool:
        return (
            (self.ngen is not None and generation >= self.ngen)
            or not self.evaluations_left
            or time.monotonic() >= self.deadline
            or (self.target is not None and any(map(self._reaches_target, self.population)))
        )

    def _reaches_target(self, individual: Any) -> bool:
        fitness = individual.fitness
        assert self.target is not None
        if len(self.target) != len(fitness.weights):
            raise InputError(f"target has {len(self.target)} values; give {len(fitness.weights)}")
        goals = zip(fitness.wvalues, self.target, fitness.weights, strict=True)
        return all(value >= goal * weight for value, goal, weight in goals)
