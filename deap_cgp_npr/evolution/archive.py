"""The best of a whole run, by sum of ranks."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import check_whole
from .ranks import selSumOfRanks
from .toolboxes import HasFitness


class Archive(Sequence[Any]):
    """A sequence of the individuals in `items`."""

    items: list[Any]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int | slice) -> Any:
        return self.items[index]


class RankArchive(Archive):
    """A hall of fame of at most `maxsize` individuals, best first, which are ranked together.

    Of individuals with equal fitness it keeps the first, so neutral twins do not fill it.
    """

    def __init__(self, maxsize: int = 50) -> None:
        check_whole("maxsize", maxsize, 1)
        self.maxsize = maxsize
        self.items: list[Any] = []

    def update(self, population: Iterable[Any]) -> None:
        """Rank the `population` with the members, and keep copies of the best."""
        known = {member.fitness.wvalues for member in self.items}
        newcomers = []
        for individual in population:
            values = individual.fitness.wvalues
            if values not in known and all(value == value for value in values):
                known.add(values)
                newcomers.append(individual)
        if newcomers:
            borrowed = set(map(id, newcomers))
            best = selSumOfRanks(self.items + newcomers, self.maxsize)
            self.items = [copy.deepcopy(each) if id(each) in borrowed else each for each in best]

    def insert(self, individual: HasFitness) -> None:
        """Put a copy of the `individual` first, as when a checkpoint is restored from worst to best."""
        self.items.insert(0, copy.deepcopy(individual))

    def clear(self) -> None:
        """Remove all members."""
        self.items = []
