"""Scoring programs from their values on each row: for weights, a fitted mix, or the rows' errors."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..backends.chunks import Loss, loss_key
from ..backends.evaluator import Evaluator
from ..backends.threads import spread
from ..compiling.cache import Kernel, named, plain_kernel
from ..compiling.memory import Lanes, Memory, load_lanes, store_lanes
from ..compiling.symbols import FLOAT64, Symbol, loop
from ..compiling.target import CPU
from ..errors import InputError
from ..fitting.fitter import fit_mixes, goals_of, padded
from ..fitting.normal import WIDTH, Rows
from ..fitting.sums import lane_sum, running_sum
from ..language.builtin import Value
from ..programs.program import Floats, Programs
from .errors import Scores, Spreads, from_sums
from .losses import Objective

# Outputs are held for so many values at once, which stay in the processor's cache.
_VALUES_IN_A_BLOCK = 2**20
_SECONDS_PER_VALUE = 1e-9


@functools.cache
def _summing(loss: Loss) -> Kernel:
    @CPU.lanewise
    def add_up(
        values: Memory, mixes: Memory, goals: Memory, sums: Memory, errors: Memory, *numbers: Symbol
    ) -> None:
        (scale, program, column, keeping), terms = numbers, mixes.size(2).astype(np.int32) - 1
        total, predicted = running_sum(scale), running_sum(scale)
        for step in loop(goals.size(1).astype(np.int32) >> WIDTH.bit_length() - 1):
            lanes = Lanes(step * WIDTH)
            store_lanes(predicted, mixes[program, column, 0])
            for term in loop(terms):
                part = mixes[program, column, term + 1] * values[program, column * terms + term, lanes]
                store_lanes(predicted, load_lanes(scale.trace, predicted, FLOAT64) + part)
            value: Any = load_lanes(scale.trace, predicted, FLOAT64)
            error = loss(np.where(abs(value) < np.inf, value, np.nan), goals[column, lanes], scale)
            weight = goals[goals.size(0) - 1, lanes]
            weighted = np.where(weight == 0, 0, error * weight)
            store_lanes(total, load_lanes(scale.trace, total, FLOAT64) + weighted)
            for _ in loop(keeping):
                kept: Value = np.where(np.isnan(error), np.inf, error)
                errors[program, column, lanes] = kept
        sums[program, column] = lane_sum(load_lanes(scale.trace, total, FLOAT64))

    def sum_losses(
        values: Floats, mixes: Floats, goals: Floats, scale: float, sums: Floats, errors: Floats
    ) -> None:
        for program in range(len(values)):
            for column in range(mixes.shape[1]):
                add_up(values, mixes, goals, sums, errors, scale, program, column, errors.size > 0)

    return plain_kernel(named(sum_losses, loss_key(loss)))


class Rowwise:
    """An `evaluator`'s rows, ready for scoring row by row and for fitting. The rest is as for `Cases`."""

    def __init__(
        self, evaluator: Evaluator, weights: Floats | None, objective: Objective, spreads: Spreads
    ) -> None:
        self.wanted, self.rows = evaluator.wanted, evaluator.rows
        self.weights, self.objective, self.spreads = weights, objective, spreads
        self._raw = Evaluator.of_table(evaluator.language, evaluator.table, evaluator.backend)
        self._weighted = padded([*self.wanted, np.ones(self.rows) if weights is None else weights], self.rows)
        exponent = math.frexp(np.abs(self.wanted).max())[1]
        # What brings y near 1, if its squares could otherwise overflow or vanish.
        self.scale = 2.0 ** -max(exponent, -1000) if objective.metric.power and abs(exponent) > 100 else 1.0

    @functools.cached_property
    def _scaled_goals(self) -> Floats:
        return goals_of(self.wanted * np.float64(self.scale), self.weights)

    @functools.cached_property
    def _padded_inputs(self) -> Floats:
        return padded(self._raw.inputs, self.rows)

    def to_fit(self, mixed: bool) -> Rows:
        """Return the rows for `fitting`. A mix that is fitted to them must be divided by `scale`."""
        goals = self._scaled_goals if mixed or self.scale == 1 else goals_of(self.wanted, self.weights)
        return Rows(self._padded_inputs, goals)

    def _blocks(self, programs: Programs, outputs: int) -> Iterator[tuple[slice, Floats]]:
        size = max(1, _VALUES_IN_A_BLOCK // (self.rows * outputs))
        for first in range(0, len(programs), size):
            values = self._raw.padded_values(programs[first : first + size], outputs)
            yield slice(first, first + size), np.ascontiguousarray(values, float)

    def _by_numpy(self, values: Floats, mix: Floats, keeping: bool) -> tuple[float, Floats | float]:
        """Return the weighted mean of a loss that is not pointwise, and its value on each row."""
        terms = values[:, : self.rows].reshape(len(mix), -1, self.rows)
        predicted = mix[:, :1] + (mix[:, 1:, None] * terms).sum(axis=1)
        if not np.isfinite(predicted).all():
            return math.nan, math.inf
        assert self.objective.by_numpy
        losses = self.objective.by_numpy(self.wanted.astype(float), predicted)
        if not losses.ndim and (keeping or self.weights is not None):
            raise InputError(
                "row_weights and errors need a loss that gives a value for each row, not their mean"
            )
        return float(np.average(losses, weights=self.weights)), np.where(np.isnan(losses), np.inf, losses)

    @np.errstate(all="ignore")
    def score(self, programs: Programs, terms: int, mixed: bool, keeping: bool) -> Scores:
        """Score programs with `terms` outputs for each column of y, as `Cases.score` describes."""
        columns, count = len(self.wanted), len(programs)
        metric, smooth, by_numpy, _ = self.objective
        mixes, sums = np.ones((count, columns, 1 + terms)), np.empty((count, columns))
        errors = np.empty((count, 1 if by_numpy else columns, self._weighted.shape[1] * keeping))
        mixes[:, :, 0] = 0

        def finish(
            values: Floats, mixes: Floats, sums: Floats, errors: Floats, first: int, last: int
        ) -> None:
            part = slice(first, last)
            if mixed:
                fit_mixes(smooth, values[part], self._scaled_goals, mixes[part])
                mixes[part] /= self.scale
            if not by_numpy:
                sum_losses = _summing(metric.loss)
                sum_losses(values[part], mixes[part], self._weighted, self.scale, sums[part], errors[part])

        for part, values in self._blocks(programs, columns * terms):
            work = functools.partial(finish, values, mixes[part], sums[part], errors[part])
            spread(work, len(values), values.size * _SECONDS_PER_VALUE)
            for place, each in enumerate(values if by_numpy else (), part.start):
                sums[place], losses = self._by_numpy(each, mixes[place], keeping)
                errors[place, :, : self.rows] = losses if keeping else 0
        total = columns * (self.rows if self.weights is None else self.weights.sum())
        if by_numpy:
            found = metric.finish(sums[:, 0], 1)
        else:
            found = from_sums(metric, sums, total, self.scale, self.spreads)
        for _ in range(metric.power if self.scale != 1 else 0):
            errors /= self.scale
        kept = errors[:, :, : self.rows].reshape(count, -1) if keeping else None
        return Scores(found.tolist(), mixes if mixed else None, kept)
