"""Reading a result: a genome or a tree as formulas, a graph or a tree."""

import functools
from dataclasses import dataclass
from typing import Any

from deap import gp

from ..cgp.genome import Genome
from ..cgp.grid import numbered_outputs
from ..errors import InputError, check_whole
from ..language.language import Language
from ..language.tensor import Color, Scalar
from ..programs.formulas import label_of, write_formulas
from ..programs.program import CONSTANT, OUTPUT, Program, argument_rows, as_table, count_outputs
from .lowering import Lowerable, lower, not_an_individual

type Pset = gp.PrimitiveSetTyped | None


@dataclass(frozen=True, repr=False)
class Reading:
    """A program with its names. Without `guards`, its algebra may leave out cases such as 1 / 0."""

    program: Program
    language: Language
    outputs: tuple[str, ...]
    columns: tuple[str, ...]
    guards: bool = True
    # Points like those that it was fitted to, at which printing checks its rounding.
    typical: tuple[tuple[float, ...], ...] = ()


type Readable = Lowerable | Reading


def read(individual: Readable, pset: Pset) -> Reading:
    if isinstance(individual, Reading):
        return individual
    if pset is None and isinstance(individual, gp.PrimitiveTree | bytes):
        raise InputError("a tree does not know its primitive set; pass it as pset")
    if pset is not None:
        language = Language.of(pset)
    elif isinstance(individual, Genome):
        language = individual.grid.language
    else:
        raise not_an_individual(individual, "a Genome, a gp.PrimitiveTree or a Model")
    program = lower(individual, language)
    name = individual.grid.names_for if isinstance(individual, Genome) else numbered_outputs
    return Reading(program, language, name(count_outputs(program, language)), language.inputs)


def formulas(individual: Readable, pset: Pset = None) -> list[str]:
    """Return a line for each shared node (`t1 = …`) and then one for each output.

    `individual` is a genome, a `Model`, or a tree, which needs its `pset`.
    """
    reading = read(individual, pset)
    return write_formulas(reading.program, reading.language, reading.outputs)


def graph(individual: Readable, pset: Pset = None) -> tuple[list[int], list[tuple[int, int]], dict[int, Any]]:
    """Return `(nodes, edges, labels)` as `gp.graph` does; edges run from a node to its arguments.

    Node 0 is the root. With several outputs, each is a node, labelled with its name. `individual` and `pset`
    are as for `formulas`.
    """
    reading = read(individual, pset)
    language, names = reading.language, reading.outputs
    rows = as_table(reading.program, language).tolist()[: -1 if len(names) == 1 else None]
    last, output_names = len(rows) - 1, iter(names)
    edges: list[tuple[int, int]] = []
    labels: dict[int, Any] = {}
    for number, row in enumerate(rows):
        edges += [(last - number, last - argument) for argument in argument_rows(row, language)]
        is_output = row[0] == OUTPUT
        labels[last - number] = next(output_names) if is_output else label_of(row, reading.columns, language)
    return list(range(len(rows))), sorted(edges, key=lambda edge: edge[0]), labels


def tree_sizes(rows: list[list[int]], language: Language) -> list[int]:
    sizes: list[int] = []
    for row in rows:
        sizes.append(1 + sum(sizes[argument] for argument in argument_rows(row, language)))
    return sizes


def tree_size(genome: Genome) -> int:
    """Return how many nodes the last output has with its shared nodes written out."""
    language = genome.grid.language
    return tree_sizes(as_table(genome.program(), language).tolist(), language)[-1] - 1


def to_tree(
    genome: Readable, output: int = 0, max_size: int = 100_000, pset: Pset = None
) -> gp.PrimitiveTree:
    """Return a `genome`'s `output` of that number as a tree, in which shared nodes are written out.

    One of over `max_size` nodes is refused. Given a tree and its `pset`, it returns that tree with its fitted
    scaling as nodes.
    """
    reading = read(genome, pset)
    program, language, names = reading.program, reading.language, reading.outputs
    check_whole("output", output, 0, len(names) - 1)
    rows = as_table(program, language).tolist()
    waiting = [rows[output - len(names)][1]]
    if tree_sizes(rows, language)[waiting[0]] > max_size:
        advice = "raise max_size, or use formulas()"
        raise InputError(f"as a tree this output has more than {max_size:,} nodes; {advice}")
    pset, nodes = language.pset, []
    label = functools.partial(label_of, inputs=language.inputs, language=language)
    number = Scalar if "scalar" in language.opcodes else language.as_given
    while waiting:
        row = rows[waiting.pop()]
        if row[0] == CONSTANT:
            nodes.append(gp.Terminal(number(label(row)), False, pset.ret))
        elif row[0] == language.opcodes.get("scalar"):
            color = Color(*(label(rows[each]) for each in row[1:4]))
            nodes.append(gp.Terminal(color, False, pset.ret))
        else:
            nodes.append(pset.mapping[label(row)])
            waiting += reversed(argument_rows(row, language))
    return gp.PrimitiveTree(nodes)
