"""Users' tables, checked and turned into arrays. A value is kept as it is, or refused."""

import random
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..documents import plain_name
from ..errors import InputError, check_number
from ..primitives.columns import FLOAT64, Table, as_column


def columns_of(name: str, table: Any) -> tuple[list[Any], int]:
    """Return the columns of `(rows, columns)` or `(rows,)`, each in its own type, and the number of rows."""
    if hasattr(table, "columns") and hasattr(table, "items"):
        return [np.asarray(column) for _, column in table.items()], len(table)
    try:
        array = np.asanyarray(table, object if isinstance(table, list | tuple) else None)
    except ValueError as error:
        raise InputError(f"{name} must hold only numbers, in rows of equal length: {error}") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has shape {array.shape}; give it as (rows, columns)")
    if isinstance(table, list | tuple) and any(map(np.ma.is_masked, table)):
        array = np.ma.array(table)
    array = array.A if isinstance(array, np.matrix) else array
    return [array] if array.ndim == 1 else list(array.T), len(array)


def as_table(name: str, table: ArrayLike | Table) -> Table:
    """Read `(rows, columns)` or `(rows,)`, column by column so that none takes another's type."""
    if isinstance(table, Table):
        return table
    columns, rows = columns_of(name, table)
    read = [as_column(name, column) for column in columns]
    floats = [values for values, _ in read]
    are_typed = floats and all(each.dtype != object for each in columns)
    is_narrow = are_typed and np.result_type(*columns) == np.float32
    dtypes = tuple(FLOAT64 if is_narrow else dtype for _, dtype in read)
    return Table(np.array(floats, np.float32 if is_narrow else np.float64).reshape(len(floats), rows), dtypes)


def _plain(label: object) -> str:
    return plain_name(str(label).casefold())


def as_points(table: Any, inputs: Sequence[str]) -> Table:
    """Return X with a column for each input. A data frame that names them all is read by name."""
    labels = [] if isinstance(table, Table) else list(getattr(table, "columns", ()))
    alike = {name: [label for label in labels if _plain(label) == _plain(name)] for name in inputs}
    found = [[name] if name in labels else alike[name] for name in inputs]
    misplaced = [label for place, each in enumerate(found) for label in each if labels.index(label) != place]
    if inputs and all(len(each) == 1 for each in found) and len({each[0] for each in found}) == len(inputs):
        table = table[[each[0] for each in found]]
    elif misplaced:
        raise InputError(
            f"X has the column {misplaced[0]!r} in another place than that input, but lacks some of "
            f"{list(inputs)}; name a column for every input, or pass X.to_numpy() to go by position"
        )
    points = as_table("X", table)
    if len(points.columns) != len(inputs):
        wanted = f"one row for each point and {len(inputs)} column(s), one for each of {list(inputs)}"
        raise InputError(f"X has shape {points.columns.T.shape}; give it {wanted}")
    return points


def check_finite(name: str, array: NDArray[Any]) -> None:
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        is_nan = np.isnan(array[row, column])
        what, also = ("NaN", ", and masked ones") if is_nan else ("an infinite value", "")
        raise InputError(f"{name} has {what} in row {row}, column {column}; drop or fill such rows{also}")


def check_numbers(name: str, table: ArrayLike | Table) -> None:
    """Refuse a table unless floats hold all its values, and all are finite."""
    if type(table) is not np.ndarray or table.dtype.kind != "f" or table.ndim != 2:
        table = as_table(name, table).columns.T
    check_finite(name, table)


def as_weights(name: str, weights: ArrayLike, rows: int) -> NDArray[np.float64]:
    table = as_table(name, weights).columns.astype(float)
    if table.shape != (1, rows):
        raise InputError(f"{name} has shape {table.T.shape}; give one weight for each of the {rows} rows")
    check_finite(name, table.T)
    if table.min() < 0 or not table.any():
        raise InputError(f"{name} must hold no negative weight, and not all zero weights")
    return np.asarray(table[0])


def held_out_mask(holdout: float | ArrayLike, rows: int) -> NDArray[np.bool_]:
    """Return which rows are held out, given their share or that mask. A share draws from `random`."""
    if isinstance(holdout, Real):
        check_number("holdout", holdout, 0, 1)
        mask = np.zeros(rows, bool)
        if holdout:
            chooser = np.random.default_rng(random.getrandbits(63))
            mask[chooser.choice(rows, max(1, round(float(holdout) * rows)), replace=False)] = True
        return mask
    if (mask := np.asarray(holdout)).dtype != bool or mask.shape != (rows,):
        raise InputError(f"holdout must be a share such as 0.2, or a boolean for each of the {rows} rows")
    return mask
