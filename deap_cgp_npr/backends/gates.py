"""Recognising primitives that are logic gates, whoever wrote them."""

import functools

import numpy as np
from numpy.typing import NDArray

from ..language.builtin import Builtin
from ..language.language import Language, Operation
from ..primitives.formula import run_on_arrays
from ..primitives.meaning import DataTypes, Meaning, meanings_of

# A gate costs twice as much for each further argument.
_MOST_ARGUMENTS = 6


def are_bits(values: NDArray[np.floating]) -> bool:
    """Say whether all are 0 or 1. A primitive could tell -0.0 from 0, so that is neither."""
    return bool((((values == 0) & ~np.signbit(values)) | (values == 1)).all())


def _truth_table(
    operation: Operation, meaning: Meaning, dtype: np.dtype[np.floating]
) -> NDArray[np.bool_] | None:
    """Return the result for each row of bits, the first argument lowest; None unless all are bits."""
    cases = np.arange(2**operation.arity)
    columns = [(cases >> place & 1).astype(dtype) for place in range(operation.arity)]
    if isinstance(operation.function, Builtin):
        values = operation.function(*columns)
    elif meaning.formula:
        values, raised, unsure = run_on_arrays(meaning.formula, columns)
        if raised.any() or unsure.any():
            return None
    else:
        return None
    return values == 1 if are_bits(values) else None


@functools.lru_cache(maxsize=64)
def gates_of(language: Language, data: DataTypes, dtype: np.dtype[np.floating]) -> NDArray[np.int64] | None:
    """Return each operation as an exclusive or of products; None unless all turn bits into bits.

    `[opcode, term]` is all ones if the product of the arguments whose bits `term` has is among them.
    """
    if not 0 < language.max_arity <= _MOST_ARGUMENTS:
        return None
    gates = np.zeros((len(language.operations), 2**language.max_arity), np.int64)
    for gate, operation, meaning in zip(gates, language.operations, meanings_of(language, data), strict=True):
        if (table := _truth_table(operation, meaning, dtype)) is None:
            return None
        # The Möbius transform, an argument at a time.
        for place in range(operation.arity):
            halves = table.reshape(-1, 2, 2**place)
            halves[:, 1] ^= halves[:, 0]
        gate[: len(table)][table] = -1
    return gates
