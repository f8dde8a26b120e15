"""Summing the errors of a program's outputs, however large or small they are."""

import math
from collections.abc import Callable, Sequence
from decimal import Context, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.chunks import Loss
from ..backends.evaluator import Evaluator
from ..language.builtin import Value
from ..programs.program import Program

# A sum outside these may have lost its terms, and is made again with the errors scaled.
_SMALL, _LARGE, _SHIFT = 1e-250, 1e250, 2.0**600


def squared_error(value: Value, wanted: Value, scale: Value) -> Value:
    return np.square((value - wanted) * scale)


def absolute_error(value: Value, wanted: Value, scale: Value) -> Value:
    return abs(value - wanted) * scale


def wrong_bit(value: Value, wanted: Value, scale: Value) -> Value:
    # The last term is 0, or NaN for a value that is not finite.
    return ((value > 0.5) ^ (wanted > 0.5)).astype(value.dtype) + (value - value)


def _root(value: Any) -> Any:
    return value.sqrt() if isinstance(value, Decimal) else np.sqrt(value)


class Metric(NamedTuple):
    loss: Loss
    # The loss grows as the scale to this power.
    power: int
    # From the sum of the losses, each divided by its output's spread, and the number of values.
    finish: Callable[[Any, int], Any]
    weight: float = -1.0


METRICS = {
    "mse": Metric(squared_error, 2, lambda total, count: total / count),
    "rmse": Metric(squared_error, 2, lambda total, count: _root(total / count)),
    "mae": Metric(absolute_error, 1, lambda total, count: total / count),
    "r2": Metric(squared_error, 2, lambda total, count: 1 - total / count, 1.0),
    "wrong_bits": Metric(wrong_bit, 0, lambda total, count: total),
}


def variance(column: NDArray[Any]) -> Decimal:
    """Return it as a Decimal, which no square can overflow."""
    exponent = math.frexp(np.abs(column).max())[1]
    with localcontext(Context(prec=60)):
        return Decimal(np.ldexp(column.astype(float), -exponent).var()) * Decimal(4) ** exponent


def metric_values(
    evaluator: Evaluator,
    programs: Sequence[Program],
    outputs: int,
    metric: Metric,
    spreads: Sequence[Decimal] = (),
) -> list[float]:
    """Return the metric of each program; NaN or an infinity where an output is not finite."""
    table, count = evaluator.sums(programs, outputs), evaluator.rows * outputs
    divisors = [float(each) for each in spreads] or [1.0] * outputs
    is_usual = all(_SMALL < each < _LARGE for each in divisors)
    sums, values = table.tolist(), [math.nan] * len(programs)
    if is_usual:
        with np.errstate(over="ignore", invalid="ignore"):
            values = metric.finish(np.add.accumulate(table / divisors, axis=1)[:, -1], count).tolist()
    is_rare = ((table < _SMALL) | (table > _LARGE)).any(axis=1) | (not is_usual)
    rare = np.flatnonzero(is_rare).tolist() if metric.power else []
    if not rare:
        return values
    with localcontext(Context(prec=60, traps=[])):
        exact = {place: list(map(Decimal, sums[place])) for place in rare}
        for scale, is_lost in ((_SHIFT, _SMALL.__gt__), (1 / _SHIFT, math.isinf)):
            places = [place for place in rare if any(map(is_lost, sums[place]))]
            for place, row in zip(
                places, evaluator.sums([programs[p] for p in places], outputs, scale), strict=True
            ):
                for output in range(outputs):
                    if is_lost(sums[place][output]):
                        exact[place][output] = Decimal(row[output]) / Decimal(scale) ** metric.power
        for place, row in exact.items():
            total = sum(map(Decimal.__truediv__, row, spreads or [Decimal(1)] * outputs), Decimal(0))
            values[place] = float(metric.finish(total, count))
    return values
