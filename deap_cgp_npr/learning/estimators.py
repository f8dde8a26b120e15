"""scikit-learn's estimators, which are `find_formulas` on a `Regression`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
from deap import gp
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit, softmax

from ..errors import InputError, check_whole
from ..fitting.normal import Floats
from ..language.language import Language
from ..models.model import Model
from ..primitives.meaning import OF_FLOATS, needs_whole_columns
from ..problems.data import as_weights, check_numbers
from ..problems.regression import Regression
from ..programs.merge import merge
from .budget import Deadline, deadline
from .search import MAX_SIZE, Findings, FrontMember, find_formulas
from .tables import SearchTable, check_labels, check_no_text, in_blocks, set_for, with_text_labels

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("the estimators need scikit-learn; install deap_cgp_npr[sklearn]") from error

PRIMITIVES = ("add", "sub", "mul", "div", "sin", "cos", "exp", "log", "sqrt", "square")
_FLOATS = [np.float64, np.float32]
_PARAMETERS = """

    - `primitives`: names from the `arithmetic` language, to which `add` and `mul` are added; or a
      `gp.PrimitiveSet` with an input for each column.
    - `max_seconds`: the time that `fit` may take, but for compiling on first use.
    - `max_evaluations`: how many formulas it may try. With neither limit it ends after 200,000 that bring
      nothing clearly better, or a million in all. An exact fit ends it early.
    - `max_size`: the most operations, variables and constants in a formula.
    - `random_state`: fixes the result unless time runs out, whatever `n_jobs` is.
    - `n_jobs`: the number of threads; -1 is one for each core.

    After `fit`, `model_` is the chosen `Model`, `front_` lists `(size, loss, model)` from the smallest
    formula to the most accurate, and `n_evaluations_` counts the formulas tried. Set `model_` to another
    model of the front to predict with that.
    """


class _Estimator(BaseEstimator):
    def __init__(
        self,
        primitives: Iterable[str] | gp.PrimitiveSetTyped = PRIMITIVES,
        *,
        max_seconds: float | None = None,
        max_evaluations: int | None = None,
        max_size: int = MAX_SIZE,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.primitives = primitives
        self.max_seconds = max_seconds
        self.max_evaluations = max_evaluations
        self.max_size = max_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __setattr__(self, name: str, value: object) -> None:
        # A generator would be used up by the first fit.
        is_spent = name == "primitives" and isinstance(value, Iterator)
        super().__setattr__(name, tuple(cast(Iterator[str], value)) if is_spent else value)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _table(self, X: ArrayLike, reset: bool) -> Floats:
        check_no_text(X)
        table = validate_data(self, with_text_labels(X), dtype=_FLOATS, ensure_all_finite=False, reset=reset)
        check_numbers("X", X)
        return np.asarray(table)

    def _checked(
        self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None
    ) -> tuple[Floats, NDArray[Any], Floats]:
        # A fit that fails must not leave the last one's model with this one's columns.
        self.__dict__.pop("model_", None)
        if self.max_evaluations is not None:
            check_whole("max_evaluations", self.max_evaluations, 1)
        table, wanted = self._table(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(table, wanted)
        return (
            table,
            wanted,
            np.ones(len(wanted)) if weights is None else as_weights("sample_weight", weights, len(wanted)),
        )

    def _search(
        self,
        X: Floats,
        goals: Iterable[Floats],
        names: Sequence[str],
        weights: Floats,
        metric: str,
        limit: Deadline,
    ) -> None:
        """Find a formula for each of the named goals, with equal shares of the budget."""
        labels = list(getattr(self, "feature_names_in_", [f"x{place}" for place in range(X.shape[1])]))
        pset, self._places = set_for(PRIMITIVES if self.primitives is None else self.primitives, labels)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31, size=2))
        is_ordered = needs_whole_columns(Language.of(pset), OF_FLOATS)
        table, found = SearchTable(self._inputs(X), weights, is_ordered, limit.seconds / len(names)), []
        for done, goal in enumerate(goals):
            share = limit.left() / (len(names) - done)
            end = limit.spent() + share
            inputs, wanted, shares = table.for_goal(goal, random)
            problem = Regression(pset, inputs, wanted, metric, "cpu", row_weights=shares)
            findings = find_formulas(
                problem,
                max_seconds=self.max_seconds and max(end - limit.spent(), 1e-9),
                max_evaluations=self.max_evaluations and max(self.max_evaluations // len(names), 1),
                max_size=self.max_size,
                n_jobs=self.n_jobs,
                seed=int(random.integers(2**63)),
            )
            found.append(table.keep_finite(findings))
        has_names = hasattr(self, "feature_names_in_")
        columns = tuple(labels[place] for place in self._places) if has_names else problem.language.inputs
        self.model_, self.front_ = _side_by_side(found, tuple(names), columns)
        self.n_evaluations_ = sum(each.evaluations for each in found)

    def _inputs(self, X: Floats) -> Floats:
        return X if self._places == sorted(self._places) else X[:, self._places]

    def _values(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        table, model = self._inputs(self._table(X, reset=False)), self.model_
        return (
            model.predict(table)
            if needs_whole_columns(model.language, OF_FLOATS)
            else in_blocks(model, table)
        )


def _side_by_side(
    found: list[Findings], outputs: tuple[str, ...], columns: tuple[str, ...]
) -> tuple[Model, list[FrontMember]]:
    """Return the best model and the front, with an output for each of the searches."""

    def joined(models: list[Model]) -> Model:
        programs = [each.program for each in models]
        program = merge(programs, models[0].language) if len(models) > 1 else programs[0]
        return replace(models[0], program=program, outputs=outputs, columns=columns)

    def gain(rest: list[FrontMember]) -> float:
        return max(((rest[0].loss - to.loss) / (to.size - rest[0].size) for to in rest[1:]), default=-np.inf)

    fronts, front = [list(each.front) for each in found], []
    gains = list(map(gain, fronts))
    while True:
        firsts = [each[0] for each in fronts]
        loss = sum(each.loss for each in firsts) / len(firsts)
        front.append(
            FrontMember(sum(each.size for each in firsts), loss, joined([each.model for each in firsts]))
        )
        if max(gains) == -np.inf:
            return joined([each.best for each in found]), front
        # The output that can gain most for each added node takes its next formula.
        place = gains.index(max(gains))
        del fronts[place][0]
        gains[place] = gain(fronts[place])


class CGPRegressor(RegressorMixin, _Estimator):
    __doc__ = "Symbolic regression: finds a short formula for y, by least squares." + _PARAMETERS

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit `y` from the matrix or frame `X`. A `sample_weight` of 2 counts a row twice."""
        with deadline(self.max_seconds) as limit:
            table, wanted, weights = self._checked(X, y, sample_weight)
            check_numbers("y", y)
            name = getattr(y, "name", None)
            self._search(
                table, [wanted.astype(float)], ["y" if name is None else str(name)], weights, "mse", limit
            )
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the value of `model_` on each row of `X`."""
        return self._values(X)


class CGPClassifier(ClassifierMixin, _Estimator):
    __doc__ = (
        "Finds a formula for the log odds of the second of `classes_`, or with more than two classes, "
        "of each against the rest." + _PARAMETERS
    )

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the labels `y` from the matrix or frame `X`. A `sample_weight` of 2 counts a row twice."""
        with deadline(self.max_seconds) as limit:
            table, labels, weights = self._checked(X, y, sample_weight)
            check_labels(y, labels)
            check_classification_targets(labels)
            self.classes_, codes = np.unique(labels, return_inverse=True)
            if not np.ptp(codes[weights > 0]):
                raise InputError("y has only one class with any weight; give rows of at least two classes")
            targets = range(len(self.classes_) == 2, len(self.classes_))
            goals = ((codes == each).astype(float) for each in targets)
            self._search(table, goals, list(map(str, self.classes_[targets])), weights, "log_loss", limit)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the log odds for `X`, shaped `(rows,)` for two classes and otherwise `(rows, classes)`."""
        return np.nan_to_num(self._values(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's probability for `X`, shaped `(rows, classes)`."""
        odds = self.decision_function(X)
        return np.asarray(
            expit(np.stack([-odds, odds], axis=1)) if odds.ndim == 1 else softmax(log_expit(odds), axis=1)
        )

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        """Return the likeliest class of each row of `X`."""
        odds = self.decision_function(X)
        return np.asarray(self.classes_[(odds > 0).astype(int) if odds.ndim == 1 else odds.argmax(axis=1)])
