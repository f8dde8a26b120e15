"""NumPy's pointwise functions, masks and methods, for Operands."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .arithmetic import Complex, as_whole, choose, derived, pointwise
from .operand import BOOL, FLOAT, INT, OPERATIONS, Operand, Path, call

_LARGEST = float(np.finfo(float).max)
_MOST_ENTRIES = 256
_METHODS: dict[str, Any] = {name: getattr(np, name) for name in ("astype", "copy", "clip", "round")}
_METHODS["item"] = float


class Shape:
    """A column's shape or length, which is good only for making another like it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def _refuse(self, *_: object) -> NoReturn:
        self.path.refuse()

    __eq__ = __ne__ = __lt__ = __gt__ = __le__ = __ge__ = _refuse
    __getattr__ = __bool__ = __index__ = __len__ = __getitem__ = _refuse


def _numpy(operand: Operand) -> Operand:
    operand.numpy = True
    return operand


def _ufunc(
    path: Path, ufunc: np.ufunc, *values: object, out: Any = None, where: object = None, **more: Any
) -> Operand:
    if more.keys() - {"dtype"} or (out is None and where is not None):
        path.refuse()
    result = _converted(path, pointwise(path, ufunc, *values, numpy=True), more.get("dtype"))
    if out is None:
        return result
    _assign(path, out[0], ..., result if where is None else choose(path, path.lift(where), result, out[0]))
    return out[0]


def _converted(path: Path, value: object, dtype: Any = None, copy: bool | None = True) -> Operand:
    """Return the value as an Operand of that `dtype`, as `np.array` would."""
    graph, operand = path.graph, path.lift(value)
    dtype = None if dtype is None else np.dtype(getattr(dtype, "original", dtype))
    kind = operand.kind if dtype is None else {"?": BOOL, "l": INT, "q": INT, "d": FLOAT}[dtype.char]
    if kind == operand.kind and not copy and operand.is_array:
        return operand
    step = operand.truth if kind == BOOL else operand.number
    if kind == INT and operand.kind > INT:
        path.doubt(graph.no(graph(np.less, graph(np.absolute, step), 2.0**63)))
        step = graph(np.trunc, step)
    return _numpy(derived(path, step, kind, [operand]))


def _assign(path: Path, column: Operand, index: Any, value: object) -> None:
    if not column.is_array or column.selection is not None:
        path.refuse()
    new = _converted(path, value, {BOOL: bool, INT: int}.get(column.kind))
    whole = index is ... or (type(index) is slice and index == slice(None))
    if not whole and (type(index) is not Operand or index.kind != BOOL):
        path.refuse()
    if new.is_array and new.selection != (None if whole else index.step):
        path.refuse()
    new.selection = None
    new = choose(path, path.lift(True) if whole else index, new, column)
    column.step, column.rounded = new.step, new.rounded


def _select(path: Path, column: Operand, index: object) -> Operand:
    is_whole_column = column.is_array and column.selection is None
    if not is_whole_column or type(index) is not Operand or index.kind != BOOL:
        path.refuse()
    part = derived(path, column.step, column.kind, [column])
    part.selection = index.step
    return part


def look_up(path: Path, table: Sequence[Any] | NDArray[Any], index: Operand) -> Operand:
    """Return `table[index]` for a short sequence of numbers."""
    if len(table) > _MOST_ENTRIES or (index.kind == BOOL and isinstance(table, np.ndarray)):
        path.refuse()
    as_whole(index)
    position: Any = derived(path, index.number, FLOAT, [index])
    outside = ((position < -len(table)) | (position >= len(table))).step
    path.doubt(outside) if path.columns else path.raise_if(outside, IndexError)
    position, result = choose(path, position < 0, position + len(table), position), table[0]
    for place, entry in enumerate(table):
        result = choose(path, position == place, entry, result)
    return result


def _filled(path: Path, like: Operand | Shape, value: object, dtype: Any = None) -> Operand:
    operand = None if isinstance(like, Shape) else like
    if operand is not None:
        dtype = dtype or {BOOL: bool, INT: int}.get(operand.kind, float)
    result = _converted(path, value, dtype)
    result.is_array, result.selection = path.columns, None if operand is None else operand.selection
    return result


