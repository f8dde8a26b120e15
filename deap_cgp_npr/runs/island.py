"""One population, advanced some generations at a time, in this process or on a worker."""

import random
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..evolution.algorithms import eaGenerational, eaOnePlusLambda, eaQualityDiversity
from ..evolution.archive import RankArchive
from ..evolution.diversity import DiversityArchive
from ..evolution.encoding import encode, random_state
from ..evolution.ranks import selSumOfRanks, selTournamentSumOfRanks
from .job import Job
from .search_settings import SearchSettings

_SAMPLE_SIZE = 300
# DEAP's operators share the one generator of `random`, which each island sets to its own state.
RANDOM_LOCK = threading.RLock()


@dataclass
class Findings:
    """The best of a search, and an even sample of all that it tried, in bounded memory."""

    sample_size: int
    archive: RankArchive = field(default_factory=RankArchive)
    sample: list[Any] = field(default_factory=list)
    seen: int = 0
    interval: int = 1

    def update(self, individuals: list[Any]) -> None:
        self.archive.update(individuals)
        self.sample += individuals[-self.seen % self.interval :: self.interval]
        self.seen += len(individuals)
        while len(self.sample) > self.sample_size:
            self.sample, self.interval = self.sample[::2], 2 * self.interval

    def rank_again(self) -> None:
        self.archive.items = selSumOfRanks(self.archive, len(self.archive))


@dataclass
class Island:
    """`generation` is the last one that is complete, or -1; `seconds` is how long the last step took."""

    population: list[Any]
    random: tuple[Any, ...]
    findings: Findings
    generation: int = -1
    seconds: float = 0.0

    @staticmethod
    def new(job: Job, search: SearchSettings, number: int) -> "Island":
        with RANDOM_LOCK:
            random.seed(search.seed + number)
            population = job.population(search.population or search.starts)
            return Island(
                population,
                random.getstate(),
                Findings(max(12, _SAMPLE_SIZE // (search.runs * search.islands))),
            )

    @property
    def leader(self) -> Any:
        return selSumOfRanks(self.population, 1)[0]

    def individuals(self) -> list[Any]:
        """Return each individual that the island holds, once."""
        held = [*self.population, *self.findings.archive, *self.findings.sample]
        return list({id(each): each for each in held}.values())

    def to_json(self) -> dict[str, Any]:
        individuals, findings = self.individuals(), self.findings
        place = {id(each): index for index, each in enumerate(individuals)}
        groups: dict[str, Sequence[Any]] = {
            "population": self.population,
            "archive": findings.archive,
            "sample": findings.sample,
        }
        return {
            "individuals": list(map(encode, individuals)),
            **{name: [place[id(each)] for each in group] for name, group in groups.items()},
            "sampling": [findings.sample_size, findings.seen, findings.interval],
            "generation": self.generation,
            "random": self.random,
        }

    @staticmethod
    def from_json(stored: dict[str, Any], individuals: list[Any]) -> "Island":
        population, archive, sample = (
            [individuals[index] for index in stored[name]] for name in ("population", "archive", "sample")
        )
        sample_size, seen, interval = (max(1, int(each)) for each in stored["sampling"])
        findings = Findings(sample_size, RankArchive(), sample, seen, interval)
        findings.archive.items = archive
        if not (population and archive):
            raise ValueError("an island is empty")
        return Island(population, random_state(stored["random"]), findings, int(stored["generation"]))


@dataclass(frozen=True)
class Advance:
    """The task of bringing an island up to a generation. It gives the island and its log rows."""

    job: Job
    search: SearchSettings

    def __call__(self, task: tuple[Island, int], via: Any = None) -> tuple[Island, list[Sequence[float]]]:
        (island, last), job, search = task, self.job, self.search
        toolbox = job.toolbox(via)
        rows: list[Sequence[float]] = []
        job.register_variation(toolbox, search)

        def record(generation: int, population: list[Any]) -> None:
            island.generation = generation
            rows.append((generation, *job.row(island.leader, population)))

        common: dict[str, Any] = {
            "ngen": last,
            "halloffame": island.findings,
            "verbose": False,
            "callback": record,
            "target": search.stop_at,
            "start": island.generation + 1,
        }
        with RANDOM_LOCK:
            began = time.monotonic()
            random.setstate(island.random)
            if search.population is None and search.niches:
                archive = DiversityArchive(search.niches)
                eaQualityDiversity(
                    island.population, toolbox, archive, search.offspring, cxpb=search.mating, **common
                )
            elif search.population is None:
                toolbox.register("select", selSumOfRanks)
                eaOnePlusLambda(
                    island.population,
                    toolbox,
                    search.offspring,
                    mu=search.parents,
                    cxpb=search.mating,
                    **common,
                )
            else:
                toolbox.register("select", selTournamentSumOfRanks, tournsize=search.tournament)
                eaGenerational(
                    island.population,
                    toolbox,
                    search.crossover,
                    search.mutation,
                    elites=search.elites,
                    accept=job.accepts,
                    immigration=search.immigration,
                    immigrants=search.immigrants,
                    **common,
                )
            island.random, island.seconds = random.getstate(), time.monotonic() - began
        return island, rows
