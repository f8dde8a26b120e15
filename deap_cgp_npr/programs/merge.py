"""Joining programs into one with many outputs, so that what they share is computed once.

An evolved population is mostly copies of a few ancestors' parts.
"""

import numpy as np

from ..compiling.cache import plain_kernel
from ..language.language import Language
from .program import OUTPUT, Ints, Program, Programs, empty_slots, find_or_add, stack, write_output


@plain_kernel
def merge_into(merged: Ints, tables: Ints, arities: Ints) -> int:
    """Write the stacked `tables` into `merged` as one, without repeated nodes; return its number of rows."""
    slots = empty_slots(len(tables))
    row_of, roots = np.empty(len(tables), np.int32), np.empty(len(tables), np.int32)
    base = count = size = 0
    for row in range(len(tables)):
        kind = tables[row, 0]
        if kind == OUTPUT:
            roots[count] = row_of[base + tables[row, 1]]
            count += 1
            continue
        if row and tables[row - 1, 0] == OUTPUT:
            base = row
        for column in range(tables.shape[1]):
            merged[size, column] = tables[row, column]
        for argument in range(arities[kind] if kind >= 0 else 0):
            merged[size, 1 + argument] = row_of[base + tables[row, 1 + argument]]
        row_of[row] = find_or_add(merged, size, slots)
        size += row_of[row] == size
    for output in range(count):
        write_output(merged, size + output, roots[output])
    return size + count


def merge(programs: Programs, language: Language) -> Program:
    tables = stack(programs, language)[0]
    merged = np.empty_like(tables)
    return Program(merged[: merge_into(merged, tables, language.arities)].tobytes())
