"""Recognising DEAP's `protectedDiv`, whose `except ZeroDivisionError` Numba rejects."""

import dis
import inspect
import itertools
from types import CodeType
from typing import Any

_PATTERN = """
def pattern({parameters}):
    try:
        return {0} / {1}
    except {caught}:
        return {2}
"""
_CATCHING = ("ZeroDivisionError", "ArithmeticError", "Exception", "")


def _steps(code: CodeType) -> list[tuple[str, Any]]:
    """Return the bytecode without what depends on layout: no-ops and the places that jumps go."""
    return [
        (step.opname, None if step.opcode in dis.hasjrel else step.argval)
        for step in dis.get_instructions(code)
        if step.opname != "NOP"
    ]


def protected_division(function: Any) -> tuple[str, ...] | None:
    """Return a, b and c as text if the function is `try: return a / b`, and else returns c.

    Each is a parameter or a number. Bytecode is compared, so it needs no source file.
    """
    if not inspect.isfunction(function) or function.__code__.co_argcount > 3:
        return None
    code = function.__code__
    caught = " ".join(code.co_names)
    if not code.co_exceptiontable or caught not in _CATCHING or caught in function.__globals__:
        return None
    steps = _steps(code)
    parameters = code.co_varnames[: code.co_argcount]
    numbers = dict.fromkeys(repr(value) for _, value in steps if type(value) in (int, float))
    for parts in itertools.product([*parameters, *numbers], repeat=3):
        module = compile(_PATTERN.format(*parts, parameters=", ".join(parameters), caught=caught), "", "exec")
        if parts[1] in parameters and _steps(module.co_consts[0]) == steps:
            return parts
    return None
