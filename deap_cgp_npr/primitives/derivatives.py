"""Derivatives of traced formulas: one table of rules, for arrays and Symbols alike."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..language.builtin import Value
from .formula import ARGUMENT, Formula, apply_step

_LN2, _LN10 = math.log(2), math.log(10)
# About the cube root of the machine epsilon, where a central difference is most accurate.
_STEP = 2.0**-17


def _power_by_base(y: Value, a: Value, b: Value) -> Any:
    return np.where(a == 0, _one_if(b == 1, y), b * y / a)


def _one_if(mask: Value, like: Value) -> Any:
    return mask.astype(like.dtype)


_THE_ONE_CHOSEN = (lambda y, a, b: _one_if(y == a, y), lambda y, a, b: _one_if(y != a, y))
_FLAT = (np.floor, np.ceil, np.trunc, np.rint, np.sign, np.floor_divide, np.heaviside)

# For each argument of a function, its derivative from the result `y` and the arguments; None is 0.
RULES: dict[Any, tuple[Callable[..., Any] | None, ...]] = {
    np.add: (lambda y, a, b: 1.0, lambda y, a, b: 1.0),
    np.subtract: (lambda y, a, b: 1.0, lambda y, a, b: -1.0),
    np.multiply: (lambda y, a, b: b, lambda y, a, b: a),
    np.divide: (lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    np.power: (_power_by_base, lambda y, a, b: np.where(y == 0, 0, y * np.log(abs(a)))),
    np.negative: (lambda y, a: -1.0,),
    np.absolute: (lambda y, a: np.sign(a),),
    np.square: (lambda y, a: a + a,),
    np.sqrt: (lambda y, a: 0.5 / y,),
    np.cbrt: (lambda y, a: 1 / (3 * y * y),),
    np.exp: (lambda y, a: y,),
    np.exp2: (lambda y, a: y * _LN2,),
    np.expm1: (lambda y, a: y + 1,),
    np.log: (lambda y, a: 1 / a,),
    np.log2: (lambda y, a: 1 / (a * _LN2),),
    np.log10: (lambda y, a: 1 / (a * _LN10),),
    np.log1p: (lambda y, a: 1 / (1 + a),),
    np.logaddexp: (lambda y, a, b: np.exp(a - y), lambda y, a, b: np.exp(b - y)),
    np.sin: (lambda y, a: np.cos(a),),
    np.cos: (lambda y, a: -np.sin(a),),
    np.tan: (lambda y, a: 1 + y * y,),
    np.sinh: (lambda y, a: np.cosh(a),),
    np.cosh: (lambda y, a: np.sinh(a),),
    np.tanh: (lambda y, a: 1 - y * y,),
    np.arcsin: (lambda y, a: 1 / np.sqrt(1 - a * a),),
    np.arccos: (lambda y, a: -1 / np.sqrt(1 - a * a),),
    np.arctan: (lambda y, a: 1 / (1 + a * a),),
    np.arctan2: (lambda y, a, b: b / (a * a + b * b), lambda y, a, b: -a / (a * a + b * b)),
    np.hypot: (lambda y, a, b: a / y, lambda y, a, b: b / y),
    np.fmod: (lambda y, a, b: 1.0, lambda y, a, b: (y - a) / b),
    np.remainder: (lambda y, a, b: 1.0, lambda y, a, b: (y - a) / b),
    np.copysign: (lambda y, a, b: np.sign(a) * np.sign(y), None),
    **dict.fromkeys((np.minimum, np.maximum, np.fmin, np.fmax), _THE_ONE_CHOSEN),
    **{each: (None,) * each.nin for each in _FLAT},
}


def by_differences(function: Callable[..., Any], place: int, *arguments: Value) -> Any:
    """Return the derivative by the argument at that place, from the values just above and below it."""
    middle = arguments[place]
    step = np.where(middle == 0, 1, abs(middle)) * _STEP
    before, after = arguments[:place], arguments[place + 1 :]
    above, below = (function(*before, middle + each, *after) for each in (step, -step))
    return (above - below) / (2 * step)


def _local(function: Callable[..., Value], place: int, result: Value, arguments: list[Any]) -> Any:
    if function not in RULES:
        return by_differences(lambda *moved: apply_step(function, list(moved)), place, *arguments)
    rule = RULES[function][place]
    return rule and rule(result, *arguments)


def derivative(formula: Formula, place: int, value: Value, *arguments: Value) -> Any:
    """Return the derivative of the formula by the argument at that place, where its result is `value`."""
    values = formula.step_values(*arguments)
    # A kernel then need not compute the result again.
    values[formula.value] = value
    zero = _one_if((value != value) & (value == value), value)
    slopes: dict[int, Any] = {}
    for number, (function, *inputs) in enumerate(formula.steps):
        if function == ARGUMENT and inputs[0] == place:
            slopes[number] = zero + 1
        elif not callable(function) or values[number].dtype == bool:
            continue
        elif function is np.where:
            if inputs[1] in slopes or inputs[2] in slopes:
                slopes[number] = np.where(values[inputs[0]], *(slopes.get(each, zero) for each in inputs[1:]))
        else:
            given = [values[each] for each in inputs]
            for position, source in enumerate(inputs):
                local = _local(function, position, values[number], given) if source in slopes else None
                if local is not None:
                    part = slopes[source] * local
                    slopes[number] = slopes[number] + part if number in slopes else part
    return slopes.get(formula.value, zero)
