"""Reading a result: a genome or a tree as formulas, a drawing, a tree or a function."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from deap import gp
from numpy.typing import ArrayLike

from ..backends.python import PythonData
from ..errors import InputError, check_whole
from ..language.language import Language
from ..language.tensor import Color, Scalar
from ..primitives.columns import as_column
from ..primitives.meaning import is_users
from ..programs.formulas import write_formulas
from ..programs.program import CONSTANT, INPUT, OUTPUT, Program, argument_rows, as_table, constant_value
from .genome import Genome
from .lowering import lower, output_count

Pset: TypeAlias = gp.PrimitiveSetTyped | None


def _read(individual: Any, pset: Pset) -> tuple[Program, Language, tuple[str, ...]]:
    if pset is None and not isinstance(individual, Genome):
        raise InputError("a tree does not know its primitive set; pass it as pset")
    language = individual.grid.language if pset is None else Language.of(pset)
    numbered = tuple(f"out{number}" for number in range(output_count(individual, language)))
    names = individual.grid.output_names if isinstance(individual, Genome) else numbered
    return lower(individual, language), language, names


def formulas(individual: Any, pset: Pset = None) -> list[str]:
    """Return a line for each shared node (`t1 = …`) and then one for each output."""
    return write_formulas(*_read(individual, pset))


def graph(individual: Any, pset: Pset = None) -> tuple[list[int], list[tuple[int, int]], dict[int, Any]]:
    """Return `(nodes, edges, labels)` as `gp.graph` does; edges run from a node to its arguments.

    Node 0 is the root. With several outputs, each is a node, labelled with its name.
    """
    program, language, names = _read(individual, pset)
    rows = as_table(program, language).tolist()[: -1 if len(names) == 1 else None]
    last, output_names = len(rows) - 1, iter(names)
    edges: list[tuple[int, int]] = []
    labels: dict[int, Any] = {}
    for number, row in enumerate(rows):
        edges += [(last - number, last - argument) for argument in argument_rows(row, language)]
        if row[0] == OUTPUT:
            labels[last - number] = next(output_names)
        elif row[0] == CONSTANT:
            labels[last - number] = constant_value(row)
        else:
            labels[last - number] = (
                language.inputs[row[1]] if row[0] == INPUT else language.operations[row[0]].name
            )
    return list(range(len(rows))), sorted(edges, key=lambda edge: edge[0]), labels


def _tree_sizes(rows: list[list[int]], language: Language) -> list[int]:
    sizes: list[int] = []
    for row in rows:
        sizes.append(1 + sum(sizes[argument] for argument in argument_rows(row, language)))
    return sizes


def tree_size(genome: Genome) -> int:
    """Return how many nodes the last output has with its shared nodes written out."""
    language = genome.grid.language
    return _tree_sizes(as_table(genome.program(), language).tolist(), language)[-1] - 1


def to_tree(genome: Genome, output: int = 0, max_size: int = 100_000) -> gp.PrimitiveTree:
    """Return one output as a tree, unless writing out its shared nodes takes over `max_size` nodes."""
    program, language, names = _read(genome, None)
    check_whole("output", output, 0, len(names) - 1)
    rows = as_table(program, language).tolist()
    waiting = [rows[output - len(names)][1]]
    if _tree_sizes(rows, language)[waiting[0]] > max_size:
        raise InputError(
            f"as a tree this output has more than {max_size:,} nodes; raise max_size, or use formulas()"
        )
    pset, nodes = language.pset, []
    number = Scalar if "scalar" in language.opcodes else float
    while waiting:
        row = rows[waiting.pop()]
        if row[0] == CONSTANT:
            nodes.append(gp.Terminal(number(constant_value(row)), False, pset.ret))
        elif row[0] == language.opcodes.get("scalar"):
            nodes.append(
                gp.Terminal(Color(*(constant_value(rows[each]) for each in row[1:4])), False, pset.ret)
            )
        else:
            nodes.append(
                pset.mapping[language.inputs[row[1]] if row[0] == INPUT else language.operations[row[0]].name]
            )
            waiting += reversed(argument_rows(row, language))
    return gp.PrimitiveTree(nodes)


def to_function(individual: Any, pset: Pset = None) -> Callable[..., Any]:
    """Return a NumPy function of one array for each input; several outputs come as a tuple."""
    program, language, names = _read(individual, pset)
    # As `gp.compile` would, it takes the primitives' globals as they are now.
    if (current := Language.of(language.pset)).vocabulary == language.vocabulary:
        language = current
    used = {opcode for opcode in as_table(program, language)[:, 0].tolist() if opcode >= 0}
    users = [opcode for opcode in used if is_users(language.operations[opcode])]

    def function(*inputs: ArrayLike) -> Any:
        if len(inputs) != len(language.inputs):
            raise InputError(f"{len(inputs)} arguments were given; give one for each of {language.inputs}")
        columns, kinds = zip(*map(as_column, language.inputs, inputs), strict=True) if inputs else ((), ())
        arrays = np.broadcast_arrays(*(np.asarray(each, float) for each in columns))
        shape = arrays[0].shape if arrays else ()
        data = PythonData(language, list(map(np.atleast_1d, arrays)), kinds, shape or (1,), float)
        found = data.values(program, by_formulas=all(data.meanings[opcode].formula for opcode in users))
        outputs = [np.array(each).reshape(shape)[()] for each in found]
        return outputs[0] if len(names) == 1 else tuple(outputs)

    return function
