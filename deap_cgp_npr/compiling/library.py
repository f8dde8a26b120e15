"""The rest of NumPy's pointwise functions for Symbols, which users' primitives may call.

All but the last four are made of `elementary`'s, and so give the same bits on every back end.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from .elementary import as_integer, polynomial, times_power_of_two
from .symbols import FLOAT32, FLOAT64, FUNCTIONS, SCALAR_TYPES, Symbol, fma, rarely, where

_ATAN_TERMS = {FLOAT32: 9, FLOAT64: 21}
_EXPM1_TERMS = {FLOAT32: 11, FLOAT64: 17}
_SQUARINGS = 6


def _signbit(x: Symbol) -> Symbol:
    """A NaN's sign differs between processors, so it counts for nothing."""
    return (as_integer(x) < 0) & ~np.isnan(x)


def _copysign(size: Symbol, sign: Symbol) -> Symbol:
    return where(_signbit(sign), -abs(size), abs(size))


def _is_whole(x: Symbol) -> Symbol:
    return np.floor(x) == x


def _remainder(a: Symbol, b: Symbol) -> Symbol:
    rest = FUNCTIONS[np.fmod](a, b)
    return where(rest == 0, _copysign(rest, b), where((rest < 0) ^ (b < 0), rest + b, rest))


def _floor_divide(a: Symbol, b: Symbol) -> Symbol:
    rest = FUNCTIONS[np.fmod](a, b)
    quotient = (a - rest) / b
    quotient = where((rest != 0) & ((rest < 0) ^ (b < 0)), quotient - 1, quotient)
    return where(b == 0, a / b, _copysign(np.rint(quotient), a / b))


def _power(base: Symbol, exponent: Symbol) -> Symbol:
    """Small whole exponents go by squaring, which is exact wherever the result can be."""
    size, times = abs(base), abs(exponent)
    is_small = _is_whole(exponent) & (times < 2**_SQUARINGS)
    bits = where(is_small, times, 0).astype(np.int32)
    product, square = where((bits & 1) != 0, size, 1), size
    for bit in range(1, _SQUARINGS):
        square = square * square
        product = where((bits & 1 << bit) != 0, product * square, product)
    is_exact = is_small & ((exponent >= 0) | (product < math.inf))
    result = where(exponent == 0.5, np.sqrt(size), where(exponent < 0, 1 / product, product))
    result = rarely(~is_exact & (exponent != 0.5), lambda: _any_power(size, exponent), result)
    is_odd = _is_whole(exponent) & ~_is_whole(exponent * 0.5)
    result = where(_signbit(base) & is_odd, -result, result)
    return where((base < 0) & (size < math.inf) & ~_is_whole(exponent), math.nan, result)


def _any_power(size: Symbol, exponent: Symbol) -> Symbol:
    # The second factor makes up for rounding the product, and a power of two stays exact.
    logarithm = _log2(size)
    product = logarithm * exponent
    lost = where(abs(product) < 2000, fma(logarithm, exponent, -product), 0)
    return where(size == 1, 1, _exp2(product) * (1 + lost * math.log(2)))


def _exp2(x: Symbol) -> Symbol:
    info = np.finfo(x.dtype)
    limit = info.maxexp + info.nmant + 2
    x = where(x > limit, limit, where(x < -limit, -limit, x))
    whole = where(np.isnan(x), 0, np.rint(x))
    result, power = np.exp((x - whole) * math.log(2)), whole.astype(np.int32).astype(as_integer(x).dtype)
    return times_power_of_two(result, power)


def _snapped(x: Symbol) -> Symbol:
    """Return the whole number that x misses only by rounding, so that log10(1000) is 3."""
    whole = np.rint(x)
    return where(abs(x - whole) <= abs(whole) * (2 * float(np.finfo(x.dtype).eps)), whole, x)


def _log2(x: Symbol) -> Symbol:
    return _snapped(np.log(x) / math.log(2))


def _log1p(x: Symbol) -> Symbol:
    sum_ = 1 + x
    return where((sum_ == 1) | (x == math.inf), x, np.log(sum_) * (x / (sum_ - 1)))


def _expm1(x: Symbol) -> Symbol:
    series = x * polynomial(x, [1 / math.factorial(n + 1) for n in range(_EXPM1_TERMS[x.dtype])])
    return where(abs(x) < 0.7, series, np.exp(x) - 1)


def _half_exp(x: Symbol) -> Symbol:
    """Return exp(|x|) / 2, which is finite a little further than exp is."""
    root = np.exp(abs(x) * 0.5)
    return root * 0.5 * root


def _sinh(x: Symbol) -> Symbol:
    grown = _expm1(abs(x))
    return _copysign(where(abs(x) > 20, _half_exp(x), (grown + grown / (grown + 1)) * 0.5), x)


def _cosh(x: Symbol) -> Symbol:
    grown = np.exp(abs(x))
    return rarely(abs(x) > 20, lambda: _half_exp(x), (grown + 1 / grown) * 0.5)


def _beyond(x: Symbol, usual: Symbol) -> Symbol:
    """The inverse hyperbolic sine and cosine are log(2x) long before x² overflows."""
    return rarely(x > 2.0**30, lambda: np.log(x) + math.log(2), usual)


