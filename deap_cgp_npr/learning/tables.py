"""What an estimator does to a table before the search: naming its columns, and keeping its rows few."""

from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..fitting.normal import Floats
from ..language.sets import primitive_set
from ..models.model import Model, identifiers
from ..primitives.columns import FLOAT64, Table
from .intervals import Box, is_finite_in
from .sampling import Sampler, extreme_rows
from .search import Findings
from .task import JUDGED_ROWS

# More rows than this would hardly change the few constants of a formula.
_MOST_ROWS, _MOST_VALUES = 100_000, 2_500_000
_MOST_ROWS_TO_MERGE, _VALUES_IN_A_BLOCK = 20_000, 2**20
# A short search gets fewer rows, or it would spend all its time on its first and last fits.
_ROWS_A_SECOND, _LEAST_ROWS = 50_000, 512
_MISSING = ("None", "nan", "<NA>")


def with_text_labels(X: ArrayLike) -> ArrayLike:
    """Return a pandas frame with a distinct string for each label, which scikit-learn needs."""
    if not hasattr(X, "set_axis") or not hasattr(X, "columns"):
        return X
    given = list(X.columns)
    if all(isinstance(label, Integral) and int(label) == place for place, label in enumerate(given)):
        return X
    labels, seen, taken = [], Counter[str](), set(map(str, given))
    for label in map(str, given):
        seen[label] += 1
        while seen[label] > 1 and f"{label}.{seen[label] - 1}" in taken:
            seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label}.{seen[label] - 1}")
    return X.set_axis(labels, axis=1)


def check_no_text(X: ArrayLike) -> None:
    """Name the column, which scikit-learn's own message does not."""
    for label, column in X.items() if hasattr(X, "columns") and hasattr(X, "items") else ():
        if column.dtype.kind in "OSUmM":
            try:
                if column.dtype.kind in "mM":
                    raise ValueError("it holds times")
                column.astype(float)
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"the column {label!r} does not hold numbers ({error}); "
                    "drop it, or encode it, as with OneHotEncoder"
                ) from None


def set_for(
    primitives: Iterable[str] | gp.PrimitiveSetTyped, labels: list[str]
) -> tuple[gp.PrimitiveSetTyped, list[int]]:
    """Return the primitive set, and for each of its inputs the place of its column."""
    if isinstance(primitives, gp.PrimitiveSetTyped):
        if len(primitives.arguments) != len(labels):
            raise InputError(
                f"primitives has {len(primitives.arguments)} input(s) and X has {len(labels)} column(s); "
                "give it one for each"
            )
        by_name = sorted(primitives.arguments) == sorted(labels)
        return primitives, list(map(labels.index, primitives.arguments) if by_name else range(len(labels)))
    if isinstance(primitives, str) or not isinstance(primitives, Iterable):
        raise InputError(
            f"primitives is {primitives!r}; give names, such as ['add', 'mul', 'sin'], or a gp.PrimitiveSet"
        )
    # In one order, so that the same primitives are compiled once, and a Python set gives a repeatable run.
    names = sorted({"add", "mul", *primitives}, key=str)
    taken = [*names, *(f"ARG{place}" for place in range(len(labels)))]
    return primitive_set("arithmetic", identifiers(labels, taken), names), list(range(len(labels)))


def check_labels(given: ArrayLike, labels: NDArray[Any]) -> None:
    """Refuse a class label that is masked or missing."""
    is_missing = np.ravel(getattr(given, "recordmask", False)) | np.zeros(len(labels), bool)
    if labels.dtype.kind == "f":
        is_missing |= ~np.isfinite(labels)
    elif labels.dtype == object:
        is_missing |= [not isinstance(each, str) and str(each) in _MISSING for each in labels]
    if is_missing.any():
        raise InputError(f"y has no label in row {is_missing.argmax()}; drop or fill such rows")


class SearchTable:
    """The rows of `X` that a search gets, which has so many `seconds` for each of its goals."""

    def __init__(self, X: NDArray[np.floating], weights: Floats, is_ordered: bool, seconds: float) -> None:
        """`is_ordered` says that some primitive reads other rows than its own."""
        self._X, self._rows, self._is_ordered = X, np.flatnonzero(weights), is_ordered
        self._weights = weights[self._rows]
        most = max(JUDGED_ROWS, min(_MOST_ROWS, _MOST_VALUES // X.shape[1]))
        self._most = int(min(most, max(_LEAST_ROWS, seconds * _ROWS_A_SECOND)))
        self.is_sampled = len(self._rows) > self._most
        self._counted = X if len(self._rows) == len(X) else X[self._rows]
        # With these, a sample spans the same box as all the rows.
        self._extremes = extreme_rows(self._counted.T) if self.is_sampled else []

    def for_goal(self, y: Floats, random: np.random.Generator) -> tuple[Table, Floats, Floats]:
        """Return X, y and weights that stand for all the rows.

        A huge table is sampled. Equal rows of a small one become one, and are sorted, so a weight of 2
        is the same as a row given twice, wherever it stands.
        """
        X, rows, weights = self._X, self._rows, self._weights
        if self.is_sampled:
            picks, shares = Sampler(y[rows], weights).draw(random, self._most, self._extremes)
            order = np.argsort(picks)
            rows, weights = rows[picks[order]], shares[order]
        dtypes = (FLOAT64,) * X.shape[1]
        if self._is_ordered:
            return Table(X.T.astype(float), dtypes).keeping_whole().take(rows), y[rows], weights
        if len(rows) <= _MOST_ROWS_TO_MERGE:
            table = np.ascontiguousarray(np.column_stack([X[rows], y[rows]]))
            _, firsts, kinds = np.unique(
                table.view(f"V{table[0].nbytes}")[:, 0], return_index=True, return_inverse=True
            )
            rows, weights = rows[firsts], np.bincount(kinds, weights).astype(float)
        return Table(np.ascontiguousarray(X[rows].T, float), dtypes), y[rows], weights

    def values(self, model: Model) -> Floats:
        """Return a model's values on all the rows that count."""
        if self._is_ordered:
            return model.predict(self._X)[self._rows]
        return in_blocks(model, self._counted)

    def keep_finite(self, found: Findings) -> Findings:
        """Return the findings without the formulas that fail on a row that the search did not see."""
        if not self.is_sampled:
            return found
        box = Box.around(self._counted[self._extremes].T.astype(float))
        front = [
            each
            for each in found.front
            if is_finite_in(box, each.model) or np.isfinite(self.values(each.model)).all()
        ]
        fits = [each.model for each in front if each.size <= found.best.size]
        return found._replace(best=fits[-1], front=front)


def in_blocks(model: Model, X: NDArray[np.floating]) -> Floats:
    """Predict a few rows at a time, which keeps the formula's inner values in the processor's cache."""
    step = max(1, _VALUES_IN_A_BLOCK // X.shape[1])
    return np.concatenate([model.predict(X[at : at + step]) for at in range(0, len(X), step)])
