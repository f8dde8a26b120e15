"""Quality diversity: keeping the best individual of each kind, rather than many of the best kind."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, check_number, check_whole
from .archive import Archive
from .ranks import selSumOfRanks, sum_of_ranks
from .toolboxes import HasFitness

_LEAST_ROOM = 0.97


class DiversityArchive(Archive):
    """At most `maxsize` individuals that are as unlike each other as it has seen, oldest first.

    Individuals are alike if their measures are near, so give those in comparable units; they need no
    bounds and no grid. They are `measure(individual)` or, by default, those of the individual's `Result`.
    One whose measures are None or not finite is left out, as is one with NaN in its fitness.

    When there are too many, or two lie within `radius`, the two that are most alike meet, and the worse
    by sum of ranks goes, unless the better stands nearer to a third and is not the best of all.
    It can also serve as a `halloffame`.
    """

    def __init__(
        self, maxsize: int = 50, measure: Callable[[Any], ArrayLike | None] | None = None, radius: float = 0.0
    ) -> None:
        check_whole("maxsize", maxsize, 1, 10_000)
        check_number("radius", radius, 0)
        self.maxsize, self.measure, self.radius = maxsize, measure, radius
        self.clear()

    def clear(self) -> None:
        """Remove all members."""
        self.items: list[Any] = []
        self._points: Any = None
        # For each member, the squared distance to the nearest of those before it, and which that is.
        self._gaps: list[tuple[float, int]] = []

    def _measures(self, individual: Any) -> Any:
        if self.measure is None and not hasattr(individual, "measures"):
            raise InputError(
                "an individual has no measures; let evaluate return cgp.Result(fitness, measures), "
                "or give the archive a function as measure"
            )
        found = individual.measures if self.measure is None else self.measure(individual)
        point = np.array(np.nan if found is None else found, float).ravel()
        if not np.isfinite(point).all() or np.isnan(individual.fitness.wvalues).any():
            return None
        if self.items and len(point) != (usual := self._points.shape[1]):
            raise InputError(f"an individual has {len(point)} measures, and the others {usual}")
        return point

    def _gap(self, place: int) -> tuple[float, int]:
        squares = np.square(self._points[:place] - self._points[place]).sum(axis=1)
        return (float(squares.min()), int(squares.argmin())) if place else (np.inf, -1)

    def _add(self, individual: HasFitness, protected: HasFitness | None) -> None:
        if (point := self._measures(individual)) is None:
            return
        self._points = np.vstack([self._points, point]) if self.items else point[None]
        self.items.append(individual)
        self._gaps.append(self._gap(len(self._gaps)))
        while len(self.items) > self.maxsize or min(self._gaps)[0] <= self.radius**2:
            closest = min(self._gaps)
            self._remove(self._loser(self._gaps.index(closest), closest[1], protected))

    def _loser(self, newer: int, older: int, protected: HasFitness | None) -> int:
        pair = [newer, older]
        if any(self.items[each] is protected for each in pair):
            return older if self.items[newer] is protected else newer
        others = np.delete(self._points, pair, axis=0)
        room = [np.square(others - self._points[each]).sum(axis=1).min(initial=np.inf) for each in pair]
        scores = sum_of_ranks([self.items[each] for each in pair])
        # The newer wins a full tie, so that inactive genes can drift.
        better = int((scores[1], -room[1]) < (scores[0], -room[0]))
        # Kinds would otherwise creep together, step by step, toward the best of them.
        is_crowding = room[better] < _LEAST_ROOM**2 * room[1 - better]
        if is_crowding and selSumOfRanks(self.items, 1)[0] is not self.items[pair[better]]:
            return pair[better]
        return pair[1 - better]

    def _remove(self, gone: int) -> None:
        del self.items[gone], self._gaps[gone]
        self._points = np.delete(self._points, gone, axis=0)
        for place in range(gone, len(self.items)):
            gap, nearest = self._gaps[place]
            self._gaps[place] = self._gap(place) if nearest == gone else (gap, nearest - (nearest > gone))

    def update(self, population: Iterable[Any], keep: HasFitness | None = None) -> None:
        """Offer the `population` places, and copy those that get one. `keep` is offered first, and stays."""
        members = {id(each): each for each in self.items}
        for individual in [*([] if keep is None else [keep]), *population]:
            self._add(individual, keep)
        self.items = [each if id(each) in members else copy.deepcopy(each) for each in self.items]

    def insert(self, individual: HasFitness) -> None:
        """Put an individual first, as when a checkpoint is restored from last to first."""
        later = self.items
        self.clear()
        for each in (copy.deepcopy(individual), *later):
            self._add(each, None)
