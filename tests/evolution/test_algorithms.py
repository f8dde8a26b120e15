import itertools
import random

import numpy as np
import pytest
from deap import base, tools
from support import genomes

import deap_cgp_npr as cgp

PSET = cgp.primitive_set("boolean", 3, only=["and_", "or_", "nand", "nor"])
GRID = cgp.Grid(PSET)


@pytest.fixture
def toolbox():
    X = np.array(list(itertools.product((0, 1), repeat=3)))
    toolbox, problem = base.Toolbox(), cgp.Regression(PSET, X, 1 - X.sum(axis=1) % 2, "wrong_bits")
    toolbox.register("evaluate", problem)
    toolbox.register("map", problem.map)
    toolbox.register("mutate", cgp.mutPoint, indpb=0.04)
    toolbox.register("select", cgp.selSumOfRanks)
    return toolbox


def run(toolbox, ngen, **options):
    return cgp.eaOnePlusLambda(genomes(GRID, 1), toolbox, 4, ngen, verbose=False, **options)


def test_one_plus_four_solves_even_parity(toolbox):
    solved = 0
    for seed in range(20):
        random.seed(seed)
        (parent,), log = run(toolbox, 5000, target=0)
        solved += parent.fitness.values == (0,) and len(log) < 5001
    assert solved >= 18


def test_a_silent_child_is_not_evaluated_and_wins_the_tie(toolbox):
    def change_an_inactive_gene(child):
        child[next(gene for gene in np.flatnonzero(~child.active_genes()) if child[gene])] = 0
        return (child,)

    evaluated = []
    toolbox.register("evaluate", lambda each: evaluated.append(each) or (1.0,))
    toolbox.register("mutate", change_an_inactive_gene)
    (parent,), log = run(toolbox, 10)
    assert log.select("nevals") == [1] + [0] * 10
    assert len(evaluated) == 1
    assert (parent.genes != evaluated[0].genes).sum() == 10


def test_the_log_statistics_and_hall_of_fame(toolbox, capsys):
    statistics, archive = tools.Statistics(lambda each: each.fitness.values), cgp.RankArchive(3)
    statistics.register("min", np.min)
    (parent,), log = cgp.eaOnePlusLambda(genomes(GRID, 5), toolbox, 4, 50, statistics, archive, True)
    assert log.select("gen") == list(range(51))
    assert log.select("min") == sorted(log.select("min"), reverse=True)
    assert archive[0].fitness == parent.fitness
    assert capsys.readouterr().out.split()[:3] == ["gen", "nevals", "min"]


def test_mu_parents(toolbox):
    parents, _ = run(toolbox, 20, mu=3)
    assert len({id(each) for each in parents}) == 3


def test_limits(toolbox):
    assert len(run(toolbox, None, callback=lambda generation, parents: generation == 7)[1]) == 8
    assert sum(run(toolbox, None, max_evaluations=30)[1].select("nevals")) == 30
    assert len(run(toolbox, 10, max_seconds=0)[1]) == 1
    with pytest.raises(cgp.InputError, match="ngen"):
        run(toolbox, None)


def test_the_mutation_rate_follows_a_schedule(toolbox):
    rates = []
    toolbox.register("mutate", lambda child, indpb: rates.append(indpb) or (child,), indpb=1)
    run(toolbox, 3, schedule=cgp.decay(0.4, 0.1, 2))
    assert rates[::4] == pytest.approx([0.2, 0.1, 0.1])


def test_the_generational_loop_keeps_its_size_up_to_the_last_evaluation(toolbox):
    toolbox.register("mate", cgp.cxNodes)
    toolbox.register("select", cgp.selTournamentSumOfRanks, tournsize=3)
    population, log = cgp.eaGenerational(
        genomes(GRID, 50), toolbox, 0.5, 0.5, None, verbose=False, max_evaluations=777
    )
    assert sum(log.select("nevals")) == 777
    assert [each.fitness.values for each in population] == [toolbox.evaluate(each) for each in population]
    assert len(population) == 50
