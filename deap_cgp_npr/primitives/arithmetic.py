"""Python's operators, built-in functions and `math`, for Operands."""

import math
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ..compiling.library import SYSTEM
from ..compiling.symbols import FUNCTIONS
from .formula import BITWISE, EXACT_LIMIT
from .operand import BOOL, EITHER, FLOAT, INT, OPERATIONS, Operand, Path

_COMPARISONS = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal}
_PREDICATES = {*_COMPARISONS, np.isnan, np.isinf, np.isfinite, np.signbit}
_GROWING = {np.add, np.subtract, np.multiply, np.power, np.square, np.left_shift}
_DIVIDING = {np.remainder, np.floor_divide, np.fmod}
_ON_BITS = {*BITWISE, np.invert, np.left_shift, np.right_shift}
_KEEPING_WHOLE = {*_GROWING, *_DIVIDING, *_ON_BITS, np.negative, np.positive, np.absolute, np.sign}
_KEEPING_WHOLE |= {np.minimum, np.maximum, np.fmin, np.fmax}
_LOGICAL = {np.logical_and: np.bitwise_and, np.logical_or: np.bitwise_or, np.logical_xor: np.bitwise_xor}
_LOGICAL |= {np.logical_not: np.invert}  # type: ignore[dict-item]
# What NumPy's arithmetic does when every operand is a bool.
_ON_BOOLS: dict[Any, Any] = dict.fromkeys((np.add, np.maximum), np.bitwise_or)
_ON_BOOLS |= dict.fromkeys((np.multiply, np.minimum), np.bitwise_and) | {np.invert: np.invert}
_TIMES = dict.fromkeys((np.radians, np.deg2rad), math.pi / 180)
_TIMES |= dict.fromkeys((np.degrees, np.rad2deg), 180 / math.pi)
_SYNONYMS: dict[object, np.ufunc] = {np.fabs: np.absolute, np.float_power: np.power}
_EXACT_POWERS_OF_TEN = 7


def _number(path: Path, ufunc: Callable[..., Any], steps: list[int]) -> int:
    graph, first = path.graph, steps[0]
    if ufunc is np.power and (exponent := graph.known(steps[1])) in (2, 3, 4):
        square = graph(np.multiply, first, first)
        return square if exponent == 2 else graph(np.multiply, square, square if exponent == 4 else first)
    if ufunc in BITWISE:
        return graph(BITWISE[ufunc], *steps)
    if ufunc in _TIMES:
        return graph(np.multiply, first, _TIMES[ufunc])
    if ufunc in (np.left_shift, np.right_shift):
        # NumPy takes a negative count for a huge one, where Python raises.
        count = graph.where(graph(np.less, steps[1], 0.0), 64.0, steps[1])
        if ufunc is np.left_shift:
            return graph(np.multiply, first, graph(np.exp2, count))
        return graph(np.floor, graph(np.divide, first, graph(np.exp2, graph(np.minimum, count, 64.0))))
    if ufunc in (np.invert, np.reciprocal):
        return graph(np.subtract, -1.0, first) if ufunc is np.invert else graph(np.divide, 1.0, first)
    if ufunc is np.positive:
        return first
    ufunc = _SYNONYMS.get(ufunc, ufunc)
    return graph(ufunc, *steps) if ufunc in FUNCTIONS or ufunc in SYSTEM else path.refuse()


def as_whole(operand: Operand) -> None:
    """Note that the operand must be whole: a fraction raises TypeError, or on columns is left to Python."""
    path, graph = operand.path, operand.path.graph
    if operand.kind > INT:
        fractional = graph.no(graph.whole(operand.step))
        path.doubt(fractional) if path.columns else path.raise_if(fractional, TypeError)


def pointwise(path: Path, ufunc: Callable[..., Any], *values: object, numpy: bool = False) -> Operand:
    """Apply a ufunc to Operands and numbers. It raises only for operands of the wrong type."""
    graph, operands = path.graph, list(map(path.lift, values))
    kind, numpy = max(each.kind for each in operands), numpy or any(each.numpy for each in operands)
    if ufunc in _LOGICAL:
        step, kind = graph(_LOGICAL[ufunc], *(each.truth for each in operands)), BOOL
    elif kind == BOOL and (ufunc in BITWISE or (numpy and ufunc in _ON_BOOLS)):
        step = graph(_ON_BOOLS.get(ufunc, ufunc), *(each.step for each in operands))
    else:
        if ufunc in _ON_BITS:
            for each in operands:
                as_whole(each)
                path.doubt(graph(np.greater_equal, graph(np.absolute, each.number), EXACT_LIMIT))
            kind = INT
        summing = kind == INT and ufunc in (np.add, np.subtract, *_COMPARISONS)
        for each in operands if summing or (kind < FLOAT and ufunc in _DIVIDING) else ():
            each.need_exact()
        step = _number(path, ufunc, [each.number for each in operands])
        has_ints = kind < FLOAT and any(each.rounded for each in operands)
        if numpy and has_ints and ufunc not in (*_PREDICATES, np.divide, np.float_power):
            numbers = [each.number for each in operands]
            graph.on_integers.append((numbers, step if ufunc in _KEEPING_WHOLE else None))
        kind = BOOL if ufunc in _PREDICATES else max(kind, INT) if ufunc in _KEEPING_WHOLE else FLOAT
    result = derived(path, step, kind, operands)
    result.numpy = numpy
    result.rounded |= kind in (INT, EITHER) and ufunc in _GROWING
    graph.wide |= kind == INT and ufunc in _GROWING
    return result


