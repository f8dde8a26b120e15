"""One set of a regression's rows: those that it trains on, a sample of them, or the held-out ones."""

import functools
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.evaluator import Evaluator
from ..language.language import Language
from ..primitives.columns import Table
from ..programs.program import Program
from .errors import metric_values
from .losses import Objective

if TYPE_CHECKING:
    from .rowwise import Rowwise


class Scores(NamedTuple):
    """For each program: its metric, and any `(columns, 1 + terms)` mix and any errors."""

    values: Sequence[float]
    mixes: NDArray[np.float64] | None = None
    errors: NDArray[np.float64] | None = None


class Cases:
    """Some rows of a regression. `wanted` is `(columns, rows)`, and any `weights` are positive.

    `spreads` are the variances of y, for R².
    """

    def __init__(
        self,
        language: Language,
        points: Table,
        wanted: NDArray[Any],
        weights: NDArray[np.float64] | None,
        objective: Objective,
        backend: str,
        spreads: Sequence[Decimal] = (),
    ) -> None:
        self.language, self.weights, self.objective = language, weights, objective
        self.evaluator = Evaluator.of_table(language, points, backend, objective.metric.loss, list(wanted))
        self.points, self.wanted = self.evaluator.table, self.evaluator.wanted
        self.rows, self.spreads = self.evaluator.rows, spreads

    def some(self, rows: NDArray[np.int64]) -> "Cases":
        """Return those rows alone. R² stays relative to the spread of all."""
        return Cases(
            self.language,
            self.points.take(rows),
            self.wanted[:, rows],
            None if self.weights is None else self.weights[rows],
            self.objective,
            self.evaluator.backend,
            self.spreads,
        )

    @functools.cached_property
    def rowwise(self) -> "Rowwise":
        # A plain regression need not wait for the fitting code to load.
        from .rowwise import Rowwise

        return Rowwise(self)

    def score(self, programs: Sequence[Program], terms: int, mixed: bool, keeping: bool) -> Scores:
        """Score programs with `terms` outputs for each column of y. `keeping` asks for the rows' errors."""
        if mixed or keeping or self.objective.by_numpy or self.weights is not None:
            return self.rowwise.score(programs, terms, mixed, keeping)
        return Scores(
            metric_values(self.evaluator, programs, len(self.wanted), self.objective.metric, self.spreads)
        )
