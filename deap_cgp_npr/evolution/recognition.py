"""Telling whether a toolbox holds only pieces that the compiled loop has, and what they are."""

import copy
import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from deap import base, tools
from numpy.typing import NDArray

from ..backends.chunks import LARGE_SUM, SMALL_SUM
from ..backends.evaluator import Evaluator
from ..cgp import operators, variation
from ..cgp.genome import Genome
from ..cgp.operators import Options
from .archive import RankArchive
from .generations import Finish
from .ranks import selSumOfRanks, selTournamentSumOfRanks
from .toolboxes import unwrap

_MUTATIONS = {
    variation.mutActive: operators.mutate_active,
    variation.mutConstants: operators.mutate_constants,
    variation.mutOutputs: operators.mutate_outputs,
    variation.mutPoint: operators.mutate_points,
    variation.mutReorder: operators.mutate_order,
}
_CROSSOVERS = {
    variation.cxAlong: operators.cross_along,
    variation.cxNodes: operators.cross_nodes,
    variation.cxOutputs: operators.cross_outputs,
}
_PIECES = ("clone", "evaluate", "map", "mate", "mutate", "select")
_PACKAGE = __name__.partition(".")[0]
_GENOME_METHODS = ("program", "same_active_graph", "active_genes", "__deepcopy__")
_FITNESS_METHODS = ("values", "__le__", "__deepcopy__")


class NeedsPython(Exception):
    """Says which piece of a search the compiled loop lacks."""


class Strategy(NamedTuple):
    """The arguments of `eaOnePlusLambda` that shape a generation."""

    mu: int
    lambda_: int
    cxpb: float
    schedule: Callable[[int], float] | None
    reorder: int | None


class Operator(NamedTuple):
    """One of `cgp.operators`, and its arguments."""

    function: Callable[..., None]
    options: Options


class Pieces(NamedTuple):
    """A toolbox as the compiled loop takes it. `r2` divides each output's errors by one of the `spreads`."""

    problem: Any
    evaluator: Evaluator
    spreads: list[float]
    finish: Finish
    mutate: Operator
    mate: Operator | None
    tournsize: int


def registered(toolbox: base.Toolbox) -> list[tuple[Any, dict[str, Any]]]:
    """Return what `recognize` reads from the toolbox, to tell when that changes."""
    return [unwrap(getattr(toolbox, name, None)) for name in _PIECES]


def _operator(
    toolbox: base.Toolbox, name: str, known: dict[Any, Any], parents: list[Any], **rate: float
) -> Operator:
    function, keywords = unwrap(getattr(toolbox, name, None))
    if not any(function is each for each in known):
        raise NeedsPython(f"toolbox.{name} is none of {', '.join(each.__name__ for each in known)}")
    try:
        given = inspect.signature(function).bind(*parents, **keywords | rate)
    except TypeError as error:
        raise NeedsPython(f"toolbox.{name} has the wrong arguments: {error}") from None
    given.apply_defaults()
    own = {name: value for name, value in given.arguments.items() if name in Options._fields}
    return Operator(known[function], variation.checked_options(parents[0].grid, **own))


def _tournsize(toolbox: base.Toolbox) -> int:
    select, keywords = unwrap(toolbox.select)
    # With one objective, the least sum of ranks is the best fitness.
    if select in (selSumOfRanks, tools.selBest) and not keywords:
        return 0
    size = keywords.get("tournsize")
    if select is selTournamentSumOfRanks and len(keywords) == 1 and type(size) is int and size > 0:
        return size
    raise NeedsPython("toolbox.select is none of selSumOfRanks, selTournamentSumOfRanks, selBest")


