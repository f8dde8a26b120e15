"""Every form of a random individual, in every ready-made language, computes what the individual does."""

import functools
import itertools
import os
import random

import numpy as np
import pytest
import sympy
from support import genomes, trees
from sympy.utilities.lambdify import implemented_function

import deap_cgp_npr as cgp
from deap_cgp_npr.language.sets import LANGUAGES, ON_REQUEST
from deap_cgp_npr.language.tensor import DIALECTS
from deap_cgp_npr.programs.program import CONSTANT, INPUT, OUTPUT, argument_rows, as_table, constant_value

CASES = int(os.environ.get("CGP_NPR_TEST_FORMULAS", "12"))
SETS = [(name, each) for name in LANGUAGES for each in (DIALECTS if name == "tensor" else ["thesis"])]
# SymPy has a meaning of its own for the last two.
NAMES = ["x", "E", "gamma"]
SYMBOLS = sympy.symbols(NAMES)
NUMBERS = np.array(
    [*itertools.product([0, 1, -1, 2, -0.5], repeat=3), *np.random.default_rng(0).normal(size=(25, 3))]
)
BITS = np.array(list(itertools.product([0.0, 1.0], repeat=3)))
IN_PYTHON = {"Abs": abs, "Min": min, "Max": max} | {
    name: getattr(np, name) for name in ("log", "floor", "sign", "exp", "sqrt")
}


def constant():
    return random.choice([0.0, 1.0, -1.0, 2.0, 0.5, random.uniform(-3, 3)])


@functools.cache
def set_of(language, dialect, warp=False):
    only = [*LANGUAGES[language], *ON_REQUEST.get(language, ())]
    pset = cgp.primitive_set(language, NAMES, None if warp else only, dialect)
    if language == "boolean":
        pset.addTerminal(0)
        pset.addTerminal(1)
    elif language != "tensor":
        pset.addEphemeralConstant("number", constant)
    return pset


