import functools
import operator
import random

import numpy as np
import pytest
from deap import gp
from support import genomes, tree, trees

import deap_cgp_npr as cgp


def if_then_else(condition, chosen, otherwise):
    return chosen if condition else otherwise


def own_gates():
    pset = gp.PrimitiveSet("own", 4)
    for function, arity in [(operator.and_, 2), (operator.xor, 2), (operator.not_, 1), (if_then_else, 3)]:
        pset.addPrimitive(function, arity)
    pset.addPrimitive(lambda a, b: not a or b, 2, name="implies")
    pset.addPrimitive(lambda a, b, c, d, e: a + b + c + d + 2 * e > 3, 5, name="vote")
    pset.addTerminal(0)
    pset.addTerminal(1)
    return pset


def bits(rows, columns):
    return np.random.default_rng([rows, columns]).integers(0, 2, (rows, columns))


def row_by_row(individual, pset, X):
    function, (distinct, places) = gp.compile(individual, pset), np.unique(X, axis=0, return_inverse=True)
    return np.array([function(*row) for row in distinct.tolist()], float)[places.ravel()]


@pytest.mark.parametrize("rows", [1, 63, 65, 512, 513, 2048, 2049, 9000])
@pytest.mark.parametrize("pset", [cgp.primitive_set("boolean", 4), own_gates()], ids=["built-in", "own"])
def test_trees_wrong_bits_are_those_of_gp_compile(pset, rows):
    X, y, population = bits(rows, 4), bits(rows, 1)[:, 0], trees(pset, 25, 0, 3)
    problem = cgp.Regression(pset, X, y, "wrong_bits")
    assert problem.plain_evaluator.packed
    assert problem.map(problem, population) == [((row_by_row(t, pset, X) != y).sum(),) for t in population]


@pytest.mark.parametrize("dtype", [int, bool, np.float32])
def test_every_metric_of_a_truth_table_is_packed(dtype):
    pset, X = cgp.primitive_set("boolean", 4), bits(300, 4).astype(dtype)
    population = genomes(cgp.Grid(pset, 3, 30), 10)
    outputs = np.array(
        [[row_by_row(cgp.to_tree(each, output), pset, X) for output in range(3)] for each in population]
    )
    # The first genome has two outputs right, whose sums of 0 the problem checks at another scale.
    y = np.stack([X[:, 0], X[:, 1], bits(300, 1)[:, 0]])
    population[0][-3:-1], outputs[0, :2] = [0, 1], y[:2]
    wrong = (outputs != y).mean(axis=2)
    mean = wrong.mean(axis=1)
    expected = {"mse": mean, "mae": mean, "rmse": mean**0.5, "r2": 1 - (wrong / y.var(axis=1)).mean(axis=1)}
    for metric, values in expected.items():
        problem = cgp.Regression(pset, X, y.T, metric)
        assert problem.plain_evaluator.packed
        np.testing.assert_allclose(np.ravel(problem.map(problem, population)), values, atol=1e-6)


def test_a_constant_that_is_no_bit_keeps_its_value():
    pset, X = cgp.primitive_set("arithmetic", 2, only=["mul", "max"]), bits(100, 2)
    pset.addEphemeralConstant("level", functools.partial(random.choice, [0, 1, 0.25, -3, -0.0]))
    population, problem = trees(pset, 60, 1, 2), cgp.Regression(pset, X, X[:, 0], "mae")
    assert problem.plain_evaluator.packed
    expected = [(abs(row_by_row(each, pset, X) - X[:, 0]).mean(),) for each in population]
    assert problem.map(problem, population) == expected


@pytest.mark.parametrize(
    ("primitive", "X", "y", "error"),
    [
        (operator.add, [[1, 1]], [0], 2),
        (operator.truediv, [[1, 0]], [0], np.inf),
        (operator.mul, [[1, 2]], [0], 2),
        (operator.mul, [[1, 1]], [3], 2),
    ],
)
def test_what_is_not_all_bits_is_not_packed(primitive, X, y, error):
    pset = gp.PrimitiveSet("numbers", 2)
    pset.addPrimitive(primitive, 2, name="f")
    problem = cgp.Regression(pset, X, y, "mae")
    assert not problem.plain_evaluator.packed
    assert problem(tree("f(ARG0, ARG1)", pset)) == (error,)
