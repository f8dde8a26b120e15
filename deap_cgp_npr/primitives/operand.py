"""What a function gets in place of a number or a column while it is traced.

It behaves as Python's numbers do, or as NumPy's, and raises where they would: on the path on which
the divisor is 0, `a / b` raises ZeroDivisionError for the function's own `except` to catch.
"""

import math
import operator
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from .formula import EXACT_LIMIT, Graph, Untraceable

# What a value is in Python. EITHER is an int or a float, and only the data will tell.
BOOL, INT, EITHER, FLOAT = range(4)
_MOST_DECISIONS = 80
_BINARY = "add sub mul truediv floordiv mod pow and or xor lshift rshift"

# Filled by `arithmetic` and `arrays`: a Python operator's or a NumPy function's meaning for Operands.
OPERATIONS: dict[Any, Callable[..., Any]] = {}


class Path:
    """One call of the function. Its branches go as `script` says, and after that their false way."""

    def __init__(self, graph: Graph, script: list[bool], columns: bool) -> None:
        self.graph, self.script, self.columns = graph, script, columns
        self.decisions: dict[int, bool] = {}
        self.unsure = graph.false
        # Also noted here, since a bare `except` catches even Untraceable.
        self.refused = False
        self.error: Exception | None = None

    def refuse(self) -> NoReturn:
        self.refused = True
        raise Untraceable

    def decide(self, mask: int) -> bool:
        if (known := self.graph.known(mask)) is not None:
            return bool(known)
        if self.graph.no(mask) in self.decisions:
            return not self.decisions[self.graph.no(mask)]
        if mask not in self.decisions:
            if self.columns or len(self.decisions) == _MOST_DECISIONS:
                self.refuse()
            turn = len(self.decisions)
            self.decisions[mask] = turn < len(self.script) and self.script[turn]
        return self.decisions[mask]

    def raise_if(self, mask: int, kind: type[Exception]) -> None:
        if self.decide(mask):
            self.error = kind()
            raise self.error

    def doubt(self, mask: int) -> None:
        """Mark the points where the `mask` holds as unsure, so that the function itself computes them."""
        self.unsure = self.graph.any(self.unsure, mask)

    def lift(self, value: Any) -> Operand:
        if type(value) is Operand:
            return value
        if type(value) is np.ndarray and value.ndim == 0:
            value = value[()]
        if not isinstance(value, Real | np.bool_) or (isinstance(value, int) and abs(value) > 2**1000):
            self.refuse()
        kind = BOOL if isinstance(value, bool | np.bool_) else INT if isinstance(value, Integral) else FLOAT
        constant = Operand(self, self.graph.constant(value), kind, isinstance(value, np.generic))
        constant.is_array, constant.rounded = False, kind == INT and abs(float(value)) >= EXACT_LIMIT
        return constant


class Operand:
    """A value while it is traced: a `step` of the graph, its `kind`, and whether it acts as `numpy` does."""

    __slots__ = ("is_array", "kind", "numpy", "path", "rounded", "selection", "step")

    def __init__(self, path: Path, step: int, kind: int, numpy: bool = False) -> None:
        self.path, self.step, self.kind, self.numpy = path, step, kind, numpy
        self.is_array = path.columns
        # Whether it may be an int that has lost digits.
        self.rounded = False
        # For `column[mask]`, the mask.
        self.selection: int | None = None

    @property
    def number(self) -> int:
        return self.path.graph.where(self.step, 1.0, 0.0) if self.kind == BOOL else self.step

    @property
    def truth(self) -> int:
        return self.step if self.kind == BOOL else self.path.graph(np.not_equal, self.step, 0.0)

    def need_exact(self) -> None:
        if self.rounded:
            graph = self.path.graph
            graph.wide = graph.needs_every_digit = True
            self.path.doubt(graph(np.greater_equal, graph(np.absolute, self.step), EXACT_LIMIT))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` sees."""
        if self.is_array:
            return np.ndarray
        types = (np.bool_, np.int64, np.float64, np.float64) if self.numpy else (bool, int, float, float)
        return types[self.kind]

    def __bool__(self) -> bool:
        return self.path.decide(self.truth)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *arguments: object, **options: object) -> Any:
        if method != "__call__":
            self.path.refuse()
        return OPERATIONS[np.ufunc](self.path, ufunc, *arguments, **options)

    def __array_function__(
        self, function: Callable[..., Any], _: object, arguments: Any, options: Any
    ) -> Any:
        return call(self.path, function, *arguments, **options)

    def __getattr__(self, name: str) -> Any:
        # NumPy asks for these to learn whether a list's items are arrays.
        if name.startswith("__array") and not self.is_array:
            raise AttributeError(name)
        return call(self.path, getattr, self, name)

    def _refuse(self, *_: object) -> NoReturn:
        self.path.refuse()

    __float__ = __int__ = __index__ = __complex__ = __hash__ = __str__ = __repr__ = __format__ = _refuse
    __matmul__ = __rmatmul__ = _refuse


def call(path: Path, function: Callable[..., Any], *arguments: object, **options: object) -> Any:
    """Apply an operation. One that is unknown, or is given what it does not expect, ends the tracing."""
    try:
        return OPERATIONS[function](path, *arguments, **options)
    except (Exception, Untraceable) as error:
        if error is not path.error:
            path.refuse()
        raise


def _method(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    if reflected:
        return lambda self, other: call(self.path, function, other, self)
    return lambda self, *others: call(self.path, function, self, *others)


def _in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(self: Operand, other: object) -> Any:
        result = call(self.path, function, self, other)
        if not self.is_array:
            return result
        call(self.path, operator.setitem, self, ..., result)
        return self

    return apply


for _name in _BINARY.split():
    _function = getattr(operator, f"__{_name}__")
    setattr(Operand, f"__{_name}__", _method(_function))
    setattr(Operand, f"__r{_name}__", _method(_function, reflected=True))
    setattr(Operand, f"__i{_name}__", _in_place(_function))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs", "invert", "getitem", "setitem"):
    setattr(Operand, f"__{_name}__", _method(getattr(operator, _name)))
for _function in (round, divmod, math.floor, math.ceil, math.trunc):
    setattr(Operand, f"__{_function.__name__}__", _method(_function))
Operand.__rdivmod__ = _method(divmod, reflected=True)  # type: ignore[attr-defined]
