import copy
import random
from collections import Counter

import numpy as np
import pytest
from deap import gp, tools
from scipy import stats
from support import arithmetic, genomes, points

import deap_cgp_npr as cgp


def valid_values(grid, gene):
    """Work out a gene's values from the grid's definition alone."""
    node, place = divmod(gene, grid.node_genes)
    if node >= grid.nodes:
        return list(range(grid.terminals + grid.nodes))
    if place == 0:
        return list(range(len(grid.pset.primitives[object])))
    reach = [n for n in range(grid.nodes) if 0 < node // grid.rows - n // grid.rows <= grid.levels_back]
    return [*range(grid.terminals), *(grid.terminals + n for n in reach)]


def random_grid():
    pset = random.choice([arithmetic(), cgp.primitive_set("boolean", 1, only=["not_"])])
    return cgp.Grid(pset, *(random.randint(1, high) for high in (3, 8, 3, 9)), constants=random.randint(0, 2))


@pytest.mark.parametrize(
    "operator",
    [
        lambda a, b: (a, b),
        lambda a, b: cgp.mutPoint(a, random.random()),
        lambda a, b: cgp.mutActive(a),
        lambda a, b: cgp.mutReorder(a),
        lambda a, b: cgp.mutConstants(a, 0.1, 0.5),
        cgp.cxNodes,
        tools.cxOnePoint,
        tools.cxTwoPoint,
        lambda a, b: tools.cxUniform(a, b, 0.5),
    ],
)
def test_operators_leave_valid_genomes_on_any_grid(operator):
    for _ in range(150):
        grid = random_grid()
        parents = genomes(grid, 2)
        children = operator(*parents)
        assert type(children) is tuple
        for child, parent in zip(children, parents, strict=False):
            assert child is parent
            assert len(child) == grid.length
            assert all(child[gene] in valid_values(grid, gene) for gene in range(grid.first_constant))
            assert child.program()


def test_point_mutation_reaches_every_other_value_evenly():
    grid = cgp.Grid(arithmetic(), outputs=2, columns=5, rows=2, levels_back=2)
    (parent,) = genomes(grid, 1)
    children = np.array([list(cgp.mutPoint(copy.deepcopy(parent), 1)[0]) for _ in range(4000)])
    for gene in range(grid.first_constant):
        counts = Counter(children[:, gene])
        assert set(counts) == set(valid_values(grid, gene)) - {parent[gene]}
        assert stats.chisquare(list(counts.values())).pvalue > 1e-4
    assert (children[:, grid.first_constant :] != parent[grid.first_constant :]).all()


@pytest.mark.parametrize("rate", [0, 0.04, 0.5])
def test_point_mutation_changes_genes_at_its_rate(rate):
    (parent,) = genomes(cgp.Grid(arithmetic(), constants=50), 1)
    changed = [cgp.mutPoint(copy.deepcopy(parent), rate)[0].genes != parent.genes for _ in range(500)]
    assert np.mean(changed) == pytest.approx(rate, rel=0.05)


def test_active_mutation_changes_exactly_one_active_gene():
    for _ in range(200):
        (parent,) = genomes(random_grid(), 1)
        (child,) = cgp.mutActive(copy.deepcopy(parent))
        assert (child.genes != parent.genes)[parent.active_genes()].sum() == 1
        assert not child.same_active_graph(parent)


def test_active_mutation_ends_where_no_active_gene_can_change():
    grid = cgp.Grid(cgp.primitive_set("arithmetic", 1), columns=1, scaled=True, constant_range=(0, 0))
    (genome,) = genomes(grid, 1)
    assert str(cgp.mutActive(copy.deepcopy(genome))[0]) == str(genome)


def test_reordering_keeps_the_formulas_and_every_node():
    for _ in range(300):
        (parent,) = genomes(grid := random_grid(), 1)
        (child,) = cgp.mutReorder(copy.deepcopy(parent))
        assert child.program() == parent.program()
        functions = slice(0, grid.first_output, grid.node_genes)
        assert sorted(child[functions]) == sorted(parent[functions])


@pytest.mark.parametrize(
    "shape", [{"columns": 60}, {"columns": 60, "levels_back": 12}, {"columns": 6, "rows": 10}]
)
def test_reordering_moves_active_nodes_on_any_grid(shape):
    parents = [
        each for each in genomes(cgp.Grid(arithmetic(), 3, **shape), 40) if len(each.active_nodes()) > 3
    ]
    children = [cgp.mutReorder(copy.deepcopy(each))[0] for each in parents]
    moved = [set(a.active_nodes()) != set(b.active_nodes()) for a, b in zip(parents, children, strict=True)]
    assert np.mean(moved) > 0.9


def test_reordering_gives_independent_nodes_every_order_evenly():
    grid = cgp.Grid(cgp.primitive_set("boolean", 1), columns=3)
    parent = cgp.Genome([0, 0, 0, 1, 0, 0, 2, 0, 0, 1], grid)
    counts = Counter(tuple(cgp.mutReorder(copy.deepcopy(parent))[0][:9:3]) for _ in range(1200))
    assert len(counts) == 6
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4


def test_inactive_genes_do_not_reach_the_program():
    for _ in range(200):
        child, donor = genomes(random_grid(), 2)
        parent, inactive = copy.deepcopy(child), ~child.active_genes()
        child.genes[inactive] = donor.genes[inactive]
        assert child.same_active_graph(parent)
        assert child.program() == parent.program()


def test_node_crossover_swaps_whole_nodes_and_loses_nothing():
    grid = cgp.Grid(arithmetic(), columns=6)
    for _ in range(100):
        zeros, ones = (cgp.Genome([value] * grid.length, grid) for value in (0, 1))
        cgp.cxNodes(zeros, ones)
        assert zeros.genes.any()
        assert (zeros.genes + ones.genes == 1).all()
        assert not np.ptp(zeros.genes[: grid.first_output].reshape(6, -1), axis=1).any()


def test_constants_come_from_the_ephemeral_or_the_range():
    drawn = [genome[-1] for genome in genomes(cgp.Grid(arithmetic()), 100)]
    assert 1 < max(drawn) <= 2
    grid = cgp.Grid(cgp.primitive_set("arithmetic", 1), constants=1, constant_range=(5, 6))
    assert all(5 <= genome[-1] <= 6 for genome in genomes(grid, 20))


@pytest.mark.parametrize(
    "shape", [{"columns": 0}, {"rows": -1}, {"levels_back": 0}, {"outputs": 0}, {"columns": 2.5}]
)
def test_an_impossible_grid_says_what_to_change(shape):
    with pytest.raises(cgp.InputError, match=f"{next(iter(shape))} is .*; give a whole number"):
        cgp.Grid(arithmetic(), **shape)


def test_other_mistakes_are_named():
    (genome,) = genomes(cgp.Grid(arithmetic()), 1)
    with pytest.raises(cgp.InputError, match="no functions"):
        cgp.Grid(gp.PrimitiveSet("empty", 1))
    with pytest.raises(cgp.InputError, match="probability"):
        cgp.mutPoint(genome, 4)
    with pytest.raises(cgp.InputError, match="length is fixed"):
        genome[:3] = [0]
    genome[1] = 500
    with pytest.raises(cgp.InputError, match="gene 1 is 500"):
        genome.program()
    with pytest.raises(cgp.InputError, match="gene 1 is 500"):
        cgp.mutReorder(genome)


def test_a_scaled_output_is_its_offset_plus_its_gain_times_its_node():
    grid, X = cgp.Grid(arithmetic(), 3, 20, scaled=True), points(30)
    for genome in genomes(grid, 20):
        genome[grid.first_offset :] = [0, 1] * 3
        raw = cgp.evaluate([genome], arithmetic(), X)
        genome[grid.first_offset :] = [2, 1, 0, -3, 0.5, 0]
        found = cgp.evaluate([genome], arithmetic(), X)
        np.testing.assert_allclose(found[..., :2], raw[..., :2] * [1, -3] + [2, 0])
        assert (found[..., 2] == 0.5).all()


def test_crossing_outputs_swaps_each_with_its_constants_and_no_node():
    grid = cgp.Grid(arithmetic(), 40, 20, scaled=True)

    def outputs(genome):
        pairs = genome.genes[grid.first_offset :].reshape(-1, 2).tolist()
        return list(zip(genome.genes[grid.first_output :], pairs, strict=False))

    parents = genomes(grid, 2)
    children = cgp.cxOutputs(*copy.deepcopy(parents))
    swapped = 0
    for *before, one, other in zip(*map(outputs, [*parents, *children]), strict=True):
        assert [one, other] in (before, before[::-1])
        swapped += [one, other] != before
    assert 8 < swapped < 32
    assert (children[0].genes[: grid.first_output] == parents[0].genes[: grid.first_output]).all()


def test_mutating_outputs_changes_only_them_and_their_gains():
    grid = cgp.Grid(arithmetic(), 40, 20, scaled=True)
    (parent,) = genomes(grid, 1)
    (child,) = cgp.mutOutputs(copy.deepcopy(parent), 0.5, 1)
    outputs, gains = (
        range(grid.first_output, grid.first_output + 40),
        range(grid.first_offset + 1, grid.length, 2),
    )
    changed = set(np.flatnonzero(child.genes != parent.genes))
    assert changed <= {*outputs, *gains}
    assert len(changed) > 50
    assert 8 < (child.genes[gains] == 0).sum() < 32


def test_cx_along_gives_each_parents_values_on_its_own_side():
    pset = arithmetic()
    parents = genomes(cgp.Grid(pset, outputs=3, columns=5, scaled=True), 2)
    for parent in parents:
        parent[parent.grid.first_output : parent.grid.first_output + 3] = [1, 1, 0]
        parent[-1] = 0
    ends = np.array([[0.3, -0.5], [0.3, 0.5]])
    first, second = cgp.evaluate(parents, pset, ends)
    children = cgp.evaluate(cgp.cxAlong(*copy.deepcopy(parents), "y", reach=0.5), pset, ends)
    np.testing.assert_allclose(children, [[first[0], second[1]], [second[0], first[1]]])
    with pytest.raises(cgp.InputError, match="scaled"):
        cgp.cxAlong(*genomes(cgp.Grid(pset, columns=5), 2), "x")
