"""The formulas that no other beats in both size and risk."""

import math
from collections.abc import Iterable

from .task import Candidate, Task


class Front:
    """`members` go from the smallest to the most accurate."""

    def __init__(self, task: Task, candidates: Iterable[Candidate]) -> None:
        self.task = task
        self.members: list[Candidate] = []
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

    def best(self, extra_price: float = 0.0) -> Candidate:
        """Return the member of least cost, with that much more for each node."""
        return min(
            self.members, key=lambda each: self.task.cost(each.size, each.risk) + extra_price * each.size
        )
