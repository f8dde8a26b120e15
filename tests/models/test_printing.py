import itertools
import math
import operator
import pickle
from dataclasses import replace

import numpy as np
import pytest
import sympy
from deap import gp
from support import fitting_set, tree

import deap_cgp_npr as cgp

X, Y = sympy.symbols("x y")
ARITHMETIC = cgp.primitive_set("arithmetic", ["x", "y"], "add sub mul div neg min max log exp pow".split())  # noqa: SIM905
BOOLEAN = cgp.primitive_set("boolean", ["a", "b"])
DIVISION = "  # safe_div(a, b) = 1 if b == 0 else a/b"


def model_of(text, pset=ARITHMETIC, **changes):
    return replace(cgp.to_function(tree(text, pset), pset), **changes)


def set_with(**functions):
    pset = gp.PrimitiveSet("own", 2)
    pset.renameArguments(ARG0="x", ARG1="y")
    for name, (function, arity) in functions.items():
        pset.addPrimitive(function, arity, name)
    return pset


def protected_division(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 1


@pytest.mark.parametrize(("y", "wanted"), [(3, 2 / math.log(3)), (-3, 2 / math.log(3)), (1, 1), (0, 1)])
def test_a_protected_logarithm_can_be_a_divisor(y, wanted):
    expression = pickle.loads(pickle.dumps(cgp.to_sympy(model_of("div(x, log(y))"))))
    point, cases = {X: 2, Y: y}, sympy.expand_func(expression)
    found = [expression.subs(point), expression.evalf(subs=point), sympy.lambdify((X, Y), expression)(2, y)]
    assert isinstance(cases, sympy.Piecewise)
    assert list(map(float, [*found, cases.subs(point)])) == pytest.approx([wanted] * 4)


def test_a_protected_function_has_a_derivative():
    slope = cgp.to_sympy(model_of("div(x, log(y))")).diff(Y)
    assert float(slope.subs({X: 2, Y: -3})) == pytest.approx(2 / 3 / math.log(3) ** 2)


def test_protection_is_explained_once():
    model = model_of("div(x, add(y, div(y, x)))")
    assert str(model) == "safe_div(x, y + safe_div(y, x))" + DIVISION
    assert cgp.to_infix(model, guards=False) == "x/(y + y/x)"
    formula, definition = cgp.to_latex(model).split(r" \quad \text{where } ")
    assert formula == r"{\frac{x}{y + {\frac{y}{x}}_{*}}}_{*}"
    assert definition.startswith(r"{\frac{a}{b}}_{*} = \begin{cases} 1 & ")
    assert str(model_of("add(div(x, 4), div(y, y))")) == "x/4 + 1"


def test_own_primitives_with_cases_keep_their_names():
    pset = set_with(over=(protected_division, 2), max=(max, 2), mod=(operator.mod, 2))
    assert (
        str(model_of("over(x, over(y, max(x, y)))", pset))
        == "over(x, over(y, Max(x, y)))  # over(a, b) = 1 if b == 0 else a/b"
    )
    assert str(model_of("mod(x, y)", pset)) == "mod(x, y)  # mod(a, b) = a % b"


def test_protection_by_a_test_for_infinity_is_kept():
    def over(left, right):
        quotient = np.divide(left, right)
        return np.where(np.isfinite(quotient), quotient, 1)

    model = model_of("over(x, y)", set_with(over=(over, 2)))
    assert str(model) == "over(x, y)  # over(a, b) = a/b if isfinite(a/b) else 1"
    assert [cgp.to_sympy(model).subs({X: x, Y: y}) for x, y in [(6, 2), (6, 0), (0, 0)]] == [3, 1, 1]
    assert cgp.to_infix(model, guards=False) == "x/y"
    assert cgp.to_sympy(model_of("over(0, y)", model.language.pset)).subs(Y, 0) == 1


def test_constants_are_rounded_beside_a_limit():
    assert cgp.to_infix(model_of("max(0.123456, mul(1.23456, x))"), digits=3) == "Max(0.123, 1.23*x)"


@pytest.mark.filterwarnings("ignore:the primitive")
def test_a_function_without_algebra_is_not_taken_for_sympys_and_can_be_used_twice():
    pset = set_with(gamma=(lambda a: float(len(str(a))), 1), copysign=(math.copysign, 2))
    model = model_of("copysign(gamma(gamma(x)), copysign(x, y))", pset)
    assert str(model) == "copysign(gamma_(gamma_(x)), copysign(x, y))"
    assert sympy.lambdify((X, Y), cgp.to_sympy(model))(0.25, -1.0) == -3


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("div(y, sub(x, 0.1))", (0.1, 2)),
        ("pow(0, neg(x))", (-1, 2)),
        ("pow(mul(0.5, x), 2000.5)", (2, 2)),
        ("max(0, min(min(y, 0.1), max(exp(x), min(y, max(x, 0.3)))))", (1, 2)),
    ],
)
def test_sympy_is_kept_from_changing_values(text, point):
    model = model_of(text)
    expression, (u, v) = cgp.to_sympy(model), sympy.symbols("u v")
    renamed = expression.subs({X: u, Y: v})
    assert float(renamed.subs(dict(zip((u, v), point, strict=True)))) == pytest.approx(model(*point))
    assert sympy.lambdify((X, Y), expression)(*map(float, point)) == pytest.approx(model(*point))


