import math
import pickle

import numpy as np
import pandas as pd
import pytest
from deap import base, gp
from support import arithmetic, genomes, points, tree, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.problems import problem as problem_module

PSET = arithmetic()
METRICS = {
    "mse": lambda out, y: np.mean((out - y) ** 2),
    "rmse": lambda out, y: np.mean((out - y) ** 2) ** 0.5,
    "mae": lambda out, y: np.mean(abs(out - y)),
    "r2": lambda out, y: np.mean(1 - ((out - y) ** 2).sum(axis=0) / ((y - y.mean(axis=0)) ** 2).sum(axis=0)),
    "wrong_bits": lambda out, y: ((out > 0.5) != y).sum(),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", METRICS)
def test_metrics_match_numpy(metric, dtype):
    for rows in (20, 9001):
        X = points(rows, dtype=dtype)
        y = X > 0 if metric == "wrong_bits" else X * [1, 5]
        batch = genomes(cgp.Grid(PSET, outputs=2, columns=5), 30)
        problem = cgp.Regression(PSET, X, y, metric)
        assert problem.weights == ((1.0,) if metric == "r2" else (-1.0,))
        for (fitness,), out in zip(problem.map(problem, batch), cgp.evaluate(batch, PSET, X), strict=True):
            if np.abs(out).max() < 1e15:
                assert fitness == pytest.approx(METRICS[metric](out.astype(float), y), rel=1e-5)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("text", ["exp(exp(exp(x)))", "sin(exp(exp(exp(x))))"])
def test_a_result_that_is_not_finite_is_the_worst(metric, text):
    problem = cgp.Regression(PSET, [[0, 0], [9, 0]], [0, 1], metric)
    assert problem(tree(text, PSET)) == (-math.inf if metric == "r2" else math.inf,)


def test_lists_and_frames_read_like_arrays():
    individual, X = tree("sub(x, y)", PSET), [[5, 1], [7, 2]]
    for table in (X, pd.DataFrame(X), pd.DataFrame({"id": ["a", "b"], "y": [1, 2], "x": [5, 7]})):
        assert cgp.Regression(PSET, table, pd.Series([4, 5]))(individual) == (0,)
    assert cgp.evaluate([individual], PSET, X).dtype == np.float64
    assert cgp.evaluate([], PSET, X).shape == (0, 2, 1)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2, 3]], [1], r"shape \(1, 3\); give it .* 2 column"),
        ([[1, 2]], [1, 2], "1 rows and y has 2"),
        ([[1, 2], [3, math.nan]], [1, 2], "X has NaN in row 1, column 1; drop or fill"),
        ([[1, 2]], [None], "y has NaN"),
        ([[1, 2], [3]], [1, 2], "rows of equal length"),
        ([["a", "b"]], [1], "only numbers"),
        (pd.DataFrame({"y": [1], "z": [2]}), [1], "column 'y' in another place"),
    ],
)
def test_bad_data_says_what_to_change(X, y, message):
    with pytest.raises(cgp.InputError, match=message):
        cgp.Regression(PSET, X, y)


def test_individuals_that_do_not_fit_are_refused():
    problem, other = cgp.Regression(PSET, [[1, 2]], [1]), cgp.primitive_set("boolean", ["x", "y"])
    for individual, message in [
        (genomes(cgp.Grid(other), 1)[0], "another primitive set"),
        (tree("xor(x, y)", other), "xor, which is not in the primitive set"),
        (tree("sub(x, z)", cgp.primitive_set("arithmetic", ["x", "z"])), "z, which is not in"),
        (gp.PrimitiveTree([PSET.mapping["add"], PSET.mapping["x"]]), "arguments"),
        (genomes(cgp.Grid(PSET, outputs=2), 1)[0], "outputs=1"),
        ([1, 2], "give a Genome"),
    ]:
        with pytest.raises(cgp.InputError, match=message):
            problem(individual)


class Counting(cgp.Regression):
    def score(self, programs):
        vars(self).setdefault("batches", []).append(len(programs))
        return super().score(programs)


