"""The search loops."""

import random
from collections.abc import Callable
from typing import Any, Unpack

from deap import base, tools

from ..cgp.genome import Genome
from ..cgp.variation import mutReorder
from ..errors import InputError, check_number, check_whole
from .bookkeeping import Bookkeeper, Control
from .diversity import DiversityArchive
from .ranks import selSumOfRanks
from .recognition import Strategy
from .schedules import Decay
from .shortcut import Shortcut
from .toolboxes import HallOfFame, HasFitness
from .variation import forget_fitness, varExclusive


def _child(parent: HasFitness, mates: list[Any], toolbox: base.Toolbox, cxpb: float, **rate: float) -> Any:
    child = toolbox.clone(parent)
    if cxpb and random.random() < cxpb:
        child = toolbox.mate(child, toolbox.clone(random.choice(mates)))[0]
    (child,) = toolbox.mutate(child, **rate)
    forget_fitness(child, parent)
    return child


def _mu_plus_lambda(books: Bookkeeper, strategy: Strategy, compiled: bool | None) -> None:
    population, toolbox, shortcut = books.population, books.toolbox, Shortcut(books, strategy, compiled)
    mu, lambda_, cxpb, schedule, reorder = strategy
    for generation in books.generations():
        if shortcut.take():
            continue
        rate = {"indpb": schedule(generation)} if schedule else {}
        if reorder and generation and generation % reorder == 0:
            population[:] = [mutReorder(toolbox.clone(parent))[0] for parent in population]
        offspring = []
        for index in range(lambda_ if generation else 0):
            # Parents take turns across generations too, or with mu > lambda_ some would never breed.
            parent = population[(generation * lambda_ + index) % len(population)]
            offspring.append(_child(parent, population, toolbox, cxpb, **rate))
        # Offspring come first so that they win ties and inactive genes can drift.
        contenders = books.evaluate(offspring) + population if generation else books.evaluate(population)
        population[:] = toolbox.select(contenders, mu)


def eaOnePlusLambda(
    population: list[Any],
    toolbox: base.Toolbox,
    lambda_: int,
    ngen: int | None,
    stats: tools.Statistics | None = None,
    halloffame: HallOfFame | None = None,
    verbose: bool = __debug__,
    *,
    mu: int = 1,
    cxpb: float = 0.0,
    schedule: Callable[[int], float] | None = None,
    reorder: int | None = None,
    compiled: bool | None = None,
    **control: Unpack[Control],
) -> tuple[list[Any], tools.Logbook]:
    """Evolve `mu` parents by mutation, `lambda_` children a generation; return `(parents, logbook)`.

    `population` is a list of first individuals, which is changed in place. The `toolbox` needs `mutate`,
    `evaluate` and `select`, and its `clone` and `map` are used. `stats` sees the parents and `halloffame`
    every individual, and `verbose` prints the logbook's rows. `schedule(generation)` gives `mutate` its
    `indpb`. With probability `cxpb`, `mate` first crosses a child with any of the parents. Every `reorder`
    generations, `mutReorder` first shuffles the parents' nodes. In outline::

        parents = select(evaluate(population), mu)
        for generation in range(1, ngen + 1):
            children = [mutate(clone(the next parent)) for _ in range(lambda_)]
            parents = select(evaluate(children) + parents, mu)  # children win ties

    It stops after `ngen` generations, which may be None if `control` has another limit. These are the
    keywords of `control`:

    - `callback(generation, parents)` stops it by returning true.
    - `target` stops it when a parent is that good in every objective.
    - `max_evaluations` and `max_seconds` are budgets.
    - `checkpoint` makes it go on from where an earlier call stopped.
    - `start` numbers the first generation to make, from a population that has its fitnesses.
    - `log_every` is the number of generations to a row of the logbook, which counts the evaluations since
      the row before. By default each of the first four million has a row. The last always has one.

    A toolbox of only this package's genome operators, selector and `Regression` runs as compiled code, to the
    same result, once that is worth compiling. `compiled=True` does so at once or says why it cannot, and
    `compiled=False` never does.
    """
    check_whole("lambda_", lambda_, 1)
    check_whole("mu", mu, 1)
    check_number("cxpb", cxpb, 0, 1)
    books = Bookkeeper(population, toolbox, ngen, stats, halloffame, verbose, **control)
    if reorder is not None:
        check_whole("reorder", reorder, 1)
        if not isinstance(population[0], Genome):
            raise InputError("reorder moves the nodes of Genomes; leave it out for other individuals")
    _mu_plus_lambda(books, Strategy(mu, lambda_, cxpb, schedule, reorder), compiled)
    return population, books.logbook


