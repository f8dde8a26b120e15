"""Individuals for the commands, made without `creator`, whose names all of a process shares."""

from typing import Any

from deap import base


class Fitness(base.Fitness):
    """A fitness that holds its own weights."""

    def __init__(self, weights: tuple[float, ...], wvalues: tuple[float, ...] = ()) -> None:
        self.weights, self.wvalues = weights, wvalues

    def __deepcopy__(self, memo: dict[int, Any]) -> Fitness:
        return Fitness(self.weights, self.wvalues)


def with_fitness[T](individual: T, weights: tuple[float, ...]) -> T:
    individual.fitness = Fitness(weights)  # type: ignore[attr-defined]
    return individual
