"""Users' functions, with the values that they read from outside: copied, and told apart by content."""

import contextlib
import copy
import functools
import hashlib
import importlib
import pickle
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np

_PLAIN = (int, float, complex, str, bytes, type(None), np.generic)
_PACKAGE = __name__.split(".")[0]
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "numba", "deap", _PACKAGE}
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_UNCHANGING = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, np.ufunc)

Names = tuple[str, ...]


def _is_library(module: str | None) -> bool:
    """Say whether it is a known library, and not a user's module with a standard name such as `code`."""
    root = (module or "").split(".")[0]
    file = getattr(sys.modules.get(root), "__file__", None) or _STANDARD_LIBRARY
    return root in _LIBRARIES and (root not in sys.stdlib_module_names or file.startswith(_STANDARD_LIBRARY))


def _is_users_function(value: object) -> bool:
    return isinstance(value, types.FunctionType) and not _is_library(value.__globals__.get("__name__"))


def _is_users_module(value: object) -> bool:
    return isinstance(value, types.ModuleType) and not _is_library(value.__name__)


def _is_users_class(value: object) -> bool:
    return isinstance(value, type) and not _is_library(value.__module__)


@functools.lru_cache(maxsize=1024)
def _names(code: types.CodeType) -> Names:
    """Return the globals and attributes that the code names, in its inner functions too."""
    inner = (_names(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return tuple(dict.fromkeys(sum(inner, code.co_names)))


def _cell_values(function: types.FunctionType) -> dict[int, Any]:
    values = {}
    for place, cell in enumerate(function.__closure__ or ()):
        with contextlib.suppress(ValueError):
            values[place] = cell.cell_contents
    return values


def _members(kind: type) -> dict[str, Any]:
    """Return what a user's class and its bases define."""
    bases = filter(_is_users_class, reversed(kind.__mro__))
    return {name: value for each in bases for name, value in vars(each).items()}


def _wrapped(value: Any) -> Any:
    """Return the function inside a wrapper that only makes it faster or takes it over arrays, or None."""
    if isinstance(value, np.vectorize) and not (value.otypes or value.signature):
        return value.pyfunc
    if isinstance(value, numba.core.registry.CPUDispatcher):
        return value.py_func
    return value.__wrapped__ if hasattr(type(value), "cache_info") else None


class _ModuleCopy:
    """Holds the attributes that functions name. Any others are the module's own."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


class Copier:
    """Copies a callable and all that it reads, so that no later change reaches the copy.

    A subclass may put stand-ins in the copy, through `leaf`, `code`, `rewrap` and `builtins`.
    """

    builtins: dict[str, Any] | None = None

    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}
        self._originals: list[Any] = []

    def code(self, code: types.CodeType) -> types.CodeType:
        return code

    def leaf(self, value: object) -> Any:
        try:
            return value if type(value) is object else copy.deepcopy(value)
        except Exception:  # Handles to files, locks and foreign objects each refuse in their own way.
            return value

    def rewrap(self, wrapper: Any, function: Callable[..., Any]) -> Any:
        if isinstance(wrapper, np.vectorize):
            # Without a type, the first row's would be forced on all.
            return np.vectorize(function, [float])
        if hasattr(wrapper, "py_func"):
            # Unchecked, an index out of range would read stray memory.
            return numba.jit(function, **wrapper.targetoptions | {"boundscheck": True})
        return functools.lru_cache(**wrapper.cache_parameters())(function)

    def primitive(self, value: Any) -> Any:
        is_instance = _is_users_function(_members(type(value)).get("__call__"))
        return self(value.__call__ if is_instance else value)

    def __call__(self, value: Any, names: Names = ()) -> Any:
        """Return the copy. `names` are the attributes that its reader may ask for."""
        if _is_users_module(value) or isinstance(value, _ModuleCopy):
            return self._module(value, names)
        if _is_users_class(value):
            return self._class(value, names)
        if id(value) not in self._copies:
            self._originals.append(value)
            self._copies[id(value)] = self._copy(value, names)
        return self._copies[id(value)]

    def _copy(self, value: Any, names: Names) -> Any:
        if _is_users_function(value):
            return self._function(value)
        if (inner := _wrapped(value)) is not None:
            return self.rewrap(value, self(inner))
        if isinstance(value, functools.partial):
            return functools.partial(self(value.func), *map(self, value.args), **self(value.keywords))
        if isinstance(value, types.MethodType) and _is_users_function(value.__func__):
            return types.MethodType(self(value.__func__), self(value.__self__))
        if type(value) is dict:
            twin = self._copies[id(value)] = {}
            twin.update({name: self(each, names) for name, each in value.items()})
            return twin
        if type(value) in (list, tuple) and any(map(callable, value)):
            return type(value)(self(each, names) for each in value)
        return self.leaf(value)

    def _module(self, module: types.ModuleType | _ModuleCopy, names: Names) -> Any:
        self._originals.append(module)
        twin = self._copies.setdefault(id(module), _ModuleCopy(module.__name__))
        for name in names:
            if name in vars(module) and name not in vars(twin):
                # Marked first, since modules may import each other.
                vars(twin)[name] = None
                vars(twin)[name] = self(vars(module)[name], names)
        return twin

    def _class(self, kind: type, names: Names) -> Any:
        """Return a copy of a class that only holds settings. Any other stays itself, for `isinstance`."""
        held = {name: value for name, value in _members(kind).items() if not name.startswith("__")}
        if kind.__bases__ != (object,) or "__init__" in vars(kind) or any(map(callable, held.values())):
            return kind
        if not held.keys() & names or any(hasattr(each, "__get__") for each in held.values()):
            return kind
        return types.SimpleNamespace(**{name: self(each, names) for name, each in held.items()})

    def _function(self, function: types.FunctionType) -> Any:
        names, outer = _names(function.__code__), function.__globals__
        variables = outer | ({"__builtins__": self.builtins} if self.builtins else {})
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        twin = types.FunctionType(self.code(function.__code__), variables, function.__name__, None, cells)
        self._copies[id(function)] = twin
        variables.update({name: self(outer[name], names) for name in names if name in outer})
        for place, value in _cell_values(function).items():
            cells[place].cell_contents = self(value, names)
        twin.__defaults__ = function.__defaults__ and tuple(self(v, names) for v in function.__defaults__)
        twin.__kwdefaults__ = function.__kwdefaults__ and self(function.__kwdefaults__, names)
        vars(twin).update(self(vars(function), names))
        return twin


class _Identity:
    """Compares an object by identity, and keeps it alive so that no identity is reused."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self.value is other.value


def _parts(value: Any, names: Names, seen: dict[Any, Any]) -> Iterator[Any]:
    if isinstance(value, _PLAIN):
        yield type(value), repr(value)
        return
    if (id(value), names) in seen:
        return
    seen[id(value), names] = value
    inner: list[Any] = []
    if _is_users_function(value):
        names, outer = _names(value.__code__), value.__globals__
        yield value.__code__
        inner = [value.__defaults__, value.__kwdefaults__, vars(value), *_cell_values(value).values()]
        inner += [outer[name] for name in names if name in outer]
    elif isinstance(value, list | tuple | set | dict):
        yield type(value), len(value)
        inner = [*value, *(value.values() if isinstance(value, dict) else ())]
    elif isinstance(value, functools.partial):
        inner = [value.func, value.args, value.keywords]
    elif isinstance(value, types.MethodType):
        inner = [value.__func__, value.__self__]
    elif _is_users_module(value):
        inner = [vars(value).get(name) for name in names]
    elif _is_users_class(value):
        yield value
        inner = [each for name, each in _members(value).items() if name in names or name == "__call__"]
    elif isinstance(value, _UNCHANGING) or type(value).__module__.startswith(_PACKAGE):
        yield _Identity(value)
    elif _wrapped(value) is not None:
        inner = [_wrapped(value)]
    else:
        inner = [type(value)]
        try:
            yield hashlib.sha256(pickle.dumps(value)).digest()
        except Exception:  # Whatever its `__reduce__` may raise.
            yield _Identity(value)
            inner.append(getattr(value, "__dict__", None))
    for each in inner:
        yield from _parts(each, names, seen)


def fingerprint(values: list[Any]) -> tuple[Any, ...]:
    """Return a key that changes when these, or anything that they read, is changed."""
    return tuple(_parts(values, (), {}))
