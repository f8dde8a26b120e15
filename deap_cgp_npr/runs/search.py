"""One search, by 1+λ or by a population, and what is kept of it."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from deap import base

from ..cgp.genome import Genome
from ..cgp.variation import cxNodes, mutPoint
from ..errors import check_number, check_whole
from ..evolution.algorithms import eaGenerational, eaOnePlusLambda
from ..evolution.archive import RankArchive
from ..evolution.ranks import selSumOfRanks, selTournamentSumOfRanks

POPULATION_GENERATIONS = 60
_TOURNAMENT, _CROSSOVER, _MUTATION = 3, 0.7, 0.5
_SAMPLE_SIZE = 300


@dataclass(frozen=True)
class Search:
    """With a `population`, tournaments and crossover take the place of one parent and `offspring`."""

    generations: int
    offspring: int
    mutation_rate: float
    population: int | None
    seed: int

    def __post_init__(self) -> None:
        check_whole("generations", self.generations, 0)
        check_whole("offspring", self.offspring, 1, 100_000)
        check_number("mutation_rate", self.mutation_rate, 0, 1)
        if self.population is not None:
            check_whole("population", self.population, 2, 100_000)


class Findings:
    """The best of a run, and an even sample of all that it tried, in bounded memory."""

    def __init__(self) -> None:
        self.archive = RankArchive()
        self.sample: list[Any] = []
        self._seen, self._interval = 0, 1

    def update(self, individuals: list[Any]) -> None:
        self.archive.update(individuals)
        self.sample += individuals[-self._seen % self._interval :: self._interval]
        self._seen += len(individuals)
        while len(self.sample) > _SAMPLE_SIZE:
            self.sample, self._interval = self.sample[::2], 2 * self._interval


def _individual_class(weights: tuple[float, ...]) -> type[Genome]:
    """Do as `creator.create` does, without taking a name in the module that all scripts share."""
    fitness_class = type("Fitness", (base.Fitness,), {"weights": weights})

    class Individual(Genome):
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments)
            self.fitness = fitness_class()

    return Individual


def run_search(problem: Any, search: Search, report: Callable[[int, Any], bool]) -> Findings:
    """Evolve, calling `report(generation, leader)` after each generation; True stops the run."""
    random.seed(search.seed)
    toolbox, findings = base.Toolbox(), Findings()
    toolbox.register("evaluate", problem)
    toolbox.register("map", problem.map)
    toolbox.register("mutate", mutPoint, indpb=search.mutation_rate)
    individual_class = _individual_class(problem.weights)
    population = [problem.initGenome(individual_class) for _ in range(search.population or 1)]
    common: dict[str, Any] = {
        "ngen": search.generations,
        "halloffame": findings,
        "verbose": False,
        "callback": lambda generation, living: report(generation, selSumOfRanks(living, 1)[0]),
    }
    if search.population is None:
        toolbox.register("select", selSumOfRanks)
        eaOnePlusLambda(population, toolbox, search.offspring, **common)
    else:
        toolbox.register("select", selTournamentSumOfRanks, tournsize=_TOURNAMENT)
        toolbox.register("mate", cxNodes)
        eaGenerational(population, toolbox, _CROSSOVER, _MUTATION, **common)
    return findings
