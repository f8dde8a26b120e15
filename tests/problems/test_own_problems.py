import copy
import multiprocessing
import pickle

import numpy as np
import pytest
from deap import base
from support import arithmetic, genomes, points, tree

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.evaluator import Evaluator
from deap_cgp_npr.individuals.lowering import lower
from deap_cgp_npr.language.language import Language

PSET, X = arithmetic(), points(20)


class Scaled(cgp.Problem):
    """The largest error of the output times the individual's `gain`."""

    def __init__(self, y):
        super().__init__(PSET, weights=(-1.0,))
        self.y, self.scored = y, 0

    def key(self, individual):
        return super().key(individual), individual.gain

    def score(self, keys):
        programs, gains = zip(*keys, strict=True)
        self.scored += len(keys)
        errors = np.abs(cgp.evaluate(programs, self.pset, X)[:, :, 0] * np.array(gains)[:, None] - self.y)
        return [
            cgp.Result([each.max()], measures=[gain], errors=each)
            for each, gain in zip(errors, gains, strict=True)
        ]


def with_gain(individual, gain):
    individual.gain = gain
    return individual


def test_a_subclass_says_what_is_the_same_and_gives_more_than_a_fitness():
    problem = Scaled(3 * X[:, 0])
    results = problem.map(problem, [with_gain(tree("x", PSET), gain) for gain in (1, 3, 1)])
    assert results == [pytest.approx((2 * abs(X[:, 0]).max(),)), (0,), results[0]]
    assert (problem.scored, results[1].measures) == (2, (3,))
    np.testing.assert_allclose(results[0].errors, 2 * abs(X[:, 0]))


class Offset(cgp.Regression):
    def __init__(self, offset):
        super().__init__(PSET, X, X[:, 0])
        self.offset = offset

    def score(self, programs):
        return [(error + self.offset,) for (error,) in super().score(programs)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_subclasses_stay_themselves_in_pickles_and_pools():
    batch = [with_gain(tree("x", PSET), 3)]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for problem, expected in ((Scaled(3 * X[:, 0]), (0,)), (Offset(7), (7,))):
            assert pickle.loads(pickle.dumps(problem))(batch[0]) == expected
            assert problem.map(problem, batch, via=pool.map) == [expected]
        problem.offset = 8
        problem.forget()
        assert problem.map(problem, batch, via=pool.map) == [(8,)]
        scaled = Scaled(X[:, 0])
        assert scaled.map(scaled, batch, via=pool.map)[0].measures == (3,)
    assert copy.deepcopy(problem) is not copy.deepcopy(problem)


def toolbox_for(problem, mutate):
    toolbox = base.Toolbox()
    toolbox.register("evaluate", problem)
    toolbox.register("mutate", mutate)
    toolbox.register("select", cgp.selSumOfRanks)
    return toolbox


def test_a_mutation_of_another_attribute_is_evaluated_and_a_checkpoint_keeps_it(tmp_path):
    grid, toolbox = (
        cgp.Grid(PSET),
        toolbox_for(Scaled(9 * X[:, 0]), lambda each: (with_gain(each, each.gain + 1),)),
    )
    for generations in (4, 8):
        (first,) = genomes(grid, 1)
        first[grid.first_output] = 0
        checkpoint = cgp.Checkpoint(tmp_path / "state.json")
        (best,), _ = cgp.eaOnePlusLambda(
            [with_gain(first, 1)], toolbox, 1, generations, verbose=False, checkpoint=checkpoint
        )
    assert (best.gain, best.fitness.values, best.measures, best.errors.max()) == (9, (0,), (9,), 0)


def test_a_fitness_that_points_the_wrong_way_is_refused():
    toolbox = toolbox_for(cgp.Regression(PSET, X, X[:, 0], "r2"), cgp.mutActive)
    with pytest.raises(cgp.InputError, match=r"weights=problem\.weights"):
        cgp.eaOnePlusLambda(genomes(cgp.Grid(PSET), 1, (-1.0,)), toolbox, 4, 5)


def test_mistakes_in_a_subclass_are_named():
    class Careless(cgp.Problem):
        def score(self, programs):
            return [1.0] * len(programs)

    with pytest.raises(cgp.InputError, match=r"Careless\.score must return a tuple"):
        Careless(PSET, (-1.0,))(tree("x", PSET))
    program = lower(tree("sqrt(y)", PSET), Language.of(PSET))
    with pytest.raises(cgp.InputError, match="another primitive set"):
        cgp.evaluate([program], cgp.primitive_set("boolean", 2), X)


def test_two_losses_with_one_name_have_a_kernel_each():
    language = Language.of(PSET)
    losses = [lambda value, wanted, scale: abs(value - wanted), lambda value, wanted, scale: value * wanted]
    evaluators = [
        Evaluator(language, [np.array([5.0])] * 2, (1,), float, "cpu", each, [np.array([2.0])])
        for each in losses
    ]
    assert [each.sums([lower(tree("x", PSET), language)], 1).item() for each in evaluators] == [3, 10]


@pytest.mark.parametrize("outputs", [0, 1.5, "2"])
def test_outputs_must_be_a_count(outputs):
    with pytest.raises(cgp.InputError, match="outputs"):
        cgp.Problem(cgp.primitive_set("arithmetic", 1), (-1.0,), outputs)
