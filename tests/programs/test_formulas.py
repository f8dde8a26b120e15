import random
import tracemalloc

import pytest
from deap import gp
from support import arithmetic, genomes, tree

import deap_cgp_npr as cgp
from deap_cgp_npr.programs.formulas import read_formulas


def test_shared_nodes_are_named_once():
    individual = tree("add(mul(sin(x), sin(x)), -0.5)", arithmetic())
    assert cgp.formulas(individual, arithmetic()) == ["t1 = sin(x)", "out0 = add(mul(t1, t1), -0.5)"]


def test_a_shared_node_never_takes_an_inputs_name():
    pset = cgp.primitive_set("arithmetic", ["t1"])
    assert cgp.formulas(tree("add(sin(t1), sin(t1))", pset), pset) == ["t2 = sin(t1)", "out0 = add(t2, t2)"]


def test_formulas_read_back_as_the_same_program():
    grid = cgp.Grid(arithmetic(), outputs=3, levels_back=20)
    for genome in genomes(grid, 100):
        assert read_formulas(str(genome).splitlines(), grid.language, grid.output_names) == genome.program()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("out0 = add(x)", "column 8: add takes 2 arguments, not 1"),
        ("out0 = add(x, z)", "column 15: there is no terminal z"),
        ("out0 = __import__(x)", "column 8: there is no function __import__"),
        ("out0 = sin(x", r"column 13: expected , or \)"),
        ("out0 = sin(x))", "column 14: expected the end"),
        ("out0 = out0", "no terminal out0"),
        ("x = y", "x already has a value"),
        ("other = y", "no formula for out0"),
        ("", "expected a name"),
    ],
)
def test_mistakes_are_reported_with_their_place(line, message):
    with pytest.raises(cgp.InputError, match=message):
        read_formulas([line], cgp.Grid(arithmetic()).language, ["out0"])


def test_damaged_text_is_read_or_refused():
    grid, refused = cgp.Grid(arithmetic(), columns=10), 0
    for genome in genomes(grid, 1000):
        text = list(str(genome))
        text[random.randrange(len(text))] = random.choice(["", *"(),= \n\0-.e9xé"])
        try:
            read_formulas("".join(text).splitlines(), grid.language, grid.output_names)
        except cgp.InputError:
            refused += 1
    assert 500 < refused < 1000


def test_a_long_chain_is_written_in_linear_memory():
    pset = cgp.primitive_set("arithmetic", ["x"])
    chain = gp.PrimitiveTree([pset.mapping["neg"]] * 20_000 + [pset.mapping["x"]])
    cgp.formulas(gp.PrimitiveTree(chain[-2:]), pset)
    tracemalloc.start()
    lines = cgp.formulas(chain, pset)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert lines == [f"out0 = {'neg(' * 20_000}x{')' * 20_000}"]
    assert peak < 20e6
