"""Lowering DEAP's trees to Programs."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import NDArray

from ..compiling.cache import kernel
from ..errors import InputError
from ..language.language import NUMBERS, Language
from ..language.tensor import Color, Scalar
from .program import INPUT, Ints, Program, canonical, table_width, write_constant

_PLAIN_NUMBERS, _name_of = {float, int, Scalar}, operator.attrgetter("name")


class _Codes(dict[str, int]):
    """Node names as small numbers: operations, then inputs, and 0 for a constant."""

    def __missing__(self, name: str) -> int:
        return 0


@functools.lru_cache(maxsize=64)
def _codes(language: Language) -> _Codes:
    codes = _Codes(
        {name: 1 + opcode for name, opcode in language.opcodes.items() if opcode < language.functions}
    )
    for column, name in enumerate(language.inputs):
        # A renamed argument keeps its first name on the node.
        codes[name] = codes[language.pset.mapping[name].name] = -1 - column
    return codes


def _stranger(name: str, language: Language) -> InputError:
    return InputError(
        f"the tree uses {name}, which is not in the primitive set {language.pset.name!r} or has another "
        "place there; pass the set that the tree was made from"
    )


def _constant(node: gp.Terminal | gp.Primitive, language: Language) -> Any:
    value = getattr(node, "value", None)
    if isinstance(value, NUMBERS) or (type(value) is Color and "scalar" in language.opcodes):
        return value
    if node.name in language.constants:
        return language.constants[node.name]
    if node.name in language.pset.mapping:
        raise InputError(f"the ephemeral {node.name} gave {value!r}; ephemerals must be numbers")
    raise _stranger(node.name, language)


@kernel
def _lower(codes: Ints, constants: NDArray[np.float64], arities: Ints, width: int) -> Ints:
    """Return the table for a tree in prefix order, or no rows if it is not a whole tree."""
    graph = np.zeros((len(codes), width), np.int32)
    waiting = np.empty(len(codes), np.int32)
    depth, unread = 0, len(constants)
    for node in range(len(codes) - 1, -1, -1):
        if codes[node] == 0:
            unread -= 1
            write_constant(graph[node], constants[unread])
        elif codes[node] < 0:
            graph[node, 0], graph[node, 1] = INPUT, -1 - codes[node]
        else:
            graph[node, 0] = codes[node] - 1
            if depth < arities[codes[node] - 1]:
                return graph[:0]
            for argument in range(arities[codes[node] - 1]):
                depth -= 1
                graph[node, 1 + argument] = waiting[depth]
        waiting[depth] = node
        depth += 1
    return canonical(graph, waiting[:1], arities) if depth == 1 else graph[:0]


def lower_tree(tree: Sequence[gp.Terminal | gp.Primitive], language: Language) -> Program:
    codes = np.fromiter(map(_codes(language).__getitem__, map(_name_of, tree)), np.int32, len(tree))
    # Inputs were found by their first names, such as ARG0, which every set has.
    for code, node in dict(zip(codes.tolist(), tree, strict=True)).items():
        if code < 0 and node.value != language.inputs[-1 - code]:
            raise _stranger(node.value, language)
    places = (codes == 0).nonzero()[0].tolist()
    constants: list[Any] = [getattr(tree[place], "value", None) for place in places]
    if not _PLAIN_NUMBERS.issuperset(map(type, constants)):
        constants = [_constant(tree[place], language) for place in places]
        # A colour is a call with three constants.
        if colors := [place for place, value in zip(places, constants, strict=True) if type(value) is Color]:
            codes[colors] = 1 + language.opcodes["scalar"]
            codes = np.insert(codes, np.repeat(colors, 3) + 1, 0)
            constants = [each for value in constants for each in (value if type(value) is Color else [value])]
    table = _lower(codes, np.array(constants, np.float64), language.arities, table_width(language))
    if not len(table):
        raise InputError(
            "the tree's nodes do not have as many arguments as their primitives take; "
            "check its text, and pass the set that it was made from"
        )
    return Program(table.tobytes())
