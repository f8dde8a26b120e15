import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import check_estimator
from support import fitting_set, points

import deap_cgp_npr as cgp
from deap_cgp_npr.learning import tables

X = points(200, 3)
Y = X[:, 0] * X[:, 2] + 1
NOISY = Y + np.random.default_rng(0).normal(0, 0.3, len(X))


def regressor(evaluations=3000, **options):
    return cgp.CGPRegressor(**{"max_evaluations": evaluations, "random_state": 0} | options)


@pytest.mark.parametrize("kind", [cgp.CGPRegressor, cgp.CGPClassifier])
def test_scikit_learns_own_checks_pass(kind):
    results = check_estimator(kind(max_evaluations=30, max_size=20), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 50


def test_a_seed_and_a_budget_repeat_on_any_number_of_threads_and_leave_random_alone():
    state = random.getstate()
    fronts = [
        [
            (loss, model.program)
            for _, loss, model in regressor(15_000, **options).fit(X, np.tanh(NOISY)).front_
        ]
        for options in ({}, {"n_jobs": 3}, {"n_jobs": -1, "max_seconds": 1000}, {"random_state": 1})
    ]
    assert fronts[0] == fronts[1] == fronts[2] != fronts[3]
    assert random.getstate() == state


@pytest.mark.parametrize(
    ("labels", "text"),
    [
        (["mass (kg)", "sin", "lambda"], "Symbol('lambda')*`mass (kg)` + 1"),
        (["ARG1", "ARG0", "ü"], "ARG1*ü + 1"),
        ([2019, "a", ("b", 1)], "`('b', 1)`*`2019` + 1"),
        (["a", "a.1", "a"], "a*`a.2` + 1"),
        ([0, 1, 2], "x0*x2 + 1"),
    ],
)
def test_a_frame_may_have_any_column_names(labels, text, tmp_path):
    frame = pd.DataFrame(X, columns=labels)
    fitted = pickle.loads(pickle.dumps(regressor().fit(frame, Y)))
    assert str(fitted.model_) == text
    fitted.model_.save(tmp_path / "model.json")
    for found in (fitted.predict(frame), cgp.Model.load(tmp_path / "model.json")(frame)):
        np.testing.assert_allclose(found, Y, atol=1e-12)


def test_a_set_is_read_by_name():
    frame = pd.DataFrame({"y": X[:, 0], "x": X[:, 1]})
    fitted = regressor(primitives=fitting_set()).fit(frame, frame.x + 2 * frame.y)
    assert str(fitted.model_) == "x + 2*y"
    assert fitted.score(frame, frame.x + 2 * frame.y) == pytest.approx(1)


def test_constant_columns_and_a_single_row_give_what_can_be_known():
    fitted = regressor().fit(np.column_stack([np.full(len(X), 5.0), X]), NOISY)
    assert all("x0" not in str(each.model) for each in fitted.front_)
    assert regressor().fit(X[:1], [4.5]).predict(X[:3]).tolist() == [4.5] * 3
    assert str(regressor().fit(X, np.full(len(X), 0.1)).model_) == "0.1"
    assert regressor().fit(np.ones((4, 2)), [1, 2, 3, 6]).predict([[7, 8]]) == pytest.approx(3)


@pytest.mark.parametrize(
    ("options", "table", "message"),
    [
        ({}, np.where(X > 1.9, np.nan, X), "NaN"),
        ({}, pd.DataFrame({"size": Y, "town": "Oslo"}), "the column 'town' does not hold numbers"),
        ({}, pd.DataFrame({"size": Y, "day": pd.Timestamp(2020, 1, 1)}), "the column 'day'"),
        ({"primitives": ["add", "sine"]}, X, "'sine'; choose from"),
        ({"primitives": "add"}, X, "give names"),
        ({"primitives": fitting_set()}, X, "2 input"),
        ({"max_seconds": 0}, X, "max_seconds"),
        ({"max_evaluations": 0}, X, "max_evaluations"),
        ({"n_jobs": 0}, X, "n_jobs"),
    ],
)
def test_bad_input_gets_a_clear_error(options, table, message):
    with pytest.raises(ValueError, match=message):
        regressor(**options).fit(table, Y)


def test_a_huge_table_is_sampled_without_losing_a_rare_class(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_ROWS", 5000)
    inputs = points(50_000)
    labels = inputs[:, 1] > 1.998
    fitted = cgp.CGPClassifier(max_evaluations=100, random_state=0).fit(inputs, labels)
    assert fitted.predict_proba(inputs)[:, 1].mean() == pytest.approx(labels.mean(), 0.5)
    assert fitted.predict_proba(inputs[labels])[:, 1].min() > 0.1


def test_a_curved_border_and_three_named_classes_are_learned():
    inside = np.where(np.hypot(X[:, 0], X[:, 1]) < 1.5, "in", "out")
    fitted = cgp.CGPClassifier(max_evaluations=15_000, random_state=0).fit(X[:140], inside[:140])
    assert fitted.score(X[140:], inside[140:]) > 0.9
    iris = load_iris(as_frame=True)
    names = iris.target_names[iris.target]
    fitted.set_params(max_evaluations=6000).fit(iris.data[::2], names[::2])
    assert fitted.score(iris.data[1::2], names[1::2]) > 0.9
    assert fitted.model_.outputs == tuple(iris.target_names)
    assert fitted.front_[0].size == 3 < fitted.front_[-1].size
