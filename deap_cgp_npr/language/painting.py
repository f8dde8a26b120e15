"""The `painting` language: Bakurov's (2017) 31 terminals, 22 functions and 6 outputs."""

import numpy as np

from ..compiling.symbols import clamp
from . import arithmetic
from .builtin import Table, Value

WINDOWS = (5, 7, 9, 11, 13)
CHANNELS = ("red", "green", "blue")
TERMINALS = (
    "x",
    "y",
    "opacity",
    *(f"photo_{channel}" for channel in CHANNELS),
    *(f"canvas_{channel}" for channel in CHANNELS),
    *(f"{statistic}{size}" for statistic in ("mean", "sd", "min", "max") for size in WINDOWS),
    "luminance",
    "constant",
)
# Ours, not Bakurov's: how much a pixel belongs to the subject.
WITH_FOCUS = (*TERMINALS, "focus")
OUTPUTS = ("scale", "rotation", "brush", *CHANNELS)


def unit(a: Value) -> Value:
    return clamp(a, 0, 1)


def mix(a: Value, target: Value, share: Value) -> Value:
    return a + (target - a) * share


def average(a: Value, b: Value) -> Value:
    return (a + b) * 0.5


def nearest_whole(a: Value) -> Value:
    return np.floor(a + 0.5)


def capped_exponential(a: Value) -> Value:
    return np.exp(np.minimum(a, 10))


def common_logarithm(a: Value) -> Value:
    return np.where(a == 0, 0, np.log10(abs(a)))


def if_less(a: Value, b: Value, then: Value, otherwise: Value) -> Value:
    return np.where(a < b, then, otherwise)


def brighten(a: Value, amount: Value) -> Value:
    return mix(unit(a), 1, unit(amount))


def darken(a: Value, amount: Value) -> Value:
    return unit(a) * (1 - unit(amount))


def burn(a: Value, b: Value, opacity: Value) -> Value:
    return normal_blend(a, 1 - (1 - unit(a)) / clamp(b, 1 / 255, 1), opacity)


def dodge(a: Value, b: Value, opacity: Value) -> Value:
    return normal_blend(a, unit(a) / clamp(1 - unit(b), 1 / 255, 1), opacity)


def normal_blend(a: Value, b: Value, opacity: Value) -> Value:
    return mix(unit(a), unit(b), unit(opacity))


def difference_blend(a: Value, b: Value, opacity: Value) -> Value:
    return normal_blend(a, abs(unit(a) - unit(b)), opacity)


def overlay_blend(a: Value, b: Value) -> Value:
    a, b = unit(a), unit(b)
    return np.where(a <= 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b))


PRIMITIVES: Table = {
    **{
        name: arithmetic.PRIMITIVES[name]
        for name in ("add", "sub", "mul", "div", "neg", "abs", "min", "max", "sin", "cos")
    },
    "avg": average,
    "round": nearest_whole,
    "exp": capped_exponential,
    "log": common_logarithm,
    "iflez": if_less,
    "brighten": brighten,
    "darken": darken,
    "burn": burn,
    "dodge": dodge,
    "normal_blend": normal_blend,
    "difference_blend": difference_blend,
    "overlay_blend": overlay_blend,
}
