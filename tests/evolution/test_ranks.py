import math
import random
from fractions import Fraction

import pytest
from support import individual_class

import deap_cgp_npr as cgp


def group(rows, weights):
    individuals = [individual_class(weights, list)([index]) for index in range(len(rows))]
    for individual, values in zip(individuals, rows, strict=True):
        individual.fitness.values = values
    return individuals


def test_bakurovs_table_2_1_as_corrected():
    rows = [
        (1.542, 0.071, 1.406, 0.559, 0.621),
        (1.579, 0.039, 1.338, 0.567, 0.589),
        (1.550, 0.091, 1.168, 0.567, 0.629),
        (1.478, 0.166, 1.445, 0.576, 0.603),
        (1.476, 0.039, 1.410, 0.563, 0.594),
    ]
    individuals = group(rows, (-1.0,) * 5)
    assert cgp.sum_of_ranks(individuals) == [2.75, 2.6, 3.5, 4.0, 2.15]
    assert cgp.selSumOfRanks(individuals, 2) == [[4], [1]]


def test_random_groups_match_exact_arithmetic_with_the_earlier_winning_ties():
    weights = (-0.1, 0.2, -0.3, 1.0)
    for _ in range(1000):
        rows = [[random.choice([0, 1, 2, 3, math.inf, math.nan]) for _ in weights] for _ in range(5)]
        scores = [Fraction(0)] * 5
        for weight, column in zip(weights, zip(*rows, strict=True), strict=True):
            keys = [(1, 0) if math.isnan(value) else (0, -value * weight) for value in column]
            for index, key in enumerate(keys):
                scores[index] += (
                    abs(Fraction(str(weight))) * (sorted(set(keys)).index(key) + 1) / len(set(keys))
                )
        individuals = group(rows, weights)
        assert cgp.sum_of_ranks(individuals) == list(map(float, scores))
        assert cgp.selSumOfRanks(individuals, 5) == [[i] for i in sorted(range(5), key=scores.__getitem__)]


def test_tournaments_favour_the_better():
    winners = cgp.selTournamentSumOfRanks(group([(1, 1), (0, 0)], (-1.0, -1.0)), 4000, tournsize=2)
    assert winners.count([1]) / 4000 == pytest.approx(0.75, abs=0.03)


def test_ranking_needs_fitnesses():
    assert cgp.sum_of_ranks([]) == []
    with pytest.raises(cgp.InputError, match="evaluate"):
        cgp.sum_of_ranks([individual_class((-1.0,), list)()])


def test_the_archive_keeps_copies_of_the_best_all_rounder_in_bounded_memory():
    archive, weights = cgp.RankArchive(10), (-1.0, -1.0, -1.0)
    # DEAP's HallOfFame would put the second first.
    early = group([(0.01, 0.0, 0.0), (0.0, 9, 9), (0.01, 0.0, 0.0), (math.nan, -1, -1)], weights)
    archive.update(early)
    early[0][0] = "changed"
    assert list(archive) == [[0], [1]]
    for _ in range(300):
        archive.update(group([[random.uniform(0.1, 1) for _ in weights] for _ in range(4)], weights))
    assert len(archive) == 10
    assert archive[0].fitness.values == (0.01, 0.0, 0.0)