def derived(path: Path, step: int, kind: int, operands: list[Operand]) -> Operand:
    """Return the result of a step on these operands."""
    result = Operand(path, step, kind, any(each.numpy for each in operands))
    result.is_array = any(each.is_array for each in operands)
    result.rounded = kind in (INT, EITHER) and any(each.rounded for each in operands)
    selections = {each.selection for each in operands if each.is_array}
    if len(selections) > 1:
        path.refuse()
    result.selection = selections.pop() if selections else None
    return result


def choose(path: Path, mask: Operand, chosen: object, otherwise: object) -> Operand:
    graph, a, b = path.graph, path.lift(chosen), path.lift(otherwise)
    if a.kind == b.kind == BOOL:
        return derived(path, graph.either(mask.truth, a.step, b.step), BOOL, [mask, a, b])
    return derived(path, graph.where(mask.truth, a.number, b.number), max(a.kind, b.kind), [mask, a, b])


class Complex:
    """A negative number to a fractional power. It can be recognised, measured, or returned."""

    def __init__(self, size: Operand, turn: Operand) -> None:
        self.size, self.turn = size, turn

    __class__ = complex  # type: ignore[assignment]

    def __abs__(self) -> Operand:
        return self.size

    def __getattr__(self, name: str) -> Operand:
        if name not in ("real", "imag"):
            self.size.path.refuse()
        part = pointwise(self.size.path, np.cos if name == "real" else np.sin, self.turn)
        return pointwise(self.size.path, np.multiply, self.size, part)

    def is_not_real(self, *_: object) -> NoReturn:
        self.size.path.raise_if(self.size.path.graph.true, TypeError)
        raise AssertionError

    def _refuse(self, *_: object) -> NoReturn:
        self.size.path.refuse()

    __float__ = __int__ = __lt__ = __le__ = __gt__ = __ge__ = __round__ = is_not_real
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
    __pow__ = __rpow__ = __neg__ = __bool__ = __eq__ = __ne__ = __array_ufunc__ = __array_function__ = _refuse


def _checked(ufunc: np.ufunc, test: np.ufunc, error: type[Exception]) -> Callable[..., Operand]:
    """Return an operator that, on Python's own numbers, raises `error` where `test(b, 0)` holds."""

    def apply(path: Path, a: object, b: object) -> Operand:
        result = pointwise(path, ufunc, a, b)
        if not result.numpy:
            path.raise_if(path.graph(test, path.lift(b).number, 0.0), error)
        return result

    return apply


def _finite(path: Path, operands: list[Operand]) -> int:
    return path.graph.all(*(path.graph(np.isfinite, each.number) for each in operands))


def _power(path: Path, a: object, b: object) -> Any:
    graph, base, exponent = path.graph, path.lift(a), path.lift(b)
    result = pointwise(path, np.power, base, exponent)
    if result.numpy:
        return result
    finite, negative = _finite(path, [base, exponent]), graph(np.less, exponent.number, 0.0)
    by_zero = graph.all(graph(np.equal, base.number, 0.0), negative, finite)
    path.raise_if(by_zero, ZeroDivisionError)
    is_complex = graph.all(graph(np.less, base.number, 0.0), graph.no(graph.whole(exponent.number)), finite)
    if path.decide(is_complex):
        size = pointwise(path, np.power, pointwise(path, np.absolute, base), exponent)
        path.raise_if(graph(np.isinf, size.step), OverflowError)
        return Complex(size, pointwise(path, np.multiply, exponent, math.pi))
    if result.kind != INT:
        overflow = graph.all(graph(np.isinf, result.step), finite)
        graph.overflows += [overflow] * (result.kind == EITHER)
        path.raise_if(overflow, OverflowError)
    elif negative != graph.false:
        result.kind = EITHER
    return result


def _as_python(path: Path, value: object) -> Operand:
    if type(value) is Complex:
        value.is_not_real()
    operand = path.lift(value)
    if operand.is_array:
        path.refuse()
    return Operand(path, operand.number, FLOAT)


def _to_int(ufunc: np.ufunc) -> Callable[..., Operand]:
    def convert(path: Path, value: Operand) -> Operand:
        graph, step = path.graph, _as_python(path, value).step
        if value.kind > INT:
            path.raise_if(graph(np.isnan, step), ValueError)
            path.raise_if(graph(np.isinf, step), OverflowError)
        result = Operand(path, graph(ufunc, step) if value.kind > INT else step, INT)
        result.rounded = value.rounded
        return result

    return convert


