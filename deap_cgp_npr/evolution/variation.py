"""Making a generation's offspring."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from random import random
from typing import Any

from deap import base

from ..errors import InputError, check_whole
from .toolboxes import HasFitness

_BESIDE_A_FITNESS = ("measures", "errors")
_OWN = {"genes", "grid", "fitness", *_BESIDE_A_FITNESS}


def varExclusive(
    population: list[Any],
    toolbox: base.Toolbox,
    lambda_: int,
    cxpb: float,
    mutpb: float,
    accept: Callable[[Any], bool] | None = None,
    tries: int = 5,
) -> list[Any]:
    """Return `lambda_` children, each by crossover, by mutation, or by copying (Baeta's Algorithm 5.1).

    `cxpb` and `mutpb` are the chances of the first two, by the `toolbox`'s `mate` and `mutate`. Unlike DEAP's
    `varOr` it picks parents from the `population` with `toolbox.select`. A child that `accept` refuses is
    made again, and after `tries` its parent is copied.
    """
    if not (cxpb >= 0 and mutpb >= 0 and cxpb + mutpb <= 1 + 1e-9):
        rates = f"the crossover and mutation rates are {cxpb} and {mutpb}"
        raise InputError(f"{rates}; let them add up to 1 at most")
    check_whole("tries", tries, 1)

    def selected() -> Iterator[Any]:
        while True:
            yield from toolbox.select(population, len(population))

    def child() -> Any:
        for _ in range(tries):
            parent, chance = next(parents), random()
            if chance >= cxpb + mutpb:
                break
            if chance < cxpb:
                varied = toolbox.mate(toolbox.clone(parent), toolbox.clone(next(parents)))[0]
            else:
                varied = toolbox.mutate(toolbox.clone(parent))[0]
            if accept is None or accept(varied):
                forget_fitness(varied, parent)
                return varied
        return toolbox.clone(parent)

    parents = selected()
    return [child() for _ in range(lambda_)]


def set_result(individual: HasFitness, result: Sequence[float]) -> None:
    """Give the individual a fitness, and what a `Result` has beside it."""
    individual.fitness.values = result
    if type(result) is not tuple:
        for name in _BESIDE_A_FITNESS:
            # One that it has from its parent must not outlive that parent's fitness.
            if hasattr(result, name) and (getattr(result, name) is not None or name == "measures"):
                setattr(individual, name, getattr(result, name))


def other_attributes(individual: object) -> dict[str, Any]:
    """Return what the individual has besides its genes and its result."""
    return {name: value for name, value in getattr(individual, "__dict__", {}).items() if name not in _OWN}


def _have_the_same_attributes(child: object, parent: object) -> bool:
    if vars(child).keys() <= _OWN and vars(parent).keys() <= _OWN:
        return True
    try:
        return pickle.dumps(other_attributes(child)) == pickle.dumps(other_attributes(parent))
    except Exception:  # What cannot be compared may have changed.
        return False


def forget_fitness(child: HasFitness, parent: HasFitness) -> None:
    """Mark the child for evaluation, unless it differs from its parent only in inactive genes."""
    is_neutral = hasattr(child, "same_active_graph") and child.same_active_graph(parent)
    if is_neutral and _have_the_same_attributes(child, parent):
        child.fitness.wvalues = parent.fitness.wvalues
        vars(child).update({name: vars(parent)[name] for name in _BESIDE_A_FITNESS if name in vars(parent)})
    else:
        del child.fitness.values
