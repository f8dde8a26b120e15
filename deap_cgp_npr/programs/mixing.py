"""Programs whose outputs are terms: each column of y is an offset plus a gain times each of its terms."""

import functools
import operator
from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..language import arithmetic
from ..language.language import Language
from ..storage import short_hash
from .program import Ints, Program, as_table
from .writing import Writer

# The attribute in which a problem leaves the mix that it fitted, beside a hash of the program it is for.
MIX = "fitted_mix"
_SUMS, _PRODUCTS = (arithmetic.add, operator.add, np.add), (arithmetic.multiply, operator.mul, np.multiply)


def sum_and_product(language: Language) -> tuple[int, int]:
    """Return the opcodes of the language's sum and product, or raise if it lacks one."""
    meanings = [getattr(each.function, "definition", each.function) for each in language.operations]
    add = [code for code, each in enumerate(meanings) if any(each is known for known in _SUMS)]
    multiply = [code for code, each in enumerate(meanings) if any(each is known for known in _PRODUCTS)]
    if not (add and multiply):
        raise InputError(
            "scaled outputs need a sum and a product; add operator.add and operator.mul to the set"
        )
    return add[0], multiply[0]


def mixed(table: Ints, language: Language, mix: Sequence[Sequence[float]]) -> Ints:
    """Return a table with an output for each row of `mix`, which is an offset and then the gains."""
    (add, multiply), writer = sum_and_product(language), Writer(language, table)
    terms, roots = iter(writer.outputs), []
    for offset, *gains in mix:
        parts = [writer.constant(offset)] if offset or not any(gains) else []
        for gain, term in zip(gains, terms, strict=False):
            if gain:
                parts.append(term if gain == 1 else writer.node(multiply, writer.constant(gain), term))
        roots.append(functools.reduce(functools.partial(writer.node, add), parts))
    return writer.table(roots)


def keep_mix(individual: object, program: Program, mix: list[list[float]]) -> None:
    setattr(individual, MIX, [short_hash(program, 16), mix])


def as_fitted(individual: object, program: Program, language: Language) -> Program:
    """Return the individual's program with its mix, unless it has none or has changed since."""
    stamp, mix = getattr(individual, MIX, (None, None))
    if not mix or stamp != short_hash(program, 16):
        return program
    return Program(mixed(as_table(program, language), language, mix).tobytes())