def _round(path: Path, value: Operand, digits: int | None = None) -> Operand:
    if digits is None:
        return _to_int(np.rint)(path, value)
    if type(digits) is not int or not 0 <= digits <= _EXACT_POWERS_OF_TEN:
        path.refuse()
    if value.numpy:
        return OPERATIONS[np.round](path, value, digits)
    path.graph.wide = True
    # Python rounds the exact product. Splitting the value in halves gives what its rounding lost.
    x: Any = _as_python(path, value)
    power, high = 10.0**digits, x * (2.0**27 + 1)
    high = high - (high - x)
    scaled = x * power
    lost = (high * power - scaled) + (x - high) * power
    nearest: Any = pointwise(path, np.rint, scaled)
    is_false_tie = (abs(nearest - scaled) == 0.5) & (lost != 0)
    nearest = choose(path, is_false_tie, scaled + pointwise(path, np.copysign, 0.5, lost), nearest)
    return choose(path, abs(scaled) < EXACT_LIMIT, nearest / power, x)


def _extreme(beats: Callable[..., object]) -> Callable[..., Any]:
    def extreme(path: Path, *values: Any) -> Any:
        best, *others = values if len(values) > 1 else values[0]
        for other in others:
            wins = path.lift(beats(other, best))
            if wins.is_array:
                path.refuse()
            best = choose(path, wins, other, best)
        return best

    return extreme


def _from_math(ufunc: Callable[..., Any], overflows: bool = False) -> Callable[..., Operand]:
    """Return a `math` function that raises, as CPython does, at a new NaN or a new infinity."""

    def apply(path: Path, *values: object) -> Operand:
        graph, operands = path.graph, [_as_python(path, each) for each in values]
        result, first = pointwise(path, ufunc, *operands), operands[0].step
        if ufunc in (np.sin, np.cos, np.tan):
            path.raise_if(graph(np.isinf, first), ValueError)
        elif ufunc in (np.sqrt, np.log, np.log2, np.log10):
            path.raise_if(graph(np.less if ufunc is np.sqrt else np.less_equal, first, 0.0), ValueError)
        elif ufunc not in _NEVER_RAISING:
            numbers = graph.all(*(graph.no(graph(np.isnan, each.step)) for each in operands))
            path.raise_if(graph.all(graph(np.isnan, result.step), numbers), ValueError)
            infinite = graph.all(graph(np.isinf, result.step), _finite(path, operands))
            if overflows:
                # These have their poles at 0 or at the negative whole numbers.
                pole = graph(np.equal, first, 0.0)
                if ufunc in SYSTEM:
                    pole = graph.all(graph(np.less_equal, first, 0.0), graph.whole(first))
                path.raise_if(graph.all(infinite, graph.no(pole)), OverflowError)
            path.raise_if(infinite, ValueError)
        return result

    return apply


def _logarithm(path: Path, value: object, base: object = None) -> Operand:
    if base is None:
        return _from_math(np.log)(path, value)
    return OPERATIONS[operator.truediv](path, _logarithm(path, value), _logarithm(path, base))


_NEVER_RAISING = {np.tanh, np.arctan, np.arctan2, np.arcsinh, np.cbrt, np.fabs, np.copysign, np.hypot}
_NEVER_RAISING |= {*_PREDICATES, *_TIMES, math.erf, math.erfc}  # type: ignore[arg-type]
_OVERFLOWING = ("exp", "exp2", "expm1", "sinh", "cosh", "pow", "gamma", "lgamma")
_MATH = "sqrt sin cos tan tanh asin acos atan atan2 asinh acosh atanh log2 log10 log1p cbrt fabs fmod hypot"
_MATH += " copysign isnan isinf isfinite degrees radians erf erfc"

_OPERATORS = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "neg": np.negative, "pos": np.positive}
_OPERATORS |= {"and_": np.bitwise_and, "or_": np.bitwise_or, "xor": np.bitwise_xor, "invert": np.invert}
_OPERATORS |= {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
_OPERATORS |= {"eq": np.equal, "ne": np.not_equal, "abs": np.absolute}

for _name, _ufunc in _OPERATORS.items():
    OPERATIONS[getattr(operator, _name)] = lambda path, *values, ufunc=_ufunc: pointwise(path, ufunc, *values)
for _name in (*_MATH.split(), *_OVERFLOWING):
    _function = getattr(math, _name)
    OPERATIONS[_function] = _from_math(getattr(np, _name, _function), _name in _OVERFLOWING)
OPERATIONS |= {
    operator.truediv: _checked(np.divide, np.equal, ZeroDivisionError),
    operator.floordiv: _checked(np.floor_divide, np.equal, ZeroDivisionError),
    operator.mod: _checked(np.remainder, np.equal, ZeroDivisionError),
    operator.pow: _power,
    operator.lshift: _checked(np.left_shift, np.less, ValueError),
    operator.rshift: _checked(np.right_shift, np.less, ValueError),
    divmod: lambda path, a, b: (path.lift(a) // b, path.lift(a) % b),
    math.log: _logarithm,
    math.floor: _to_int(np.floor),
    math.ceil: _to_int(np.ceil),
    math.trunc: _to_int(np.trunc),
    int: _to_int(np.trunc),
    float: _as_python,
    round: _round,
    max: _extreme(operator.gt),
    min: _extreme(operator.lt),
}
