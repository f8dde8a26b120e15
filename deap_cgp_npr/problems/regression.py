"""Symbolic regression and truth tables."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from deap import gp
from numpy.typing import NDArray

from ..backends.chunks import Loss
from ..backends.evaluator import Evaluator
from ..cgp.lowering import INDIVIDUALS, lower_all, output_count
from ..errors import InputError, check_choice
from ..language.builtin import Value
from ..language.language import Language
from ..programs.program import Program
from .data import as_matrix, as_points, check_finite
from .problem import Fitness, Problem


def squared_error(value: Value, wanted: Value) -> Value:
    return np.square(value - wanted)


def absolute_error(value: Value, wanted: Value) -> Value:
    return abs(value - wanted)


def wrong_bit(value: Value, wanted: Value) -> Value:
    # The last term is 0, or NaN for a value that is not finite.
    return ((value > 0.5) ^ (wanted > 0.5)).astype(value.dtype) + (value - value)


class Metric(NamedTuple):
    loss: Loss
    # From the sum of the losses, each divided by its output's `spread`, and the number of values.
    finish: Callable[[float, int], float]
    weight: float = -1.0


METRICS = {
    "mse": Metric(squared_error, lambda total, count: total / count),
    "rmse": Metric(squared_error, lambda total, count: math.sqrt(total / count)),
    "mae": Metric(absolute_error, lambda total, count: total / count),
    "r2": Metric(squared_error, lambda total, count: 1 - total / count, 1.0),
    "wrong_bits": Metric(wrong_bit, lambda total, count: total),
}


class Regression(Problem):
    """Fit `y`, shaped `(rows,)` or `(rows, outputs)`, from `X`, shaped `(rows, inputs)`.

    `metric` is `mse`, `rmse`, `mae` or `wrong_bits`, to minimise, or `r2`, to maximise; `.weights`
    says which. A program whose error is not finite gets the worst fitness, an infinity.
    float32 `X` is computed in float32, and anything else in float64.
    """

    __slots__ = ("_evaluator", "_spreads", "metric")

    def __init__(
        self, pset: gp.PrimitiveSetTyped, X: Any, y: Any, metric: str = "rmse", backend: str = "auto"
    ) -> None:
        check_choice("metric", metric, METRICS)
        language = Language.of(pset)
        points = as_points(X, language.inputs)
        with np.errstate(over="ignore"):
            wanted = as_matrix("y", y).astype(points.dtype, copy=False)
        if len(points) != len(wanted) or not wanted.size:
            raise InputError(
                f"X has {len(points)} rows and y has {len(wanted)}; give both the same number, at least 1"
            )
        check_finite("X", points)
        check_finite("y", wanted)
        if metric == "wrong_bits" and not np.isin(wanted, (0, 1)).all():
            raise InputError("wrong_bits needs y to hold only 0 and 1; use another metric for other values")
        super().__init__(language, wanted.shape[1], (METRICS[metric].weight,))
        self.metric = metric
        self._evaluator = Evaluator(
            language,
            list(points.T),
            (len(points),),
            points.dtype,
            backend,
            METRICS[metric].loss,
            list(wanted.T),
        )
        self._spreads = None
        if metric == "r2":
            columns = self._evaluator.wanted
            if (columns == columns[:, :1]).all(axis=1).any():
                raise InputError("r2 is undefined where y is constant; use mse, rmse or mae")
            self._spreads = columns.var(axis=1, dtype=np.float64)

    def score(self, programs: Sequence[Program]) -> list[Fitness]:
        sums = self._evaluator.run(programs, self.outputs)
        if self._spreads is not None:
            with np.errstate(over="ignore"):
                sums = sums / self._spreads
        _, finish, weight = METRICS[self.metric]
        count = self._evaluator.rows * self.outputs
        values = [finish(sum(row), count) for row in sums.tolist()]
        return [(value if math.isfinite(value) else -weight * math.inf,) for value in values]

    def _rebuilder(self) -> Callable[[], Problem]:
        data = self._evaluator
        return functools.partial(
            Regression, self.language.pset, data.inputs.T, data.wanted.T, self.metric, data.backend
        )


def evaluate(
    individuals: Iterable[Any], pset: gp.PrimitiveSetTyped, X: Any, backend: str = "auto"
) -> NDArray[Any]:
    """Return the raw outputs of genomes or trees, shaped `(individuals, rows, outputs)`.

    `X` is `(rows, inputs)`. float32 data is computed in float32, and anything else in float64.
    """
    if isinstance(individuals, INDIVIDUALS):
        raise InputError("evaluate takes a list of individuals; wrap a single one as [individual]")
    language, batch = Language.of(pset), list(individuals)
    outputs = output_count(batch[0]) if batch else 1
    programs = lower_all(batch, language, outputs)
    points = as_points(X, language.inputs)
    evaluator = Evaluator(language, list(points.T), (len(points),), points.dtype, backend)
    return evaluator.run(programs, outputs).transpose(0, 2, 1)
