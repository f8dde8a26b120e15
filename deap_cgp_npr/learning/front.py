"""The formulas that no other beats in both size and risk."""

import math
from collections.abc import Iterable

from .task import Candidate, Task

_RECENT = 40


class Front:
    """`members` go from the smallest to the most accurate."""

    def __init__(self, task: Task, candidates: Iterable[Candidate]) -> None:
        self.task = task
        self.members: list[Candidate] = []
        # The least loss of each climb that began from nothing.
        self.endings: list[float] = []
        self.add(candidates)

    def add(self, candidates: Iterable[Candidate]) -> None:
        everyone = [*self.members, *(each for each in candidates if each.size <= self.task.max_size)]
        self.members, least = [], math.inf
        for each in sorted(everyone, key=lambda each: (each.size, each.risk)):
            if each.risk < least:
                self.members.append(each)
                least = 0 if self.task.is_exact(each) else each.risk

    def risk_at(self, size: int) -> float:
        """Return what a formula of that size has to beat."""
        return min((each.risk for each in self.members if each.size <= size), default=math.inf)

    def agreement(self, NEAR) -> float:
        """Return the share of recent climbs that ended near the best loss, as they do where that is noise."""
        limit, recent = NEAR * (self.best().loss + self.task.floor), self.endings[-_RECENT:]
        # One of them may be the best itself.
        return max(0, sum(each < limit for each in recent) - 1) / (len(recent) + 1)

    def best(self, extra_price: float = 0.0) -> Candidate:
        """Return the member of least cost, with that much more for each node."""
        return min(
            self.members, key=lambda each: self.task.cost(each) + extra_price * each.size
        )