def _arcsinh(x: Symbol) -> Symbol:
    return _copysign(_beyond(abs(x), _log1p(abs(x) + x * x / (1 + np.sqrt(1 + x * x)))), x)


def _arccosh(x: Symbol) -> Symbol:
    return where(x < 1, math.nan, _beyond(x, _log1p((x - 1) + np.sqrt((x - 1) * (x + 1)))))


def _arctan2(y: Symbol, x: Symbol) -> Symbol:
    low, high = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
    ratio = where(high == 0, 0, where(low == high, 1, low / high))
    is_large = ratio > math.sqrt(2) - 1
    ratio = where(is_large, (ratio - 1) / (ratio + 1), ratio)
    terms = [(-1) ** n / (2 * n + 1) for n in range(1, _ATAN_TERMS[x.dtype])]
    angle = fma(ratio * (ratio * ratio), polynomial(ratio * ratio, terms), ratio)
    angle = where(is_large, angle + math.pi / 4, angle)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    return _copysign(where(_signbit(x), math.pi - angle, angle), y)


def _hypot(a: Symbol, b: Symbol) -> Symbol:
    size, shift = np.maximum(abs(a), abs(b)), 2.0 ** (np.finfo(a.dtype).maxexp * 5 // 8)
    one = a.trace.constant(1, a.dtype)
    scale = where(size > shift**0.6, 1 / shift, where(size < shift**-0.6, shift, one))
    a, b = a * scale, b * scale
    return where(np.isinf(a) | np.isinf(b), math.inf, np.sqrt(fma(a, a, b * b)) / scale)


def _cbrt(x: Symbol) -> Symbol:
    rough = np.exp(np.log(abs(x)) / 3)
    return where((x == 0) | np.isinf(x), x, _copysign(rough - (rough - abs(x) / (rough * rough)) / 3, x))


def _logaddexp(a: Symbol, b: Symbol) -> Symbol:
    return where(a == b, a + math.log(2), FUNCTIONS[np.maximum](a, b) + _log1p(np.exp(-abs(a - b))))


def _from_the_system(name: str) -> Callable[[Symbol], Symbol]:
    """Call the C library's function of that name, or NVIDIA's, in float64 and one lane at a time."""

    def emit(x: Symbol) -> Symbol:
        trace, wide, double = x.trace, x.astype(FLOAT64).value, SCALAR_TYPES[FLOAT64]
        if trace.width == 1:
            result = trace.call(f"__nv_{name}" if trace.cuda else name, double, wide)
        else:
            result = wide.type(ir.Undefined)
            for lane in map(ir.IntType(32), range(trace.width)):
                value = trace.call(name, double, trace.builder.extract_element(wide, lane))
                result = trace.builder.insert_element(result, value, lane)
        return Symbol(trace, result, FLOAT64).astype(x.dtype)

    return emit


FUNCTIONS |= {
    np.isinf: lambda x: abs(x) == math.inf,
    np.isfinite: lambda x: abs(x) < math.inf,
    np.signbit: _signbit,
    np.copysign: _copysign,
    np.sign: lambda x: where(x > 0, 1, where(x < 0, -1, abs(x))),
    np.heaviside: lambda x, at_zero: where(x == 0, at_zero, where(x > 0, 1, where(x < 0, 0, x))),
    np.ceil: lambda x: -np.floor(-x),
    np.trunc: lambda x: _copysign(np.floor(abs(x)), x),
    np.fmin: lambda a, b: where((a < b) | np.isnan(b), a, b),
    np.fmax: lambda a, b: where((a > b) | np.isnan(b), a, b),
    np.remainder: _remainder,
    np.floor_divide: _floor_divide,
    np.float_power: _power,
    np.exp2: _exp2,
    np.expm1: _expm1,
    np.log2: _log2,
    np.log1p: _log1p,
    np.logaddexp: _logaddexp,
    np.sinh: _sinh,
    np.cosh: _cosh,
    np.arcsinh: _arcsinh,
    np.arccosh: _arccosh,
    np.arctanh: lambda x: _copysign(0.5 * _log1p(2 * abs(x) / (1 - abs(x))), x),
    np.arctan2: _arctan2,
    np.arctan: lambda x: _arctan2(x, x.trace.constant(1, x.dtype).spread()),
    np.arcsin: lambda x: _arctan2(x, np.sqrt((1 - x) * (1 + x))),
    np.arccos: lambda x: _arctan2(np.sqrt((1 - x) * (1 + x)), x),
    np.hypot: _hypot,
    np.cbrt: _cbrt,
}

# The built-in languages have plainer forms of these, whose bits stored styles depend on.
EXACTING: dict[Any, Callable[..., Any]] = {
    np.power: _power,
    np.log10: lambda x: _snapped(np.log10(x)),
    np.fmod: lambda a, b: _copysign(np.fmod(a, b), a),
}
SYSTEM: dict[Any, Callable[..., Any]] = {
    math.erf: _from_the_system("erf"),
    math.erfc: _from_the_system("erfc"),
    math.gamma: _from_the_system("tgamma"),
    math.lgamma: _from_the_system("lgamma"),
}
