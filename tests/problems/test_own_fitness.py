import copy
import pickle

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from support import fitting_set, genomes, individual_class, points, tree

import deap_cgp_npr as cgp

PSET = fitting_set()
X = points(203)
Y = X[:, 0] * X[:, 1] + 1
WEIGHTS = np.random.default_rng(0).integers(0, 4, len(X)).astype(float)


def tame(outputs=1, count=25):
    batch = genomes(cgp.Grid(PSET, outputs=outputs, columns=6), count)
    pairs = [
        pair for pair in zip(batch, cgp.evaluate(batch, PSET, X), strict=True) if abs(pair[1]).max() < 15
    ]
    assert len(pairs) > 5
    return [genome for genome, _ in pairs], [values.squeeze() for _, values in pairs]


def scores(problem, batch):
    return [each[0] for each in problem.map(problem, batch)]


def huber(wanted, predicted):
    error = abs(wanted - predicted)
    return error**2 / 2 if error < 1 else error - 0.5


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("mse", metrics.mean_squared_error),
        ("rmse", metrics.root_mean_squared_error),
        ("r2", metrics.r2_score),
    ],
)
def test_row_weights_match_scikit_learn(metric, expected):
    batch, values = tame()
    found = scores(cgp.Regression(PSET, X, Y, metric, row_weights=WEIGHTS), batch)
    assert found == pytest.approx([expected(Y, each, sample_weight=WEIGHTS) for each in values])


@pytest.mark.parametrize("classes", [2, 3])
def test_accuracy_and_log_loss_match_scikit_learn(classes):
    labels = np.digitize(Y, [1, 1.5][: classes - 1])
    batch, values = tame(1 if classes == 2 else classes, 40)
    accuracy, log_loss = (cgp.Regression(PSET, X, labels, metric) for metric in ("accuracy", "log_loss"))
    assert (accuracy.weights, log_loss.weights) == ((1,), (-1,))
    guesses = [each > 0 if classes == 2 else each.argmax(axis=1) for each in values]
    chances = [expit(each) if classes == 2 else softmax(each, axis=1) for each in values]
    assert scores(accuracy, batch) == pytest.approx(
        [metrics.accuracy_score(labels, each) for each in guesses]
    )
    assert scores(log_loss, batch) == pytest.approx([metrics.log_loss(labels, each) for each in chances])


def test_a_loss_for_one_row_is_compiled_and_one_for_all_rows_runs_in_python():
    batch, values = tame()
    pointwise = cgp.Regression(PSET, X, Y, loss=huber)
    assert not pointwise.training.objective.by_numpy
    assert pointwise.plain_evaluator is None
    assert scores(pointwise, batch) == pytest.approx(
        [np.mean([*map(huber, Y, each, strict=False)]) for each in values]
    )
    assert pointwise(tree("exp(exp(exp(exp(x))))", PSET)) == (np.inf,)
    whole = cgp.Regression(PSET, X, Y, loss=lambda wanted, predicted: np.median(abs(wanted - predicted)))
    assert scores(whole, batch) == pytest.approx([np.median(abs(Y - each)) for each in values])


def test_errors_and_size_come_with_the_fitness():
    problem, individual = (
        cgp.Regression(PSET, X, Y, "mse", errors=True, size=True),
        tree("add(sin(x), sin(x))", PSET),
    )
    assert problem.weights == (-1, -1)
    assert problem(individual) == pytest.approx((np.mean((2 * np.sin(X[:, 0]) - Y) ** 2), 2))
    np.testing.assert_allclose(individual.errors, (2 * np.sin(X[:, 0]) - Y) ** 2, atol=1e-13)


def test_held_out_rows_are_scored_with_the_mix_of_the_training_rows():
    held, individual = X[:, 1] > 1, tree("x", PSET)
    problem = cgp.Regression(PSET, X, Y, "mse", scale=True, holdout=held)
    errors = (np.polyval(np.polyfit(X[~held, 0], Y[~held], 1), X[:, 0]) - Y) ** 2
    for each in (problem, pickle.loads(pickle.dumps(problem))):
        assert (each(individual)[0], each.held_out(individual)) == pytest.approx(
            (errors[~held].mean(), errors[held].mean())
        )
    assert cgp.Regression(PSET, X, Y, holdout=0.25).training.rows == 152


def test_a_new_sample_rescores_the_population_and_reaches_copies():
    rows = np.arange(100.0)
    problem = cgp.Regression(PSET, np.column_stack([rows, rows]), 0 * rows, "mse", sample=10, errors=True)
    individual, seen = individual_class(kind=type(tree("x", PSET)))(tree("x", PSET)), set()
    for _ in range(3):
        problem.resample([individual])
        assert len(set(individual.errors) & set(rows**2)) == 10
        assert individual.fitness.values == problem(individual) == copy.deepcopy(problem)(individual)
        assert individual.fitness.values[0] == pytest.approx(individual.errors.mean())
        seen.add(individual.fitness.values)
    assert len(seen) == 3


@pytest.mark.parametrize(
    "options",
    [{"row_weights": WEIGHTS}, {"scale": True}, {"errors": True}, {"sample": 9}, {"size": True}],
    ids=lambda options: next(iter(options)),
)
def test_the_compiled_loop_is_offered_only_a_plain_metric(options):
    assert cgp.Regression(PSET, X, Y).plain_evaluator is not None
    assert cgp.Regression(PSET, X, Y, **options).plain_evaluator is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"row_weights": [1, 2]}, "one weight for each"),
        ({"row_weights": -WEIGHTS}, "no negative weight"),
        ({"holdout": 1.0}, "no row to train on"),
        ({"holdout": [1, 2]}, "a share such as"),
        ({"loss": "huber"}, "give a function"),
        ({"metric": "accuracy"}, "classes 0, 1, 2"),
        ({"terms": 0}, "terms is 0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(cgp.InputError, match=message):
        cgp.Regression(PSET, X, Y, **options)
