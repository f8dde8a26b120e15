"""Symbolic regression and truth tables."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import NDArray

from ..backends.chunks import Loss
from ..backends.evaluator import Evaluator
from ..cgp.lowering import INDIVIDUALS, lower_all, output_count
from ..errors import InputError, check_choice
from ..language.language import Language
from ..programs.program import Program
from .data import Table, as_points, as_table, check_finite
from .errors import METRICS, metric_values, variance
from .problem import Fitness, Problem


def _evaluator(
    language: Language, points: Table, backend: str, loss: Loss | None = None, wanted: Sequence[Any] = ()
) -> Evaluator:
    columns, kinds = points
    return Evaluator(language, list(columns), columns.shape[1:], columns.dtype, backend, loss, wanted, kinds)


class Regression(Problem):
    """Fit `y`, shaped `(rows,)` or `(rows, outputs)`, from `X`, shaped `(rows, inputs)`.

    `metric` is `mse`, `rmse`, `mae` or `wrong_bits`, to minimise, or `r2`, to maximise; `.weights`
    says which. A program whose error is not finite gets the worst fitness, an infinity.
    Programs run in float32 on float32 `X`, and otherwise in float64. Errors are always float64.
    """

    __slots__ = ("_evaluator", "_spreads", "metric")

    def __init__(
        self, pset: gp.PrimitiveSetTyped, X: Any, y: Any, metric: str = "rmse", backend: str = "auto"
    ) -> None:
        check_choice("metric", metric, METRICS)
        wanted = as_table("y", y).columns
        Problem.__init__(self, pset, (METRICS[metric].weight,), max(1, len(wanted)))
        points = as_points(X, self.language.inputs)
        if points.columns.shape[1] != wanted.shape[1] or not wanted.size:
            raise InputError(
                f"X has {points.columns.shape[1]} rows and y has {wanted.shape[1]}; give both the same "
                "number, at least 1"
            )
        check_finite("X", points.columns.T)
        check_finite("y", wanted.T)
        if metric == "wrong_bits" and not np.isin(wanted, (0, 1)).all():
            raise InputError("wrong_bits needs y to hold only 0 and 1; use another metric for other values")
        if metric == "r2" and (wanted == wanted[:, :1]).all(axis=1).any():
            raise InputError("r2 is undefined where y is constant; use mse, rmse or mae")
        self.metric = metric
        self._evaluator = _evaluator(self.language, points, backend, METRICS[metric].loss, list(wanted))
        self._spreads = list(map(variance, wanted)) if metric == "r2" else []

    @property
    def plain_evaluator(self) -> Evaluator | None:
        """The evaluator, if a fitness is only the metric of its outputs. The compiled loop needs that."""
        return self._evaluator

    def score(self, programs: Sequence[Program]) -> list[Fitness]:
        metric = METRICS[self.metric]
        values = metric_values(self._evaluator, programs, self.outputs, metric, self._spreads)
        return self._or_worst(values, metric.weight)

    def _initializer(self) -> Callable[..., None]:
        data = self._evaluator
        return functools.partial(
            Regression.__init__,
            pset=self.pset,
            X=Table(data.inputs, data.kinds),
            y=data.wanted.T,
            metric=self.metric,
            backend=data.backend,
        )


def evaluate(
    individuals: Iterable[Any], pset: gp.PrimitiveSetTyped, X: Any, backend: str = "auto"
) -> NDArray[Any]:
    """Return the raw outputs of genomes, trees or programs, shaped `(individuals, rows, outputs)`.

    `X` is `(rows, inputs)`. float32 data is computed in float32, and anything else in float64.
    """
    if isinstance(individuals, (*INDIVIDUALS, bytes)):
        raise InputError("evaluate takes a list of individuals; wrap a single one as [individual]")
    language, batch = Language.of(pset), list(individuals)
    outputs = output_count(batch[0], language) if batch else 1
    programs = lower_all(batch, language, outputs)
    return (
        _evaluator(language, as_points(X, language.inputs), backend)
        .values(programs, outputs)
        .transpose(0, 2, 1)
    )
