import copy
import pickle

import numpy as np
import pytest
from deap import base, gp
from scipy.optimize import least_squares, minimize
from scipy.special import expit
from support import fitting_set, genomes, individual_class, points, tree, trees

import deap_cgp_npr as cgp

PSET = fitting_set()
X = points(300)
Y = 3 * np.sin(1.3 * X[:, 0]) + X[:, 1] ** 2 - 7
WEIGHTS = np.random.default_rng(0).uniform(0.1, 3, len(X))


def constants(individual):
    return [node.value for node in individual if isinstance(getattr(node, "value", None), float)]


def least_error(terms, wanted, weights):
    design = np.column_stack([np.ones(len(terms)), terms]) * np.sqrt(weights)[:, None]
    goal = wanted * np.sqrt(weights)
    return np.sum((design @ np.linalg.lstsq(design, goal, rcond=1e-9)[0] - goal) ** 2) / weights.sum()


@pytest.mark.parametrize(("terms", "weights"), [(1, None), (3, None), (3, WEIGHTS)])
def test_the_mix_is_that_of_least_squares_and_the_genome_predicts_with_it(terms, weights):
    wanted, shares = np.column_stack([Y, X[:, 0] ** 3]), np.ones(len(X)) if weights is None else weights
    batch = genomes(cgp.Grid(PSET, outputs=2 * terms, columns=8), 40)
    raw = cgp.evaluate(batch, PSET, X)
    problem = cgp.Regression(PSET, X, wanted, "mse", scale=True, terms=terms, row_weights=weights)
    tame = [place for place, each in enumerate(raw) if abs(each).max() < 1e3]
    assert len(tame) > 20
    for place, (fitness,) in zip(tame, problem.map(problem, [batch[each] for each in tame]), strict=True):
        parts = np.split(raw[place], 2, axis=1)
        assert fitness == pytest.approx(
            np.mean([*map(least_error, parts, wanted.T, [shares] * 2, strict=False)]), 1e-6
        )
        errors = (cgp.to_function(batch[place])(X) - wanted) ** 2
        assert np.average(errors.mean(axis=1), weights=shares) == pytest.approx(fitness, 1e-6)


def test_a_scaled_tree_is_printed_copied_and_scored_as_fitted_until_it_changes():
    individual = individual_class(kind=gp.PrimitiveTree)(tree("sin(x)", PSET))
    wanted = 2 + 3 * np.sin(X[:, 0])
    assert cgp.Regression(PSET, X, wanted, scale=True)(individual)[0] < 1e-14
    for each in (individual, copy.deepcopy(individual), pickle.loads(pickle.dumps(individual))):
        assert cgp.to_infix(each, PSET, digits=9) == "3*sin(x) + 2"
        assert cgp.Regression(PSET, X, wanted)(each)[0] < 1e-14
    individual[0] = PSET.mapping["cos"]
    assert cgp.to_infix(individual, PSET) == "cos(x)"


def test_scaling_survives_huge_offsets_and_units():
    dates = np.column_stack([1.7e9 + X[:, 0], X[:, 1]])
    for unit in (1e-200, 1, 1e200):
        problem = cgp.Regression(PSET, dates, unit * (dates[:, 0] - 1.7e9), "r2", scale=True)
        assert problem(tree("x", PSET))[0] > 1 - 1e-10


def test_a_scaled_search_stays_in_the_plain_loop_and_resumes_from_a_checkpoint(tmp_path):
    problem, toolbox = cgp.Regression(PSET, X, Y, terms=2), base.Toolbox()
    toolbox.register("mutate", cgp.mutActive)
    toolbox.register("select", cgp.selSumOfRanks)
    toolbox.register("evaluate", problem)
    toolbox.register("map", problem.map)
    start = genomes(cgp.Grid(PSET, outputs=2, columns=10), 1)
    with pytest.raises(cgp.InputError):
        cgp.eaOnePlusLambda(copy.deepcopy(start), toolbox, 4, 5, verbose=False, compiled=True)
    for generations in (20, 30):
        checkpoint = cgp.Checkpoint(tmp_path / "run.json", PSET)
        (best,), _ = cgp.eaOnePlusLambda(
            copy.deepcopy(start), toolbox, 4, generations, verbose=False, checkpoint=checkpoint
        )
        assert np.mean((cgp.to_function(best)(X) - Y) ** 2) ** 0.5 == pytest.approx(best.fitness.values[0])


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_trees_constants_are_those_that_scipy_finds(weights):
    noisy, root = Y + np.random.default_rng(1).normal(0, 0.3, len(Y)), 1 if weights is None else weights**0.5
    # Equal constants must come apart.
    individual = tree("add(mul(1.0, sin(mul(1.0, x))), add(div(square(y), 1.0), 1.0))", PSET)
    cgp.fit_constants(individual, cgp.Regression(PSET, X, noisy, row_weights=weights))
    expected = least_squares(
        lambda c: (c[0] * np.sin(c[1] * X[:, 0]) + X[:, 1] ** 2 / c[2] + c[3] - noisy) * root, [1.0] * 4
    )
    assert constants(individual) == pytest.approx(expected.x, 1e-4)


