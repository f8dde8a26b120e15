"""Summing the errors of a program's outputs, however large or small they are."""

import itertools
import math
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.chunks import LARGE_SUM, SMALL_SUM, Loss
from ..backends.evaluator import Evaluator
from ..language.builtin import Value
from ..programs.program import Programs

_SHIFT = 2.0**600
# The variance of each column of y, for R²; none for the other metrics.
Spreads = Sequence[Decimal]


def squared_error(value: Value, wanted: Value, scale: Value) -> Value:
    return np.square((value - wanted) * scale)


def absolute_error(value: Value, wanted: Value, scale: Value) -> Value:
    return abs(value - wanted) * scale


def wrong_bit(value: Value, wanted: Value, scale: Value) -> Value:
    # The last term is 0, or NaN for a value that is not finite.
    return ((value > 0.5) ^ (wanted > 0.5)).astype(value.dtype) + (value - value)


def wrong_sign(value: Value, wanted: Value, scale: Value) -> Value:
    return ((value > 0) ^ (wanted > 0.5)).astype(value.dtype) + (value - value)


def logistic_loss(value: Value, wanted: Value, scale: Value) -> Value:
    against = np.where(wanted > 0.5, -value, value)
    return np.logaddexp(against, 0.0 * against)


class Metric(NamedTuple):
    """A pointwise `loss`, and the steps from its sum to a score."""

    loss: Loss
    # The loss grows as the scale to this power.
    power: int
    is_mean: bool = True
    takes_root: bool = False
    # Whether it is 1 less the rest, and so to be maximised.
    from_one: bool = False

    @property
    def weight(self) -> float:
        return 1.0 if self.from_one else -1.0

    def finish(self, total: Any, count: Any) -> Any:
        """Return the metric, given the `total` of `count` losses, each divided by its output's spread."""
        value = total / count if self.is_mean else total
        if self.takes_root:
            return value.sqrt() if isinstance(value, Decimal) else np.sqrt(value)
        return 1 - value if self.from_one else value


class Scores(NamedTuple):
    """For each program: its metric, and any `(columns, 1 + terms)` mix and any errors."""

    values: Sequence[float]
    mixes: NDArray[np.float64] | None = None
    errors: NDArray[np.float64] | None = None


METRICS = {
    "mse": Metric(squared_error, 2),
    "rmse": Metric(squared_error, 2, takes_root=True),
    "mae": Metric(absolute_error, 1),
    "r2": Metric(squared_error, 2, from_one=True),
    "wrong_bits": Metric(wrong_bit, 0, is_mean=False),
    "accuracy": Metric(wrong_sign, 0, from_one=True),
    "log_loss": Metric(logistic_loss, 0),
}


def variance(column: NDArray[Any], weights: NDArray[Any] | None = None) -> Decimal:
    """Return the column's weighted variance as a Decimal, which no square can overflow."""
    exponent = math.frexp(np.abs(column).max())[1]
    scaled = np.ldexp(column.astype(float), -exponent)
    deviations = scaled - np.average(scaled, weights=weights)
    with localcontext(Context(prec=60)):
        return Decimal(np.average(deviations**2, weights=weights)) * Decimal(4) ** exponent


def _unscaled(metric: Metric, sums: Iterable[Decimal], count: float, spreads: Spreads) -> float:
    total = sum(
        map(Decimal.__truediv__, sums, spreads or itertools.repeat(Decimal(1)), strict=False), Decimal(0)
    )
    return float(metric.finish(total, Decimal(count)))


def from_sums(
    metric: Metric, sums: NDArray[Any], count: float, scale: float, spreads: Spreads
) -> NDArray[Any]:
    """Return the metric of each row of `(programs, outputs)` sums, whose loss was given that scale."""
    if scale == 1:
        shares = sums / [float(each) for each in spreads] if spreads else sums
        totals = np.add.accumulate(shares, axis=1)[:, -1]
        return np.asarray(metric.finish(totals, count))
    with localcontext(Context(prec=60, traps=[])):
        factor = Decimal(scale) ** metric.power
        unscaled = ([Decimal(each) / factor for each in row] for row in sums)
        return np.array([_unscaled(metric, row, count, spreads) for row in unscaled])


def metric_values(
    evaluator: Evaluator, programs: Programs, outputs: int, metric: Metric, spreads: Spreads = ()
) -> list[float]:
    """Return the metric of each program; NaN or an infinity where an output is not finite."""
    table, count = evaluator.sums(programs, outputs), evaluator.rows * outputs
    is_usual = all(SMALL_SUM < float(each) < LARGE_SUM for each in spreads)
    values = [math.nan] * len(programs)
    if is_usual:
        with np.errstate(over="ignore", invalid="ignore"):
            values = from_sums(metric, table, count, 1.0, spreads).tolist()
    if not metric.power:
        return values
    is_rare = (table < SMALL_SUM) | (table > LARGE_SUM)
    if is_usual and not np.count_nonzero(is_rare):
        return values
    sums, rare = table.tolist(), np.flatnonzero(is_rare.any(axis=1) | (not is_usual)).tolist()
    with localcontext(Context(prec=60, traps=[])):
        exact = {place: list(map(Decimal, sums[place])) for place in rare}
        for scale, is_lost in ((_SHIFT, SMALL_SUM.__gt__), (1 / _SHIFT, math.isinf)):
            places = [place for place in rare if any(map(is_lost, sums[place]))]
            rescaled = evaluator.sums([programs[place] for place in places], outputs, scale)
            for place, row in zip(places, rescaled, strict=True):
                for output in range(outputs):
                    if is_lost(sums[place][output]):
                        exact[place][output] = Decimal(row[output]) / Decimal(scale) ** metric.power
        for place, row in exact.items():
            values[place] = _unscaled(metric, row, count, spreads)
    return values
