"""Summing the errors of a program's outputs, however large or small they are."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.chunks import LARGE_SUM, SMALL_SUM, Loss
from ..backends.evaluator import Evaluator
from ..language.builtin import Value
from ..programs.program import Program

_SHIFT = 2.0**600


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


def _root(value: Any) -> Any:
    return value.sqrt() if isinstance(value, Decimal) else np.sqrt(value)


class Metric(NamedTuple):
    loss: Loss
    # The loss grows as the scale to this power.
    power: int
    # From the sum of the losses, each divided by its output's spread, and the number of values.
    finish: Callable[[Any, Any], Any]
    weight: float = -1.0


METRICS = {
    "mse": Metric(squared_error, 2, lambda total, count: total / count),
    "rmse": Metric(squared_error, 2, lambda total, count: _root(total / count)),
    "mae": Metric(absolute_error, 1, lambda total, count: total / count),
    "r2": Metric(squared_error, 2, lambda total, count: 1 - total / count, 1.0),
    "wrong_bits": Metric(wrong_bit, 0, lambda total, count: total),
    "accuracy": Metric(wrong_sign, 0, lambda total, count: 1 - total / count, 1.0),
    "log_loss": Metric(logistic_loss, 0, lambda total, count: total / count),
}


def variance(column: NDArray[Any], weights: NDArray[Any] | None = None) -> Decimal:
    """Return it as a Decimal, which no square can overflow."""
    exponent = math.frexp(np.abs(column).max())[1]
    scaled = np.ldexp(column.astype(float), -exponent)
    deviations = scaled - np.average(scaled, weights=weights)
    with localcontext(Context(prec=60)):
        return Decimal(np.average(deviations**2, weights=weights)) * Decimal(4) ** exponent


def _unscaled(metric: Metric, sums: Iterable[Decimal], count: float, spreads: Sequence[Decimal]) -> float:
    total = sum(map(Decimal.__truediv__, sums, spreads or itertools.repeat(Decimal(1))), Decimal(0))
    return float(metric.finish(total, Decimal(count)))


def from_sums(
    metric: Metric, sums: NDArray[Any], count: float, scale: float, spreads: Sequence[Decimal]
) -> NDArray[Any]:
    """Return the metric of each row of `(programs, outputs)` sums, whose loss was given that scale."""
    if scale == 1:
        totals = np.add.accumulate(sums / ([float(each) for each in spreads] or 1.0), axis=1)[:, -1]
        return np.asarray(metric.finish(totals, count))
    with localcontext(Context(prec=60, traps=[])):
        factor = Decimal(scale) ** metric.power
        return np.array(
            [_unscaled(metric, (Decimal(each) / factor for each in row), count, spreads) for row in sums]
        )


def metric_values(
    evaluator: Evaluator,
    programs: Sequence[Program],
    outputs: int,
    metric: Metric,
    spreads: Sequence[Decimal] = (),
) -> list[float]:
    """Return the metric of each program; NaN or an infinity where an output is not finite."""
    table, count = evaluator.sums(programs, outputs), evaluator.rows * outputs
    is_usual = all(SMALL_SUM < float(each) < LARGE_SUM for each in spreads)
    sums, values = table.tolist(), [math.nan] * len(programs)
    if is_usual:
        with np.errstate(over="ignore", invalid="ignore"):
            values = from_sums(metric, table, count, 1.0, spreads).tolist()
    is_rare = ((table < SMALL_SUM) | (table > LARGE_SUM)).any(axis=1) | (not is_usual)
    rare = np.flatnonzero(is_rare).tolist() if metric.power else []
    if not rare:
        return values
    with localcontext(Context(prec=60, traps=[])):
        exact = {place: list(map(Decimal, sums[place])) for place in rare}
        for scale, is_lost in ((_SHIFT, SMALL_SUM.__gt__), (1 / _SHIFT, math.isinf)):
            places = [place for place in rare if any(map(is_lost, sums[place]))]
            for place, row in zip(
                places, evaluator.sums([programs[p] for p in places], outputs, scale), strict=True
            ):
                for output in range(outputs):
                    if is_lost(sums[place][output]):
                        exact[place][output] = Decimal(row[output]) / Decimal(scale) ** metric.power
        for place, row in exact.items():
            values[place] = _unscaled(metric, row, count, spreads)
    return values
