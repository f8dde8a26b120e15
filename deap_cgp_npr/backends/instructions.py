"""How each primitive of a set becomes an instruction of the interpreter.

An exception ends the whole of a Python expression, where a NaN can be lost in a `max` or a
comparison. So two NaNs are set aside as marks, which every instruction of such a set passes on.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..compiling.library import SYSTEM
from ..compiling.sources import digest, source_digest
from ..compiling.symbols import any_nan, opaque, rarely
from ..language import arithmetic, tensor
from ..language.builtin import Builtin, Value
from ..language.language import Language, Operation
from ..primitives.formula import Formula
from ..primitives.meaning import OF_FLOATS, DataTypes, Meaning, meanings_of

# By a float's size in bytes: the bits of a value for which a primitive raised. One more is the mark
# of a value that only Python can compute.
_RAISED = {4: 0x7FC5A5A4, 8: 0x7FF85A5A5A5A5A5A}
_ARITHMETIC = {np.add, np.subtract, np.multiply, np.divide}
_CHEAP = {arithmetic.add, arithmetic.subtract, arithmetic.multiply, arithmetic.divide, tensor.divide}


@dataclass(frozen=True)
class Instruction:
    """An operation of the interpreter: a `function` of Symbols, and a `key` for the kernel cache."""

    key: str
    arity: int = field(compare=False, repr=False)
    function: Callable[..., Any] = field(compare=False, repr=False)
    # Whether it is one sum, product or quotient, and so worth fusing with another.
    cheap: bool = field(default=False, compare=False, repr=False)
    # Whether a card gives the CPU's bits.
    portable: bool = field(default=True, compare=False, repr=False)
    unsure: bool = field(default=False, compare=False, repr=False)


# By opcode. None stands for a primitive that only Python can run.
Instructions = tuple[Instruction | None, ...]


def _bits(value: Value) -> Value:
    return value.view(f"i{value.dtype.itemsize}")


def is_unsure(value: Value) -> Value:
    return _bits(value) == _RAISED[value.dtype.itemsize] + 1


def may_be_unsure(instructions: Instructions) -> bool:
    return any(each and each.unsure for each in instructions)


def _marking(formula: Formula) -> Callable[..., Value]:
    def run(*arguments: Value) -> Value:
        value, *masks = formula(*arguments)
        for step, mask in enumerate(masks):
            if mask is not None:
                marker = _RAISED[value.dtype.itemsize] + step
                mark: Value = opaque(value.trace.constant(marker, _bits(value).dtype))
                bits: Value = np.where(mask, mark, _bits(value))
                value = bits.view(value.dtype)
        return value

    return run


def _passing_marks(instruction: Instruction, raised: bool, unsure: bool) -> Instruction:
    def with_marks(value: Value, arguments: Sequence[Value]) -> Value:
        bits, first = _bits(value), _RAISED[value.dtype.itemsize]
        for given in map(_bits, arguments):
            marked = (given & ~1) == first if raised and unsure else given == first + unsure
            bits = np.where(marked, given, bits)
        return bits.view(value.dtype)

    def run(*arguments: Value) -> Value:
        value = instruction.function(*arguments)
        has_nan = any_nan(arguments[0], arguments[-1])
        for middle in arguments[1:-1]:
            has_nan = has_nan | np.isnan(middle)
        return rarely(has_nan, lambda: with_marks(value, arguments), value.spread())

    return replace(instruction, key=f"{instruction.key} {raised} {unsure}", function=run)


def _instruction(operation: Operation, meaning: Meaning) -> Instruction | None:
    if isinstance(operation.function, Builtin):
        definition = operation.function.definition
        key = f"{definition.__name__} {source_digest(definition.__module__)}"
        return Instruction(key, operation.arity, definition, definition in _CHEAP)
    if (formula := meaning.formula) is None:
        return None
    functions = formula.functions
    cheap = formula.arity == 2 and len(functions) <= 3 and sum(each in _ARITHMETIC for each in functions) == 1
    portable = not any(each in SYSTEM for each in functions)
    unsure = formula.unsure is not None
    return Instruction(digest(formula.key), formula.arity, _marking(formula), cheap, portable, unsure)


@functools.lru_cache(maxsize=64)
def instructions_of(language: Language, data: DataTypes = OF_FLOATS) -> Instructions:
    meanings = meanings_of(language, data)
    found = tuple(map(_instruction, language.operations, meanings, strict=True))
    raised = any(each.formula and each.formula.raised is not None for each in meanings)
    # Where nothing can lose a NaN, any NaN will do.
    raised &= not all(each.formula and each.formula.keeps_nan for each in meanings)
    unsure = may_be_unsure(found)

    # A picture shows any NaN as 0, so the grid's helpers let the first mark go.
    def finished(opcode: int, instruction: Instruction | None) -> Instruction | None:
        marks = raised and opcode < language.functions, unsure
        return _passing_marks(instruction, *marks) if instruction and any(marks) else instruction

    return tuple(map(finished, range(len(found)), found, strict=True))
