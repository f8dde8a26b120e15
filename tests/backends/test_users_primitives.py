import functools
import math
import operator
import random
import re
from fractions import Fraction

import numpy as np
import pytest
import stock
from deap import gp
from support import genomes, points, tree, trees

import deap_cgp_npr as cgp


def protectedDiv(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 1


def inverse(a):
    """A docstring and another value change nothing."""
    try:
        return 2 / a
    except ZeroDivisionError:
        return -7.5


def doubled(a):
    return 2 * a


def leaky(a):
    return doubled(a) if a > 0 else 0.1 * a


def if_then_else(condition, a, b):
    return a if condition else b


def make_set(*primitives):
    pset = gp.PrimitiveSet("own", 2)
    for function, arity, *name in primitives:
        pset.addPrimitive(function, arity, *name)
    pset.renameArguments(ARG0="x")
    return pset


def assert_like_gp_compile(pset, batch, X):
    expected = [[function(*row) for row in X] for function in (gp.compile(each, pset) for each in batch)]
    np.testing.assert_allclose(cgp.evaluate(batch, pset, X)[:, :, 0], np.array(expected, float), 1e-9, 1e-9)


# The suite turns warnings into errors, so these tests also show that nothing runs in Python.


def test_operators_maths_numpy_and_plain_functions():
    pset = make_set(
        (operator.add, 2), (np.multiply, 2), (operator.neg, 1), (math.cos, 1), (np.tanh, 1), (max, 2),
        (math.atan2, 2), (protectedDiv, 2), (inverse, 1), (leaky, 1), (lambda a: a * a, 1, "square"),
    )  # fmt: skip
    pset.addTerminal(3)
    pset.addTerminal(math.pi, "pi")
    pset.addEphemeralConstant("small", functools.partial(random.uniform, -1, 1))
    X = [*points(30).tolist(), [0.0, 1.0], [0.0, 0.0]]
    # NumPy's scalars never raise ZeroDivisionError, so under gp.compile they go unprotected.
    batch = [
        each for each in trees(pset, 400, 0, 3) if not re.search("(Div|inverse).*(multiply|tanh)", str(each))
    ]
    assert_like_gp_compile(pset, batch, X)
    for genome in genomes(cgp.Grid(pset, columns=8), 30):
        expected = cgp.evaluate([genome], pset, X)[0, :, 0]
        np.testing.assert_array_equal(cgp.evaluate([cgp.to_tree(genome)], pset, X)[0, :, 0], expected)
        np.testing.assert_allclose(cgp.to_function(genome)(*np.transpose(X)), expected, 1e-9, 1e-9)


def test_typed_sets():
    pset = gp.PrimitiveSetTyped("typed", [float, float], float)
    pset.addPrimitive(operator.lt, [float, float], bool)
    pset.addPrimitive(operator.and_, [bool, bool], bool)
    pset.addPrimitive(operator.not_, [bool], bool)
    pset.addPrimitive(if_then_else, [bool, float, float], float)
    pset.addPrimitive(operator.sub, [float, float], float)
    pset.addTerminal(True, bool)
    pset.addTerminal(False, bool)
    assert_like_gp_compile(pset, trees(pset, 100), points(20).tolist())
    with pytest.raises(cgp.InputError, match="several types"):
        cgp.Grid(pset)


def test_untyped_circuits_as_in_deaps_parity_example():
    pset = make_set((operator.and_, 2), (operator.or_, 2), (operator.xor, 2), (operator.not_, 1))
    pset.addTerminal(1)
    assert_like_gp_compile(pset, trees(pset, 50), [[0, 0], [0, 1], [1, 0], [1, 1]])


def test_a_name_says_nothing_about_meaning():
    pset = make_set((operator.sub, 2, "add"), (doubled, 1, "sin"), (max, 2, "protectedDiv"))
    assert cgp.evaluate([tree("protectedDiv(sin(add(x, ARG1)), x)", pset)], pset, [[5, 1]]).item() == 8


def test_a_changed_global_is_seen():
    gain = 2

    def scaled(a):
        return gain * a

    pset = make_set((scaled, 1))
    for gain in (2, 3):
        assert cgp.evaluate([tree("scaled(x)", pset)], pset, [[1, 0]]).item() == gain


def test_a_primitive_that_raises_gives_nan():
    def picky(a):
        if a < 0:
            raise ValueError("negative")
        return a

    pset = make_set((picky, 1))
    np.testing.assert_array_equal(
        cgp.evaluate([tree("picky(x)", pset)], pset, [[-1, 0], [2, 0]]).ravel(), [np.nan, 2]
    )


def thirds(a):
    return float(Fraction(a).limit_denominator(3))


@pytest.mark.parametrize("primitive", [(thirds, 1), (stock.halvings, 1)])
def test_what_cannot_be_compiled_runs_in_python_with_one_warning(primitive):
    pset = make_set(primitive, (operator.sub, 2))
    batch, X = trees(pset, 30, 1, 3), [*points(9).tolist(), [0.0, 0.0]]
    with pytest.warns(UserWarning, match=primitive[0].__name__) as caught:  # noqa: PT031
        assert_like_gp_compile(pset, batch, X)
        problem = cgp.Regression(pset, X, [1.0] * 10, "mae")
    assert len(caught) == 1
    expected = np.abs(cgp.evaluate(batch, pset, X) - 1).mean(axis=1)
    np.testing.assert_allclose(problem.map(problem, batch), expected)


def test_values_that_are_not_numbers_flow_through_python():
    pset = gp.PrimitiveSetTyped("text", [float], float)
    pset.addPrimitive(lambda text, a: len(text) * a, [str, float], float, "stretch")
    pset.addTerminal("abc", str)
    with pytest.warns(UserWarning, match="stretch"):
        assert_like_gp_compile(
            pset, [gp.PrimitiveTree(map(pset.mapping.get, ["stretch", "abc", "ARG0"]))], [[2.0]]
        )
