"""Scoring a batch of keys in chunks, through someone else's map."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from .. import portable

Map = Callable[..., Iterable[Any]]


def _score_method(build: Callable[[], Any]) -> Any:
    return build().score


class Scorer:
    """A problem's `score` for other processes, pickled and hashed only once."""

    __slots__ = ("sealed",)

    def __init__(self, build: Callable[[], Any]) -> None:
        steps = portable.pickled_call(_score_method, build)
        # `scoop_map` sends the steps only to a worker that lacks this key.
        self.sealed = hashlib.sha256(steps).digest(), steps

    def __call__(self, keys: list[Any]) -> Any:
        return portable.built_from(self.sealed[1])(keys)

    def spread(self, keys: list[Any], via: Map) -> list[Any]:
        count = min(len(keys), _worker_count(via))
        fitnesses: list[Any] = [None] * len(keys)
        # Dealt like cards, since neighbours in a population tend to cost alike.
        for first, scores in enumerate(via(self, [keys[first::count] for first in range(count)])):
            fitnesses[first::count] = scores
        return fitnesses


def _worker_count(via: Map) -> int:
    if hasattr(via, "worker_count"):
        return int(via.worker_count())
    return getattr(sys.modules.get("scoop"), "SIZE", None) or os.cpu_count() or 1