def individuals(pset):
    return [*trees(pset, CASES, 1, 4), *genomes(cgp.Grid(pset, outputs=2, columns=12), CASES // 2)]


def with_noise(model, rows, noise):
    """Return the outputs, with that much error in each inexact step; NaN where any step is not finite."""
    generator, values, inexact, outputs = np.random.default_rng(random.getrandbits(32)), [], [], []
    finite = np.ones(len(rows), bool)
    for row in as_table(model.program, model.language).tolist():
        sources = argument_rows(row, model.language)
        if row[0] == OUTPUT:
            outputs.append(values[row[1]])
            continue
        if row[0] in (INPUT, CONSTANT):
            value = rows[:, row[1]] if row[0] == INPUT else np.full(len(rows), constant_value(row))
        else:
            value = model.language.operations[row[0]].function(*(values[each] for each in sources))
        is_long = (value * 1024 % 1 != 0) | (abs(value) > 1e6) | (abs(value) < 1e-6) & (value != 0)
        inexact.append(functools.reduce(np.logical_or, [inexact[each] for each in sources], is_long))
        values.append(value + noise * generator.normal(size=len(rows)) * (inexact[-1] * value + is_long))
        # Beyond these lie overflow, and what rounding makes of tan(π/2) and sin(π).
        finite &= (value == 0) | (abs(value) > 1e-14) & (abs(value) < 1e14)
    return np.where(finite, outputs, np.nan)


def settled(model, rows):
    """Return where rounding does not decide the value, as it does for `div(1, sub(add(x, 0.1), 0.1 + x))`."""
    exact = with_noise(model, rows, 0)
    return np.all([np.isclose(with_noise(model, rows, 1e-13), exact, 1e-8, 1e-8) for _ in range(12)], axis=0)


def read_back(text, pset):
    """Return the text's formulas, given only the definitions in it and TensorGP's bitwise operators."""
    functions = {name: pset.context[name] for name in ("_and", "_or", "xor") if "_and" in pset.context}
    for definition in filter(None, text.partition("  # ")[2].split("; ")):
        head, body = definition.split(" = ", 1)
        name, variables = head[:-1].split("(")
        function = eval(f"lambda {variables}: {body}", dict(IN_PYTHON))
        functions[name] = np.vectorize(lambda *each, f=function: f(*np.array(each, float)), [float])
    known = {name: implemented_function(name, each) for name, each in functions.items()}
    lines = [line.split(" = ", 1)[1] if "\n" in text else line for line in text.split("\n")]
    sympy.core.cache.clear_cache()
    return [sympy.sympify(line, known, convert_xor=False) for line in lines]


def by_numpy(expression, rows):
    function = sympy.lambdify(SYMBOLS, expression)
    return np.array([function(*row) for row in rows], complex)


def as_sympy(value):
    return sympy.Float(float(value), 30) if value % 1 else sympy.Integer(int(value))


def by_substitution(expression, rows):
    found = [expression.subs(dict(zip(SYMBOLS, map(as_sympy, row), strict=True))) for row in rows]
    return np.array([bool(each) if each.is_Boolean else complex(each.evalf(30)) for each in found], complex)


def check_printed(individual, pset, rows):
    model = cgp.to_function(individual, pset)
    expressions, text = cgp.to_sympy(individual, pset), cgp.to_infix(individual, pset)
    expressions = expressions if isinstance(expressions, list) else [expressions]
    outputs, sure = model.predict(rows).reshape(len(rows), -1).T, settled(model, rows)
    for expression, read, wanted, kept in zip(expressions, read_back(text, pset), outputs, sure, strict=True):
        places = np.flatnonzero(kept)
        few = random.sample(list(places), min(len(places), 3))
        for way, form, at in [
            (by_numpy, expression, places),
            (by_numpy, read, places),
            (by_substitution, expression, few),
        ]:
            found = way(form, rows[at])
            np.testing.assert_allclose(found, wanted[at], 1e-6, 1e-6, err_msg=f"{individual}\n{form}")
    return sure.mean()


@pytest.mark.parametrize(("language", "dialect"), SETS)
@np.errstate(all="ignore")
def test_sympy_and_infix_give_an_individuals_values(language, dialect):
    pset, rows = set_of(language, dialect), BITS if language == "boolean" else NUMBERS
    assert np.mean([check_printed(each, pset, rows) for each in individuals(pset)]) > 0.7


@pytest.mark.parametrize(("language", "dialect"), SETS)
def test_saved_forms_give_an_individuals_bits(language, dialect, tmp_path):
    pset = set_of(language, dialect)
    for individual in individuals(pset):
        model = cgp.to_function(individual, pset)
        model.save(tmp_path / "model.json")
        wanted = model.predict(NUMBERS).reshape(len(NUMBERS), -1)
        found = cgp.Model.load(tmp_path / "model.json").predict(NUMBERS)
        np.testing.assert_array_equal(found.reshape(wanted.shape), wanted)
        for output, column in enumerate(wanted.T):
            tree = cgp.read_expression(str(cgp.to_tree(model, output)), pset)
            np.testing.assert_array_equal(cgp.to_function(tree, pset).predict(NUMBERS), column)


@pytest.mark.parametrize("dialect", ["thesis", "dev"])
def test_warps_and_colours_are_saved_and_printed(dialect, tmp_path):
    pset = set_of("tensor", dialect, warp=True)
    tree = cgp.read_expression("warp(lerp(x, max(log(scalar(0.1, 0.2, 0.3)), x), E), E, x, gamma)", pset)
    cgp.to_function(tree, pset).save(tmp_path / "model.json")
    loaded = cgp.Model.load(tmp_path / "model.json")
    assert str(cgp.to_tree(loaded)) == str(tree)
    assert cgp.to_infix(loaded, digits=3) == cgp.to_infix(tree, pset)
