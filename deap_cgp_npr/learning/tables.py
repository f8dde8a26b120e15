"""What an estimator does to a table before the search: naming its columns, and keeping its rows few."""

from collections import Counter
from collections.abc import Iterable
from numbers import Integral

import numpy as np
from deap import gp
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..fitting.normal import Floats
from ..language.sets import primitive_set
from ..models.model import identifiers
from .sampling import Sampler
from .task import JUDGED_ROWS

# More rows than this would hardly change the few constants of a formula.
_MOST_ROWS, _MOST_VALUES = 100_000, 2_500_000
_MOST_ROWS_TO_MERGE = 20_000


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


def fewer_rows(
    X: NDArray[np.floating], y: Floats, weights: Floats, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Return rows and weights that stand for these.

    Equal rows of a small table become one, and are sorted, so a weight of 2 is the same as a row
    given twice, wherever it stands. A huge table is sampled.
    """
    rows = np.flatnonzero(weights)
    most = max(JUDGED_ROWS, min(_MOST_ROWS, _MOST_VALUES // X.shape[1]))
    if len(rows) > most:
        picks, shares = Sampler(y[rows], weights[rows]).draw(random, most)
        order = np.argsort(picks)
        rows, weights = rows[picks[order]], shares[order]
    else:
        weights = weights[rows]
    if len(rows) <= _MOST_ROWS_TO_MERGE:
        table = np.ascontiguousarray(np.column_stack([X[rows], y[rows]]))
        _, firsts, kinds = np.unique(
            table.view(f"V{table[0].nbytes}")[:, 0], return_index=True, return_inverse=True
        )
        rows, weights = rows[firsts], np.bincount(kinds, weights).astype(float)
    return X[rows].astype(float, copy=False), y[rows], weights
