import math

import numpy as np
import pytest
from deap import gp

import deap_cgp_npr as cgp
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.language.sets import LANGUAGES, ON_REQUEST
from deap_cgp_npr.primitives.derivatives import RULES, derivative
from deap_cgp_npr.primitives.meaning import formulas_of

STEP = 1e-6


def differences(function, place, arguments):
    """Return the slopes, and where there is no corner or jump to spoil them."""
    below, middle, above = (
        np.asarray(function(*arguments[:place], arguments[place] + step, *arguments[place + 1 :]), float)
        for step in (-STEP, 0, STEP)
    )
    is_smooth = np.isclose(above - middle, middle - below, 1e-3, 1e-11)
    assert is_smooth.mean() > 0.3
    return (above - below) / (2 * STEP), is_smooth


def arguments_for(arity):
    return list(np.random.default_rng(arity).uniform(-1.3, 1.6, (arity, 300)))


@np.errstate(all="ignore")
def check_set(pset, wrap=lambda function: function):
    language = Language.of(pset)
    for operation, formula in zip(language.operations, formulas_of(language), strict=True):
        arguments = arguments_for(operation.arity)
        for place in range(operation.arity):
            expected, is_smooth = differences(wrap(operation.function), place, arguments)
            found = derivative(formula, place, formula(*arguments)[0], *arguments)
            np.testing.assert_allclose(
                found[is_smooth], expected[is_smooth], 1e-4, 1e-7, err_msg=operation.name
            )


@pytest.mark.parametrize("language", ["arithmetic", "boolean", "painting"])
def test_every_ready_made_primitive_has_the_slope_of_its_values(language):
    check_set(cgp.primitive_set(language, 1, [*LANGUAGES[language], *ON_REQUEST.get(language, ())]))


def test_users_primitives_have_slopes_with_or_without_a_rule():
    pset = gp.PrimitiveSet("own", 1)
    pset.addPrimitive(lambda a, b: a / b if abs(b) > 0.3 else a * a, 2, "branching")
    pset.addPrimitive(lambda a, b, c: math.hypot(a, b) * math.atan(c * a), 3, "reusing")
    pset.addPrimitive(lambda a: math.erf(2 * a) + math.asinh(a), 1, "without_a_rule")
    check_set(pset, np.vectorize)


@pytest.mark.parametrize("function", RULES, ids=lambda function: function.__name__)
@np.errstate(all="ignore")
def test_every_rule_is_its_functions_slope(function):
    arguments = arguments_for(function.nin)
    for place, rule in enumerate(RULES[function]):
        expected, is_smooth = differences(function, place, arguments)
        found = np.zeros(300) + (rule(function(*arguments), *arguments) if rule else 0)
        np.testing.assert_allclose(found[is_smooth], expected[is_smooth], 1e-4, 1e-7)