def eaGenerational(
    population: list[Any],
    toolbox: base.Toolbox,
    cxpb: float,
    mutpb: float,
    ngen: int | None,
    stats: tools.Statistics | None = None,
    halloffame: HallOfFame | None = None,
    verbose: bool = __debug__,
    *,
    elites: int = 0,
    accept: Callable[[Any], bool] | None = None,
    immigration: int | None = None,
    immigrants: int = 1,
    **control: Unpack[Control],
) -> tuple[list[Any], tools.Logbook]:
    """Replace the `population` each generation with its `elites` and children from `varExclusive`.

    That takes the `toolbox`, `cxpb`, `mutpb` and `accept`. Every `immigration` generations, `immigrants` from
    `toolbox.individual` take children's places. `ngen`, `stats`, `halloffame`, `verbose`, `control` and the
    result are as for `eaOnePlusLambda`. Each generation is::

        children = evaluate(varExclusive(population, ...) + immigrants)
        population = selSumOfRanks(population, elites) + children
    """
    books = Bookkeeper(population, toolbox, ngen, stats, halloffame, verbose, **control)
    check_whole("elites", elites, 0, len(population) - 1)
    if immigration is not None:
        check_whole("immigration", immigration, 1)
        check_whole("immigrants", immigrants, 1, len(population) - elites)
    for generation in books.generations():
        if not generation:
            population[:] = books.evaluate(population)
            continue
        arriving = immigrants if immigration and generation % immigration == 0 else 0
        children = varExclusive(population, toolbox, len(population) - elites - arriving, cxpb, mutpb, accept)
        children = books.evaluate(children + [toolbox.individual() for _ in range(arriving)])
        # More than the elites stay only when the evaluations have run out.
        population[:] = selSumOfRanks(population, len(population) - len(children)) + children
    return population, books.logbook


def eaQualityDiversity(
    population: list[Any],
    toolbox: base.Toolbox,
    archive: DiversityArchive,
    lambda_: int,
    ngen: int | None,
    stats: tools.Statistics | None = None,
    halloffame: HallOfFame | None = None,
    verbose: bool = __debug__,
    *,
    cxpb: float = 0.0,
    **control: Unpack[Control],
) -> tuple[list[Any], tools.Logbook]:
    """Fill the `archive` with the best of many kinds; return `(its members, logbook)`.

    It begins with the `population`. Each generation, `lambda_` children of members chosen evenly are offered
    to the archive. The `toolbox` needs `mutate` and `evaluate`, and `mate`, which is used with probability
    `cxpb`. `ngen`, `stats`, `halloffame`, `verbose` and `control` are as for `eaOnePlusLambda`. In outline::

        archive.update(evaluate([mutate(clone(choice(archive))) for _ in range(lambda_)]))
    """
    check_whole("lambda_", lambda_, 1)
    check_number("cxpb", cxpb, 0, 1)
    books = Bookkeeper(population, toolbox, ngen, stats, halloffame, verbose, **control)

    def offer(individuals: list[Any]) -> None:
        archive.update(individuals)
        # Until one is fit for the archive, the search wanders from the latest.
        population[:] = archive or individuals or population

    if books.start:
        archive.clear()
        offer(list(population))
    for generation in books.generations():
        children = (_child(random.choice(population), population, toolbox, cxpb) for _ in range(lambda_))
        offer(books.evaluate(list(children) if generation else list(population)))
    return population, books.logbook


def decay(start: float, end: float, generations: int) -> Callable[[int], float]:
    """Return a `schedule` that moves geometrically from `start` to `end` over `generations`, and stays."""
    check_number("start", start, 1e-12, 1)
    check_number("end", end, 1e-12, 1)
    check_whole("generations", generations, 1)
    return Decay(start, end, generations)
