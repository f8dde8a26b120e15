import itertools

import numba
import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock
from support import fitting_set, points

import deap_cgp_npr as cgp
from deap_cgp_npr.learning import budget
from deap_cgp_npr.learning.sampling import Sampler

PSET = fitting_set()
X = points(300)
NOISE = np.random.default_rng(1).normal(size=len(X))
x, y = X.T


def search(wanted, inputs=X, evaluations=20_000, **options):
    return cgp.find_formulas(
        cgp.Regression(PSET, inputs, wanted), max_evaluations=evaluations, seed=0, **options
    )


def test_an_exact_formula_ends_the_search_and_comes_out_tidy():
    found = search(2.5 * np.sin(x * y) + y, evaluations=10**6)
    assert str(found.best) == "y + 2.5*sin(x*y)"
    assert found.evaluations < 200_000


@pytest.mark.parametrize("outer", [lambda a: a, np.sqrt, np.exp])
def test_a_ratio_of_polynomials_needs_no_search(outer):
    def wanted(x, y):
        return outer((3.3 + x**4 - x * y + y**2) / (7 + x**2 * y**2 + 0.4 * x))

    np.testing.assert_allclose(search(wanted(x, y), evaluations=1).best(2 * X), wanted(2 * x, 2 * y), 1e-8)


def test_noise_is_not_fitted():
    assert search(NOISE).best.size == 1
    found = search(x * y + 0.3 * NOISE).best
    assert found.size <= 9
    assert np.std(found(X) - x * y) < 0.06


def test_the_front_trades_size_for_the_loss_that_it_states():
    wanted = np.tanh(x) * abs(y) + 0.01 * NOISE
    found = search(wanted, max_size=25)
    sizes, losses, models = zip(*found.front, strict=True)
    assert (sizes[0], len(sizes) > 4, sizes[-1] <= 25, found.evaluations) == (1, True, True, 20_000)
    assert list(sizes) == sorted({each.size for each in models})
    assert list(losses) == sorted(losses, reverse=True)
    assert losses == pytest.approx([np.mean((each(X) - wanted) ** 2) for each in models])
    assert found.best in models


@pytest.mark.parametrize("unit", [1e-150, 1e-12, 1e20, 1e150])
def test_units_do_not_matter(unit):
    inputs, wanted = X * [1e-9, 1e14], unit * (x * y + np.exp(x))
    np.testing.assert_allclose(search(wanted, inputs, 200_000).best(inputs) / unit, wanted / unit, atol=1e-7)


def test_compiling_does_not_count_against_the_clock(monkeypatch):
    now = [0]
    monkeypatch.setattr(budget, "monotonic", lambda: now[0])
    with budget.deadline(10) as limit:
        with global_compiler_lock:
            now[0] += 1
        with global_compiler_lock:
            numba.njit(lambda: 1)()
            now[0] += 100
    assert limit.left() == 9


def test_the_clock_ends_a_search(monkeypatch):
    ticks = itertools.count(step=0.001)
    monkeypatch.setattr(budget, "monotonic", lambda: next(ticks))
    found = cgp.find_formulas(cgp.Regression(PSET, X, x + NOISE), max_seconds=0.3)
    assert 0.2 < next(ticks) < 0.35
    assert found.evaluations > 1000


def test_a_sample_has_the_rare_class_and_the_weighted_mean():
    wanted, weights = 1.0 * (np.arange(5000) < 10), 1.0 + np.arange(5000) % 3
    sampler, random = Sampler(wanted, weights), np.random.default_rng(0)
    picks, shares = np.concatenate([sampler.draw(random, 128) for _ in range(20)], axis=1)
    assert wanted[picks.astype(int)].mean() > 0.2
    assert np.average(wanted[picks.astype(int)], weights=shares) == pytest.approx(
        np.average(wanted, weights=weights), 0.05
    )


def test_what_it_cannot_search_is_refused():
    with pytest.raises(cgp.InputError, match="one column"):
        search(X)
    with pytest.raises(cgp.InputError, match="each row alone"):
        cgp.find_formulas(cgp.Regression(PSET, X, x, loss=lambda a, b: np.median(a - b)))


@pytest.mark.filterwarnings("ignore:the primitive 'halved' runs in Python")
def test_ctrl_c_in_a_python_primitive_ends_the_search_and_not_the_next():
    calls = itertools.count()

    def halved(value):
        while value > 1:
            value = min(value, 1e6) / 2
        if next(calls) == 20_000:
            raise KeyboardInterrupt
        return value

    pset = cgp.primitive_set("arithmetic", inputs=["x", "y"], only=["add", "mul"])
    pset.addPrimitive(halved, 1)
    problem = cgp.Regression(pset, X, x * y + NOISE)
    with pytest.raises(KeyboardInterrupt):
        cgp.find_formulas(problem, max_evaluations=20_000, seed=0)
    assert cgp.find_formulas(problem, max_evaluations=100, seed=0).evaluations > 0
