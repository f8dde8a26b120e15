"""NumPy's pointwise functions, masks and methods, for Operands."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .arithmetic import Complex, as_whole, choose, derived, pointwise
from .operand import BOOL, FLOAT, INT, OPERATIONS, Operand, Path, call

_LARGEST = float(np.finfo(float).max)
_MOST_ENTRIES = 256


class Shape:
    """A column's shape or length, which is good only for making another like it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getattr__(self, name: str) -> Any:
        self.path.refuse()

    def _refuse(self, *_: Any) -> Any:
        self.path.refuse()

    __eq__ = __ne__ = __bool__ = __index__ = __len__ = __getitem__ = __lt__ = __gt__ = __le__ = __ge__ = (
        _refuse
    )


def _numpy(operand: Operand) -> Operand:
    operand.numpy = True
    return operand


def _ufunc(path: Path, ufunc: Any, *values: Any, out: Any = None, where: Any = None, **more: Any) -> Any:
    if more.keys() - {"dtype"} or (out is None and where is not None):
        path.refuse()
    result = _converted(path, pointwise(path, ufunc, *values, numpy=True), more.get("dtype"))
    if out is None:
        return result
    _assign(path, out[0], ..., result if where is None else choose(path, path.lift(where), result, out[0]))
    return out[0]


def _converted(path: Path, value: Any, dtype: Any = None, copy: Any = True) -> Operand:
    """Return a new Operand of that type."""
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


def _assign(path: Path, column: Operand, index: Any, value: Any) -> None:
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


def _select(path: Path, column: Operand, index: Any) -> Operand:
    if (
        not column.is_array
        or type(index) is not Operand
        or index.kind != BOOL
        or column.selection is not None
    ):
        path.refuse()
    part = derived(path, column.step, column.kind, [column])
    part.selection = index.step
    return part


def look_up(path: Path, table: Any, index: Operand) -> Operand:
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


def _filled(path: Path, like: Any, value: Any, dtype: Any = None) -> Operand:
    if type(like) is not Shape:
        dtype = dtype or {BOOL: bool, INT: int}.get(like.kind, float)
    result = _converted(path, value, dtype)
    result.is_array, result.selection = path.columns, None if type(like) is Shape else like.selection
    return result


def _nan_to_num(
    path: Path, x: Any, copy: bool = True, nan: float = 0.0, posinf: Any = None, neginf: Any = None
) -> Operand:
    if not copy:
        path.refuse()
    result = choose(path, np.isnan(x), nan, x)
    for infinity, given in ((math.inf, posinf), (-math.inf, neginf)):
        result = choose(
            path, x == infinity, math.copysign(_LARGEST, infinity) if given is None else given, result
        )
    return _numpy(result)


def _clip(
    path: Path, a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    for ufunc, limit in ((np.maximum, a_min), (np.maximum, min), (np.minimum, a_max), (np.minimum, max)):
        a = a if limit is None else pointwise(path, ufunc, a, limit, numpy=True)
    return a


def _first_that_holds(path: Path, condlist: Any, choicelist: Any, default: Any = 0) -> Operand:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = choose(path, path.lift(condition), choice, default)
    return _numpy(default)


def _is_close(path: Path, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    x: Any = _converted(path, a)
    y: Any = _converted(path, b)
    return (abs(x - y) <= atol + rtol * abs(y)) & np.isfinite(y) | (x == y)


def _round(path: Path, a: Any, decimals: int = 0) -> Any:
    if decimals < 0:
        return np.rint(a / 10.0**-decimals) * 10.0**-decimals
    return np.rint(a * 10.0**decimals) / 10.0**decimals


def _one_number(path: Path, value: Any) -> Any:
    """For `np.any` and `np.all`, which are pointwise only on a single number."""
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
    method = {"astype": np.astype, "copy": np.copy, "clip": np.clip, "round": np.round, "item": float}[name]
    return functools.partial(call, path, method, operand)


def _maker(value: Any) -> Callable[..., Operand]:
    return lambda path, like, dtype=None: _filled(path, like, value, dtype)


_FOR_ARRAYS: dict[Any, Callable[..., Any]] = {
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
    np.array: _converted,
    np.copy: _converted,
    np.astype: _converted,
    np.round: _round,
    np.around: _round,
    np.any: _one_number,
    np.all: _one_number,
    np.zeros: _maker(0.0),
    np.zeros_like: _maker(0.0),
    np.ones: _maker(1.0),
    np.ones_like: _maker(1.0),
    np.full: _filled,
    np.full_like: _filled,
}
OPERATIONS.update(_FOR_ARRAYS)
