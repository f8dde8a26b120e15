import numpy as np
import pytest
from deap import gp
from support import arithmetic, genomes, points, tree

import deap_cgp_npr as cgp

PSET = cgp.primitive_set("arithmetic", ["x", "y"], only=["add", "sub"])


def test_a_small_genome_in_every_form():
    genome = cgp.Genome([1, 0, 1, 0, 0, 0, 0, 2, 2, 4], cgp.Grid(PSET, columns=3))
    assert str(genome) == "t1 = sub(x, y)\nout0 = add(t1, t1)"
    assert genome.active_nodes().tolist() == [0, 2]
    assert str(cgp.to_tree(genome)) == "add(sub(x, y), sub(x, y))"
    assert cgp.graph(genome) == (
        [0, 1, 2, 3],
        [(0, 1), (0, 1), (1, 3), (1, 2)],
        {0: "add", 1: "sub", 2: "y", 3: "x"},
    )
    assert cgp.to_function(genome)(5, 1) == 8


def test_several_outputs_are_nodes_of_the_drawing():
    _, edges, labels = cgp.graph(cgp.Genome([0, 0, 1, 2, 0], cgp.Grid(PSET, ["total", "first"], 1)))
    assert {(labels[a], labels[b]) for a, b in edges} == {
        ("total", "add"),
        ("first", "x"),
        ("add", "x"),
        ("add", "y"),
    }


def test_tree_and_function_compute_what_the_genome_does():
    pset, X = arithmetic(), points(20)
    for genome in genomes(cgp.Grid(pset, outputs=2, columns=12), 50):
        expected = cgp.evaluate([genome], pset, X)[0]
        np.testing.assert_allclose(np.transpose(cgp.to_function(genome)(*X.T)), expected, 1e-8, 1e-8)
        np.testing.assert_allclose(gp.compile(cgp.to_tree(genome, 1), pset)(*X.T), expected[:, 1], 1e-8, 1e-8)


def test_a_graph_that_would_explode_prints_but_is_no_tree():
    doubling = [gene for node in range(100) for gene in (0, node + 1, node + 1)]
    genome = cgp.Genome([*doubling, 101], cgp.Grid(PSET))
    assert len(str(genome).splitlines()) == 100
    assert cgp.to_function(genome)(0, 1) == 2.0**100
    with pytest.raises(cgp.InputError, match="max_size"):
        cgp.to_tree(genome)


def test_a_tree_needs_its_set():
    with pytest.raises(cgp.InputError, match="pset"):
        cgp.formulas(tree("x", PSET))
