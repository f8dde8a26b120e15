"""The settings of a run's search."""

from dataclasses import dataclass

from ..errors import InputError, check_number, check_whole

MAX_POPULATION = 100_000


@dataclass(frozen=True)
class SearchSettings:
    """From `starts` individuals, each generation makes `offspring`, of which the share `mating` are crossed.

    The best `parents` live on or, with `niches`, the best of that many kinds. With a `population`,
    tournaments and crossover take the place of all that.

    There are `runs` independent searches, each of `islands` that exchange their best every
    `migration` generations. `gene_rate` is a gene's chance to change; `crossover` and `mutation`
    are a population's chances for a child; `wanted_crossover` is what `crossover` was, before a higher
    `mutation` crowded it. A search that reaches `stop_at` ends.
    """

    generations: int
    seed: int = 0
    population: int | None = None
    starts: int = 1
    offspring: int = 4
    parents: int = 1
    niches: int = 0
    mating: float = 0.0
    gene_rate: float = 0.04
    crossover: float = 0.5
    mutation: float = 0.5
    wanted_crossover: float | None = None
    tournament: int = 3
    elites: int = 1
    immigration: int | None = None
    immigrants: int = 5
    stop_at: float | None = None
    runs: int = 1
    islands: int = 1
    migration: int = 50
    save_every: int | None = None

    def __post_init__(self) -> None:
        check_whole("generations", self.generations, 0)
        check_whole("seed", self.seed, 0, 2**32 - 1)
        check_number("the mutation rate", self.gene_rate, 0, 1)
        check_number("the crossover rate", self.crossover, 0, 1)
        check_number("the mutation rate", self.mutation, 0, round(1 - self.crossover, 9))
        for name in ("starts", "offspring", "parents", "tournament", "immigrants", "migration"):
            check_whole(name, getattr(self, name), 1, MAX_POPULATION)
        check_whole("niches", self.niches, 0, 10_000)
        check_number("the rate of mating", self.mating, 0, 1)
        check_whole("runs", self.runs, 1, 1000)
        check_whole("islands", self.islands, 1, 1000 // self.runs)
        for name in ("immigration", "save_every"):
            if getattr(self, name) is not None:
                check_whole(name, getattr(self, name), 1)
        if self.population is not None:
            check_whole("population", self.population, 2, MAX_POPULATION)
            check_whole("elites", self.elites, 0, self.population - 1)
            if self.immigration and self.elites + self.immigrants > self.population:
                raise InputError("elites and immigrants outnumber the population; ask for fewer")
        if self.stop_at is not None:
            check_number("stop_at", self.stop_at, float("-inf"))
