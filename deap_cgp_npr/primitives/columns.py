"""Users' numbers as floats, with the kind that their primitives expect them to have."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .formula import EXACT_LIMIT
from .operand import BOOL, FLOAT, INT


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


def as_column(name: str, values: Any) -> tuple[NDArray[Any], int]:
    """Return the floats, and whether they were all bools, all ints, or floats."""
    floats, given = as_floats(name, values), np.asarray(values)
    types = set(map(type, given.flat)) if given.dtype == object else {given.dtype.type}
    if np.ma.is_masked(values) or not all(issubclass(each, Integral | np.bool_) for each in types):
        return floats, FLOAT
    if all(issubclass(each, bool | np.bool_) for each in types):
        return floats, BOOL
    return floats, INT if np.abs(floats).max(initial=0) < 2.0**63 else FLOAT
