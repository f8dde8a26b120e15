"""Trying a user's function on sample values: is it for rows or columns, and is its formula true?"""

import dis
import enum
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..language.language import Language, Opaque, Operation
from .calling import FAILED, as_array, as_float, call, is_number, is_numeric
from .columns import Columns
from .formula import Formula, run_on_arrays
from .operand import BOOL, FLOAT, INT
from .paths import trace

_WHOLE = (0.0, 1.0, -1.0, 2.0, 3.0, -2.0, 5.0)
_MILD = (*_WHOLE, 0.5, -0.5, 0.3, -1.7, 2.6, 0.85, -4.25)
_EXTREME = (1e-9, -1e-9, 800.0, -800.0, 1e20, -1e20, 1e200, math.inf, -math.inf, math.nan)
_ROWS = 300


class CallStyle(enum.Enum):
    ROWS = "raises on columns, or guards against what only Python's numbers raise"
    COLUMNS = "raises on a row, or guards in NumPy's way"
    WHOLE = "gives each row a value that depends on the other rows"
    REDUCING = "gives one value for a whole column, and also runs on a row"
    EITHER = "is the same both ways, but for NaN or infinity in place of raising"
    UNKNOWN = "needs other values than these to tell"


def sample(kinds: Sequence[int], values: Sequence[float]) -> Columns:
    """Return a column for each argument, of its kind's type: every combination, or many."""
    choices = [(0.0, 1.0) if kind == BOOL else _WHOLE if kind == INT else values for kind in kinds]
    if math.prod(map(len, choices)) <= 3 * _ROWS:
        columns = np.array(list(itertools.product(*choices))).T
    else:
        random = np.random.RandomState(0)
        columns = np.array([random.choice(each, _ROWS) for each in choices])
    types = [{BOOL: bool, INT: int}.get(kind, float) for kind in kinds]
    return [column.astype(each) for column, each in zip(columns, types, strict=True)]


def _on_columns(operation: Operation, columns: Columns) -> Any:
    return as_array(call(operation.function, [each.copy() for each in columns], operation.name))


def _on_rows(operation: Operation, columns: Columns) -> list[Any]:
    rows = zip(*(each.tolist() for each in columns), strict=True)
    return [call(operation.function, row, operation.name) for row in rows]


def _floats(results: list[Any]) -> NDArray[np.float64]:
    return np.array([as_float(each) if is_number(each) else np.nan for each in results])


def _close(a: ArrayLike, b: ArrayLike) -> Any:
    return np.isclose(np.asarray(a, float), np.asarray(b, float), 1e-9, 1e-12, equal_nan=True)


def _check_pure(operation: Operation, first: ArrayLike, second: ArrayLike) -> None:
    if np.shape(first) != np.shape(second) or not _close(first, second).all():
        raise InputError(
            f"the primitive {operation.name!r} gives different values for the same arguments, so no fitness "
            "could be trusted; put what varies in an input, or in an ephemeral constant"
        )


def _packs_arguments(function: Callable[..., Any]) -> bool:
    """Say whether it builds a list or a tuple, as `np.mean([a, b])` does, which is meant for one row."""
    steps = dis.get_instructions(function) if hasattr(function, "__code__") else ()
    return any(step.opname in ("BUILD_LIST", "BUILD_TUPLE") for step in steps)


def _inverts_bools(operation: Operation) -> bool:
    """Say whether it applies `~` to bools, and so is meant for NumPy: Python's ~True is -2."""
    truths = sample([BOOL] * operation.arity, ())
    gives_bools = getattr(_on_columns(operation, truths), "dtype", None) == np.bool_
    return bool(gives_bools and (_floats(_on_rows(operation, truths)) < 0).any())


