"""A copy of a function in which `math`, `float`, `max`, tables and the like also take Operands."""

import builtins
import math
import types
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from ..language.snapshot import Copier
from .arithmetic import Complex
from .arrays import Shape, look_up
from .operand import OPERATIONS, Operand, call

# Python and NumPy hand every other function over to the Operand by themselves.
_DEAF = [each for each in OPERATIONS if getattr(each, "__module__", None) == "math"]
_DEAF += [int, float, max, min, len, np.float64, np.isscalar, np.iscomplex, np.iscomplexobj, np.real]
_DEAF += [np.array, np.asarray, np.zeros, np.ones, np.full]


class _StandIn:
    def __init__(self, original: Any) -> None:
        self.original = original

    def __call__(self, *arguments: Any, **options: object) -> Any:
        given: Any = arguments
        if self.original in (max, min) and len(arguments) == 1:
            given = list(arguments[0])
            arguments = (given,)
        for each in given:
            if type(each) in (Operand, Shape, Complex):
                path = each.size.path if type(each) is Complex else each.path
                return call(path, self.original, *arguments, **options)
        return self.original(*_original(arguments), **{name: _original(v) for name, v in options.items()})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)

    def __eq__(self, other: object) -> bool:
        return other is self or bool(self.original == other)

    def __hash__(self) -> int:
        return hash(self.original)

    def __or__(self, other: object) -> Any:
        return self.original | _original(other)

    def __ror__(self, other: Any) -> Any:
        return other | self.original


_STAND_INS = {id(each): _StandIn(each) for each in _DEAF}


def _original(kind: object) -> Any:
    if type(kind) is tuple:
        return tuple(map(_original, kind))
    return kind.original if type(kind) is _StandIn else kind


class _Module:
    def __init__(self, module: types.ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._module, name)
        return _STAND_INS.get(id(value), value)


_STAND_INS |= {id(each): _Module(each) for each in (math, np)}  # type: ignore[misc]


def _table_class(base: Any) -> Any:
    def entry(table: Any, index: object) -> Any:
        return look_up(index.path, table, index) if type(index) is Operand else base.__getitem__(table, index)

    return type(base.__name__, (base,), {"__getitem__": entry})


_TABLES = {base: _table_class(base) for base in (tuple, list, np.ndarray)}


def _type(value: Any, *more: Any) -> Any:
    return type(value, *more) if more else _STAND_INS.get(id(value.__class__), value.__class__)


def _import(*arguments: Any, **options: Any) -> Any:
    module = builtins.__import__(*arguments, **options)
    return _STAND_INS.get(id(module), module)


class Tracer(Copier):
    builtins = vars(builtins) | {each.__name__: _STAND_INS[id(each)] for each in (int, float, max, min, len)}
    builtins |= {"isinstance": lambda value, kind: isinstance(value, _original(kind))}
    builtins |= {"type": _type, "__import__": _import}

    def code(self, code: types.CodeType) -> types.CodeType:
        return code.replace(co_consts=tuple(map(self.leaf, code.co_consts)))

    def rewrap(self, wrapper: object, function: Callable[..., Any]) -> Any:
        return function

    def leaf(self, value: Any) -> Any:
        if type(value) is np.ndarray and value.ndim == 1:
            return value.copy().view(_TABLES[np.ndarray])
        if type(value) in (tuple, list) and value and all(isinstance(each, Real) for each in value):
            return _TABLES[type(value)](value)
        return _STAND_INS.get(id(value)) or super().leaf(value)
