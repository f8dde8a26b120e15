import numpy as np
import pytest
from support import fitting_set, points, tree, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.individuals.lowering import lower
from deap_cgp_npr.learning.factoring import leaner
from deap_cgp_npr.learning.scrutiny import Scrutiny
from deap_cgp_npr.learning.task import Task
from deap_cgp_npr.programs.program import as_table

PSET = fitting_set()
X = points(200)
NOISE = np.random.default_rng(1).normal(size=len(X))


def task_for(wanted):
    task = Task(cgp.Regression(PSET, X, wanted), 200, np.random.default_rng(0))
    return task, task.new_work(300)


def fitted(task, work, individual):
    return task.fitted(work, as_table(lower(individual, task.language), task.language), task.judged, 0)


def test_constant_factors_merge_and_the_fit_stays():
    task, work = task_for(X[:, 0] + 3 * X[:, 1] ** 2)
    for text, size in [
        ("mul(1e-40, add(mul(1e40, x), mul(3e40, square(y))))", 10),
        ("div(sub(mul(5.0, x), square(mul(2.0, y))), sqrt(mul(7.0, exp(x))))", 14),
        ("add(div(mul(2.0, x), mul(3.0, exp(y))), mul(5.0, sqrt(mul(7.0, y))))", 13),
    ]:
        before = fitted(task, work, tree(text, PSET))
        assert leaner(task, work, before, task.judged)[2:4] == pytest.approx((size, before.loss))
    for individual in trees(PSET, 100, 2, 4):
        before = fitted(task, work, individual)
        after = leaner(task, work, before, task.judged)
        assert after.size <= before.size
        assert after.loss <= 1.001 * before.loss + 1e-20


@pytest.mark.parametrize(
    ("wanted", "text", "is_risky"),
    [
        (X[:, 0] + NOISE / 10, "x", False),
        (X[:, 0] + NOISE / 10, "add(x, div(0.01, y))", True),
        (1 / X[:, 1] + NOISE / 10, "div(1.0, y)", False),
    ],
)
def test_a_pole_between_the_rows_is_a_risk_unless_the_data_has_it(wanted, text, is_risky):
    task, work = task_for(wanted)
    found = Scrutiny(task, np.random.default_rng(0)).with_risk(work, fitted(task, work, tree(text, PSET)))
    assert (found.risk == np.inf) == is_risky


def test_a_missing_term_leaves_a_pattern_and_noise_does_not():
    for rest, low, high in ((NOISE, -0.25, 0.25), (np.sin(2 * X[:, 1]), 0.8, 1.1)):
        task, work = task_for(X[:, 0] + rest)
        pattern = Scrutiny(task, np.random.default_rng(0)).pattern_in_errors(
            work, fitted(task, work, tree("x", PSET))
        )
        assert low < pattern < high


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("add(3.0, mul(2.0, x))", 7),
        ("add(mul(2.0, x), 3.0)", 7),
        ("sub(mul(2.0, x), y)", 9),
        ("sub(x, mul(2.0, y))", 9),
    ],
)
def test_a_sum_keeps_one_constant_however_it_is_written(text, size):
    task, work = task_for(X[:, 0])
    assert leaner(task, work, fitted(task, work, tree(text, PSET)), task.judged).size == size


def test_a_node_costs_more_in_a_longer_formula_and_no_formula_has_two_for_each_row():
    task, _ = task_for(X[:, 0])
    prices = np.array([task.price_of(size, 1) for size in range(3, 2 * len(X))])
    assert (np.diff(prices, 2) > 0).all()
    assert task.price_of(2 * len(X), 1) == np.inf
    # About half of what BIC asks for an unknown, and nothing for the sum and product that mix a term.
    assert task.price_of(3, 1) == pytest.approx(0.5 * np.log(len(X)) / len(X), rel=0.02)
