"""Choosing by hand: variations on one individual, and a new search from it."""

import copy
import dataclasses
import math
import random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..evolution.checkpoint import rescore
from ..individuals.lowering import Evolvable
from .island import RANDOM_LOCK
from .job import Job
from .state import RunState

VARIATIONS = 9
_CANDIDATES, _ROUNDS = 12, 10


def _farthest_apart(kinds: list[Any], home: ArrayLike | None, least: float) -> list[int]:
    """Return the indices of up to nine `kinds`, each the farthest from `home` and from those before it."""
    places: list[int] = []
    points = np.array(kinds)
    gaps = np.full(len(kinds), np.inf) if home is None or not kinds else np.linalg.norm(points - home, axis=1)
    while len(places) < VARIATIONS and gaps.max(initial=0) > least:
        places.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[places[-1]], axis=1))
    return places


def variations(job: Job, parent: Evolvable, seed: int) -> list[Any]:
    """Return nine mutants that differ visibly from the parent and each other, yet are of its family."""
    rescore([parent], job.toolbox())
    (home,) = job.kinds([parent])
    kin: list[Any] = []
    kinds: list[Any] = []
    others: list[Any] = []
    with RANDOM_LOCK:
        random.seed(seed)
        for _ in range(_ROUNDS):
            children = [job.varied(copy.deepcopy(parent), 3 + number % 5) for number in range(_CANDIDATES)]
            children = list(filter(job.accepts, children))
            rescore(children, job.toolbox())
            for child, kind in zip(children, job.kinds(children), strict=True):
                if kind is not None and (home is None or math.dist(kind, home) < job.family):
                    kin.append(child)
                    kinds.append(kind)
                else:
                    others.append(child)
            places = _farthest_apart(kinds, home, job.visible)
            if len(places) == VARIATIONS:
                break
    # A small or plain picture may not have nine to show.
    places += [place for place in range(len(kin)) if place not in places]
    return ([kin[place] for place in places] + others)[:VARIATIONS]


def descendants(run_state: RunState, parent: Evolvable) -> RunState:
    """Return a new search with the same settings, in which everyone begins as `parent`."""
    search = run_state.search
    alone = dataclasses.replace(search, seed=(search.seed + 1) % 2**32, runs=1, islands=1)
    fresh = RunState(run_state.job, alone)
    fresh.islands[0].population = [copy.deepcopy(parent) for _ in range(search.population or 1)]
    return fresh
