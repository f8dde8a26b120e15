"""The `tensor` language of TensorGP (Baeta 2020), in its three dialects."""

import math
import random
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..compiling.symbols import clamp
from ..errors import InputError
from . import arithmetic
from .builtin import Table, Value, with_arities
from .painting import average, mix


class Scalar(float):
    """A constant, written as TensorGP writes it."""

    def __repr__(self) -> str:
        return f"scalar({float(self)!r})"

    __str__ = __repr__


class Color(NamedTuple):
    """A constant with a value for each channel."""

    red: float
    green: float
    blue: float

    def __repr__(self) -> str:
        return f"scalar({self.red!r}, {self.green!r}, {self.blue!r})"


@dataclass(frozen=True)
class NeedsGrid:
    """An operation that has a meaning only on a grid, where it is rewritten into others."""

    name: str

    def __call__(self, *arguments: object) -> NoReturn:
        raise InputError(f"{self.name} needs a grid; use evaluate_grid, draw or a TensorProblem")


WARP, COLOR = NeedsGrid("warp"), NeedsGrid("a scalar with three values")


def scalar(*values: float) -> float:
    """What `scalar(…)` means to `gp.compile`."""
    return values[0] if len(set(values)) == 1 else COLOR()


def random_scalar(low: float, high: float) -> Scalar:
    return Scalar(random.uniform(low, high))


def divide(a: Value, b: Value) -> Value:
    return np.where(b == 0, 0, a / b)


def sine(a: Value) -> Value:
    return np.sin(a * math.pi)


def cosine(a: Value) -> Value:
    return np.cos(a * math.pi)


def tangent(a: Value) -> Value:
    return np.tan(a * math.pi)


def logarithm(a: Value) -> Value:
    return np.where(a > 0, np.log(a), -1)


def power(a: Value, b: Value) -> Value:
    return np.where(a == 0, 0, np.power(abs(a), abs(b)))


def root(a: Value) -> Value:
    return np.sqrt(np.where(a > 0, a, 0))


def sign(a: Value) -> Value:
    return np.where(a > 0, 1, np.where(a < 0, -1, a))


def length(a: Value, b: Value) -> Value:
    return np.sqrt(a * a + b * b)


def modulo(a: Value, b: Value) -> Value:
    rest = np.fmod(a, b)
    return np.where((rest != 0) & ((rest < 0) ^ (b < 0)), rest + b, rest)


def fraction(a: Value) -> Value:
    return a - np.floor(a)


def clip(a: Value, low: Value, high: Value) -> Value:
    return np.minimum(np.maximum(a, low), high)


def if_negative(then: Value, otherwise: Value, test: Value) -> Value:
    return np.where(test < 0, then, otherwise)


def _millionths(a: Value) -> Value:
    """Return a × 10⁶ as an int32, saturating, with NaN as 0."""
    a = a * 1e6
    whole = np.where(abs(a) < 2.0**31, a, 0).astype(np.int32)
    return np.where(a >= 2.0**31, 2**31 - 1, np.where(a <= -(2.0**31), -(2**31), whole))


def bitwise_and(a: Value, b: Value) -> Value:
    return (_millionths(a) & _millionths(b)).astype(a.dtype) * 1e-6


def bitwise_or(a: Value, b: Value) -> Value:
    return (_millionths(a) | _millionths(b)).astype(a.dtype) * 1e-6


def bitwise_xor(a: Value, b: Value) -> Value:
    return (_millionths(a) ^ _millionths(b)).astype(a.dtype) * 1e-6


def step(a: Value) -> Value:
    return 1 - 2 * (a < 0).astype(a.dtype)


def smooth_step(a: Value) -> Value:
    t = clip(a, -1, 1)
    return 2 * (t * t * (3 - 2 * t)) - 1


def smoother_step(a: Value) -> Value:
    t = clip(a, -1, 1)
    return 2 * (t * t * t * (t * (6 * t - 15) + 10)) - 1


def interpolate(a: Value, b: Value, share: Value) -> Value:
    return mix(a, b, fraction(share))


PRIMITIVES: Table = {
    **{name: arithmetic.PRIMITIVES[name] for name in ("add", "sub", "neg", "abs", "min", "max", "exp")},
    "mult": arithmetic.multiply,
    "div": divide,
    "sin": sine,
    "cos": cosine,
    "tan": tangent,
    "log": logarithm,
    "pow": power,
    "sqrt": root,
    "sign": sign,
    "mdist": average,
    "len": length,
    "mod": modulo,
    "frac": fraction,
    "clip": clip,
    "_if": if_negative,
    "_and": bitwise_and,
    "_or": bitwise_or,
    "xor": bitwise_xor,
    "step": step,
    "sstep": smooth_step,
    "sstepp": smoother_step,
    "lerp": interpolate,
}


def truncated_modulo(a: Value, b: Value) -> Value:
    return np.where(b == 0, 0, np.fmod(a, b))


def truncated_fraction(a: Value) -> Value:
    return np.where(a < 0, -fraction(-a), fraction(a))


def mirrored_interpolate(a: Value, b: Value, share: Value) -> Value:
    return interpolate(a, b, abs(share))


def positive_smooth_step(a: Value) -> Value:
    return smooth_step(np.maximum(a, 0)) + 1


def positive_smoother_step(a: Value) -> Value:
    return smoother_step(np.maximum(a, 0)) + 1


def if_first_negative(test: Value, then: Value, otherwise: Value) -> Value:
    return if_negative(then, otherwise, test)


class Dialect(NamedTuple):
    changes: Table
    has_warp: bool
    output_range: tuple[float, float]


_PYTORCH: Table = {"mod": truncated_modulo, "frac": truncated_fraction, "lerp": mirrored_interpolate}
_PYTORCH |= {"sstep": positive_smooth_step, "sstepp": positive_smoother_step}
DIALECTS = {
    "thesis": Dialect({}, True, (-1.0, 1.0)),
    "dev": Dialect({"_if": if_first_negative, "lerp": mix}, True, (-1.0, 1.0)),
    "pytorch": Dialect(_PYTORCH, False, (0.0, 1.0)),
}


def _stretch(a: Value, start: Value, scale: Value) -> Value:
    return (np.where(np.isnan(a), 0, a) - start) * scale


def _index(a: Value, last: Value) -> Value:
    return clamp(np.rint(a), 0, last)


def coordinate(index: Value, spacing: Value, start: Value) -> Value:
    return index * spacing + start


def level(a: Value, start: Value, scale: Value) -> Value:
    return np.floor(clamp(_stretch(a, start, scale), 0, 255))


def _pixel(red: Value, green: Value, blue: Value) -> Value:
    # Under 2²⁴, so that a float32 holds it exactly.
    return red + 256 * green + 65536 * blue


# What a program on a grid is rewritten with. No individual is made of these, but for colours.
HELPERS: dict[str, tuple[Any, int]] = {"scalar": (COLOR, 3)}
HELPERS |= with_arities({f"<{f.__name__}>": f for f in (_stretch, _index, coordinate, level, _pixel)})
