"""The `arithmetic` language, for regression."""

import numpy as np

from .builtin import Table, Value


def add(a: Value, b: Value) -> Value:
    return a + b


def subtract(a: Value, b: Value) -> Value:
    return a - b


def multiply(a: Value, b: Value) -> Value:
    return a * b


def divide(a: Value, b: Value) -> Value:
    return np.where(b == 0, 1, a / b)


def negate(a: Value) -> Value:
    return -a


def absolute(a: Value) -> Value:
    return abs(a)


def minimum(a: Value, b: Value) -> Value:
    return np.minimum(a, b)


def maximum(a: Value, b: Value) -> Value:
    return np.maximum(a, b)


def sine(a: Value) -> Value:
    return np.sin(a)


def cosine(a: Value) -> Value:
    return np.cos(a)


def tangent(a: Value) -> Value:
    return np.tan(a)


def exponential(a: Value) -> Value:
    return np.exp(a)


def logarithm(a: Value) -> Value:
    return np.where(a == 0, 0, np.log(abs(a)))


def root(a: Value) -> Value:
    return np.sqrt(abs(a))


def square(a: Value) -> Value:
    return a * a


def power(a: Value, b: Value) -> Value:
    return np.float_power(abs(a), b).astype(a.dtype)


def hyperbolic_tangent(a: Value) -> Value:
    return np.tanh(a)


def analytic_quotient(a: Value, b: Value) -> Value:
    return a / np.sqrt(1 + b * b)


PRIMITIVES: Table = {
    "add": add,
    "sub": subtract,
    "mul": multiply,
    "div": divide,
    "neg": negate,
    "abs": absolute,
    "min": minimum,
    "max": maximum,
    "sin": sine,
    "cos": cosine,
    "tan": tangent,
    "exp": exponential,
    "log": logarithm,
    "sqrt": root,
}
ON_REQUEST: Table = {"square": square, "pow": power, "tanh": hyperbolic_tangent, "aq": analytic_quotient}
