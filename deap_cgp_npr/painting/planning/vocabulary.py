"""The painter's one language, and bringing any genome or style into it.

A painting's Program has every terminal and every output. Bakurov's genome sets six of those outputs,
and a manner's sets the rest; an output that is not set has its plain value.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from deap import gp

from ...cgp.genome import Genome
from ...compiling.cache import plain_kernel
from ...documents import respelled
from ...errors import InputError
from ...language import painting
from ...language.language import Language
from ...language.painting import OUTPUTS, WITH_FOCUS
from ...language.sets import primitive_set
from ...programs.formulas import formula_names, read_formulas, write_formulas
from ...programs.program import INPUT, Ints, Program, as_table, canonical
from ..layout.layers import STROKE_TERMINALS
from ..layout.sites import LAYERS
from ..plugins import MANNER_FOLDER, plugin, plugin_names
from . import outputs  # noqa: F401  (so that a kernel is compiled anew when an output changes)
from .stroke import Output

MANNER = [
    each
    for name in plugin_names(MANNER_FOLDER)
    for each in vars(plugin(MANNER_FOLDER, name)).values()
    if isinstance(each, Output)
]
FOR_ALL_LAYERS = tuple(each.name for each in MANNER if not each.for_each_layer)
FOR_EACH_LAYER = tuple(each.name for each in MANNER if each.for_each_layer)
MANNER_OUTPUTS = (*FOR_ALL_LAYERS, *(f"{layer}_{name}" for layer in LAYERS for name in FOR_EACH_LAYER))
ALL_TERMINALS, ALL_OUTPUTS = (*WITH_FOCUS, *STROKE_TERMINALS), (*OUTPUTS, *MANNER_OUTPUTS)
_PLAIN = dict.fromkeys(MANNER_OUTPUTS, "0.0") | {"scale": "0.5", "rotation": "0.0"}
_PLAIN |= {"brush": "add(0.5, mul(0.16, chance))"} | {each: f"photo_{each}" for each in painting.CHANNELS}


@functools.lru_cache(maxsize=32)
def _with_inputs(
    language: Language | None, inputs: tuple[str, ...], built_in: Iterable[str]
) -> gp.PrimitiveSet:
    """Return those of the built-in functions that the language has, and all that is the user's own."""
    if language is None:
        return primitive_set("painting", inputs, built_in)
    pset = primitive_set("painting", inputs, ())
    for operation in language.operations:
        if operation.name in built_in or operation.name not in painting.PRIMITIVES:
            if operation.name in (*ALL_TERMINALS, *ALL_OUTPUTS):
                raise InputError(
                    f"the painter has a terminal or an output {operation.name!r}; rename that primitive"
                )
            pset.addPrimitive(operation.function, operation.arity, operation.name)
    for name in ("add", "mul"):
        if name not in pset.mapping and inputs not in (painting.TERMINALS, painting.WITH_FOCUS):
            pset.addPrimitive(primitive_set("painting").context[name], 2, name)
    for value in language.constants.values():
        pset.addTerminal(value)
    for number, draw in enumerate(language.ephemerals):
        pset.addEphemeralConstant(f"ephemeral{number}", draw)
    return pset


def painting_set(
    pset: gp.PrimitiveSetTyped | None, inputs: tuple[str, ...], built_in: Iterable[str] = painting.PRIMITIVES
) -> gp.PrimitiveSet:
    """Return a set with those inputs and built-in functions, and the primitives of the user's."""
    return _with_inputs(_users(pset), inputs, tuple(built_in))


def _users(pset: gp.PrimitiveSetTyped | None) -> Language | None:
    if pset is not None and not set(Language.of(pset).inputs) <= set(ALL_TERMINALS):
        raise InputError("a painting's primitive set must begin as primitive_set('painting'); add to that")
    return pset and Language.of(pset)


def whole_set(pset: gp.PrimitiveSetTyped | None = None) -> gp.PrimitiveSet:
    """Return the painter's set, with the primitives of the user's."""
    return painting_set(pset, ALL_TERMINALS)


def from_formulas(lines: Sequence[str], language: Language) -> Program:
    lines = respelled(lines, [*language.pset.mapping, *ALL_OUTPUTS])
    given = formula_names(lines)
    used = {word for line in lines for word in re.findall(r"\w+", line.partition("=")[2])}
    if stray := [name for name in given if name not in _PLAIN and name not in used]:
        raise InputError(f"{stray[0]} is not an output, and no other formula uses it; check its spelling")
    plain = [f"{name} = {text}" for name, text in _PLAIN.items() if name not in given]
    return read_formulas([*lines, *plain], language, ALL_OUTPUTS)


def to_formulas(program: Program, language: Language) -> list[str]:
    """Return the lines for all that is not plain."""
    plain = {f"{name} = {text}" for name, text in _PLAIN.items()}
    return [line for line in write_formulas(program, language, ALL_OUTPUTS) if line not in plain]


@plain_kernel
def _adopt(
    table: Ints, opcodes: Ints, inputs: Ints, places: Ints, plain: Ints, count: int
) -> tuple[Ints, Ints]:
    graph = np.full((len(table) + len(plain), plain.shape[1]), 0, np.int32)
    roots = plain[len(plain) - count :, 1].copy()
    for row in range(len(graph)):
        source = plain[row] if row < len(plain) else table[row - len(plain)]
        for column in range(min(len(source), graph.shape[1])):
            graph[row, column] = source[column]
    for row in range(len(plain), len(graph) - len(places)):
        if graph[row, 0] == INPUT:
            graph[row, 1] = inputs[graph[row, 1]]
        elif graph[row, 0] >= 0:
            graph[row, 0] = opcodes[graph[row, 0]]
            for column in range(1, graph.shape[1]):
                graph[row, column] += len(plain)
    for number, output in enumerate(places):
        roots[output] = len(plain) + table[len(table) - len(places) + number, 1]
    return graph, roots


@functools.lru_cache(maxsize=64)
def _translation(own: Language, names: tuple[str, ...], language: Language) -> tuple[Any, ...]:
    if not set(names) <= set(ALL_OUTPUTS) and len(names) != len(OUTPUTS):
        raise InputError(f"the individual has {len(names)} output(s); make genomes on the painter's grid")
    theirs = {(each.name, each.arity): code for code, each in enumerate(language.operations)}
    if not (
        set(own.inputs) <= set(ALL_TERMINALS) and all((o.name, o.arity) in theirs for o in own.operations)
    ):
        raise InputError("the genome was made from another primitive set; make genomes on the painter's grid")
    places = (
        [theirs[each.name, each.arity] for each in own.operations],
        list(map(ALL_TERMINALS.index, own.inputs)),
        list(map(ALL_OUTPUTS.index, names if set(names) <= set(ALL_OUTPUTS) else OUTPUTS)),
    )
    return *(np.array(each, np.int32) for each in places), as_table(from_formulas([], language), language)


def adopted(genome: object, language: Language) -> Program:
    """Return the genome's Program in the painter's language. Its parts are matched by name."""
    if not isinstance(genome, Genome):
        raise InputError(f"the individual is a {type(genome).__name__}; a painter takes genomes on its grid")
    own = genome.grid.language
    translation = _translation(own, genome.grid.output_names, language)
    graph, roots = _adopt(as_table(genome.program(), own), *translation, len(ALL_OUTPUTS))
    return Program(canonical(graph, roots, language.arities).tobytes())
