"""Lowering DEAP's trees to Programs.

A node's code is its opcode, or -1 - column for an input, or one of the two below.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import NDArray

from ..compiling.cache import kernel, plain_kernel
from ..errors import InputError
from ..language.language import NUMBERS, Language, exact_float
from ..language.tensor import Color, Scalar
from .program import INPUT, Ints, Program, canonical, table_width, write_constant

_NUMBER, _COLOR = 2**30, 2**30 + 1
_PLAIN_NUMBERS = {float, int, Scalar}


@functools.lru_cache(maxsize=64)
def _codes_by_name(language: Language) -> dict[str, int]:
    inputs = {name: -1 - column for column, name in enumerate(language.inputs)}
    return inputs | {name: code for name, code in language.opcodes.items() if code < language.functions}


@functools.lru_cache(maxsize=64)
def _codes_by_identity(language: Language) -> NDArray[np.int64]:
    """Return the sorted ids of the set's own nodes, over their codes. Most trees hold these very objects."""
    pairs = sorted((id(language.pset.mapping[name]), code) for name, code in _codes_by_name(language).items())
    return np.array([*pairs, (2**63 - 1, _NUMBER)]).T.copy()


@kernel
def _look_up(identities: NDArray[np.int64], known: NDArray[np.int64]) -> tuple[Ints, NDArray[np.int64]]:
    """Return each node's code, and the places of those that are not the set's own."""
    codes, strangers, count = np.empty(len(identities), np.int32), np.empty(len(identities), np.int64), 0
    for node, identity in enumerate(identities):
        place = 0
        for other in known[0]:
            place += other < identity
        codes[node] = known[1, place] if known[0, place] == identity else _NUMBER
        strangers[count] = node
        count += codes[node] == _NUMBER
    return codes, strangers[:count]


def _read_stranger(node: Any, language: Language, constants: list[float]) -> int:
    """Return the code of a constant or of a copied node, adding any values to `constants`."""
    # A renamed argument keeps its first name, and has the new one as its value.
    value = getattr(node, "value", node.name)
    if isinstance(value, str) and not isinstance(type(node), gp.MetaEphemeral):
        if value in _codes_by_name(language):
            return _codes_by_name(language)[value]
        if value not in language.constants:
            raise InputError(
                f"the tree uses {value}, which is not in the primitive set {language.pset.name!r}; "
                "pass the set that the tree was made from"
            )
        value = language.constants[value]
    if type(value) is Color and "scalar" in language.opcodes:
        constants += value
        return _COLOR
    if isinstance(value, NUMBERS):
        constants.append(exact_float(value))
        return _NUMBER
    if node.name in language.opcodes:
        return language.opcodes[node.name]
    raise InputError(f"the tree has the constant {value!r}; ephemerals must be numbers")


@plain_kernel
def _lower(
    codes: Ints, lengths: Any, constants: Any, arities: Ints, color: int, width: int
) -> tuple[Ints, Any]:
    """Return the trees' tables in one, and where each ends; at 0 for one that is not a whole tree."""
    most = len(codes) + len(constants) + len(lengths)
    tables, graph, waiting = (
        np.empty((most, width), np.int32),
        np.zeros((most, width), np.int32),
        np.empty(most, np.int32),
    )
    ends, first, written, read = np.zeros(len(lengths), np.int64), 0, 0, 0
    for tree, length in enumerate(lengths):
        size = length
        for node in range(length):
            code = codes[first + node]
            graph[node] = 0
            if code == _NUMBER:
                write_constant(graph[node], constants[read])
                read += 1
            elif code == _COLOR:
                graph[node, 0] = color
                for channel in range(1, 4):
                    graph[size], graph[node, channel] = 0, size
                    write_constant(graph[size], constants[read])
                    size, read = size + 1, read + 1
            else:
                graph[node, 0], graph[node, 1] = (code, 0) if code >= 0 else (INPUT, -1 - code)
        depth = 0
        for node in range(length - 1, -1, -1):
            code = codes[first + node]
            for argument in range(arities[code] if 0 <= code < _NUMBER else 0):
                depth -= 1
                if depth < 0:
                    return tables, ends
                graph[node, 1 + argument] = waiting[depth]
            waiting[depth] = node
            depth += 1
        if depth != 1:
            return tables, ends
        table = canonical(graph[:size], waiting[:1], arities)
        for row in range(len(table)):
            for column in range(width):
                tables[written + row, column] = table[row, column]
        first, written = first + length, written + len(table)
        ends[tree] = written
    return tables[:written], ends


def lower_trees(trees: Sequence[gp.PrimitiveTree], language: Language) -> list[Program]:
    nodes = list(itertools.chain.from_iterable(trees))
    codes, places = _look_up(np.fromiter(map(id, nodes), np.int64, len(nodes)), _codes_by_identity(language))
    strangers = list(map(nodes.__getitem__, places.tolist()))
    constants: list[Any] = [getattr(node, "value", None) for node in strangers]
    kinds = set(map(type, constants))
    if not kinds <= _PLAIN_NUMBERS or (int in kinds and max(map(abs, constants)) > 2**53):
        constants = []
        codes[places] = [_read_stranger(node, language, constants) for node in strangers]
    width, lengths = table_width(language), np.fromiter(map(len, trees), np.int64, len(trees))
    tables, ends = _lower(
        codes, lengths, np.array(constants, float), language.arities, language.opcodes.get("scalar", 0), width
    )
    if not ends.all():
        raise InputError(
            "a tree's nodes do not have as many arguments as their primitives take; "
            "check its text, and pass the set that it was made from"
        )
    content, cuts = tables.tobytes(), [0, *(ends * 4 * width).tolist()]
    return [Program(content[start:end]) for start, end in itertools.pairwise(cuts)]
