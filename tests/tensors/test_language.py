import itertools

import numpy as np
import pytest
from deap import gp
from naive_tensor import OPERATORS, run_tree
from support import EDGE_VALUES, genomes, points

import deap_cgp_npr as cgp

PSET = cgp.primitive_set("tensor")
EXACT = ["add", "sub", "mult", "div", "mod", "if", "xor", "min", "warp"]


def test_every_operator_matches_numpy_at_the_edges():
    pset = cgp.primitive_set("tensor", list("abc"))
    assert {each.name for each in pset.primitives[object]} == {*OPERATORS, "warp"}
    assert pset.prims_count == 30
    wide = points(5000, 3) * 10.0 ** np.random.default_rng(0).integers(-6, 9, (5000, 3))
    X = np.concatenate([list(itertools.product(EDGE_VALUES, repeat=3)), points(5000, 3), wide]).astype(
        np.float32
    )
    for name, operator in OPERATORS.items():
        arity = pset.mapping[name].arity
        call = cgp.read_expression(f"{name}({', '.join('abc'[:arity])})", pset)
        with np.errstate(all="ignore"):
            expected = operator(*X.T[:arity])
        for ours in (cgp.evaluate([call], pset, X)[0, :, 0], gp.compile(call, pset)(*X.T)):
            tolerance = 0 if name in EXACT else 2e-4 if name == "tan" else 2e-5
            np.testing.assert_allclose(ours, expected, tolerance, tolerance / 4, err_msg=name)


@pytest.mark.parametrize(
    ("shape", "limits"), [((50,), (-1, 1)), ((17, 30), (-1, 1)), ((5, 6, 7), (-5, 3)), ((3, 4, 2, 5), (0, 1))]
)
def test_warps_and_colours_on_grids_of_any_rank(shape, limits):
    names = list("xyzw"[: len(shape)])
    pset = cgp.primitive_set("tensor", names, only=EXACT)
    batch = [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(pset, max_depth=5).population(60)]
    assert sum(str(tree).count("warp") > 1 for tree in batch) > 10
    expected = np.array([run_tree(tree, names, shape, limits) for tree in batch])
    np.testing.assert_array_equal(cgp.evaluate_grid(batch, pset, shape, limits, channels=3), expected)
    np.testing.assert_array_equal(cgp.evaluate_grid(batch, pset, shape, limits), expected[..., :1])
    levels = (np.clip(np.nan_to_num(expected), -1, 1) + 1) * np.float32(127.5)
    np.testing.assert_array_equal(cgp.draw(batch, pset, shape, limits), levels.astype(np.uint8))


def test_genomes_with_colours_draw_what_their_expressions_do():
    batch = genomes(cgp.Grid(PSET, columns=15, constants=1, colors=2), 60)
    trees = [cgp.read_expression(str(cgp.to_tree(genome)), PSET) for genome in batch]
    pictures = cgp.draw(batch, PSET, (12, 9))
    assert (pictures == cgp.draw(trees, PSET, (12, 9))).all()
    assert (pictures[..., 0] != pictures[..., 1]).any()
    for genome in batch:
        program = genome.program()
        genome[-1] += 1
        assert (genome.program() != program) == genome.active_genes()[-1]


def test_a_graph_whose_warps_explode_gets_the_worst_fitness():
    pset = cgp.primitive_set("tensor", only=["add", "warp"])
    genes = [gene for n in range(1, 80, 2) for gene in (1, n, n, 0, 0, n, n + 1, 0)]
    genome = cgp.Genome([*genes, 81], cgp.Grid(pset, columns=80, constants=0))
    assert cgp.TensorProblem(pset, "x", shape=(4, 4))(genome) == (np.inf,)
    with pytest.raises(cgp.InputError, match="nested warps"):
        cgp.draw([genome], pset, (4, 4))


@pytest.mark.parametrize("text", ["warp(x, y, x)", "add(x, scalar(0.1, 0.2, 0.3))"])
def test_what_needs_a_grid_is_refused_without_one(text):
    tree = cgp.read_expression(text, PSET)
    for call in (lambda: cgp.evaluate([tree], PSET, [[0, 0]]), lambda: gp.compile(tree, PSET)(0, 0)):
        with pytest.raises(cgp.InputError, match="needs a grid"):
            call()


def test_the_pytorch_dialect():
    pset = cgp.primitive_set("tensor", dialect="pytorch")
    texts = ["mod(x, y)", "frac(x)", "lerp(scalar(0), y, x)", "mod(x, scalar(0))", "sstep(x)"]
    trees = [cgp.read_expression(text, pset) for text in texts]
    assert cgp.evaluate(trees, pset, [[-2.25, 2]]).ravel().tolist() == [-0.25, -0.25, 0.5, 0, 0]
    assert cgp.draw([cgp.read_expression("x", pset)], pset, (1, 5))[0, 0, :, 0].tolist() == [
        0,
        0,
        0,
        127,
        255,
    ]
    assert "warp" not in pset.mapping


def test_a_warp_reads_nan_as_the_coordinate_0():
    pset = cgp.primitive_set("tensor")
    warp = cgp.read_expression("warp(x, y, mod(x, scalar(0)))", pset)
    assert (cgp.evaluate_grid([warp], pset, (5, 5)) == 0).all()


def test_the_dev_dialect():
    pset = cgp.primitive_set("tensor", dialect="dev")
    texts = ["_if(.5, .25, .75)", "if(-.5, .25, .75)", "lerp(0, .5, 1)", "warp(frac(-.25), x, y)"]
    values = cgp.evaluate_grid([cgp.read_expression(text, pset) for text in texts], pset, (1, 1))
    assert values.ravel().tolist() == [0.75, 0.25, 0.5, 0.75]
