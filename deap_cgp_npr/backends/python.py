"""Primitives called from Python: the slow path for those that Numba cannot compile."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.target import CPU
from ..errors import InputError
from ..language.language import Language
from ..programs.plain import plain_function
from ..programs.program import Program
from .instructions import declared_types, instructions_of


def _scalar_functions(language: Language) -> list[Callable[..., Any]]:
    """Return each primitive, taking floats where its compiled form would convert them."""

    def converting(function: Callable[..., Any], kinds: tuple[type, ...]) -> Callable[..., Any]:
        if all(kind is float for kind in kinds):
            return function
        return lambda *values: function(
            *(value if kind is float else kind(value) for kind, value in zip(kinds, values, strict=True))
        )

    return [
        converting(
            operation.function, (instruction and instruction.scalar_types) or declared_types(operation)
        )
        for operation, instruction in zip(language.operations, instructions_of(language, CPU), strict=True)
    ]


def array_functions(language: Language) -> list[Callable[..., Any]]:
    """Return each primitive as a function of arrays."""

    def on_floats(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *values: function(*(np.asarray(value, float) for value in values))

    return [
        on_floats(instruction.function)
        if instruction and instruction.scalar_types is None
        else np.frompyfunc(scalar, operation.arity, 1)
        for operation, instruction, scalar in zip(
            language.operations, instructions_of(language, CPU), _scalar_functions(language), strict=True
        )
    ]


def run_in_python(program: Program, language: Language, points: NDArray[Any], outputs: int) -> NDArray[Any]:
    """Return `(outputs, rows)` values for `(rows, inputs)` points, NaN where the maths fails."""
    function = plain_function(program, language, _scalar_functions(language))
    values = np.full((len(points), outputs), np.nan, points.dtype)
    for row, point in enumerate(points.tolist()):
        try:
            values[row] = function(point)
        except (ArithmeticError, ValueError) as error:
            if isinstance(error, InputError):
                raise
    return values.T