def test_circuits_print_as_logic():
    assert str(model_of("xor(a, and_(a, b))", BOOLEAN)) == "a ^ (a & b)"
    assert str(model_of("nand(a, nor(b, 0))", BOOLEAN)) == "~(a & ~b)"
    assert str(model_of("xor(a, a)", BOOLEAN)) == "0"
    pset = set_with(xor=(operator.xor, 2), not_=(operator.not_, 1), inhibit=(lambda a, b: a and not b, 2))
    assert str(model_of("xor(not_(x), inhibit(x, y))", pset)) == "~x ^ (x & ~y)"
    assert str(model_of("mul(x, max(x, y))", set_with(mul=(operator.mul, 2), max=(max, 2)))) == "x*Max(x, y)"


@pytest.mark.parametrize("columns", [("E", "I"), ("pi", "lambda"), ("N", "sin"), ("Symbol", "oo")])
def test_columns_are_read_back_as_themselves(columns):
    a, b = map(sympy.Symbol, columns)
    assert sympy.sympify(str(model_of("sub(x, exp(y))", columns=columns))) == a - sympy.exp(b)


def test_columns_look_different_in_latex():
    for columns in [("x1", "x_1"), ("alpha", "ALPHA"), ("a b", "a  b")]:
        assert len(set(cgp.to_latex(model_of("add(x, y)", columns=columns)).split(" + "))) == 2
    assert cgp.to_latex(model_of("add(x, y)", columns=("x1", "x_2"))) == "x_{1} + x_{2}"
    assert cgp.to_latex(model_of("mul(x, exp(y))", columns=("e", "y"))) == r"\text{e} e^{y}"


def test_a_power_of_a_small_number_is_bracketed_in_latex():
    assert r"\left(2 \cdot 10^{-9}\right)" in cgp.to_latex(model_of("pow(2e-9, x)"))


def test_constants_that_cancel_keep_the_digits_that_they_need():
    model = model_of("add(sub(mul(123456789.1, exp(mul(1.23456e-8, x))), 123456780.3), mul(-0.987654, y))")
    assert cgp.to_infix(model, digits=3) == "-0.988*y + 123456789*exp(1.23e-08*x) - 123456780.3"


def test_a_fitted_formula_is_rounded_for_the_range_of_its_rows(tmp_path):
    years = np.random.default_rng(0).uniform(1990, 2020, (200, 2))
    wanted = 0.123456 * (years[:, 0] - 2004.321) ** 2 + 1.23456 * (years[:, 1] - 2000)
    found = cgp.find_formulas(cgp.Regression(fitting_set(), years, wanted), max_evaluations=2000, seed=0)
    found.best.save(tmp_path / "model.json")
    for model in (found.best, cgp.Model.load(tmp_path / "model.json")):
        text = cgp.to_infix(model, digits=3)
        printed = sympy.lambdify((X, Y), sympy.sympify(text))(*years.T)
        assert np.std(wanted) > 20 * np.sqrt(np.mean((printed - model(years)) ** 2)), text
        assert len(text) < len(str(model))
        assert not set(itertools.chain(*model.typical)) & set(years.ravel())
