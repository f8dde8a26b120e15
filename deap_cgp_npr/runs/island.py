"""One population, advanced some generations at a time, in this process or on a worker."""

import functools
import random
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from deap import base

from ..evolution.algorithms import eaGenerational, eaOnePlusLambda, eaQualityDiversity
from ..evolution.archive import RankArchive
from ..evolution.diversity import DiversityArchive
from ..evolution.encoding import encode, random_state
from ..evolution.ranks import selSumOfRanks, selTournamentSumOfRanks
from ..problems.spreading import Map
from .job import Job
from .search_settings import SearchSettings

_SAMPLE_SIZE = 300
_GROUPS = ("population", "archive", "sample")
# DEAP's operators share the one generator of `random`, which each island sets to its own state.
RANDOM_LOCK = threading.RLock()


@dataclass
class History:
    """A search's hall of fame: its best, and an even sample of all that it tried, in bounded memory."""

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
    """A population and its `random` state, after `generation` (or -1); its last step took `seconds`."""

    population: list[Any]
    random: tuple[Any, ...]
    findings: History
    generation: int = -1
    seconds: float = 0.0

    @staticmethod
    def new(job: Job, search: SearchSettings, number: int) -> Island:
        with RANDOM_LOCK:
            random.seed(search.seed + number)
            population = job.population(search.population or search.starts)
            sample_size = max(12, _SAMPLE_SIZE // (search.runs * search.islands))
            return Island(population, random.getstate(), History(sample_size))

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
        groups = zip(_GROUPS, (self.population, findings.archive, findings.sample), strict=True)
        stored: dict[str, Any] = {"individuals": list(map(encode, individuals))}
        stored |= {name: [place[id(each)] for each in group] for name, group in groups}
        sampling = [findings.sample_size, findings.seen, findings.interval]
        return stored | {"sampling": sampling, "generation": self.generation, "random": self.random}

    @staticmethod
    def from_json(stored: dict[str, Any], individuals: list[Any]) -> Island:
        population, archive, sample = ([individuals[index] for index in stored[name]] for name in _GROUPS)
        sample_size, seen, interval = (max(1, int(each)) for each in stored["sampling"])
        findings = History(sample_size, RankArchive(), sample, seen, interval)
        findings.archive.items = archive
        if not (population and archive):
            raise ValueError("an island is empty")
        return Island(population, random_state(stored["random"]), findings, int(stored["generation"]))


@dataclass(frozen=True)
class Advance:
    """A task: called with an island and a generation, it returns the evolved island and its log rows."""

    job: Job
    search: SearchSettings

    def _loop(self, toolbox: base.Toolbox) -> Callable[..., object]:
        """Return the search loop that the settings ask for, and give the toolbox its `select`."""
        search = self.search
        if search.population is not None:
            toolbox.register("select", selTournamentSumOfRanks, tournsize=search.tournament)
            rates: dict[str, Any] = {"cxpb": search.crossover, "mutpb": search.mutation}
            rates |= {"immigration": search.immigration, "immigrants": search.immigrants}
            return functools.partial(eaGenerational, elites=search.elites, accept=self.job.accepts, **rates)
        breeding: dict[str, Any] = {"lambda_": search.offspring, "cxpb": search.mating}
        if search.niches:
            return functools.partial(eaQualityDiversity, archive=DiversityArchive(search.niches), **breeding)
        toolbox.register("select", selSumOfRanks)
        return functools.partial(eaOnePlusLambda, mu=search.parents, **breeding)

    def __call__(
        self, task: tuple[Island, int], via: Map | None = None
    ) -> tuple[Island, list[Sequence[float]]]:
        (island, last), job, search = task, self.job, self.search
        toolbox = job.toolbox(via)
        rows: list[Sequence[float]] = []
        job.register_variation(toolbox, search)

        def record(generation: int, population: list[Any]) -> None:
            island.generation = generation
            rows.append((generation, *job.row(island.leader, population)))

        loop = self._loop(toolbox)
        control = {"callback": record, "target": search.stop_at, "start": island.generation + 1}
        with RANDOM_LOCK:
            began = time.monotonic()
            random.setstate(island.random)
            loop(island.population, toolbox, ngen=last, halloffame=island.findings, verbose=False, **control)
            island.random, island.seconds = random.getstate(), time.monotonic() - began
        return island, rows
