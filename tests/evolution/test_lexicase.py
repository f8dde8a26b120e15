import itertools
import random
from types import SimpleNamespace

import numpy as np
import pytest

import deap_cgp_npr as cgp


def chances(errors, epsilon):
    """Go through every order of the cases."""
    finite = np.where(np.isfinite(errors), errors, np.nan)
    deviations = np.nanmedian(abs(finite - np.nanmedian(finite, axis=0)), axis=0)
    found, errors = np.zeros(len(errors)), np.nan_to_num(errors, nan=np.inf)
    for order in itertools.permutations(range(errors.shape[1])):
        pool = np.arange(len(errors))
        for case in order:
            margin = deviations[case] if epsilon is None else epsilon
            pool = pool[errors[pool, case] <= errors[pool, case].min() + margin]
        found[pool] += 1 / len(pool)
    return found / found.sum()


@pytest.mark.parametrize("epsilon", [None, 0, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_each_is_chosen_as_often_as_over_all_orders(epsilon, seed):
    errors = np.random.default_rng(seed).random((10, 4)).round(2)
    errors[1:3], errors[3, 0], errors[4] = errors[errors[:, 0].argmin()], np.nan, np.inf
    population = [SimpleNamespace(errors=row, place=place) for place, row in enumerate(errors)]
    counts = np.bincount(
        [each.place for each in cgp.selEpsilonLexicase(population, 10_000, epsilon)], minlength=10
    )
    expected = chances(errors, epsilon)
    np.testing.assert_allclose(counts / 10_000, expected, atol=0.02)
    assert not counts[expected == 0].any()


def test_a_seed_fixes_the_choice_and_missing_errors_are_refused():
    population, runs = [SimpleNamespace(errors=row) for row in np.eye(30)], []
    for _ in range(2):
        random.seed(5)
        runs.append(list(map(id, cgp.selEpsilonLexicase(population, 20))))
    assert runs[0] == runs[1]
    with pytest.raises(cgp.InputError, match="errors=True"):
        cgp.selEpsilonLexicase([SimpleNamespace(fitness=SimpleNamespace(wvalues=(1.0,)))], 1)
