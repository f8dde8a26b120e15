"""Genomes under DEAP's own algorithms and tools."""

import multiprocessing
import pickle
import random

import numpy as np
import pytest
from deap import algorithms, base, gp, tools
from support import arithmetic, genomes, points, python

import deap_cgp_npr as cgp

X = points(30)
Y = X[:, 0] * X[:, 1] + X[:, 0] / 4
GRID = cgp.Grid(arithmetic(), columns=20)


@pytest.fixture
def toolbox():
    toolbox, problem = base.Toolbox(), cgp.Regression(arithmetic(), X, Y)
    toolbox.register("evaluate", problem)
    toolbox.register("map", problem.map)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", cgp.mutPoint, indpb=0.05)
    toolbox.register("select", tools.selTournament, tournsize=3)
    return toolbox


def simple(population, toolbox, ngen=15, **options):
    return algorithms.eaSimple(population, toolbox, 0.5, 0.5, ngen, verbose=False, **options)


def plus(population, toolbox, **options):
    return algorithms.eaMuPlusLambda(population, toolbox, 30, 60, 0.3, 0.7, 15, verbose=False, **options)


def comma(population, toolbox, **options):
    return algorithms.eaMuCommaLambda(population, toolbox, 30, 60, 0.3, 0.7, 15, verbose=False, **options)


@pytest.mark.parametrize("crossover", [tools.cxOnePoint, tools.cxTwoPoint])
@pytest.mark.parametrize("algorithm", [simple, plus, comma])
def test_stock_algorithms_improve_and_keep_true_fitnesses(toolbox, algorithm, crossover):
    toolbox.register("mate", crossover)
    statistics, best = tools.Statistics(lambda each: each.fitness.values[0]), tools.HallOfFame(3)
    statistics.register("median", np.median)
    population, log = algorithm(genomes(GRID, 60), toolbox, stats=statistics, halloffame=best)
    assert log[-1]["median"] < log[0]["median"]
    assert best[0] != best[1]
    for genome in [*population, *best]:
        error = cgp.evaluate([genome], arithmetic(), X).ravel() - Y
        with np.errstate(all="ignore"):
            expected = np.nan_to_num(np.sqrt(np.mean(error**2)), nan=np.inf, posinf=np.inf)
        assert genome.fitness.values[0] == pytest.approx(expected)


def test_stock_crossover_swaps_genes_and_constants_without_corruption():
    a, b = genomes(GRID, 2)
    as_lists, state = (list(a), list(b)), random.getstate()
    tools.cxOnePoint(*as_lists)
    random.setstate(state)
    assert tuple(map(list, tools.cxOnePoint(a, b))) == as_lists


def test_nsga2_and_the_pareto_front(toolbox):
    problem = toolbox.evaluate
    toolbox.register("evaluate", lambda each: (*problem(each), len(each.active_nodes())))
    toolbox.register("select", tools.selNSGA2)
    front = tools.ParetoFront()
    toolbox.register("mutate", cgp.mutActive)
    plus(genomes(GRID, 1000, (-1.0, -1.0)), toolbox, halloffame=front)
    assert len({each.fitness.values for each in front}) > 1
    assert not any(a.fitness.dominates(b.fitness) for a in front for b in front)


def test_history(toolbox):
    history, population = tools.History(), genomes(GRID, 10)
    toolbox.decorate("mutate", history.decorator)
    history.update(population)
    last = max(simple(population, toolbox)[0], key=lambda each: each.history_index)
    assert history.genealogy_tree[last.history_index]
    assert history.genealogy_history[1].grid is GRID


def test_ring_migration(toolbox):
    islands = [simple(genomes(GRID, 10), toolbox, 0)[0] for _ in range(3)]
    emigrants = [tools.selBest(island, 1)[0] for island in islands]
    tools.migRing(islands, 1, tools.selBest)
    assert all(emigrant in islands[(index + 1) % 3] for index, emigrant in enumerate(emigrants))
    assert emigrants[0] not in islands[0]


def test_static_limit(toolbox):
    def size(genome):
        return len(genome.active_nodes())

    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(size, 2))
    small = [each for each in genomes(GRID, 100) if size(each) <= 2]
    assert max(map(size, simple(small, toolbox)[0])) == 2


def test_a_penalty_still_applies_through_the_problems_map(toolbox):
    population = genomes(GRID, 40)
    plain = toolbox.map(toolbox.evaluate, population)
    toolbox.decorate("evaluate", tools.DeltaPenalty(lambda each: each[0] % 2, 99.0))
    expected = [fitness if each[0] % 2 else (99.0,) for each, fitness in zip(population, plain, strict=True)]
    assert toolbox.map(toolbox.evaluate, population) == expected


def test_a_spawned_pool_gives_the_same_numbers(toolbox):
    population = genomes(GRID, 20)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        spread = toolbox.map(toolbox.evaluate, population, via=pool.map)
        assert pool.map(toolbox.evaluate, population) == spread
    fresh = cgp.Regression(arithmetic(), X, Y)
    assert list(map(fresh, population)) == spread


def test_a_pickled_population_resumes_exactly_in_another_process(toolbox, tmp_path):
    population, _ = simple(genomes(GRID, 20), toolbox, 5)
    (tmp_path / "state").write_bytes(pickle.dumps((population, random.getstate(), toolbox)))
    script = (
        "import pickle, random, sys; from deap import algorithms\n"
        "population, state, toolbox = pickle.load(open(sys.argv[1], 'rb')); random.setstate(state)\n"
        "algorithms.eaSimple(population, toolbox, 0.5, 0.5, 15, verbose=False)\n"
        "print([(list(each), each.fitness.values) for each in population])"
    )
    expected = [(list(each), each.fitness.values) for each in simple(population, toolbox)[0]]
    assert python("-c", script, tmp_path / "state").stdout.strip() == str(expected)


def test_a_genome_pickles_even_when_its_set_has_a_lambda():
    pset = gp.PrimitiveSet("own", 1)
    pset.addPrimitive(lambda a: a + 1, 1, "step")
    (genome,) = genomes(cgp.Grid(pset), 1)
    revived = pickle.loads(pickle.dumps(genome))
    assert revived == genome
    assert cgp.evaluate([revived], pset, [0]).item() == len(genome.active_nodes())
