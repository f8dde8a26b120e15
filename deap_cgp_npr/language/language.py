"""A DEAP primitive set, read once into the tables that the rest of the package uses."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from deap import gp

from .. import portable
from ..errors import InputError
from . import tensor
from .builtin import Builtin

NUMBERS = (Real, np.bool_)


@dataclass(frozen=True)
class Operation:
    """A primitive. Its position in `Language.operations` is its opcode."""

    name: str
    function: Callable[..., Any]
    argument_types: tuple[type, ...]

    @property
    def arity(self) -> int:
        return len(self.argument_types)


@dataclass(frozen=True)
class Opaque:
    """A terminal that is not a number, as a function of no arguments."""

    value: Any

    def __call__(self) -> Any:
        return self.value


class Language:
    """The inputs, operations and constants of a primitive set. Get one with `Language.of`."""

    def __init__(self, pset: gp.PrimitiveSetTyped) -> None:
        self.pset = pset
        self.inputs: tuple[str, ...] = tuple(pset.arguments)
        self.constants: dict[str, float] = {}
        self.ephemerals: list[Callable[[], float]] = []
        self.operations: list[Operation] = []
        for name, node in pset.mapping.items():
            if isinstance(node, gp.Primitive):
                if name not in pset.context:
                    raise InputError(f"{name} is an ADF; evaluate this set with gp.compileADF")
                self.operations.append(Operation(name, pset.context[name], tuple(node.args)))
            elif isinstance(node, type):
                self.ephemerals.append(node.func)  # type: ignore[attr-defined]
            elif name not in self.inputs:
                value = pset.context[name] if node.conv_fct is str else node.value
                if isinstance(value, NUMBERS):
                    self.constants[name] = float(value)
                else:
                    self.operations.append(Operation(name, Opaque(value), ()))
        # Only these are for individuals to choose from.
        self.functions = len(self.operations)
        if pset.context.get("scalar") is tensor.scalar:
            self.operations += [
                Operation(name, f, (object,) * arity) for name, (f, arity) in tensor.HELPERS.items()
            ]
        self.opcodes = {operation.name: code for code, operation in enumerate(self.operations)}
        self.arities = np.array([operation.arity for operation in self.operations], np.int32)
        self.max_arity = int(self.arities.max(initial=0))
        # Equal for two sets in which every gene means the same, in this process or another.
        self.vocabulary = repr(
            (self.inputs, self.constants, [(o.name, o.arity, _origin(o.function)) for o in self.operations])
        )

    @staticmethod
    def of(pset: gp.PrimitiveSetTyped) -> "Language":
        """Return the set's Language, read anew if the set or anything its functions use has changed."""
        if not isinstance(pset, gp.PrimitiveSetTyped):
            raise InputError(f"pset is a {type(pset).__name__}; give a deap.gp.PrimitiveSet")
        used = [each for value in pset.context.values() for each in _reachable(value, set())]
        return _read(pset, tuple(pset.mapping), _Same(used))

    @functools.cached_property
    def _recipe(self) -> bytes:
        return portable.recipe(Language.of, self.pset)

    def __reduce__(self) -> tuple[Any, ...]:
        return portable.follow, (self._recipe,)


class _Same:
    """Compares objects by identity, and keeps them alive so that no identity is reused."""

    def __init__(self, objects: list[Any]) -> None:
        self.objects, self.identities = objects, tuple(map(id, objects))

    def __hash__(self) -> int:
        return hash(self.identities)

    def __eq__(self, other: Any) -> bool:
        return bool(self.identities == other.identities)


@functools.lru_cache(maxsize=64)
def _read(pset: gp.PrimitiveSetTyped, *state: object) -> Language:
    return Language(pset)


def _reachable(value: Any, seen: set[int]) -> Iterator[Any]:
    """Yield a value and, for a Python function, the outer variables that it reads."""
    yield value
    if isinstance(value, np.ndarray):
        # Numba freezes an array's contents. Equal interned strings are one object.
        yield sys.intern(hashlib.sha256(value.tobytes()).hexdigest())
    if inspect.isfunction(value) and id(value) not in seen:
        seen.add(id(value))
        variables = inspect.getclosurevars(value)
        for each in (*variables.nonlocals.values(), *variables.globals.values()):
            yield from _reachable(each, seen)
            for name in value.__code__.co_names if inspect.ismodule(each) else ():
                yield from _reachable(vars(each).get(name), seen)


def _origin(function: Any) -> str:
    if isinstance(function, Builtin):
        return f"{function.definition.__module__}.{function.definition.__name__}"
    return str(getattr(function, "__name__", type(function).__name__))
