"""Outer functions that can be undone, so that a climber may fit 1 / y, y² or log y by a plain sum."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..fitting.normal import Floats, Rows
from ..fitting.python import call_primitive
from ..language.language import Language
from ..programs.program import Ints
from ..programs.writing import Writer

type Pointwise = Callable[[Floats], Floats]

_ONE_SIDED = 0.8
_KNOWN = {
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "square": np.square,
    "sub": np.subtract,
    "div": np.divide,
}
# The functions from the inside out; how to undo them; and the size of their derivative, from y.
_LINKS: dict[tuple[str, ...], tuple[Pointwise, Pointwise]] = {
    ("sqrt",): (lambda y: np.sqrt(y) ** 4, np.reciprocal),
    ("exp",): (np.log, np.abs),
    ("div",): (np.reciprocal, np.square),
    ("sqrt", "div"): (lambda y: np.sqrt(y) ** -4, lambda y: y**3),
}


class Link(NamedTuple):
    opcodes: tuple[int, ...]
    undo: Pointwise
    slope: Pointwise


@functools.lru_cache(maxsize=64)
def known_opcodes(language: Language) -> dict[str, int]:
    """Return the opcodes of those that the set has, told by their values so that users' own count."""
    samples = np.array([[0.3, 1.7, 4.1], [2.3, 0.6, 1.9]])
    return {
        name: opcode
        for opcode, operation in enumerate(language.operations[: language.functions])
        for name, function in _KNOWN.items()
        if operation.arity == function.nin
        and np.allclose(
            call_primitive(language, opcode, *samples[: function.nin]), function(*samples[: function.nin])
        )
    }


def links_for(language: Language, wanted: Floats) -> list[Link]:
    """Return those that the set has. All but the quotient need a y that keeps its sign, but for noise."""
    known, keeps_sign = known_opcodes(language), abs(wanted.sum()) > _ONE_SIDED * abs(wanted).sum()
    return [
        Link(tuple(known[each] for each in names), *functions)
        for names, functions in _LINKS.items()
        if known.keys() >= set(names) and (keeps_sign or names == ("div",))
    ]


@np.errstate(all="ignore")
def undone(link: Link, rows: Rows, share: float) -> Rows:
    """Return the rows with the link taken off y. With a `share` of 1, they weigh as errors in y would."""
    wanted, weights = rows.goals
    # The gain outside the link takes the sign. Rows of the other sign have no root or logarithm.
    wanted = wanted * np.copysign(1, wanted.sum())
    inner, weights = link.undo(wanted), weights * link.slope(abs(wanted)) ** share
    is_usable = np.isfinite(inner) & np.isfinite(weights)
    return Rows(rows.inputs, np.where(is_usable, [inner, weights], 0))


def applied(link: Link, table: Ints, language: Language) -> Ints:
    """Return a table of one output with the link around it."""
    writer = Writer(language, table)
    (source,) = writer.outputs
    for opcode in link.opcodes:
        source = writer.node(opcode, *[writer.constant(1.0)] * (language.arities[opcode] - 1), source)
    return writer.table([source])
