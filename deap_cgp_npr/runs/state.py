"""A run's islands, stepped together. How far a step goes never changes the result."""

import copy
import dataclasses
import time
from collections.abc import Sequence
from typing import Any

from ..cluster.map import scoop_map, worker_count
from ..errors import InputError
from ..evolution.checkpoint import rescore
from ..evolution.ranks import selSumOfRanks
from .fitness import with_fitness
from .island import Advance, Island
from .job import Job
from .search_settings import SearchSettings

_STEP_SECONDS_ALONE, _STEP_SECONDS_SPREAD = 0.1, 3.0


class RunState:
    def __init__(self, job: Job, search: SearchSettings, islands: list[Island] | None = None) -> None:
        self.job, self.search = job, search
        self.islands = islands or [Island.new(job, search, n) for n in range(search.runs * search.islands)]
        self._stride = 1

    def change(self, job: Job | None = None, **search: Any) -> None:
        """Go on with other search settings, or with a job that differs only in its weights."""
        if search.get("generations", self.generation) < self.generation:
            raise InputError(f"the run is at generation {self.generation}; give at least that many")
        self.job, self.search = job or self.job, dataclasses.replace(self.search, **search)
        for island in self.islands if job else ():
            # A weight of 0 takes an objective away, and another brings one in.
            individuals = [with_fitness(each, self.job.problem.weights) for each in island.individuals()]
            rescore(individuals, self.job.toolbox())
            island.findings.rank_again()

    @property
    def generation(self) -> int:
        return max(island.generation for island in self.islands)

    @property
    def runs(self) -> list[list[Island]]:
        size = self.search.islands
        return [self.islands[first : first + size] for first in range(0, len(self.islands), size)]

    def _has_ended(self, island: Island) -> bool:
        if self.search.stop_at is None or island.generation < 0:
            return island.generation >= self.search.generations
        goal = self.search.stop_at * self.job.problem.weights[0]
        return island.generation >= self.search.generations or island.leader.fitness.wvalues[0] >= goal

    @property
    def finished(self) -> bool:
        return all(map(self._has_ended, self.islands))

    def best(self, islands: Sequence[Island] | None = None) -> Any:
        archived = [each for island in islands or self.islands for each in island.findings.archive]
        return selSumOfRanks(archived, 1)[0]

    def step(self) -> list[tuple[int, Sequence[float]]]:
        """Advance by a moment's work, and return each new row of the log with its island's number."""
        search, now = self.search, self.generation
        migrating = search.islands > 1
        if migrating and now > 0 and now % search.migration == 0:
            self._migrate()
        stops = [every for every in (search.save_every, migrating and search.migration) if every]
        last = min(search.generations, now + self._stride, *((now // every + 1) * every for every in stops))
        numbers = [number for number, island in enumerate(self.islands) if not self._has_ended(island)]
        # The slowest first, so that the workers finish together.
        numbers.sort(key=lambda number: -self.islands[number].seconds)
        tasks = [(self.islands[number], last) for number in numbers]

        advance, began, workers = Advance(self.job, search), time.monotonic(), worker_count()
        if 1 < workers <= len(tasks):
            results, wanted = scoop_map(advance, tasks), _STEP_SECONDS_SPREAD
        else:
            results = [advance(task, scoop_map if workers > 1 else None) for task in tasks]
            wanted = _STEP_SECONDS_ALONE
        pace = (last - now) / max(time.monotonic() - began, 1e-6)
        self._stride = max(1, min(16 * self._stride, int(pace * wanted)))

        rows = []
        for number, (island, new_rows) in zip(numbers, results, strict=True):
            self.islands[number] = island
            rows += [(number, row) for row in new_rows]
        return sorted(rows, key=lambda entry: (entry[1][0], entry[0]))

    def _migrate(self) -> None:
        """Let each island's leader replace the next one's worst, or seek a place among its kinds."""
        for ring in self.runs:
            leaders = [copy.deepcopy(island.leader) for island in ring]
            for island, newcomer in zip(ring, leaders[-1:] + leaders[:-1], strict=True):
                joined = [*island.population, newcomer]
                island.population = joined if self.search.niches else selSumOfRanks(joined, len(joined) - 1)
