"""Columns keep their integer type, and a primitive that reads other rows sees all of them."""

import math
import operator
import pickle
import random

import numpy as np
import pytest
import stock
from deap import gp
from scipy import special
from stock import library, make_set, named, on_columns, on_rows
from support import genomes, points, tree, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.learning.task import Task
from deap_cgp_npr.programs.program import as_table

in_python = pytest.mark.filterwarnings("ignore:.*runs in Python")
LAG = named(lag=lambda a: np.roll(a, 1)) | library(2, np, "add multiply")


@pytest.mark.parametrize("add", [np.add, operator.add])
def test_bytes_wrap(add):
    pset, X = make_set({"add": (add, 2)}), np.array([[200, 100], [1, 2]], np.uint8)
    total = tree("add(ARG0, ARG1)", pset)
    assert cgp.evaluate([total], pset, X).ravel().tolist() == [44, 3]
    assert cgp.to_function(total, pset)(*X.T).tolist() == [44, 3]
    assert pickle.loads(pickle.dumps(cgp.Regression(pset, X, [44, 3])))(total) == (0,)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16, np.uint32, np.int64])
def test_integers_of_each_width_give_what_numpy_gives(dtype):
    pset = make_set(
        library(2, np, "add subtract multiply bitwise_and right_shift") | library(1, np, "negative")
    )
    limits = np.iinfo(dtype if dtype != np.int64 else np.int16)
    X = np.random.default_rng(0).integers(limits.min, limits.max, (40, 2), dtype)
    batch = trees(pset, 60, 1, 3)
    expected = [on_columns(each, pset, X) for each in batch]
    np.testing.assert_array_equal(cgp.evaluate(batch, pset, X)[..., 0], expected)


@pytest.mark.parametrize("dtype", [np.int64, np.uint8])
@pytest.mark.parametrize(
    "primitives",
    [
        library(2, operator, "and_ rshift"),
        library(2, np, "bitwise_and right_shift"),
        named(both=lambda a, b: a & b, halved=lambda a: a >> 1),
    ],
)
def test_bit_operations_on_integers_are_compiled(primitives, dtype, monkeypatch):
    pset, X = make_set(primitives), np.random.default_rng(0).integers(0, 9, (50, 2)).astype(dtype)
    batch = trees(pset, 30, 1, 3)
    monkeypatch.delattr("deap_cgp_npr.backends.python.PythonData.run")
    expected = [on_rows(each, pset, X.tolist()) for each in batch]
    np.testing.assert_array_equal(cgp.evaluate(batch, pset, X)[..., 0], expected)


def test_a_tree_keeps_an_integer_terminal():
    pset = make_set({"shr": (operator.rshift, 2)}, 1)
    pset.addTerminal(1)
    found = {str(each): each for each in map(cgp.to_tree, genomes(cgp.Grid(pset, columns=1), 100))}
    assert gp.compile(found["shr(ARG0, 1)"], pset)(6) == 3


@pytest.mark.parametrize(
    "options",
    [{"holdout": 0.3}, {"sample": 20}, {"row_weights": np.arange(100) % 3}, {"holdout": 0.3, "scale": True}],
)
def test_a_lag_sees_all_the_rows_whichever_count(options):
    pset, x = make_set(LAG, 1), points(100, 1)
    lagged, problem = tree("lag(ARG0)", pset), cgp.Regression(pset, x, np.roll(x, 1), **options)
    for each in (problem, pickle.loads(pickle.dumps(problem))):
        assert each(lagged) == pytest.approx((0,), abs=1e-12)
        assert each(tree("lag(lag(ARG0))", pset))[0] > 0.1
    if "holdout" in options:
        assert problem.held_out(lagged) < 1e-12


