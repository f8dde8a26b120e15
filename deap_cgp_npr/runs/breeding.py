"""Choosing by hand: variations on one individual, and a new search from it."""

import copy
import dataclasses
import random
from typing import Any

from ..evolution.ranks import selSumOfRanks
from . import gallery
from .evolution import Evolution
from .island import RANDOM_LOCK
from .job import Job

VARIATIONS = 9
_CANDIDATES = 24


def variations(job: Job, parent: Any, seed: int) -> list[Any]:
    """Return nine mutants, with a preference for good ones that differ visibly."""
    children = []
    with RANDOM_LOCK:
        random.seed(seed)
        for number in range(_CANDIDATES):
            children.append(copy.deepcopy(parent))
            for _ in range(2 + number % 6):
                job.mutate_once(children[-1])
        for child, values in zip(children, job.problem.map(job.problem, children), strict=True):
            child.fitness.values = values
        chosen = gallery.choose(parent, children, job.render)[1:]
    rest = [
        child for child in selSumOfRanks(children, _CANDIDATES) if all(child is not each for each in chosen)
    ]
    return (chosen + rest)[:VARIATIONS]


def descendants(evolution: Evolution, parent: Any) -> Evolution:
    """Return a new search with the same settings, in which everyone begins as `parent`."""
    search = evolution.search
    fresh = Evolution(
        evolution.job, dataclasses.replace(search, seed=(search.seed + 1) % 2**32, runs=1, islands=1)
    )
    fresh.islands[0].population = [copy.deepcopy(parent) for _ in range(search.population or 1)]
    return fresh
