"""The errors that a user can cause, and the checks that raise them."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """An argument or a file is wrong; the message says what to change."""


class BackendError(RuntimeError):
    """The requested back end cannot run here; the message names the fix."""


# What input or the machine can cause. Anything else is a fault of ours.
TROUBLE = (InputError, BackendError, OSError, MemoryError)


def in_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory; choose a smaller size, or a smaller photo"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def check_whole(name: str, value: object, low: int, high: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} is {value!r}; give a whole number {_bounds(low, high)}")


def check_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    if not isinstance(value, Real) or not low <= value <= high or abs(value) == math.inf:  # type: ignore[operator]
        raise InputError(f"{name} is {value!r}; give a number {_bounds(low, high)}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; choose from {', '.join(choices)}")


def _bounds(low: float, high: float) -> str:
    if high < math.inf:
        return f"from {low:,} to {high:,}"
    return f"of at least {low:,}" if low > -math.inf else "that is finite"
