"""How each primitive of a set becomes an instruction of the interpreter."""

import functools
import math
import operator
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from ..compiling.target import Target
from ..language.builtin import Builtin
from ..language.language import Language, Opaque, Operation
from ..language.tensor import NeedsGrid
from .division import protected_division
from .scalar import machine_code_key

# Library functions, known by identity, that Symbols can do in vectors.
_VECTORISED: dict[Any, tuple[Any, ...]] = {
    np.add: (operator.add,),
    np.subtract: (operator.sub,),
    np.multiply: (operator.mul,),
    np.divide: (operator.truediv,),
    np.negative: (operator.neg,),
    np.absolute: (operator.abs, abs, math.fabs, np.fabs),
    np.sqrt: (math.sqrt,),
    np.sin: (math.sin,),
    np.cos: (math.cos,),
    np.tan: (math.tan,),
    np.tanh: (math.tanh,),
    np.exp: (math.exp,),
    np.log: (math.log,),
    np.log10: (math.log10,),
    np.square: (),
    np.minimum: (),
    np.maximum: (),
}


@dataclass(frozen=True)
class Instruction:
    """A function of Symbols or, with `scalar_types`, a function of scalars for Numba to compile."""

    key: str
    arity: int = field(compare=False)
    function: Callable[..., Any] = field(compare=False, repr=False)
    scalar_types: tuple[type, ...] | None = field(default=None, compare=False)


# By opcode. None stands for a primitive that only Python can run.
Instructions = tuple[Instruction | None, ...]


def declared_types(operation: Operation) -> tuple[type, ...]:
    """Return bool, int or float for each argument. Registers hold all three as floats."""
    return tuple(
        bool if issubclass(kind, bool | np.bool_) else int if issubclass(kind, Integral) else float
        for kind in operation.argument_types
    )


def _traced(operation: Operation) -> Instruction | None:
    function, arity = operation.function, operation.arity
    if isinstance(function, Builtin):
        definition = function.definition
        return Instruction(f"{definition.__module__}.{definition.__name__}", arity, definition)
    if bool in declared_types(operation):
        return None
    for ufunc, twins in _VECTORISED.items():
        if ufunc.nin == arity and any(function is twin for twin in (ufunc, *twins)):
            return Instruction(ufunc.__name__, arity, ufunc)
    parts = protected_division(function)
    if parts is None or function.__code__.co_argcount != arity:
        return None
    parameters = function.__code__.co_varnames[:arity]

    def divide(*arguments: Any) -> Any:
        named = dict(zip(parameters, arguments, strict=True))
        a, b, otherwise = (named[part] if part in named else float(part) for part in parts)
        return np.where(b == 0, otherwise, a / b)

    return Instruction(f"divide {parameters} {parts}", arity, divide)


def _scalar(operation: Operation, target: Target) -> Instruction | None:
    declared = declared_types(operation)
    # Untyped circuits use operator.and_ and the like, which take only whole numbers.
    for kinds in dict.fromkeys([declared, tuple(int if kind is float else kind for kind in declared)]):
        if key := machine_code_key(operation.function, kinds, target):
            return Instruction(key, operation.arity, operation.function, kinds)
    return None


@functools.lru_cache(maxsize=64)
def instructions_of(language: Language, target: Target) -> Instructions:
    return tuple(
        None
        if isinstance(operation.function, Opaque | NeedsGrid)
        else _traced(operation) or _scalar(operation, target)
        for operation in language.operations
    )


@functools.lru_cache(maxsize=64)
def python_only(language: Language, target: Target) -> list[int]:
    """Return the opcodes that have no instruction, and warn once of each."""
    instructions = instructions_of(language, target)
    opcodes = [opcode for opcode, instruction in enumerate(instructions) if instruction is None]
    for opcode in opcodes:
        if isinstance(language.operations[opcode].function, NeedsGrid):
            continue
        warnings.warn(
            f"Numba cannot compile the primitive {language.operations[opcode].name!r}, so programs that "
            "use it run in Python, slowly. Arithmetic, `if`, math and NumPy's scalar functions compile.",
            stacklevel=2,
        )
    return opcodes
