"""sin, cos, tan, tanh, exp, log, powers and remainders for Symbols.

The system's versions do not vectorise and differ between the CPU and CUDA. These use only
correctly rounded operations. `docs/api.md` states their error bounds.
"""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from .symbols import FLOAT32, FLOAT64, FUNCTIONS, Symbol, fma, rarely, slow_remainder, where

# Chebyshev fits of (sin(r) / r - 1) / r² as a polynomial in r², a little past r = π/2.
# The second float32 term is raised by a few units in the last place, so that cos(0) is 1.
_SINE = {
    FLOAT32: (-0.16666666662881963, 0.008333336, -0.00019841049693194028,
              2.7533762752487784e-06, -2.4019596223110887e-08),
    FLOAT64: (-0.16666666666666666, 0.008333333333333316, -0.00019841269841254492,
              2.755731921903321e-06, -2.5052107600482067e-08, 1.6058976244631178e-10,
              -7.643936294976748e-13, 2.7310219352648482e-15),
}  # fmt: skip
# Past these, x / π is too coarse to pick the right multiple of π.
_LARGE_ANGLE = {FLOAT32: 2.0**18, FLOAT64: 2.0**42}
_EXP_TERMS = {FLOAT32: 8, FLOAT64: 14}
_LOG_TERMS = {FLOAT32: 4, FLOAT64: 10}
_PRECISION = 1300


