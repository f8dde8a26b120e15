"""What a formula's loss does not show: poles between the rows, and a pattern left in its errors."""

import math

import numpy as np

from ..fitting.fitter import padded
from ..fitting.normal import Rows, Work
from .intervals import can_bound, unbounded_outputs
from .sampling import nearest_rows, neighbors
from .task import JUDGED_ROWS, Candidate, Task

_MOST_NEARBY_VALUES, _MOST_ROWS_PAIRED = 250_000, 512
# With more columns, no row is near another.
_MOST_COLUMNS_PAIRED = 12
# Values this share of y's range beyond that range are wild, and may raise a loss by up to the second share.
_MARGIN, _MOST_FOR_WILDNESS = 0.15, 0.3
# An offset of so many times the size of y only cancels a term.
_FRAGILE = 300
# Where y has a spike of so many standard deviations, a formula that leaves only this share is not wild.
_SPIKE, _EXPLAINED = 7, 0.05
# A term has a pole if it may reach so many times the size of y. The data show that pole if the term goes so
# many interquartile ranges from its median on them, and if formulas with no pole lose so many times as much.
_POLE, _SHOWN, _GAIN_FROM_A_POLE = 1e4, 8, 4


class Scrutiny:
    """It looks for poles in every formula, and for the rest only in those fitted by least squares."""

    def __init__(self, task: Task, random: np.random.Generator) -> None:
        self.task, wanted, inputs = task, task.wanted, task.judged.inputs[:, : min(task.count, JUDGED_ROWS)]
        has_spikes = abs(wanted - wanted.mean()).max() > _SPIKE * wanted.std()
        # A primitive that reads other rows has no value between them.
        is_blind = task.loss or task.whole is not None
        self._least_suspect = math.inf if is_blind else _EXPLAINED * wanted.var() * has_spikes
        self._middle, self._reach = (wanted.max() + wanted.min()) / 2, np.ptp(wanted) * (0.5 + _MARGIN)
        self._count = 1 if is_blind else min(JUDGED_ROWS, _MOST_NEARBY_VALUES // len(inputs) + 1)
        nearby = inputs[:, :1] if is_blind else neighbors(inputs, self._count, random)
        self._nearby = Rows(padded(nearby, self._count), task.judged.goals)
        can_pair = task.loss is None and 0 < len(task.varying) <= _MOST_COLUMNS_PAIRED
        self._nearest = nearest_rows(inputs[task.varying, :_MOST_ROWS_PAIRED]) if can_pair else None

    @np.errstate(all="ignore")
    def with_risk(self, work: Work, candidate: Candidate) -> Candidate:
        """Return it with its `risk`. A pole between the rows costs nothing on them, and on new rows most."""
        if self.task.is_exact(candidate) or not candidate.loss < math.inf:
            return candidate
        if poles := self._poles(candidate):
            is_shown = all(self._is_spiky(work, candidate, term) for term in poles)
            return candidate._replace(risk=candidate.loss * _GAIN_FROM_A_POLE if is_shown else math.inf)
        if candidate.loss < self._least_suspect:
            return candidate
        values = self.task.values(work, candidate, self._nearby)[: self._count]
        excess = np.maximum(abs(values - self._middle) - self._reach, 0)
        wildness = np.fmin(np.mean(excess**2), _MOST_FOR_WILDNESS * candidate.loss)
        # The small difference of two huge numbers cannot be rounded or read, and is as unwelcome.
        is_fragile = abs(candidate.mix[0, 0]) > _FRAGILE * (abs(self._middle) + self._reach)
        return candidate._replace(
            risk=candidate.loss * (1 + _MOST_FOR_WILDNESS * is_fragile) + float(wildness)
        )

    def _poles(self, candidate: Candidate) -> list[int]:
        """Return the terms that may have a pole in the box of the rows."""
        task = self.task
        if not can_bound(candidate.table, task.language):
            return []
        # Log odds are some tens where classes are well apart.
        size = 100 if task.has_classes else abs(self._middle) + self._reach
        limits = (_POLE * size + abs(candidate.mix[0, 0])) / abs(candidate.mix[0, 1:])
        return unbounded_outputs(candidate.table, task.language, task.box, limits)

    def _is_spiky(self, work: Work, candidate: Candidate, term: int) -> bool:
        task, alone = self.task, np.eye(1, candidate.mix.shape[1], 1 + term)
        values = task.values(work, candidate._replace(mix=alone), task.judged)[: min(task.count, JUDGED_ROWS)]
        least, low, median, high, most = np.quantile(values, (0, 0.25, 0.5, 0.75, 1))
        return bool(max(median - least, most - median) > _SHOWN * (high - low))

    @np.errstate(all="ignore")
    def pattern_in_errors(self, work: Work, candidate: Candidate) -> float:
        """Return the rank correlation of the errors on neighbouring rows, which for noise is near 0."""
        if self._nearest is None:
            return 0.0
        rows = self.task.judged
        errors = (self.task.values(work, candidate, rows) - rows.goals[0])[: len(self._nearest)]
        ranks = errors.argsort(kind="stable").argsort() - (len(errors) - 1) / 2
        return float((ranks * ranks[self._nearest]).sum() / (ranks * ranks).sum())
