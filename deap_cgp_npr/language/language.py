"""A DEAP primitive set, read once into the tables that the rest of the package uses."""

import copy
import functools
import random
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, SupportsFloat

import numpy as np
from deap import gp

from .. import portable
from ..errors import InputError
from . import tensor
from .builtin import Builtin
from .snapshot import Copier, fingerprint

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
    """The inputs, operations and constants of a primitive set. Get one with `Language.of`.

    Its functions are copies, which go on reading the values that their globals had then.
    """

    def __init__(self, pset: gp.PrimitiveSetTyped) -> None:
        self.pset = pset
        self.inputs: tuple[str, ...] = tuple(pset.arguments)
        self.constants: dict[str, float] = {}
        # Programs hold floats. These are the set's own constants, by value, as it gave them.
        self.typed_constants: dict[float, Any] = {}
        self.ephemerals: list[Callable[[], float]] = []
        self.operations: list[Operation] = []
        freeze = Copier().primitive
        self.context = {name: freeze(value) for name, value in pset.context.items()}
        self._mapping = dict(pset.mapping)
        for name, node in pset.mapping.items():
            if isinstance(node, gp.Primitive):
                if name not in pset.context:
                    raise InputError(f"{name} is an ADF; evaluate this set with gp.compileADF")
                self.operations.append(Operation(name, self.context[name], _argument_types(pset, node)))
            elif isinstance(node, type):
                self.ephemerals.append(node.func)  # type: ignore[attr-defined]
            elif name not in self.inputs:
                value = self.context[name] if node.conv_fct is str else node.value
                if isinstance(value, NUMBERS):
                    self.constants[name] = exact_float(value)
                    self.typed_constants[self.constants[name]] = value
                else:
                    self.operations.append(Operation(name, Opaque(value), ()))
        # Only these are for individuals to choose from.
        self.functions = len(self.operations)
        if pset.context.get("scalar") is tensor.scalar:
            for name, (function, arity) in tensor.HELPERS.items():
                self.operations.append(Operation(name, function, (object,) * arity))
        self.opcodes = {operation.name: code for code, operation in enumerate(self.operations)}
        self.arities = np.array([operation.arity for operation in self.operations], np.int32)
        self.max_arity = int(self.arities.max(initial=0))
        # Equal for two sets in which every gene means the same, in this process or another.
        functions = [(o.name, o.arity, _origin(pset.context.get(o.name))) for o in self.operations]
        self.vocabulary = repr((self.inputs, self.constants, functions))

    @staticmethod
    def of(pset: gp.PrimitiveSetTyped) -> Language:
        """Return the set's Language, read anew if the set or anything its functions use has changed."""
        if not isinstance(pset, gp.PrimitiveSetTyped):
            raise InputError(f"pset is a {type(pset).__name__}; give a deap.gp.PrimitiveSet")
        counts = pset.prims_count, pset.terms_count
        return _read(pset, tuple(pset.mapping), counts, fingerprint(list(pset.context.values())))

    @functools.cached_property
    def _ephemerals_are_whole(self) -> set[bool]:
        """Holds True if an ephemeral gives ints, and False if one does not. No seeded run is disturbed."""
        states = random.getstate(), np.random.get_state()
        try:
            return {isinstance(Copier()(draw)(), Integral) for draw in self.ephemerals}
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])

    def as_given(self, constant: float, among_ints: bool = False) -> Any:
        """Return a Program's constant in the type that the set gives it.

        In a set with no ephemerals, a whole number that is no terminal is an int only `among_ints`.
        """
        is_int = constant.is_integer() and True in (self._ephemerals_are_whole or {among_ints})
        return self.typed_constants.get(constant, int(constant) if is_int else constant)

    @functools.cached_property
    def frozen_pset(self) -> gp.PrimitiveSetTyped:
        """The set as it was read, for other processes."""
        pset = copy.copy(self.pset)
        pset.context, pset.mapping, pset.arguments = self.context, self._mapping, list(self.inputs)
        return pset

    @functools.cached_property
    def _pickled_call(self) -> bytes:
        return portable.pickled_call(Language.of, self.frozen_pset)

    def __reduce__(self) -> tuple[Any, ...]:
        return portable.built_from, (self._pickled_call,)


@functools.lru_cache(maxsize=64)
def _read(pset: gp.PrimitiveSetTyped, *state: object) -> Language:
    return Language(pset)


def impure_terminal(name: str) -> InputError:
    return InputError(
        f"the terminal {name!r} is a function that acts when it is called, but primitives must be pure: "
        "they take numbers, give one, and change nothing; evaluate such a set with gp.compile"
    )


def exact_float(constant: SupportsFloat) -> float:
    if isinstance(constant, Integral) and (abs(int(constant)) >= 2**1023 or int(float(constant)) != constant):
        raise InputError(f"the constant {constant} has more digits than a float holds; keep it within 2**53")
    return float(constant)


def _argument_types(pset: gp.PrimitiveSetTyped, primitive: gp.Primitive) -> tuple[type, ...]:
    """Return each argument's type; `object` where a typed set has the same name with several types."""
    everything = (each for group in pset.primitives.values() for each in group)
    forms = {tuple(each.args) for each in everything if each.name == primitive.name}
    if len(set(map(len, forms))) > 1:
        raise InputError(f"{primitive.name} was added with different numbers of arguments; give each a name")
    return tuple(kinds[0] if len(set(kinds)) == 1 else object for kinds in zip(*forms, strict=True))


def _origin(function: object) -> str:
    if isinstance(function, Builtin):
        return f"{function.definition.__module__}.{function.definition.__name__}"
    return str(getattr(function, "__name__", type(function).__name__))
