import itertools
import multiprocessing
import pickle
import random

import naive
import numpy as np
import pytest
from deap import gp
from support import EDGE_VALUES, arithmetic, genomes, points, tree, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.language.sets import LANGUAGES, ON_REQUEST


@pytest.mark.parametrize(
    ("language", "dtype"),
    [
        ("arithmetic", np.float32),
        ("arithmetic", np.float64),
        ("boolean", np.float64),
        ("painting", np.float32),
    ],
)
def test_every_primitive_matches_numpy_at_the_edges(language, dtype):
    pset = cgp.primitive_set(language, list("abcd"), only=naive.TABLES[language])
    assert {*LANGUAGES[language], *ON_REQUEST.get(language, ())} == set(naive.TABLES[language])
    X = np.concatenate([list(itertools.product(EDGE_VALUES, repeat=4)), points(5000, 4)]).astype(dtype)
    for primitive in pset.primitives[object]:
        call = tree(f"{primitive.name}({', '.join('abcd'[: primitive.arity])})", pset)
        with np.errstate(all="ignore"):
            expected = naive.TABLES[language][primitive.name](*X.T[: primitive.arity]).astype(dtype)
        for ours in (cgp.evaluate([call], pset, X, "cpu")[0, :, 0], gp.compile(call, pset)(*X.T)):
            assert ours.dtype == dtype
            # A power's error grows with the logarithm of its result.
            tolerance = (200 if primitive.name == "pow" else 8) * np.finfo(dtype).eps
            np.testing.assert_allclose(ours, expected, tolerance, tolerance, err_msg=primitive.name)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rows", [1, 17, 512, 4097])
def test_random_genomes_equal_the_naive_interpreter(rows, dtype):
    pset = cgp.primitive_set("arithmetic", 3, only=["add", "sub", "mul", "div", "neg", "min", "sqrt"])
    pset.addTerminal(0.5)
    X = points(rows, 3, dtype)
    for _ in range(10):
        shape = [random.randint(1, high) for high in (4, 40, 3, 10, 3)]
        batch = genomes(cgp.Grid(pset, *shape), 8)
        expected = [np.transpose(naive.run_genome(genome, X.T)) for genome in batch]
        np.testing.assert_array_equal(cgp.evaluate(batch, pset, X, "cpu"), expected)


def test_random_trees_agree_with_gp_compile_where_well_conditioned():
    pset, X = arithmetic(), points(40)
    batch, checked = trees(pset, 300), 0
    for individual, ours in zip(batch, cgp.evaluate(batch, pset, X)[:, :, 0], strict=True):
        function = gp.compile(individual, pset)
        expected, rough = (
            np.broadcast_to(function(*X.T.astype(kind)), len(X)) for kind in (float, np.float32)
        )
        # Where float32 keeps three digits, float64 keeps eleven.
        steady = np.isclose(expected, rough, 1e-3, 1e-3) & np.isfinite(expected)
        np.testing.assert_allclose(ours[steady], expected[steady], 1e-9, 1e-9, err_msg=str(individual))
        checked += steady.sum()
    assert checked > 0.9 * 300 * 40


def test_copied_nodes_and_another_sets_inputs_go_by_name():
    pset, X = arithmetic(), points(5)
    batch = trees(pset, 30)
    np.testing.assert_array_equal(
        cgp.evaluate(pickle.loads(pickle.dumps(batch)), pset, X), cgp.evaluate(batch, pset, X)
    )
    swapped = tree("sub(x, y)", cgp.primitive_set("arithmetic", ["y", "x"]))
    assert cgp.evaluate([swapped], pset, [[5, 1]]).item() == gp.compile(swapped, pset)(5, 1) == 4


def test_trees_far_deeper_than_gp_compile_allows():
    pset = arithmetic()
    add, neg, x, y = (pset.mapping[name] for name in ("add", "neg", "x", "y"))
    left, right = (
        gp.PrimitiveTree([add] * 20_000 + [x] + [y] * 20_000),
        gp.PrimitiveTree([add, neg, y] * 20_000 + [x]),
    )
    assert cgp.evaluate([left, right], pset, [[3, 2]]).ravel().tolist() == [40_003, -39_997]


def fitnesses(batch):
    X = points(100_003, dtype=np.float32)
    problem = cgp.Regression(arithmetic(), X, X[:, 0] ** 2, backend="cpu")
    return problem.map(problem, batch)


def test_threads_and_batching_change_no_bit():
    batch = trees(arithmetic(), 40)
    cgp.set_threads(1)
    alone = [fitnesses([individual])[0] for individual in batch]
    cgp.set_threads(3)
    assert fitnesses(batch) == alone


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_threads_after_its_parent_has():
    cgp.set_threads(2)
    batch = trees(arithmetic(), 40)
    expected = fitnesses(batch)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fitnesses, (batch,)).get(60) == expected