@pytest.mark.parametrize(
    "name", [name for name, node in PSET.mapping.items() if isinstance(node, gp.Primitive)]
)
def test_compiled_slopes_lead_to_the_exact_constants_in_a_few_steps(name):
    inputs, arity = 0.5 + abs(X), PSET.mapping[name].arity
    for place in range(arity):
        arguments = ["mul({}, x)" if each == place else "y" for each in range(arity)]
        text = f"{name}({', '.join(arguments)})"
        individual, wanted = (
            tree(text.format(0.75), PSET),
            cgp.to_function(tree(text.format(0.7), PSET), PSET)(inputs),
        )
        cgp.fit_constants(individual, cgp.Regression(PSET, inputs, wanted), steps=5)
        assert constants(individual) == pytest.approx([0.7], 1e-11)


def test_a_genomes_constants_are_fitted_together_with_its_mix():
    grid = cgp.Grid(PSET, outputs=2, columns=3, constants=1)
    mul, sin, square = (grid.language.opcodes[name] for name in ("mul", "sin", "square"))
    genome = individual_class()([mul, 0, 2, sin, 3, 0, square, 1, 0, 4, 5, 1.0], grid)
    assert cgp.fit_constants(genome, cgp.Regression(PSET, X, Y, terms=2)) == (genome,)
    assert genome.fitness.values[0] < 1e-12
    assert genome[-1] == pytest.approx(1.3)
    np.testing.assert_allclose(cgp.to_function(genome)(X), Y, atol=1e-11)
    assert "-7.0" in str(genome) or "-6.99999" in str(genome)


@pytest.mark.parametrize("scale", [False, True])
def test_fitting_never_harms_and_leaves_clones_alone(scale):
    problem, gains = cgp.Regression(PSET, X, Y, scale=scale), 0
    for individual in [*trees(PSET, 25, 2, 4), *genomes(cgp.Grid(PSET, columns=15), 25)]:
        clone, before = copy.deepcopy(individual), problem(individual)
        after = problem(cgp.fit_constants(individual, problem)[0])
        assert after <= before == problem(clone)
        gains += after < before
    assert gains > 5


def test_log_loss_is_fitted_as_logistic_regression():
    labels = np.random.default_rng(2).random(len(X)) < expit(2 * X[:, 0] - 1)
    expected = minimize(
        lambda c: np.logaddexp(0, np.where(labels, -1, 1) * (c[0] * X[:, 0] + c[1])).mean(), [0, 0]
    )
    individual = tree("add(mul(0.1, x), 0.1)", PSET)
    cgp.fit_constants(individual, cgp.Regression(PSET, X, labels, "log_loss"))
    assert constants(individual) == pytest.approx(expected.x, 1e-3)


def test_any_other_problem_is_fitted_by_differences():
    class Mine(cgp.Problem):
        def score(self, keys):
            return [(-np.mean((each[:, 0] - 2.5 * X[:, 0]) ** 2),) for each in cgp.evaluate(keys, PSET, X)]

    assert constants(cgp.fit_constants(tree("mul(1.0, x)", PSET), Mine(PSET, (1.0,)))[0]) == pytest.approx(
        [2.5]
    )


def test_a_primitive_that_runs_in_python_is_fitted_by_differences():
    pset = cgp.primitive_set("arithmetic", ["x", "y"], ["mul"])
    pset.addPrimitive(lambda a: np.tanh(a - np.mean(a)), 1, "centered")
    problem = cgp.Regression(pset, X, np.tanh(0.6 * (X[:, 0] - X[:, 0].mean())))
    assert constants(cgp.fit_constants(tree("centered(mul(1.0, x))", pset), problem)[0]) == pytest.approx(
        [0.6], 1e-4
    )


def test_what_cannot_be_fitted_is_refused():
    with pytest.raises(cgp.InputError, match="give a Regression"):
        cgp.fit_constants(tree("x", PSET), len)
    with pytest.raises(cgp.InputError, match="give a Genome"):
        cgp.fit_constants("x", cgp.Regression(PSET, X, Y))
    with pytest.raises(cgp.InputError, match="a sum and a product"):
        cgp.Regression(cgp.primitive_set("arithmetic", 2, ["sub"]), X, Y, scale=True)