def _nan_to_num(
    path: Path, x: Any, copy: bool = True, nan: float = 0.0, posinf: object = None, neginf: object = None
) -> Operand:
    if not copy:
        path.refuse()
    result = choose(path, np.isnan(x), nan, x)
    for infinity, given in ((math.inf, posinf), (-math.inf, neginf)):
        replacement = math.copysign(_LARGEST, infinity) if given is None else given
        result = choose(path, x == infinity, replacement, result)
    return _numpy(result)


def _clip(
    path: Path, a: Any, a_min: object = None, a_max: object = None, *, min: object = None, max: object = None
) -> Any:
    for ufunc, limit in ((np.maximum, a_min), (np.maximum, min), (np.minimum, a_max), (np.minimum, max)):
        a = a if limit is None else pointwise(path, ufunc, a, limit, numpy=True)
    return a


def _first_that_holds(
    path: Path, condlist: Iterable[object], choicelist: Iterable[object], default: Any = 0
) -> Operand:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = choose(path, path.lift(condition), choice, default)
    return _numpy(default)


def _is_close(path: Path, a: object, b: object, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    x: Any = _converted(path, a)
    y: Any = _converted(path, b)
    return (abs(x - y) <= atol + rtol * abs(y)) & np.isfinite(y) | (x == y)


def _round(path: Path, a: Any, decimals: int = 0) -> Any:
    if decimals < 0:
        return np.rint(a / 10.0**-decimals) * 10.0**-decimals
    return np.rint(a * 10.0**decimals) / 10.0**decimals


def _one_number(path: Path, value: object) -> Any:
    """Return `np.any` or `np.all` of a single number. On a column they are not pointwise."""
    return path.refuse() if path.columns else _converted(path, value, bool)


def _attribute(path: Path, operand: Operand, name: str) -> Any:
    if name == "is_integer" and not operand.is_array:
        return lambda: Operand(path, path.graph.whole(operand.number), BOOL)
    if name in ("real", "imag"):
        return operand if name == "real" else _filled(path, operand, 0)
    if not operand.numpy:
        path.refuse()
    if name in ("shape", "ndim"):
        return call(path, getattr(np, name), operand)
    if name == "dtype":
        return np.dtype((bool, int, float, float)[operand.kind])
    return functools.partial(call, path, _METHODS[name], operand)


def _maker(value: object) -> Callable[..., Operand]:
    return lambda path, like, dtype=None: _filled(path, like, value, dtype)


OPERATIONS |= {
    np.ufunc: _ufunc,
    getattr: _attribute,
    operator.getitem: _select,
    operator.setitem: _assign,
    len: lambda path, column: Shape(path) if column.is_array and column.selection is None else path.refuse(),
    np.shape: lambda path, value: call(path, len, value) if value.is_array else (),
    np.ndim: lambda path, value: int(value.is_array),
    np.isscalar: lambda path, value: not value.is_array,
    np.iscomplex: lambda path, value: type(value) is Complex,
    np.iscomplexobj: lambda path, value: type(value) is Complex,
    np.real: lambda path, value: value.real,
    np.where: lambda path, mask, a, b: _numpy(choose(path, path.lift(mask), a, b)),
    np.select: _first_that_holds,
    np.clip: _clip,
    np.nan_to_num: _nan_to_num,
    np.isclose: _is_close,
    np.isposinf: lambda path, value: value == np.float64(math.inf),
    np.isneginf: lambda path, value: value == np.float64(-math.inf),
    np.broadcast_arrays: lambda path, *values: [_converted(path, each, copy=False) for each in values],
    np.float64: lambda path, value: _converted(path, value, float),
    np.asarray: functools.partial(_converted, copy=False),
    np.atleast_1d: lambda path, value: value if value.is_array else path.refuse(),
}
OPERATIONS |= dict.fromkeys((np.array, np.copy, np.astype), _converted)
OPERATIONS |= dict.fromkeys((np.round, np.around), _round)
OPERATIONS |= dict.fromkeys((np.any, np.all), _one_number)
OPERATIONS |= {np.zeros: _maker(0.0), np.zeros_like: _maker(0.0)}
OPERATIONS |= {np.ones: _maker(1.0), np.ones_like: _maker(1.0)}
OPERATIONS |= dict.fromkeys((np.full, np.full_like), _filled)
