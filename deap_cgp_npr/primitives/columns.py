"""Users' numbers as floats, with the type that their primitives expect them to have."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .formula import EXACT_LIMIT

FLOAT64 = np.dtype(float)
Columns = Sequence[NDArray[Any]]


class Table(NamedTuple):
    """`columns` is `(columns, rows)` floats, which were of those `dtypes`: bool, an integer type or float64.

    For primitives that read other rows, these may be only the `places` of the `whole` columns.
    """

    columns: NDArray[Any]
    dtypes: tuple[np.dtype[Any], ...]
    whole: NDArray[Any] | None = None
    places: NDArray[np.intp] | None = None

    def keeping_whole(self) -> Table:
        """Return a table whose parts know all its rows."""
        if self.whole is not None:
            return self
        return self._replace(whole=self.columns, places=np.arange(self.columns.shape[1]))

    def take(self, rows: slice | NDArray[Any]) -> Table:
        places = None if self.places is None else self.places[rows]
        return self._replace(columns=self.columns[:, rows], places=places)


def as_floats(name: str, values: Any) -> NDArray[Any]:
    """Return an array, float32 if it was and otherwise float64, with NaN for what is masked."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(values), np.nan, as_floats(name, values.filled(0)))
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        floats = array.astype(np.float32 if array.dtype == np.float32 else np.float64, copy=False)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold only numbers, in rows of equal length: {error}") from None
    if array.dtype.kind in "iuO":
        for given in array[np.abs(floats) >= EXACT_LIMIT].tolist():
            if isinstance(given, Integral) and int(float(given)) != int(given):
                raise InputError(
                    f"{name} holds {given}, which has more digits than a float64; subtract an offset, "
                    "split it into smaller words, or round it yourself with astype(float)"
                )
    return floats


def as_column(name: str, values: Any) -> tuple[NDArray[Any], np.dtype[Any]]:
    """Return the floats, and their type in a `Table`."""
    floats, given = as_floats(name, values), np.asarray(values)
    types = set(map(type, given.flat)) if given.dtype == object else {given.dtype.type}
    if np.ma.is_masked(values) or not all(issubclass(each, Integral | np.bool_) for each in types):
        return floats, FLOAT64
    if all(issubclass(each, bool | np.bool_) for each in types):
        return floats, np.dtype(bool)
    are_numpys = all(issubclass(each, np.integer) for each in types)
    dtype: Any = np.result_type(*types) if are_numpys else np.dtype(int)
    fits = dtype.kind != "f" and floats.max(initial=0) < np.iinfo(dtype).max + 1.0
    return floats, dtype if fits and floats.min(initial=0) >= np.iinfo(dtype).min else FLOAT64
