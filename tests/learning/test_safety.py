"""The estimators refuse what `Regression` does, and their formulas are finite where the data are."""

import numpy as np
import pandas as pd
import pytest
from support import arithmetic, fitting_set, points, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.individuals.lowering import lower
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.learning import budget, intervals, tables
from deap_cgp_npr.programs.program import as_table

X = points(300)
Y = X[:, 0] * X[:, 1]


def changed(array, place, value, dtype=float):
    array = array.astype(dtype)
    array[place] = value
    return array


@pytest.mark.parametrize(
    ("inputs", "wanted", "message"),
    [
        (X, np.ma.masked_equal(changed(Y, 3, -999), -999), "y has NaN in row 3,.*masked"),
        (np.ma.masked_equal(changed(X, (7, 1), -999), -999), Y, "X has NaN in row 7, column 1.*masked"),
        (X, changed(Y, 3, None, object), "y has NaN in row 3,"),
        (X, changed(Y, 3, None, object).tolist(), "y has NaN in row 3,"),
        (pd.DataFrame(changed(X, (5, 0), np.inf)), Y, "X has an infinite value in row 5, column 0"),
        (np.arange(600).reshape(300, 2) + 17 * 10**17, Y, "X .* digits"),
        (X, np.arange(300) + 17 * 10**17, "y .* digits"),
    ],
)
def test_bad_data_gets_the_same_message_as_from_regression(inputs, wanted, message):
    with pytest.raises(cgp.InputError, match=message) as expected:
        cgp.Regression(fitting_set(), inputs, wanted)
    with pytest.raises(cgp.InputError) as found:
        cgp.CGPRegressor(max_evaluations=10).fit(inputs, wanted)
    assert str(found.value) == str(expected.value)


def test_masked_rows_get_no_prediction():
    model = cgp.CGPRegressor(max_evaluations=10).fit(X, Y)
    with pytest.raises(cgp.InputError, match="row 7"):
        model.predict(np.ma.masked_equal(changed(X, (7, 1), -999), -999))


@pytest.mark.parametrize(
    "labels",
    [
        np.ma.masked_equal(changed(Y > 0, 3, -9, int), -9),
        changed(Y > 0, 3, np.nan),
        changed(np.where(Y > 0, "a", "None"), 3, None, object),
        pd.Series(changed(np.where(Y > 0, "a", "b"), 3, None, object), dtype="string"),
    ],
)
def test_a_missing_label_is_named(labels):
    with pytest.raises(cgp.InputError, match="no label in row 3;"):
        cgp.CGPClassifier(max_evaluations=10).fit(X, labels)


def test_a_generator_of_primitives_serves_every_fit():
    names = fitting_set().primitives[object]
    model = cgp.CGPRegressor((each.name for each in names), max_evaluations=2000, random_state=0)
    first, second = (str(model.fit(X, np.sin(X[:, 0] * 3) * X[:, 1]).model_) for _ in range(2))
    assert first == second
    assert len(model.model_.language.operations) == len(names)


@pytest.mark.parametrize(
    "pset", [arithmetic(), cgp.primitive_set("arithmetic", 2, ["pow", "tanh", "aq", "sub"])]
)
def test_bounds_hold_every_value_in_their_box(pset):
    language, random = Language.of(pset), np.random.default_rng(0)
    bounded = 0
    for each in trees(pset, 300, 1, 4):
        low = random.uniform(-3, 3, 2)
        high = low + 10 ** random.uniform(-2, 0.5, 2)
        values = cgp.evaluate([each], pset, random.uniform(low, high, (200, 2)))
        table = as_table(lower(each, language), language)
        ((least, most),) = intervals.bounds(table, language, low[:, None], high[:, None])
        if np.isfinite([least, most]).all():
            bounded, slack = bounded + 1, 1e-9 * (1 + abs(values).max())
            assert least - slack <= values.min() <= values.max() <= most + slack, str(each)
    assert bounded > 200


@pytest.mark.parametrize("seed", [5, 6])
def test_a_noisy_fit_has_no_pole_between_the_rows(seed):
    random = np.random.default_rng(seed)
    rows = random.uniform(0.5, 5, (120, 2))
    y = np.exp(rows[:, 0]) * rows[:, 1] / (1 + rows[:, 1]) * (1 + 0.1 * random.normal(size=120))
    model = cgp.CGPRegressor(max_evaluations=60_000, random_state=seed).fit(rows, y)
    between = random.uniform(rows.min(axis=0), rows.max(axis=0), (300_000, 2))
    assert abs(model.predict(between)).max() < 3 * y.max()


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_pole_that_the_data_show_is_kept(noise):
    y = 1 / X[:, 0] + X[:, 1] + noise * np.random.default_rng(0).normal(size=len(X))
    model = cgp.CGPRegressor(max_evaluations=5000, random_state=0).fit(X, y)
    assert model.predict([[0.01, 1.0], [-0.01, 1.0]]) == pytest.approx([101, -99], rel=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_every_formula_is_finite_on_a_row_that_a_sample_would_miss(seed):
    rows = points(1_000_000)
    y = np.exp(-rows[:, 0]) + rows[:, 1]
    rows[777_777, 0] = -9999
    model = cgp.CGPRegressor(max_evaluations=2000, random_state=seed).fit(rows, y)
    for each in (model.model_, *(each.model for each in model.front_)):
        assert np.isfinite(each.predict(rows)).all()


def test_an_exact_formula_is_dropped_if_it_fails_on_a_row_inside_the_box(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_ROWS", 0)
    rows = points(100_000)
    y = 1 / rows[:, 0]
    rows[777, 0], y[777] = 1e-320, 0
    model = cgp.CGPRegressor(max_evaluations=500, random_state=0).fit(rows, y)
    assert np.isfinite(model.predict(rows)).all()


def test_many_classes_share_the_time(monkeypatch):
    """The clock counts the rows that are fitted."""
    from deap_cgp_npr.learning import task

    now, fit = [0.0], task.fit

    def timed(work, rows, *rest):
        now[0] += 1e-7 * rows.inputs.shape[1]
        return fit(work, rows, *rest)

    monkeypatch.setattr(task, "fit", timed)
    monkeypatch.setattr(budget, "monotonic", lambda: now[0])
    rows = points(100_000)
    labels = np.digitize(rows[:, 0], np.linspace(-2, 2, 21)[1:-1])
    model = cgp.CGPClassifier(max_seconds=0.4, max_evaluations=2000, random_state=0).fit(rows, labels)
    assert now[0] < 0.4
    assert model.n_evaluations_ > 1000