@pytest.mark.parametrize("name", ["centred", "lag", "numpy_cumsum", "smooth"])
def test_errors_on_some_rows_are_those_of_whole_columns(name):
    pset, X = make_set({name: stock.WHOLE_COLUMN[name]} | library(2, np, "add multiply")), points(60)
    weights = np.random.default_rng(0).integers(0, 3, 60)
    problem = cgp.Regression(pset, X, X[:, 0], "mse", row_weights=weights)
    for each in trees(pset, 30, 1, 3):
        expected = np.average((on_columns(each, pset, X) - X[:, 0]) ** 2, weights=weights)
        assert problem(each) == pytest.approx((expected,))


@pytest.mark.parametrize("weighed", [False, True])
def test_an_estimator_finds_a_lag(weighed, monkeypatch):
    monkeypatch.setattr("deap_cgp_npr.learning.tables._VALUES_IN_A_BLOCK", 64)
    x = points(300, 1)
    y = 2 * np.roll(x[:, 0], 1)
    model = cgp.CGPRegressor(make_set(LAG, 1), max_evaluations=300, max_size=9, random_state=0)
    model.fit(x, y, np.arange(300) % 3 if weighed else None)
    np.testing.assert_allclose(model.predict(x), y, atol=1e-9)


@in_python
def test_a_primitive_that_always_raises_is_refused_by_name():
    pset = make_set(named(first_column=lambda a: a[:, 0]) | library(2, np, "add"))
    with pytest.raises(cgp.InputError, match=r"'first_column' has no value on any input \(IndexError"):
        cgp.Regression(pset, points(9), np.zeros(9))


@in_python
def test_terminals_that_act_are_refused():
    pset = gp.PrimitiveSet("ant", 0)
    pset.addPrimitive(lambda a, b: lambda: (a(), b()), 2, "prog2")
    pset.addTerminal(random.Random().random, "move_forward")
    with pytest.raises(cgp.InputError, match=r"'move_forward'.*must be pure"):
        cgp.Grid(pset)
    with pytest.raises(cgp.InputError, match="must be pure"):
        cgp.evaluate([tree("prog2(move_forward, move_forward)", pset)], pset, np.zeros((3, 0)))


def test_a_primitive_may_name_a_type_that_only_a_checker_imports():
    def halved(a: Unknown) -> Unknown:  # noqa: F821
        return a / 2

    pset = make_set({"halved": (halved, 1)}, 1)
    assert cgp.Regression(pset, [3.0], [1.5])(tree("halved(ARG0)", pset)) == (0,)


def test_a_primitive_can_compare_functions_while_it_is_traced(monkeypatch):
    monkeypatch.delattr("deap_cgp_npr.backends.python.PythonData.run")

    def chosen(a):
        return a + 1 if math.sin == math.cos else a * (2 if math.sin == math.sin else 3)

    pset = make_set({"chosen": (chosen, 1)}, 1)
    assert cgp.evaluate([tree("chosen(ARG0)", pset)], pset, [5.0]).item() == 10


@in_python
def test_constants_are_fitted_through_a_python_primitive_beside_a_lag():
    pset, x = make_set(LAG | named(logistic=special.expit), 1), points(120, 1)
    y = special.expit(2.5 * x[:, 0]) + np.roll(x[:, 0], 1)
    problem = cgp.Regression(pset, x, y)
    task = Task(problem, 20, np.random.default_rng(0))
    table = as_table(
        problem.key(tree("numpy_add(logistic(numpy_multiply(1.0, ARG0)), lag(ARG0))", pset)), task.language
    )
    assert task.fitted(task.new_work(30), table, task.judged, 30, 1e-12).loss < 1e-12


def test_a_primitive_that_gives_an_array_of_no_dimension_is_compiled(monkeypatch):
    monkeypatch.delattr("deap_cgp_npr.backends.python.PythonData.run")
    pset = make_set(named(wrapped=lambda a: np.asanyarray(math.exp(a))), 1)
    assert cgp.evaluate([tree("wrapped(ARG0)", pset)], pset, [0.0]).item() == 1
