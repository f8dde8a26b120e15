"""The formulas that no other beats in both complexity and risk."""

import math
from collections.abc import Iterable

import numpy as np

from .task import Candidate, Task

_RECENT, _NEAR, _LEAST_NOISINESS = 40, 3, 0.1
# Noise that leaves less than this share of y hides nothing, even from few rows.
_CLEAN = 3e-5
# From the first correlation to the second, errors stop looking like noise.
_PATTERNED = (0.4, 0.65)


class Front:
    """`members` go from the simplest to the most accurate."""

    def __init__(self, task: Task, candidates: Iterable[Candidate]) -> None:
        self.task = task
        self.members: list[Candidate] = []
        # The least loss of each climb that began from nothing.
        self.endings: list[float] = []
        # How alike the best formula's errors are on neighbouring rows.
        self.pattern = 0.0
        self.add(candidates)

    def add(self, candidates: Iterable[Candidate]) -> None:
        everyone = [*self.members, *(each for each in candidates if each.size <= self.task.max_size)]
        self.members, least = [], math.inf
        for each in sorted(everyone, key=lambda each: (each.complexity, each.risk)):
            if each.risk < least:
                self.members.append(each)
                least = 0 if self.task.is_exact(each) else each.risk

    def risk_at(self, complexity: int) -> float:
        """Return what a formula of that complexity has to beat."""
        return min((each.risk for each in self.members if each.complexity <= complexity), default=math.inf)

    def unexplained(self) -> float:
        """Return the best formula's loss as a share of a constant's."""
        return self.best().loss / self.members[0].loss

    def noisiness(self) -> float:
        """Return, from 0 to 1, how much what the best formula leaves looks like noise.

        Separate climbs end near the same loss where that is noise, and far apart where it is not.
        """
        loss, recent = self.best().loss, self.endings[-_RECENT:]
        if self.unexplained() < _CLEAN:
            return _LEAST_NOISINESS / 2
        # One of them may be the best itself.
        near = max(0, sum(each < _NEAR * (loss + self.task.floor) for each in recent) - 1)
        agreement = min(1, _LEAST_NOISINESS + 3 * near / (len(recent) + 1))
        return agreement * float(np.interp(self.pattern, _PATTERNED, (1, _LEAST_NOISINESS)))

    def best(self, extra_price: float = 0.0) -> Candidate:
        """Return the member of least cost, with that much more for each node."""
        return min(self.members, key=lambda each: self.task.cost(each) + extra_price * each.complexity)
