"""Users' tables, checked and turned into arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError


def as_matrix(name: str, table: Any) -> NDArray[Any]:
    """Return a `(rows, columns)` array, float32 if it was and otherwise float64."""
    try:
        array = np.asarray(table)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(np.float32 if array.dtype == np.float32 else np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, in rows of equal length: {error}") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has shape {array.shape}; give it as (rows, columns)")
    return array[:, None] if array.ndim == 1 else array


def as_points(table: Any, inputs: Sequence[str]) -> NDArray[Any]:
    """Return X with a column for each input. A data frame that names them all is read by name."""
    labels = list(getattr(table, "columns", ()))
    if inputs and set(inputs) <= set(labels):
        table = table[list(inputs)]
    elif misplaced := [
        name for place, name in enumerate(inputs) if name in labels and labels.index(name) != place
    ]:
        raise InputError(
            f"X has the column {misplaced[0]!r} in another place than that input, but lacks some of "
            f"{list(inputs)}; name a column for every input, or pass X.to_numpy() to go by position"
        )
    points = as_matrix("X", table)
    if points.shape[1] != len(inputs):
        raise InputError(
            f"X has shape {points.shape}; give it one row for each point and {len(inputs)} column(s), "
            f"one for each of {list(inputs)}"
        )
    return points


def check_finite(name: str, array: NDArray[Any]) -> None:
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise InputError(
            f"{name} has {'NaN' if np.isnan(array[row, column]) else 'an infinite value'} in row {row}, "
            f"column {column}; drop or fill such rows"
        )
