"""Choosing by hand: variations on one individual, and a new search from it."""

import copy
import dataclasses
import math
import random
from typing import Any

from ..evolution.checkpoint import rescore
from . import gallery
from .evolution import Evolution
from .island import RANDOM_LOCK
from .job import Job

VARIATIONS = 9
_CANDIDATES, _ROUNDS = 40, 4


def variations(job: Job, parent: Any, seed: int) -> list[Any]:
    """Return nine mutants that differ visibly from the parent and each other, yet are of its family."""
    rescore([parent], job.toolbox())
    (home,), chosen = job.kinds([parent]), [parent]
    kin: list[Any] = []
    tried: list[Any] = []
    with RANDOM_LOCK:
        random.seed(seed)
        for _ in range(_ROUNDS):
            children = [job.varied(copy.deepcopy(parent), 2 + number % 6) for number in range(_CANDIDATES)]
            children = list(filter(job.accepts, children))
            rescore(children, job.toolbox())
            for child, kind in zip(children, job.kinds(children), strict=True):
                is_kin = kind is not None and (home is None or math.dist(kind, home) < job.family)
                (kin if is_kin else tried).append(child)
            chosen = gallery.choose(job, parent, kin, 1 + VARIATIONS)
            if len(chosen) > VARIATIONS:
                break
    # A small or plain picture may not have nine to show.
    rest = [each for each in (*kin, *tried) if each not in chosen]
    return (chosen[1:] + rest)[:VARIATIONS]


def descendants(evolution: Evolution, parent: Any) -> Evolution:
    """Return a new search with the same settings, in which everyone begins as `parent`."""
    search = evolution.search
    fresh = Evolution(
        evolution.job, dataclasses.replace(search, seed=(search.seed + 1) % 2**32, runs=1, islands=1)
    )
    fresh.islands[0].population = [copy.deepcopy(parent) for _ in range(search.population or 1)]
    return fresh
