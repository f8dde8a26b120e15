"""What a formula's loss does not show: poles between the rows, and a pattern left in its errors."""

import math

import numpy as np

from ..fitting.fitter import padded
from ..fitting.normal import Rows, Work
from .sampling import nearest_rows, neighbors
from .task import JUDGED_ROWS, Candidate, Task

_MOST_NEARBY_VALUES, _MOST_ROWS_PAIRED = 250_000, 512
# With more columns, no row is near another.
_MOST_COLUMNS_PAIRED = 12
# Values this share of y's range beyond that range are wild, and may raise a loss by up to the second share.
_MARGIN, _MOST_FOR_WILDNESS = 0.15, 0.3
# An offset of so many times the size of y only cancels a term.
_FRAGILE = 300
# Where y has a spike of so many standard deviations, a formula that leaves only this share may have poles.
_SPIKE, _EXPLAINED = 7, 0.05


class Scrutiny:
    """It looks only at formulas that are fitted by least squares."""

    def __init__(self, task: Task, random: np.random.Generator) -> None:
        self.task, wanted, inputs = task, task.wanted, task.judged.inputs[:, : min(task.count, JUDGED_ROWS)]
        has_spikes = abs(wanted - wanted.mean()).max() > _SPIKE * wanted.std()
        self._least_suspect = math.inf if task.loss else _EXPLAINED * wanted.var() * has_spikes
        self._middle, self._reach = (wanted.max() + wanted.min()) / 2, np.ptp(wanted) * (0.5 + _MARGIN)
        self._count = 1 if task.loss else min(JUDGED_ROWS, _MOST_NEARBY_VALUES // len(inputs) + 1)
        self._nearby = Rows(padded(neighbors(inputs, self._count, random), self._count), task.judged.goals)
        can_pair = task.loss is None and 0 < len(task.varying) <= _MOST_COLUMNS_PAIRED
        self._nearest = nearest_rows(inputs[task.varying, :_MOST_ROWS_PAIRED]) if can_pair else None

    @np.errstate(all="ignore")
    def with_wildness(self, work: Work, candidate: Candidate) -> Candidate:
        """A pole between the rows costs nothing on them, and on new rows more than all else."""
        if not self._least_suspect <= candidate.loss < math.inf:
            return candidate
        values = self.task.values(work, candidate, self._nearby)[: self._count]
        excess = np.maximum(abs(values - self._middle) - self._reach, 0)
        wildness = np.fmin(np.mean(excess**2), _MOST_FOR_WILDNESS * candidate.loss)
        # The small difference of two huge numbers cannot be rounded or read, and is as unwelcome.
        is_fragile = abs(candidate.mix[0, 0]) > _FRAGILE * (abs(self._middle) + self._reach)
        return candidate._replace(
            risk=candidate.loss * (1 + _MOST_FOR_WILDNESS * is_fragile) + float(wildness)
        )

    @np.errstate(all="ignore")
    def pattern_in_errors(self, work: Work, candidate: Candidate) -> float:
        """Return the rank correlation of the errors on neighbouring rows, which for noise is near 0."""
        if self._nearest is None:
            return 0.0
        rows = self.task.judged
        errors = (self.task.values(work, candidate, rows) - rows.goals[0])[: len(self._nearest)]
        ranks = errors.argsort(kind="stable").argsort() - (len(errors) - 1) / 2
        return float((ranks * ranks[self._nearest]).sum() / (ranks * ranks).sum())
