"""The `boolean` language, for circuits. Any value but 0 is true, and results are 0 or 1."""

from .builtin import Table, Value


def both(a: Value, b: Value) -> Value:
    return ((a != 0) & (b != 0)).astype(a.dtype)


def either(a: Value, b: Value) -> Value:
    return ((a != 0) | (b != 0)).astype(a.dtype)


def not_both(a: Value, b: Value) -> Value:
    return 1 - both(a, b)


def neither(a: Value, b: Value) -> Value:
    return 1 - either(a, b)


def just_one(a: Value, b: Value) -> Value:
    return ((a != 0) ^ (b != 0)).astype(a.dtype)


def alike(a: Value, b: Value) -> Value:
    return 1 - just_one(a, b)


def opposite(a: Value) -> Value:
    return (a == 0).astype(a.dtype)


PRIMITIVES: Table = {
    "and_": both,
    "or_": either,
    "nand": not_both,
    "nor": neither,
    "xor": just_one,
    "not_": opposite,
}
ON_REQUEST: Table = {"xnor": alike}
