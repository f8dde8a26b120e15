"""The interpreter for fitting: a set's primitives, their derivatives, and a loss.

Kernels call it through a pointer, so that only this part is compiled again for another set or loss.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numba
import numpy as np
from llvmlite import ir

from ..backends.instructions import Instruction, Instructions
from ..backends.interpreter import interpreter
from ..compiling.cache import c_function, named
from ..compiling.memory import Memory
from ..compiling.symbols import Symbol
from ..compiling.target import CPU
from ..language.builtin import Value
from ..language.language import Language
from ..primitives.derivatives import by_differences, derivative
from ..primitives.formula import Formula
from ..primitives.meaning import formulas_of
from ..programs.program import table_width

# Rows go a tile at a time. The gap between registers keeps them from sharing sets of the cache.
TILE, STRIDE = 128, 136
TARGET = replace(CPU, tile=STRIDE)
# A primitive's opcode is `PRIMITIVES + its own * the table's width`, and its derivatives' follow it.
ADD_PRODUCT, COLUMN, LOSS, ROOT, RESIDUAL, PRIMITIVES = range(6)


def _finite(value: Value) -> Value:
    return np.where(abs(value) < np.inf, value, 0)


def _slope_and_curve(loss: Formula, value: Value, wanted: Value) -> tuple[Value, Value]:
    """Return half the loss's derivative, and half the second derivative of a parabola to stand for it."""

    def slope_at(predicted: Value) -> Value:
        return derivative(loss, 1, loss(wanted, predicted)[0], wanted, predicted)

    slope, curve = slope_at(value), _finite(by_differences(slope_at, 0, value))
    # Where the loss is nearly straight, the second is the curve of reweighted least squares.
    return slope / 2, np.maximum(curve, _finite(slope * slope / loss(wanted, value)[0]) - curve) / 2


def _loss_instructions(loss: Formula | None) -> list[Instruction]:
    """Return the instructions LOSS, ROOT and RESIDUAL, which scale a row by the root of its weight."""

    def weighed(value: Value, wanted: Value, weight: Value) -> Value:
        # The last term is NaN for a value that is not finite, which a loss may lose.
        error = _or_nan(loss, False)(wanted, value) + (value - value) if loss else np.square(value - wanted)
        return np.where(weight == 0, 0, error * weight)

    def root(value: Value, wanted: Value, weight: Value) -> Value:
        return _finite(weight * np.sqrt(_slope_and_curve(loss, value, wanted)[1])) if loss else weight

    def residual(value: Value, wanted: Value, weight: Value, root: Value) -> Value:
        if loss is None:
            return np.where(weight == 0, 0, (wanted - value) * weight)
        return _finite(-_slope_and_curve(loss, value, wanted)[0] * weight * weight / root)

    key = loss.key if loss else "squares"
    return [Instruction(key, 3, weighed), Instruction(key, 3, root), Instruction(key, 4, residual)]


def _or_nan(formula: Formula, strict: bool) -> Callable[..., Value]:
    def run(*arguments: Value) -> Value:
        values = formula.step_values(*arguments)
        value: Value = values[formula.value]
        for mask in (formula.raised, formula.unsure):
            value = value if mask is None else np.where(values[mask], np.nan, value)
        for step, (constant, _) in formula.guards().items() if strict else ():
            test = values[formula.steps[step][1]]
            value = np.where(test if constant == 1 else ~test, np.nan, value)
        return value

    return run


def backwards(slope: Callable[..., Value], total: Value, adjoint: Value, *values: Value) -> Value:
    # A row with no derivative, such as the root of 0, has no say in the step.
    return total + _finite(adjoint * slope(*values))


def _instructions(language: Language | None, loss: Formula | None, strict: bool) -> Instructions:
    found: list[Instruction | None] = [Instruction("add product", 3, lambda total, a, b: total + a * b)]
    found += [Instruction("column", 3, lambda v, shift, root: np.where(root == 0, 0, (v - shift) * root))]
    found += _loss_instructions(loss)
    for formula in formulas_of(language) if language else ():
        group: list[Instruction | None] = [None] * table_width(language)  # type: ignore[arg-type]
        if formula:
            group[0] = Instruction(f"{formula.key} {strict}", formula.arity, _or_nan(formula, strict))
            for place in range(formula.arity):
                step = functools.partial(backwards, functools.partial(derivative, formula, place))
                group[1 + place] = Instruction(f"{formula.key} {place}", 3 + formula.arity, step)
        found += group
    return tuple(found)


@functools.cache
def _compiled(instructions: Instructions) -> tuple[int, Any]:
    execute = interpreter(instructions, TARGET)

    def run_code(
        code: int,
        registers: int,
        inputs: int,
        uniforms: int,
        first: int,
        last: int,
        width: int,
        length: int,
        at: int,
        steps: int,
    ) -> None:
        # The interpreter reads no array's first dimension.
        table, data = numba.carray(code, (1, width), np.int32), numba.carray(inputs, (1, length), np.float64)
        scratch = numba.carray(registers, 1, np.float64)
        constants = numba.carray(uniforms, (1, 1), np.float64)
        execute(first, last, table, (scratch, 0), (data, at), (constants, 0), steps)

    signature = numba.void(*[numba.types.voidptr] * 4, *[numba.int32] * 6)
    return c_function(named(run_code, str(instructions)), signature)


@dataclass(frozen=True)
class Machine:
    """An interpreter's address, and what keeps it alive."""

    address: int
    code: Any


@functools.lru_cache(maxsize=64)
def machine_for(language: Language | None, loss: Formula | None, strict: bool = False) -> Machine:
    """Return an interpreter for the language's primitives, their derivatives and `loss(wanted, value)`.

    None is the squared error. With `strict`, a primitive gives NaN where its guard would give a constant.
    """
    return Machine(*_compiled(_instructions(language, loss, strict)))


@CPU.lanewise
def execute(
    machine: Memory, code: Memory, registers: Memory, inputs: Memory, uniforms: Memory, *numbers: Symbol
) -> None:
    """Run code `first..last` on `steps` vectors of rows from `at`; those four are the `numbers`."""
    builder, (first, last, at, steps) = code.trace.builder, numbers
    sizes = first, last, code.size(1).astype(np.int32), inputs.size(1).astype(np.int32), at, steps
    arguments = [each.data for each in (code, registers, inputs, uniforms)] + [each.value for each in sizes]
    kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
    builder.call(builder.inttoptr(machine[0].value, kind.as_pointer()), arguments)
