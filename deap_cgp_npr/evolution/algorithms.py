"""The search loops."""

from collections.abc import Callable
from typing import Any, Unpack

from deap import tools

from ..errors import check_number, check_whole
from .progress import Control, Progress
from .ranks import selSumOfRanks
from .variation import forget_fitness, varExclusive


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
    **control: Unpack[Control],
) -> tuple[list[Any], tools.Logbook]:
    """Evolve `mu` parents by mutation, `lambda_` children a generation; return `(parents, logbook)`.

    It uses the toolbox's `clone`, `mutate`, `map`, `evaluate` and `select`. `stats` sees the parents
    and `halloffame` every individual. `schedule(generation)` gives `mutate` its `indpb`.

    It stops after `ngen` generations, when `callback(generation, parents)` is true, when a parent is
    as good as `target` in every objective, or at `max_evaluations` or `max_seconds`. With a
    `checkpoint` it goes on from where an earlier call stopped.
    """
    check_whole("lambda_", lambda_, 1)
    check_whole("mu", mu, 1)
    progress = Progress(population, toolbox, ngen, stats, halloffame, verbose, **control)
    for generation in progress.generations():
        offspring = []
        rate = {"indpb": schedule(generation)} if schedule else {}
        for index in range(lambda_ if generation else 0):
            # Parents take turns across generations too, or with mu > lambda_ some would never breed.
            parent = population[(generation * lambda_ + index) % len(population)]
            (child,) = toolbox.mutate(toolbox.clone(parent), **rate)
            forget_fitness(child, parent)
            offspring.append(child)
        # Offspring come first so that they win ties and inactive genes can drift.
        contenders = (
            progress.evaluate(offspring) + population if generation else progress.evaluate(population)
        )
        population[:] = toolbox.select(contenders, mu)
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
    *,
    elites: int = 0,
    accept: Callable[[Any], bool] | None = None,
    immigration: int | None = None,
    immigrants: int = 1,
    **control: Unpack[Control],
) -> tuple[list[Any], tools.Logbook]:
    """Replace the population each generation with its `elites` and children from `varExclusive`.

    Every `immigration` generations, `immigrants` from `toolbox.individual` take children's places.
    It stops, and takes a `checkpoint`, as `eaOnePlusLambda` does.
    """
    progress = Progress(population, toolbox, ngen, stats, halloffame, verbose, **control)
    check_whole("elites", elites, 0, len(population) - 1)
    if immigration is not None:
        check_whole("immigration", immigration, 1)
        check_whole("immigrants", immigrants, 1, len(population) - elites)
    for generation in progress.generations():
        if not generation:
            population[:] = progress.evaluate(population)
            continue
        arriving = immigrants if immigration and generation % immigration == 0 else 0
        children = varExclusive(population, toolbox, len(population) - elites - arriving, cxpb, mutpb, accept)
        children = progress.evaluate(children + [toolbox.individual() for _ in range(arriving)])
        # More than the elites stay only when the evaluations have run out.
        population[:] = selSumOfRanks(population, len(population) - len(children)) + children
    return population, progress.logbook


def decay(start: float, end: float, generations: int) -> Callable[[int], float]:
    """Return a `schedule` that moves geometrically from `start` to `end`, and then stays there."""
    check_number("start", start, 1e-12, 1)
    check_number("end", end, 1e-12, 1)
    check_whole("generations", generations, 1)
    return lambda generation: min(1.0, start * (end / start) ** min(1, generation / generations))
