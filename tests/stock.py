"""Primitives as users write them, and what stock `gp.compile` makes of them."""

import functools
import math
import operator
from fractions import Fraction
from math import exp, log

import numba
import numpy as np
from deap import gp
from scipy import special

TABLE, WEIGHTS, LEVELS = [4.0, 5.0, 6.0], (10, 20, 30), np.array([0.1, 0.4, 0.9])


def protected_div(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 1


def guarded_log(x):
    try:
        return math.log(abs(x))
    except ValueError:
        return 0.0


def bare_guard(x):
    try:
        return log(x) + 1 / x
    except:  # noqa: E722
        return -1


def guarded_exp(x):
    try:
        return exp(x)
    except OverflowError:
        return 1e300


def guarded_sqrt(x):
    import math

    try:
        return math.sqrt(x)
    except ValueError:
        return math.sqrt(-x)


def guarded_pow(a, b):
    try:
        result = a**b
    except OverflowError, ZeroDivisionError:
        return 1.0
    return 1.0 if isinstance(result, complex) else result


def guarded_math_pow(a, b):
    try:
        return math.pow(a, b)
    except ValueError, OverflowError:
        return 0.0


def float_of_pow(a, b):
    try:
        return float(a**b)
    except Exception:
        return 2.0


def unguarded_pow(a, b):
    try:
        return a**b
    except ZeroDivisionError:
        return 0


def picky(a):
    if a < 0:
        raise ValueError("negative")
    assert a != 2
    return a


def forgetful(a):
    if a > 0:
        return a


def doubled(a):
    return 2 * a


def leaky(a):
    return doubled(a) if a > 0 else 0.1 * a


def newton(a):
    root = 1.0
    for _ in range(4):
        root = (root + abs(a) / root) / 2
    return root


def halvings(a):
    count, a = 0, min(abs(a), 1e30)
    while a > 1:
        count, a = count + 1, a / 2
    return count


def thirds(a):
    return float(Fraction(a).limit_denominator(3))


def endless(a):
    return endless(a) if a > 2 else a


class Scale:
    def __init__(self, gain):
        self.gain = gain

    def __call__(self, a):
        return self.gain * math.atan(a)


def numpy_div(left, right):
    with np.errstate(divide="ignore", invalid="ignore"):
        x = np.divide(left, right)
        if isinstance(x, np.ndarray):
            x[np.isinf(x)] = 1
            x[np.isnan(x)] = 1
        elif np.isinf(x) or np.isnan(x):
            x = 1
    return x


def rectified(a):
    a = np.array(a, dtype=float)
    a[a < 0] = 0
    return a


def masked_div(a, b):
    a, b = np.broadcast_arrays(a, b)
    result, safe = np.ones(a.shape), np.abs(b) > 1e-6
    result[safe] = a[safe] / b[safe]
    return result


def named(**functions):
    return {name: (f, getattr(f, "nin", 0) or f.__code__.co_argcount) for name, f in functions.items()}


def own(*functions):
    return named(**{each.__name__: each for each in functions})


def library(arity, module, names):
    return {f"{module.__name__}_{name}": (getattr(module, name), arity) for name in names.split()}


BOTH_WAYS = library(2, operator, "add sub mul") | library(1, operator, "neg")
# Each of these is compiled.
SCALAR = (
    library(2, operator, "truediv floordiv mod pow lt eq")
    | library(1, operator, "not_ abs")
    | library(1, math, "sin cos tan tanh exp log sqrt floor ceil trunc asin acos atan sinh cosh asinh acosh")
    | library(1, math, "atanh log2 log10 log1p expm1 cbrt fabs erf erfc gamma lgamma degrees")
    | library(2, math, "atan2 hypot fmod copysign pow log")
    | {"max": (max, 2), "min": (min, 3), "round": (round, 1), "int": (int, 1), "math_log": (math.log, 1)}
    | own(protected_div, guarded_log, bare_guard, guarded_exp, guarded_sqrt, guarded_pow, guarded_math_pow)
    | own(float_of_pow, unguarded_pow, picky, forgetful, leaky, newton)
    | named(
        if_then_else=lambda c, a, b: a if c else b,
        sigmoid=lambda a: 1 / (1 + math.exp(-a)),
        at_least_one=lambda a: max(1, math.sqrt(a)),
        size_of_power=lambda a, b: abs(a**b),
        entry=lambda i: TABLE[int(i)],
        level=lambda i: LEVELS[int(abs(i)) % 3],
        literal=lambda a, b: (1.5, 2.5)[a > b],
        checker=lambda a, b: (int(a) + int(b)) % 2,
        tenths=lambda a: round(a, 1),
        between=lambda a, b: 1.0 if -1 < a <= b or b == 0 else -1.0,
        by_type=lambda a: a if isinstance(a, int | float) else 0,
        cube=lambda a: a**3,
    )
    | {"partial": (functools.partial(protected_div, 2), 1), "instance": (Scale(3), 1)}
    | {"jitted": (numba.njit(lambda a: a * a if a > 0 else -a), 1)}
)
NUMPY = (
    library(
        2, np, "add divide power float_power remainder fmod floor_divide minimum fmax arctan2 hypot logaddexp"
    )
    | library(2, np, "heaviside copysign")
    | library(
        1, np, "sin tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt square reciprocal sign rint ceil"
    )
    | library(1, np, "trunc arcsin arccos arctan sinh cosh arcsinh arccosh arctanh nan_to_num round radians")
    | own(numpy_div, rectified, masked_div)
    | named(
        where_div=lambda a, b: np.where(abs(b) > 1e-3, a / b, 1.0),
        out_div=lambda a, b: np.divide(a, b, out=np.ones_like(a + b, dtype=float), where=b != 0),
        clipped_exp=lambda a: np.exp(np.clip(a, -30, 30)),
        greater=lambda a, b: np.greater(a, b).astype(float),
        chosen=lambda a, b: np.select([a > 1, ~(b < 0) & (a < 0)], [a, b], 0.5),
    )
)
# These run in Python.
UNTRACEABLE = own(halvings, thirds, endless) | named(
    row_mean=lambda a, b: np.mean([a, b]),
    median=lambda a, b: np.median([a, b, 0.5]),
    from_text=lambda a: float(f"{a:.2g}"),
)
WHOLE_COLUMN = named(
    centred=lambda a: a - np.mean(a),
    smooth=lambda a: np.convolve(a, [0.25, 0.5, 0.25], "same"),
    lag=lambda a: np.roll(a, 1),
    share=lambda a, b: a / (1 + np.abs(b).max()),
    logistic=special.expit,
) | library(1, np, "cumsum mean")
INTEGER = (
    library(2, operator, "floordiv mod and_ or_ xor")
    | library(1, operator, "invert")
    | named(
        last_digit=lambda a: a**40 % 10,
        hashed=lambda a: (a * 6364136223846793005 + 1) % 97,
        shifted=lambda a, b: a << (b & 3) >> 1,
        weighted=lambda i, x: WEIGHTS[i % 3] * x,
        is_int=lambda a: 1 if isinstance(a, int) else 0,
    )
    | library(2, math, "gcd")
)


def make_set(primitives, inputs=2):
    pset = gp.PrimitiveSet("own", inputs)
    for name, (function, arity) in primitives.items():
        pset.addPrimitive(function, arity, name)
    return pset


class _LeftTheReals(Exception):
    pass


def _compiled(tree, pset, on_a_row=False):
    """Return `gp.compile`'s function, but raising as soon as a value is not a real number.

    A row's values stay Python's own numbers, and a NaN has no sign.
    """

    def real(function):
        def call(*arguments):
            if (result := function(*arguments)) is None or isinstance(result, complex):
                raise _LeftTheReals
            if isinstance(result, np.ndarray) and result.dtype == float:
                return np.where(np.isnan(result), np.nan, result)
            return result.item() if isinstance(result, np.generic) and on_a_row else result

        return call

    strict = gp.PrimitiveSet("strict", 0)
    strict.arguments = pset.arguments
    strict.context = {name: real(each) if callable(each) else each for name, each in pset.context.items()}
    return gp.compile(tree, strict)


def on_rows(tree, pset, rows):
    function, values = _compiled(tree, pset, on_a_row=True), []
    for row in rows:
        try:
            with np.errstate(all="ignore"):
                values.append(float(function(*row)))
        except Exception:
            values.append(math.nan)
    return np.array(values)


def on_columns(tree, pset, X):
    try:
        with np.errstate(all="ignore"):
            return np.broadcast_to(_compiled(tree, pset)(*np.array(X).T.copy()), len(X)).astype(float)
    except Exception:
        return np.full(len(X), np.nan)
