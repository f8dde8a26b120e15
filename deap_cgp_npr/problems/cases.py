"""One set of a regression's rows: those that it trains on, a sample of them, or the held-out ones."""

import functools
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ..backends.evaluator import Evaluator
from ..language.language import Language
from ..primitives.columns import Table
from ..programs.program import Floats, Longs, Programs
from .errors import Scores, Spreads, metric_values
from .losses import Objective

if TYPE_CHECKING:
    from .rowwise import Rowwise


class Cases:
    """Some rows of a regression. `wanted` is `(columns, rows)`, and any `weights` are positive.

    `spreads` are the variances of y, for R².
    """

    def __init__(
        self,
        language: Language,
        points: Table,
        wanted: NDArray[Any],
        weights: Floats | None,
        objective: Objective,
        backend: str,
        spreads: Spreads = (),
    ) -> None:
        self.language, self.weights, self.objective = language, weights, objective
        self.evaluator = Evaluator.of_table(language, points, backend, objective.metric.loss, list(wanted))
        self.points, self.wanted = self.evaluator.table, self.evaluator.wanted
        self.rows, self.spreads = self.evaluator.rows, spreads

    def some(self, rows: Longs) -> Cases:
        """Return the Cases of only those rows. R² stays relative to the spread of all."""
        points, wanted, backend = self.points.take(rows), self.wanted[:, rows], self.evaluator.backend
        weights = None if self.weights is None else self.weights[rows]
        return Cases(self.language, points, wanted, weights, self.objective, backend, self.spreads)

    @functools.cached_property
    def rowwise(self) -> Rowwise:
        # A plain regression need not wait for the fitting code to load.
        from .rowwise import Rowwise

        return Rowwise(self.evaluator, self.weights, self.objective, self.spreads)

    def score(self, programs: Programs, terms: int, mixed: bool, keeping: bool) -> Scores:
        """Score programs with `terms` outputs for each column of y. `keeping` asks for the rows' errors."""
        if mixed or keeping or self.objective.by_numpy or self.weights is not None:
            return self.rowwise.score(programs, terms, mixed, keeping)
        metric = self.objective.metric
        return Scores(metric_values(self.evaluator, programs, len(self.wanted), metric, self.spreads))
