import itertools
import math
import random

import numpy as np
import pytest
from deap import base, tools
from support import individual_class

import deap_cgp_npr as cgp


def point(place, error):
    individual = individual_class(kind=list)(place)
    individual.fitness.values = (error,)
    return individual


def test_the_best_of_each_cluster_is_kept():
    centres = [(0, 0), (10, 0), (0, 10), (10, 10)]
    offered = [
        point([x + random.random() / 10, y + random.random() / 10], random.random()) for x, y in centres * 30
    ]
    archive = cgp.DiversityArchive(4, list)
    archive.update(offered)
    assert sorted(archive) == sorted(
        min(offered[each::4], key=lambda i: i.fitness.values) for each in range(4)
    )
    assert not any(member is each for member in archive for each in offered)


@pytest.mark.parametrize("radius", [0, 0.3])
def test_it_keeps_its_size_its_radius_and_the_best_of_all(radius):
    archive, offered = cgp.DiversityArchive(10, list, radius), []
    for _ in range(60):
        offered += (batch := [point([random.random(), random.random()], random.random()) for _ in range(5)])
        archive.update(batch)
        assert len(archive) <= 10
        assert min(math.dist(*pair) for pair in itertools.combinations([*archive, [9, 9]], 2)) > radius
        assert min(offered, key=lambda each: each.fitness.values) in archive
    assert min(math.dist(*pair) for pair in itertools.combinations(archive, 2)) > 0.2


def test_those_without_a_place_or_a_value_are_left_out():
    archive = cgp.DiversityArchive(5, lambda each: each or None)
    archive.update([point([], 0), point([math.inf], 0), point([1], math.nan), point([2], 3)])
    assert list(archive) == [[2]]
    with pytest.raises(cgp.InputError, match="has 2 measures"):
        archive.update([point([1, 2], 0)])
    with pytest.raises(cgp.InputError, match=r"cgp\.Result"):
        cgp.DiversityArchive().update([point([1], 0)])


def test_the_one_to_keep_outlasts_a_better_twin():
    archive = cgp.DiversityArchive(2, list, 1)
    archive.update([point([0.1], 0), point([5], 0)], keep=point([0], 9))
    assert list(archive) == [[0], [5]]


def test_the_loop_spreads_over_the_measures_and_improves_on_any_individual():
    def evaluate(genes):
        return cgp.Result((sum(each**2 for each in genes[2:]),), np.tanh(genes[:2]))

    toolbox, archive = base.Toolbox(), cgp.DiversityArchive(16)
    toolbox.register("evaluate", evaluate)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.4, indpb=0.3)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    start = [individual_class(kind=list)([0, 0, 3, 3, 3])]
    members, log = cgp.eaQualityDiversity(start, toolbox, archive, 16, 250, verbose=False, cxpb=0.5)
    assert members == list(archive)
    assert sum(log.select("nevals")) <= 1 + 16 * 250
    assert min(math.dist(a.measures, b.measures) for a, b in itertools.combinations(members, 2)) > 0.35
    assert np.median([each.fitness.values for each in members]) < 0.3