@functools.cache
def _inverse_tangent(n: int, hyperbolic: bool = False) -> Fraction:
    """Return atan(1 / n) or atanh(1 / n), to enough bits to reduce any float64."""
    sign = 1 if hyperbolic else -1
    odd = range(1, _PRECISION, 2)
    return Fraction(sum(sign ** (k // 2) * (2**_PRECISION // (k * n**k)) for k in odd), 2**_PRECISION)


def _pi() -> Fraction:
    return 16 * _inverse_tangent(5) - 4 * _inverse_tangent(239)


def _pieces(number: Fraction, dtype: np.dtype[Any], count: int) -> list[float]:
    """Return floats whose exact sum approaches `number`."""
    pieces = []
    for _ in range(count):
        pieces.append(float(dtype.type(float(number))))
        number -= Fraction(pieces[-1])
    return pieces


def polynomial(x: Symbol, coefficients: Sequence[float]) -> Symbol:
    """Return the polynomial at x, given two or more coefficients with the constant first."""
    total: Any = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = fma(total, x, coefficient)
    return total


def as_integer(x: Symbol) -> Symbol:
    """Return the bits of a float, as an integer of its size."""
    return x.view(f"i{x.dtype.itemsize}")


def _rounder(x: Symbol) -> float:
    """Return the number whose addition rounds to an integer and leaves it in the low bits."""
    return 1.5 * 2.0 ** np.finfo(x.dtype).nmant


def _limited(x: Symbol, limit: float) -> Symbol:
    """Limit x to ±limit, keeping NaN."""
    x = where(x > limit, limit, x)
    return where(x < -limit, -limit, x)


def _less_multiple(x: Symbol, multiple: Symbol, pieces: Sequence[float]) -> Symbol:
    for piece in pieces:
        x = fma(multiple, -piece, x)
    return x


def _within_one_turn(x: Symbol) -> Symbol:
    """Reduce a huge angle, by summing the fractions of its exact products with 1 / 2π."""
    info = np.finfo(x.dtype)
    # Moving a power of two from x to the pieces keeps the last of them above underflow.
    shift = info.maxexp // 2
    x = x * 2.0**-shift
    turns: Any = 0.0
    lost: Any = 0.0
    for piece in _pieces(2**shift / (2 * _pi()), x.dtype, info.maxexp // info.nmant + 2):
        product = x * piece
        for part in (product, fma(x, piece, -product)):
            fraction = part - np.rint(part)
            total = turns + fraction
            taken = total - turns
            lost = lost + ((turns - (total - taken)) + (fraction - taken))
            turns = total - np.rint(total)
    high, low = _pieces(2 * _pi(), x.dtype, 2)
    return fma(turns, high, fma(turns, low, lost * high))


def _moderate(x: Symbol) -> Symbol:
    return rarely(abs(x) > _LARGE_ANGLE[x.dtype], lambda: _within_one_turn(x), x)


def _wave(x: Symbol, cosine: bool) -> Symbol:
    """Write x as r + kπ, or r + (k - ½)π for the cosine, and return (-1)^k sin(r)."""
    rounder = _rounder(x)
    rounded = fma(x, 1 / math.pi, 0.5) + rounder if cosine else fma(x, 1 / math.pi, rounder)
    multiple = rounded - rounder - 0.5 if cosine else rounded - rounder
    r = _less_multiple(x, multiple, _pieces(_pi(), x.dtype, 3))
    square = r * r
    sine = _limited(fma(r * square, polynomial(square, _SINE[x.dtype]), r), 1.0)
    return (as_integer(sine) ^ (as_integer(rounded) << (8 * x.dtype.itemsize - 1))).view(x.dtype)


def _tan(x: Symbol) -> Symbol:
    x = _moderate(x)
    return _wave(x, cosine=False) / _wave(x, cosine=True)


def _ln2(x: Symbol) -> list[float]:
    return _pieces(2 * _inverse_tangent(3, hyperbolic=True), x.dtype, 2)


def times_power_of_two(x: Symbol, power: Symbol) -> Symbol:
    """Return x · 2^power, for an integer `power` of x's size."""
    info = np.finfo(x.dtype)
    # In two halves, so that results near overflow and subnormal ones come out right.
    for half in (power >> 1, power - (power >> 1)):
        x = x * ((half + (info.maxexp - 1)) << info.nmant).view(x.dtype)
    return x


def _exp(x: Symbol) -> Symbol:
    info, rounder = np.finfo(x.dtype), _rounder(x)
    x = _limited(x, (info.maxexp + info.nmant + 2) * math.log(2))
    rounded = fma(x, 1 / math.log(2), rounder)
    r = _less_multiple(x, rounded - rounder, _ln2(x))
    result = polynomial(r, [1 / math.factorial(n) for n in range(_EXP_TERMS[x.dtype])])
    power = as_integer(rounded) - as_integer(x.trace.constant(rounder, x.dtype))
    return times_power_of_two(result, power)


def _log(x: Symbol) -> Symbol:
    info = np.finfo(x.dtype)
    subnormal = x < float(info.tiny)
    bits = as_integer(where(subnormal, x * 2.0**info.nmant, x))
    power = (bits - as_integer(x.trace.constant(math.sqrt(0.5), x.dtype))) >> info.nmant
    f = (bits - (power << info.nmant)).view(x.dtype) - 1
    power = power.astype(np.int32).astype(x.dtype)
    power = where(subnormal, power - info.nmant, power)
    # log(1 + f) is 2 atanh(s), rearranged so that the leading term, f, is exact.
    s = f / (2 + f)
    series = s * s * polynomial(s * s, [2 / (2 * n + 3) for n in range(_LOG_TERMS[x.dtype])])
    high, low = _ln2(x)
    result = fma(power, high, fma(power, low, fma(s, series - f, f)))
    result = where(x > 0, where(x == math.inf, x, result), math.nan)
    return where(x == 0, -math.inf, result)


def _tanh(x: Symbol) -> Symbol:
    # Past 20 the result is 1 in either type. Near 0, a series keeps the digits that exp(y) - 1 loses.
    y = 2 * abs(_limited(x, 20))
    series = y * polynomial(y, [1 / math.factorial(n + 1) for n in range(_EXP_TERMS[x.dtype] + 3)])
    grown = where(y < 0.7, series, _exp(y) - 1)
    size = grown / (grown + 2)
    return where(x < 0, -size, size)


def _power(base: Symbol, exponent: Symbol) -> Symbol:
    """For a base that is not negative. The error grows with the logarithm of the result."""
    usual = _exp(_log(base) * exponent)
    return where((exponent == 0) | (base == 1), 1, where(exponent == 1, base, usual))


def _remainder(a: Symbol, b: Symbol) -> Symbol:
    """Exact, as C's fmod is."""
    size, divisor = abs(a), abs(b)
    times = FUNCTIONS[np.floor](size / divisor)
    rest = fma(-times, divisor, size)
    rest = where(rest < 0, fma(1 - times, divisor, size), rest)
    huge = (times > 2.0 ** np.finfo(a.dtype).nmant) & (divisor > 0) & (size < math.inf)
    rest = rarely(huge | (divisor == math.inf), lambda: slow_remainder(size, divisor), rest)
    return where(a < 0, -rest, rest)


FUNCTIONS |= {
    np.power: _power,
    np.fmod: _remainder,
    np.sin: lambda x: _wave(_moderate(x), cosine=False),
    np.cos: lambda x: _wave(_moderate(x), cosine=True),
    np.tan: _tan,
    np.tanh: _tanh,
    np.exp: _exp,
    np.log: _log,
    np.log10: lambda x: _log(x) / math.log(10),
}
