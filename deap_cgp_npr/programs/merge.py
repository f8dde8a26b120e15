"""Joining programs into one with many outputs, so that what they share is computed once.

An evolved population is mostly copies of a few ancestors' parts.
"""

from collections.abc import Sequence

import numpy as np

from ..compiling.cache import plain_kernel
from ..language.language import Language
from .program import OUTPUT, Ints, Program, canonical, stack


@plain_kernel
def _merge(tables: Ints, arities: Ints) -> Ints:
    graph, roots = tables.copy(), np.empty(len(tables), np.int32)
    base = count = 0
    for row in range(len(graph)):
        if graph[row, 0] == OUTPUT:
            roots[count] = base + graph[row, 1]
            count += 1
        elif row and graph[row - 1, 0] == OUTPUT:
            base = row
        for argument in range(arities[graph[row, 0]] if graph[row, 0] >= 0 else 0):
            graph[row, 1 + argument] += base
    return canonical(graph, roots[:count], arities)


def merge(programs: Sequence[Program], language: Language) -> Program:
    return Program(_merge(stack(programs, language)[0], language.arities).tobytes())
