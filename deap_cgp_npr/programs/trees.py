"""Lowering DEAP's trees to Programs.

A node's code is its opcode, or -1 - column for an input, or one of the two below.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import gp
from numba.extending import register_jitable

from ..compiling.cache import brief_kernel, plain_kernel
from ..compiling.objects import list_item, number_attribute
from ..errors import InputError
from ..language.language import NUMBERS, Language, exact_float
from ..language.tensor import Color, Scalar
from . import program
from .program import Floats, Ints, Longs, Program, table_width

_Ids = tuple[int, ...]
_NUMBER, _COLOR = 2**30, 2**30 + 1
_PLAIN_NUMBERS, _VALUE = (id(float), id(int), id(Scalar)), "value"


@functools.lru_cache(maxsize=64)
def _codes_by_name(language: Language) -> dict[str, int]:
    inputs = {name: -1 - column for column, name in enumerate(language.inputs)}
    return inputs | {name: code for name, code in language.opcodes.items() if code < language.functions}


@register_jitable
def _slot(identities: list[int] | Longs, identity: int) -> int:
    """Return the place of an id in a hash table, or else of the 0 where it would go."""
    slot = identity * 0x9E3779B1 >> 24
    while True:
        slot &= len(identities) - 1
        if identities[slot] == identity or not identities[slot]:
            return slot
        slot += 1


@functools.lru_cache(maxsize=64)
def _codes_by_identity(language: Language) -> Longs:
    """Return a hash table of the ids of the set's own nodes, over their codes."""
    codes = _codes_by_name(language)
    identities, found = ([each] * (8 << len(codes).bit_length()) for each in (0, _NUMBER))
    for name, code in codes.items():
        identity = id(language.pset.mapping[name])
        slot = _slot(identities, identity)
        identities[slot], found[slot] = identity, code
    return np.array([identities, found], np.int64)


@brief_kernel
def _look_up(
    trees: int, lengths: Longs, known: Longs, name: int, plain: _Ids, codes: Ints, constants: Floats
) -> int:
    """Fill in the nodes' codes, and the values of those that are not the set's own.

    Return how many of those there are, or -1 unless all are plain numbers that a float holds.
    """
    node, count, are_plain = 0, 0, True
    for number in range(len(lengths)):
        tree = list_item(trees, number)
        for place in range(lengths[number]):
            identity = list_item(tree, place)
            codes[node] = known[1, _slot(known[0], identity)]
            if codes[node] == _NUMBER:
                constants[count] = number_attribute(identity, name, plain)
                are_plain &= abs(constants[count]) < 2.0**53
                count += 1
            node += 1
    return count if are_plain else -1


def _read_stranger(node: gp.Primitive | gp.Terminal, language: Language, constants: list[float]) -> int:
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
    codes: Ints, lengths: Longs, constants: Floats, arities: Ints, color: int, width: int
) -> tuple[Ints, Any]:
    """Return the trees' tables in one, and where each ends; at 0 for one that is not a whole tree.

    Nodes are finished in the order of a Program's rows, so one pass makes each table.
    """
    most = len(codes) + len(constants) + len(lengths)
    tables, ends = np.empty((most, width), np.int32), np.full(len(lengths), 0, np.int64)
    # Stacks: the nodes that are begun, how many rows each waits for, and the rows not yet used.
    begun, awaited, unused = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    node, written, read = 0, 0, 0
    for tree, length in enumerate(lengths):
        table, slots = tables[written:], program.empty_slots(length * (4 if color >= 0 else 1))
        last, size, depth, count, channels = node + length, 0, 0, 0, 0
        while (node < last or channels) and (depth or not size):
            if channels:
                code, channels = _NUMBER, channels - 1
            else:
                code, node = codes[node], node + 1
                if code == _COLOR:
                    code, channels = color, 3
            arity = arities[code] if 0 <= code < _NUMBER else 0
            begun[depth], awaited[depth] = code, count + arity
            depth += 1
            while depth and awaited[depth - 1] == count:
                depth -= 1
                code = begun[depth]
                arity = arities[code] if 0 <= code < _NUMBER else 0
                count -= arity
                table[size, 0] = code
                for argument in range(width - 1):
                    table[size, 1 + argument] = unused[count + argument] if argument < arity else 0
                if code == _NUMBER:
                    program.write_constant(table[size], constants[read])
                    read += 1
                elif code < 0:
                    table[size, 0], table[size, 1] = program.INPUT, -1 - code
                unused[count] = row = program.find_or_add(table, size, slots)
                size, count = size + (row == size), count + 1
        if depth or node < last or not size:
            return tables, ends
        program.write_output(table, size, unused[0])
        ends[tree] = written = written + size + 1
    return tables[:written], ends


def lower_trees(trees: Sequence[gp.PrimitiveTree], language: Language) -> list[Program]:
    trees, sizes = list(trees), list(map(list.__len__, trees))
    width, lengths = table_width(language), np.array(sizes, np.int64)
    codes, constants = np.empty(sum(sizes), np.int32), np.empty(sum(sizes))
    known = _codes_by_identity(language)
    count = _look_up(id(trees), lengths, known, id(_VALUE), _PLAIN_NUMBERS, codes, constants)
    if count < 0:
        nodes, places = list(itertools.chain.from_iterable(trees)), np.flatnonzero(codes == _NUMBER)
        values: list[float] = []
        codes[places] = [_read_stranger(nodes[place], language, values) for place in places.tolist()]
        constants, count = np.array(values, np.float64), len(values)
    color = language.opcodes.get("scalar", -1)
    tables, ends = _lower(codes, lengths, constants[:count], language.arities, color, width)
    if not ends.all():
        raise InputError(
            "a tree's nodes do not have as many arguments as their primitives take; "
            "check its text, and pass the set that it was made from"
        )
    content, cuts = tables.tobytes(), [0, *(ends * 4 * width).tolist()]
    return [Program(content[start:end]) for start, end in itertools.pairwise(cuts)]
