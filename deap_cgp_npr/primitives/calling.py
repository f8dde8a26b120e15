"""Calling a user's function itself, on one row or on whole columns."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ..errors import InputError

# Stands for the result of a call that raised, or that left the real numbers.
FAILED: Any = type("Failed", (), {})()


def _as_int(value: object) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value.astype(np.int64) if (abs(value) < 2.0**63).all() and not (value % 1).any() else value
    return int(value) if isinstance(value, float | np.floating) and value.is_integer() else value


def call(function: Callable[..., Any], arguments: Sequence[Any], name: str) -> Any:
    """Return the function's result, or FAILED. Whole floats are tried as ints where floats will not do."""
    try:
        try:
            result = function(*arguments)
        except TypeError, IndexError:
            whole = list(map(_as_int, arguments))
            if all(new is old for new, old in zip(whole, arguments, strict=True)):
                raise
            result = function(*whole)
    except InputError:
        raise
    except (NameError, ImportError) as error:
        raise InputError(f"the primitive {name!r} cannot run: {error}") from error
    except Exception:
        return FAILED
    if isinstance(result, np.ndarray) and result.dtype.kind == "c":
        return np.where(result.imag == 0, result.real, np.nan)
    return FAILED if result is None or isinstance(result, complex | np.complexfloating) else result


def is_number(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) or (is_numeric(value) and value.ndim == 0)


def is_numeric(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def as_float(value: Any) -> float:
    """Return NaN for a failure, and for an int that no float can hold."""
    try:
        return np.nan if value is FAILED else float(value)
    except OverflowError:
        return np.nan


def as_array(result: object) -> Any:
    """Return the array inside a column function's list, series or masked array; anything else as it is."""
    if isinstance(result, np.ma.MaskedArray):
        return np.ma.filled(result.astype(float), np.nan)
    if (type(result) is list and result and is_number(result[0])) or hasattr(result, "to_numpy"):
        return np.asarray(result)
    return result
