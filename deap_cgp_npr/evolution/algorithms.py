"""The search loops."""

from collections.abc import Callable, Sequence
from typing import Any

from deap import algorithms, tools

from ..errors import InputError, check_number, check_whole
from .progress import Callback, Progress


def _keep_fitness_if_silent(child: Any, parent: Any) -> None:
    if hasattr(child, "same_active_graph") and child.same_active_graph(parent):
        child.fitness.wvalues = parent.fitness.wvalues
    else:
        del child.fitness.values


def _check_population(population: list[Any]) -> None:
    if not isinstance(population, list) or not population or not hasattr(population[0], "fitness"):
        raise InputError("population must be a list of individuals, such as [toolbox.individual()]")


def eaOnePlusLambda(
    population: list[Any],
    toolbox: Any,
    lambda_: int,
    ngen: int | None,
    stats: Any = None,
    halloffame: Any = None,
    verbose: bool = __debug__,
    *,
    mu: int = 1,
    schedule: Callable[[int], float] | None = None,
    callback: Callback | None = None,
    target: float | Sequence[float] | None = None,
    max_evaluations: int | None = None,
    max_seconds: float | None = None,
) -> tuple[list[Any], tools.Logbook]:
    """Evolve `mu` parents by mutation, `lambda_` children a generation; return `(parents, logbook)`.

    It uses the toolbox's `clone`, `mutate`, `map`, `evaluate` and `select`. `stats` sees the parents
    and `halloffame` every individual. `schedule(generation)` gives `mutate` its `indpb`.

    It stops after `ngen` generations, when `callback(generation, parents)` is true, when a parent is
    as good as `target` in every objective, or at `max_evaluations` or `max_seconds`.
    """
    _check_population(population)
    check_whole("lambda_", lambda_, 1)
    check_whole("mu", mu, 1)
    progress = Progress(
        toolbox, ngen, stats, halloffame, verbose, callback, target, max_evaluations, max_seconds
    )
    population[:] = toolbox.select(progress.evaluate(population), mu)
    while not progress.finished(population):
        rate = {"indpb": schedule(progress.generation)} if schedule else {}
        offspring = []
        for index in range(lambda_):
            # Parents take turns across generations too, or with mu > lambda_ some would never breed.
            parent = population[(progress.generation * lambda_ + index) % len(population)]
            (child,) = toolbox.mutate(toolbox.clone(parent), **rate)
            _keep_fitness_if_silent(child, parent)
            offspring.append(child)
        # Offspring come first so that they win ties and inactive genes can drift.
        population[:] = toolbox.select(progress.evaluate(offspring) + population, mu)
    return population, progress.logbook


def eaGenerational(
    population: list[Any],
    toolbox: Any,
    cxpb: float,
    mutpb: float,
    ngen: int | None,
    stats: Any = None,
    halloffame: Any = None,
    verbose: bool = __debug__,
    **limits: Any,
) -> tuple[list[Any], tools.Logbook]:
    """DEAP's `eaSimple`, with the `callback`, `target` and limits of `eaOnePlusLambda`."""
    _check_population(population)
    progress = Progress(toolbox, ngen, stats, halloffame, verbose, **limits)
    population[:] = progress.evaluate(population)
    size = len(population)
    while not progress.finished(population):
        offspring = algorithms.varAnd(toolbox.select(population, size), toolbox, cxpb, mutpb)
        evaluated = progress.evaluate(offspring)
        population[:] = evaluated + population[len(evaluated) :]
    return population, progress.logbook


def decay(start: float, end: float, generations: int) -> Callable[[int], float]:
    """Return a `schedule` that moves geometrically from `start` to `end`, and then stays there."""
    check_number("start", start, 1e-12, 1)
    check_number("end", end, 1e-12, 1)
    check_whole("generations", generations, 1)
    return lambda generation: min(1.0, start * (end / start) ** min(1, generation / generations))