@pytest.mark.parametrize("cache_bytes", [1, 10**6])
def test_map_scores_one_batch_even_under_a_decorator(monkeypatch, cache_bytes):
    monkeypatch.setattr(problem_module, "_CACHE_BYTES", cache_bytes)
    problem, batch = Counting(PSET, [[1, 2]], [0]), [tree(f"add(x, {n % 7})", PSET) for n in range(20)]
    assert problem.map(lambda each: problem(each)[0] * 2, batch) == [2 + n % 7 * 2 for n in range(20)]
    assert problem.batches == [7]
    assert problem.map(pow, [2, 3], [3, 2]) == [8, 9]
    assert problem.map(problem, []) == []


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(problem_module, "_CACHE_BYTES", 10_000)
    problem = cgp.Regression(PSET, [[1, 2]], [0])
    for individual in trees(PSET, 2000):
        problem(individual)
    assert len(problem._recent) + len(problem._older) < 100


def test_a_registered_problem_pickles_its_data_once():
    X, toolbox = points(10_000), base.Toolbox()
    toolbox.register("evaluate", cgp.Regression(PSET, X, X[:, 0]))
    assert len(pickle.dumps(toolbox.evaluate)) < 1.6 * X.nbytes


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_y_keeps_its_digits_and_its_range_whatever_the_type_of_x(dtype):
    X, steps = np.ones((100, 2), dtype), np.arange(100)
    assert cgp.Regression(PSET, X, 1.7e9 + 0.5 * steps)(tree("1.7e9", PSET))[0] == pytest.approx(
        28.65, abs=0.005
    )
    for size in (1e-25, 1e20, 1e-200, 1e200, 1e306):
        y, zero = size * steps, tree("sub(x, y)", PSET)
        expected = {
            "rmse": size * np.sqrt(np.mean(steps**2)),
            "mae": size * 49.5,
            "r2": 1 - np.mean(steps**2) / steps.var(),
        }
        for metric, value in expected.items():
            assert cgp.Regression(PSET, X, y, metric)(zero)[0] == pytest.approx(value, 1e-12, 0), (
                metric,
                size,
            )


def test_a_huge_or_tiny_prediction_has_its_true_error():
    for size in (1e200, 1e-200):
        assert cgp.Regression(PSET, [[size, 0]] * 3, [0] * 3)(tree("x", PSET))[0] == pytest.approx(
            size, 1e-12, 0
        )


def test_a_frames_names_are_read_whatever_their_case_or_spaces():
    for labels in (["Y", "X"], [" y", "x "]):
        assert (
            cgp.evaluate([tree("sub(x, y)", PSET)], PSET, pd.DataFrame([[1, 5]], columns=labels)).item() == 4
        )


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.ma.array([[1.0, 2.0]], mask=[[0, 1]]), "masked"),
        ([np.ma.array([1, 2], mask=[0, 1])], "masked"),
        (np.array([[1_700_000_000_000_000_001, 0]]), "1700000000000000001.*more digits"),
        (np.array([[2**64 - 1, 0]], np.uint64), "more digits"),
        ([[2**60 + 1, 0.5]], "more digits"),
        (pd.DataFrame({"x": [2**60 + 1], "y": [0.5]}), "more digits"),
        (pd.DataFrame({"x": pd.to_datetime(["2020-01-01"]), "y": [0.5]}), "only numbers"),
        (pd.DataFrame({"x": pd.array([None], "Int64"), "y": [0.5]}), "NaN|only numbers"),
        (pd.DataFrame({"Y": [1], "z": [2]}), "column 'Y' in another place"),
        ([[1j, 0]], "only numbers"),
    ],
)
def test_data_that_would_lose_its_value_is_refused(X, message):
    with pytest.raises(cgp.InputError, match=message):
        cgp.Regression(PSET, X, [1])


def test_masked_values_pass_through_evaluate_as_nan_and_huge_constants_are_refused():
    X = np.ma.array([[1, 2], [3, 4]], mask=[[1, 0], [0, 0]])
    np.testing.assert_array_equal(cgp.evaluate([tree("x", PSET)], PSET, X).ravel(), [np.nan, 3])
    with pytest.raises(cgp.InputError, match="more digits"):
        cgp.evaluate([tree(f"add(x, {2**64 - 1})", PSET)], PSET, X)
