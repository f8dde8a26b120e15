"""The one-pass ways to a Program, against a recursive one."""

import random

import numpy as np
import pytest
from deap import gp
from support import arithmetic, genomes, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.individuals.lowering import lower_all
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.language.tensor import Color
from deap_cgp_npr.programs.merge import merge
from deap_cgp_npr.programs.program import CONSTANT, INPUT, OUTPUT, table_width


def plain_program(forest, language):
    rows = {}

    def padded(*row):
        return (*row, *[0] * (table_width(language) - len(row)))

    def number(*row):
        return rows.setdefault(padded(*row), len(rows))

    def constant(value):
        return number(CONSTANT, *np.array([value], float).view(np.int32).tolist())

    def visit(nodes):
        node = next(nodes)
        if node.arity:
            return number(language.opcodes[node.name], *[visit(nodes) for _ in range(node.arity)])
        if isinstance(node.value, Color):
            return number(language.opcodes["scalar"], *map(constant, node.value))
        if isinstance(node.value, str):
            return number(INPUT, language.inputs.index(node.value))
        return constant(node.value)

    outputs = [padded(OUTPUT, visit(iter(each))) for each in forest]
    return np.array([*rows, *outputs], np.int32).tobytes()


@pytest.mark.parametrize("name", ["arithmetic", "tensor"])
def test_trees_alone_and_merged(name):
    pset = arithmetic() if name == "arithmetic" else cgp.primitive_set(name)
    language, forest = Language.of(pset), trees(pset, 200, 0, 5)
    programs = lower_all(forest, language)
    assert programs == [plain_program([each], language) for each in forest]
    assert merge(programs * 2, language) == plain_program(forest * 2, language)


def test_graphs_with_several_outputs_merged():
    grid = cgp.Grid(arithmetic(), outputs=3, columns=20)
    batch = genomes(grid, 30)
    forest = [cgp.to_tree(each, output) for each in batch for output in range(3)]
    assert merge([each.program() for each in batch], grid.language) == plain_program(forest, grid.language)


def test_a_tree_with_too_few_or_too_many_nodes_is_refused():
    pset = cgp.primitive_set("tensor")
    for whole in trees(pset, 100, 0, 3):
        for nodes in (whole[: random.randrange(len(whole))], [*whole, random.choice(whole)]):
            with pytest.raises(cgp.InputError, match="as many arguments"):
                lower_all([whole, gp.PrimitiveTree(nodes), whole], Language.of(pset))
