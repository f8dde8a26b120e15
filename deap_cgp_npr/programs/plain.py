"""Running a Program with the primitive set's own Python functions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..language.language import Language
from .program import CONSTANT, INPUT, OUTPUT, Program, as_table, constant_value


def plain_function(
    program: Program, language: Language, functions: Sequence[Callable[..., Any]]
) -> Callable[[Sequence[Any]], list[Any]]:
    """Return a function from input values to output values that calls `functions[opcode]`."""
    rows = as_table(program, language).tolist()
    constants = [constant_value(row) if row[0] == CONSTANT else math.nan for row in rows]
    arities = language.arities.tolist()

    def run(inputs: Sequence[Any]) -> list[Any]:
        values: list[Any] = constants.copy()
        outputs = []
        for number, (kind, *arguments) in enumerate(rows):
            if kind >= 0:
                values[number] = functions[kind](*[values[row] for row in arguments[: arities[kind]]])
            elif kind == INPUT:
                values[number] = inputs[arguments[0]]
            elif kind == OUTPUT:
                outputs.append(values[arguments[0]])
        return outputs

    return run
