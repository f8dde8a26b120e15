"""Interval arithmetic: bounds on what a formula can give anywhere in a box of its inputs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..fitting.normal import Floats
from ..language.language import Language
from ..models.model import Model
from ..primitives.formula import ARGUMENT, Formula, apply_step
from ..primitives.meaning import formulas_of
from ..programs.program import CONSTANT, INPUT, OUTPUT, Ints, argument_rows, as_table, constant_value

# The least and the greatest value in each of some boxes. NaN stands for a value that may not exist.
Interval = tuple[Any, Any]

# Bounds are wider than the truth where a variable is read twice, and narrow as the box is cut.
_CUTS, _MOST_BOXES = 10, 256
_TINY = np.finfo(float).tiny


class Box(NamedTuple):
    low: Floats
    high: Floats

    @classmethod
    def around(cls, columns: Floats) -> Box:
        return cls(columns.min(axis=1), columns.max(axis=1))


def _hull(values: list[Any]) -> Interval:
    low = high = values[0]
    for each in values[1:]:
        low, high = np.minimum(low, each), np.maximum(high, each)
    return low, high


def _at_corners(function: Any, *arguments: Interval) -> Interval:
    """For a function that only rises or only falls with each argument."""
    corners: list[list[Any]] = [[]]
    for low, high in arguments:
        corners = [[*corner, end] for corner in corners for end in ((low,) if low is high else (low, high))]
    return _hull([apply_step(function, corner) for corner in corners])


def _size(a: Interval) -> Interval:
    return np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])


def _even(function: Any, *arguments: Interval) -> Interval:
    return _at_corners(function, *map(_size, arguments))


def _unless(is_singular: Any, bounds: Interval) -> Interval:
    return np.where(is_singular, -np.inf, bounds[0]), np.where(is_singular, np.inf, bounds[1])


def _quotient(function: Any, a: Interval, b: Interval) -> Interval:
    return _unless((b[0] <= 0) & (b[1] >= 0), _at_corners(function, a, b))


def _power(function: Any, a: Interval, b: Interval) -> Interval:
    nearest = np.clip(0, *a)
    bounds = _hull([*_at_corners(function, a, b), *_at_corners(function, (nearest, nearest), b)])
    return _unless((a[0] < 0) & np.isinf(bounds[1]), bounds)


def _passes(a: Interval, phase: float, period: float) -> Any:
    return np.floor((a[0] - phase) / period) < np.floor((a[1] - phase) / period)


def _wave(function: Any, a: Interval) -> Interval:
    (low, high), crest = _at_corners(function, a), math.pi / 2 * (function is np.sin)
    # The products keep the NaN of an infinite angle.
    return (
        np.where(_passes(a, crest + math.pi, math.tau), 0 * low - 1, low),
        np.where(_passes(a, crest, math.tau), 0 * high + 1, high),
    )


def _equality(function: Any, a: Interval, b: Interval) -> Interval:
    may = (a[0] <= b[1]) & (b[0] <= a[1])
    return (np.False_, may) if function is np.equal else (~may, np.True_)


def _choice(function: Any, test: Interval, a: Interval, b: Interval) -> Interval:
    return _hull([np.where(each, *ends) for each in test for ends in zip(a, b, strict=True)])


_RULES: dict[Any, Callable[..., Interval]] = {
    **dict.fromkeys((np.absolute, np.square, np.cosh, np.hypot), _even),
    **dict.fromkeys((np.divide, np.floor_divide), _quotient),
    **dict.fromkeys((np.sin, np.cos), _wave),
    **dict.fromkeys((np.equal, np.not_equal), _equality),
    **dict.fromkeys((np.remainder, np.fmod), lambda _, a, b: (-_size(b)[1], _size(b)[1])),
    # A logarithm has no pole: no float takes it below -745.
    **dict.fromkeys((np.log, np.log2, np.log10), lambda f, a: (f(a[0] + _TINY), f(a[1] + _TINY))),
    np.add: lambda _, a, b: (a[0] + b[0], a[1] + b[1]),
    np.subtract: lambda _, a, b: (a[0] - b[1], a[1] - b[0]),
    np.multiply: lambda f, a, b: _even(np.square, a) if a is b else _at_corners(f, a, b),
    np.power: _power,
    np.tan: lambda f, a: _unless(_passes(a, math.pi / 2, math.pi), _at_corners(f, a)),
    np.arctan2: lambda _, a, b: (-np.float64(math.pi), np.float64(math.pi)),
    np.where: _choice,
}


def _through(formula: Formula, arguments: list[Interval]) -> Interval:
    values: list[Interval] = []
    for number, (function, *inputs) in enumerate(formula.steps):
        if callable(function):
            values.append(_RULES.get(function, _at_corners)(function, *(values[each] for each in inputs)))
        else:
            constant = None if function == ARGUMENT else np.array(formula.constant(number))[()]
            values.append(arguments[inputs[0]] if constant is None else (constant, constant))
    low, high = values[formula.value]
    return (low, high) if formula.raised is None else (np.where(values[formula.raised][1], np.nan, low), high)


@np.errstate(all="ignore")
def bounds(table: Ints, language: Language, low: Floats, high: Floats) -> list[Interval]:
    """Return bounds on each output, in boxes whose corners are `(inputs, boxes)`."""
    formulas, values, outputs = formulas_of(language), list[Interval](), list[Interval]()
    for row in table.tolist():
        arguments = [values[each] for each in argument_rows(row, language)]
        if row[0] == OUTPUT:
            outputs += arguments
        elif row[0] == INPUT:
            values.append((low[row[1]], high[row[1]]))
        elif row[0] == CONSTANT:
            values.append((constant := np.float64(constant_value(row)), constant))
        else:
            formula = formulas[row[0]]
            assert formula
            values.append(_through(formula, arguments))
    return outputs


def can_bound(table: Ints, language: Language) -> bool:
    """Say whether every primitive in the table has a formula."""
    return all(formulas_of(language)[each] for each in table[:, 0].tolist() if each >= 0)


def unbounded_outputs(table: Ints, language: Language, box: Box, limits: Floats) -> list[int]:
    """Return the outputs that cannot be shown to exist, and to stay under their limits, all over the box."""
    low, high = box.low[:, None], box.high[:, None]
    columns = [each for each in table[table[:, 0] == INPUT, 1].tolist() if box.low[each] < box.high[each]]
    for cut in range(0, _CUTS + 1, 2):
        fails = np.zeros((len(limits), low.shape[1]), bool)
        for row, each, limit in zip(fails, bounds(table, language, low, high), limits, strict=True):
            row[:] = ~(np.maximum(-each[0], each[1]) < limit)
        suspects = fails.any(axis=0)
        if not (columns and 0 < 4 * suspects.sum() <= _MOST_BOXES):
            break
        low, high = low[:, suspects], high[:, suspects]
        for column in (columns[cut % len(columns)], columns[(cut + 1) % len(columns)]):
            middle, count = (low[column] + high[column]) / 2, low.shape[1]
            low, high = np.tile(low, 2), np.tile(high, 2)
            low[column, count:] = high[column, :count] = middle
    return np.flatnonzero(fails.any(axis=1)).tolist()


def is_finite_in(box: Box, model: Model) -> bool:
    """Say whether a model of one output is sure to be finite all over the box."""
    table, language = as_table(model.program, model.language), model.language
    return can_bound(table, language) and not unbounded_outputs(table, language, box, np.array([np.inf]))