def call_style_of(operation: Operation, kinds: Sequence[int], bools_occur: bool) -> CallStyle:
    """Return how the function is meant to be called, judged from its results on rows and on columns.

    One that cannot be traced gets only mild values, and no row, lest it loop for ever.
    """
    is_pointwise = trace(operation.function, kinds, columns=True) is not None
    for values in (_MILD + _EXTREME * is_pointwise, _WHOLE):
        columns = sample(kinds, values)
        whole = _on_columns(operation, columns)
        if is_number(whole) or is_numeric(whole):
            break
    else:
        by_rows = trace(operation.function, kinds, columns=False)
        return CallStyle.UNKNOWN if by_rows is None or by_rows.outcome.value is None else CallStyle.ROWS
    _check_pure(operation, whole, _on_columns(operation, columns))
    if not is_pointwise:
        if np.ndim(whole) == 0:
            return CallStyle.REDUCING
        if np.shape(whole) != columns[0].shape:
            return CallStyle.UNKNOWN
        for part in (slice(None, None, -1), slice(1, None, 3)):
            again = _on_columns(operation, [each[part] for each in columns])
            if np.shape(again) != whole[part].shape or not _close(again, whole[part]).all():
                return CallStyle.WHOLE
    if bools_occur and _inverts_bools(operation):
        return CallStyle.COLUMNS
    results = _on_rows(operation, columns)
    rows, works = _floats(results), np.array(list(map(is_number, results)))
    differs = works & ~_close(rows, whole)
    if not is_pointwise and (differs & np.isfinite(whole)).any():
        return CallStyle.WHOLE
    if BOOL not in kinds and differs.any() and not isinstance(operation.function, np.ufunc):
        return CallStyle.ROWS
    is_numpys = any(isinstance(each, np.generic | np.ndarray) for each in results)
    guarded = is_numpys and (~works & np.isfinite(whole)).any()
    return CallStyle.COLUMNS if guarded or not works.any() else CallStyle.EITHER


def _trials(arity: int, data: Columns) -> Iterator[Sequence[Any]]:
    """Yield arguments that a search would give: the data's columns and its rows, and then mild values."""
    groups = list(itertools.islice(itertools.product(data, repeat=arity), _ROWS))
    for group in groups:
        yield [each.copy() for each in group]
    for group in groups[:10]:
        yield from zip(*(each.ravel()[:_ROWS].tolist() for each in group), strict=True)
    yield from zip(*(each.tolist() for each in sample([FLOAT] * arity, _MILD)), strict=True)


@np.errstate(all="ignore")
def check_some_value(language: Language, operations: Sequence[Operation], data: Columns) -> None:
    """Refuse an operation that raises whatever it gets, unless the set has more than numbers to give it."""
    given = [as_array(each.function()) for each in language.operations if isinstance(each.function, Opaque)]
    failing = []
    for operation in operations:
        results = (call(operation.function, each, operation.name) for each in _trials(operation.arity, data))
        found = next((each for each in results if each is not FAILED), FAILED)
        failing.append(operation) if found is FAILED else given.append(as_array(found))
    if failing and all(is_number(each) or is_numeric(each) for each in given):
        cause = "it gives None or a complex number"
        try:
            failing[0].function(*next(_trials(failing[0].arity, data)))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        raise InputError(
            f"the primitive {failing[0].name!r} has no value on any input ({cause}); "
            "write it for single numbers, or for whole columns of one dimension"
        )


def is_for_rows(operation: Operation, kinds: Sequence[int]) -> bool:
    """For a REDUCING function: whether it looks written for one row."""
    return _packs_arguments(operation.function) or trace(operation.function, kinds, columns=False) is not None


def values_to_try(formula: Formula) -> list[float]:
    """Return values to check a formula on; only mild ones if it has ints, which can grow without end."""
    if formula.wide:
        return list(_MILD)
    near = [c + step * max(abs(c), 1e-3) for c in formula.constants[:12] for step in (-0.01, 0, 0.01)]
    return list(dict.fromkeys([*_MILD, *_EXTREME, *filter(math.isfinite, near)]))


def is_mostly_sure(formula: Formula, kinds: Sequence[int]) -> bool:
    samples = ([each.astype(float) for each in sample(kinds, values)] for values in (_MILD, _WHOLE))
    return formula.unsure is None or any(run_on_arrays(formula, each)[2].mean() < 0.5 for each in samples)


def agrees(operation: Operation, formula: Formula, columns: Columns, whole: bool) -> bool | None:
    """Say whether the formula is the function on these values; None if the function will not take them."""
    ours, raised, unsure = run_on_arrays(formula, [each.astype(float) for each in columns])
    # An int that overflows a float could take Python for ever.
    asked = ~unsure & ~(raised & any(each.dtype.kind == "i" for each in columns))
    if not asked.any():
        return None
    columns, ours, raised = [each[asked] for each in columns], ours[asked], raised[asked]
    if whole:
        theirs = _on_columns(operation, columns)
        if theirs is FAILED:
            return None
        if not (is_number(theirs) or np.shape(theirs) == ours.shape):
            return False
    else:
        results = _on_rows(operation, columns)
        theirs = _floats(results)
        if (raised != [each is FAILED for each in results]).any():
            return False
    # On large values the last digit of a power can decide a sine.
    is_large = np.max(np.abs(np.array(columns, float)), axis=0) > 100
    same = raised | _close(ours, theirs) | (is_large & np.isfinite(ours) & np.isfinite(theirs))
    if not (same.all() or whole):
        _check_pure(operation, theirs, _floats(_on_rows(operation, columns)))
    return bool(same.all())