def _problem(toolbox: base.Toolbox) -> Any:
    problem, keywords = unwrap(toolbox.evaluate)
    if keywords or not hasattr(problem, "plain_evaluator"):
        raise NeedsPython("toolbox.evaluate is not a Regression itself")
    methods = (getattr(type(problem), name) for name in ("__call__", "key", "score", "map"))
    if not all(each.__module__.startswith(f"{_PACKAGE}.") for each in methods):
        raise NeedsPython(f"{type(problem).__name__} has methods of its own")
    if problem.plain_evaluator is None:
        raise NeedsPython("the fitness is more than a built-in metric of the outputs")
    if problem.plain_evaluator.backend == "cuda":
        raise NeedsPython("the backend is cuda")
    if names := problem.plain_evaluator.in_python:
        raise NeedsPython(f"the primitive {names[0]!r} runs in Python")
    mapper, keywords = unwrap(toolbox.map)
    if mapper not in (map, problem.map) or keywords not in ({}, {"via": None}):
        raise NeedsPython("toolbox.map is neither the problem's own nor Python's")
    return problem


def check_parents(parents: list[Any], like: Genome) -> None:
    """Refuse individuals that are more than genes and one fitness, or of another kind than `like`."""
    for each in parents:
        if type(each) is not type(like) or vars(each).keys() != {"genes", "grid", "fitness"}:
            raise NeedsPython("an individual has attributes besides its genes and fitness")
        if not like.grid.is_like(each.grid) or each.fitness.weights != like.fitness.weights:
            raise NeedsPython("the individuals have different grids or weights")


def recognize(toolbox: base.Toolbox, like: Genome, strategy: Strategy) -> Pieces:
    """Return the toolbox's pieces, for individuals `like` this one, or raise `NeedsPython`."""
    if not all(getattr(type(like), name, None) is getattr(Genome, name) for name in _GENOME_METHODS):
        raise NeedsPython("the individuals are not plain Genomes")
    check_parents([like], like)
    fitness = type(like.fitness)
    is_plain = all(getattr(fitness, name) is getattr(base.Fitness, name) for name in _FITNESS_METHODS)
    # The loop makes each fitness anew from its class, which would lose anything else that it holds.
    if not is_plain or vars(like.fitness).keys() - {"wvalues"}:
        raise NeedsPython("the fitness is not a plain base.Fitness")
    if len(fitness.weights) != 1 or not fitness.weights[0]:
        raise NeedsPython("the fitness has not exactly one objective")
    if unwrap(toolbox.clone) != (copy.deepcopy, {}):
        raise NeedsPython("toolbox.clone is not copy.deepcopy")
    problem = _problem(toolbox)
    # The kernel trusts that the genome suits the problem, which this checks.
    problem.key(like)
    wanted = problem.plain_evaluator.wanted
    spreads = [1.0] * len(wanted)
    if problem.metric == "r2":
        with np.errstate(all="ignore"):
            spreads = [float(column.astype(float).var()) for column in wanted]
    if not all(SMALL_SUM < each < LARGE_SUM for each in spreads):
        raise NeedsPython("the variance of y is too near the limits of a float")
    rate = {"indpb": 0.0} if strategy.schedule else {}
    mutate = _operator(toolbox, "mutate", _MUTATIONS, [like], **rate)
    mate = _operator(toolbox, "mate", _CROSSOVERS, [like, like]) if strategy.cxpb else None
    metric = problem.training.objective.metric
    finish = Finish(metric.is_mean, metric.takes_root, metric.from_one, rescales=metric.power > 0)
    return Pieces(problem, problem.plain_evaluator, spreads, finish, mutate, mate, _tournsize(toolbox))


def bar_of(halloffame: Any) -> NDArray[np.float64] | None:
    """Return the fitnesses that a hall of fame ignores, as `Stretch.bar`; None if its class is unknown."""
    if halloffame is None:
        return np.array([math.inf])
    if type(halloffame) not in (tools.HallOfFame, RankArchive):
        return None
    known = [each.fitness.wvalues[0] for each in halloffame]
    lowest = known[-1] if len(known) >= halloffame.maxsize > 0 else math.nan
    return np.array([lowest, *known] if type(halloffame) is RankArchive else [lowest], float)
