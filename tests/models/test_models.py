import json
import math
import pickle
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
import sympy
from deap import gp
from support import fitting_set, genomes, points, tree, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.language.sets import LANGUAGES, ON_REQUEST

PSET = fitting_set()
X = points(12)
ODD_NAMES = ("price ($) 50%_{x}\\", "__import__('os') `$a$` <b>")


def model_of(text, pset=PSET):
    return cgp.to_function(tree(text, pset), pset)


@np.errstate(all="ignore")
def by_sympy(expression, rows):
    function = sympy.lambdify(sympy.symbols("x y"), expression, "numpy")
    return np.zeros(len(rows)) + function(*rows.T)


def test_sympy_gives_the_values_of_every_arithmetic_primitive():
    pset = cgp.primitive_set("arithmetic", ["x", "y"], [*LANGUAGES["arithmetic"], *ON_REQUEST["arithmetic"]])
    pset.addTerminal(0.7)
    each_once = [tree(f"{p.name}({', '.join('xy'[: p.arity])})", pset) for p in pset.primitives[object]]
    for individual in [*each_once, *trees(pset, 40, 2, 3)]:
        expected = cgp.to_function(individual, pset)(X)
        if abs(expected).max() < 1e6:
            np.testing.assert_allclose(
                by_sympy(cgp.to_sympy(individual, pset), X), expected, 1e-7, 1e-9, err_msg=str(individual)
            )


def test_simplifying_keeps_the_protected_cases_unless_told_not_to():
    zeros = np.array([[2.0, 0], [0, 0], [-3, 1]])
    for text in ("div(x, y)", "div(x, sub(y, y))", "log(mul(x, y))", "mul(y, div(x, y))", "square(sqrt(x))"):
        np.testing.assert_allclose(
            by_sympy(cgp.to_sympy(model_of(text)), zeros), model_of(text)(zeros), err_msg=text
        )
    assert cgp.to_infix(model_of("div(add(x, x), y)"), guards=False) == "2*x/y"
    assert (
        cgp.to_latex(model_of("div(mul(1.23456e-9, x), y)"), digits=3, guards=False)
        == r"\frac{1.23 \cdot 10^{-9} x}{y}"
    )


def test_infix_text_has_every_digit():
    assert str(model_of("add(mul(0.1234567890123456, x), sub(y, y))")) == "0.1234567890123456*x"


def test_a_model_takes_arrays_a_matrix_or_a_frame_and_pickles():
    model = pickle.loads(pickle.dumps(model_of("sub(x, square(y))")))
    frame = pd.DataFrame({"id": "a", "y": X[:, 1], "x": X[:, 0]})
    for found in (model(*X.T), model(X), model(frame), model.predict(X.tolist())):
        np.testing.assert_array_equal(found, X[:, 0] - X[:, 1] ** 2)
    with pytest.raises(cgp.InputError, match="one for each"):
        model(1, 2, 3)


def test_a_saved_model_predicts_the_same_bits(tmp_path):
    for genome in genomes(cgp.Grid(PSET, outputs=["a b", "sin"], columns=20), 10):
        model = replace(cgp.to_function(genome), columns=ODD_NAMES)
        model.save(tmp_path / "model.json")
        loaded = cgp.Model.load(tmp_path / "model.json")
        assert (loaded.columns, loaded.outputs) == (ODD_NAMES, ("a b", "sin"))
        np.testing.assert_array_equal(loaded(pd.DataFrame(X, columns=ODD_NAMES).iloc[:, ::-1]), model(X))


def test_own_primitives_are_traced_pickled_and_loaded_with_their_set(tmp_path):
    pset = gp.PrimitiveSet("own", 1)
    pset.addPrimitive(lambda a: math.exp(-a * a), 1, "sin")
    model = pickle.loads(pickle.dumps(model_of("sin(ARG0)", pset)))
    assert str(model) == "exp(-ARG0**2)"
    model.save(tmp_path / "model.json")
    assert cgp.Model.load(tmp_path / "model.json", pset)(0.5) == pytest.approx(math.exp(-0.25))
    with pytest.raises(cgp.InputError, match="pass their set"):
        cgp.Model.load(tmp_path / "model.json")


@pytest.mark.parametrize(
    "change", [{"formulas": ["out0 = open('made', 'w')"]}, {"inputs": 3}, {"language": "os"}, {"outputs": []}]
)
def test_a_changed_file_is_refused_and_never_run(change, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "model.json"
    model_of("x").save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(cgp.InputError, match="cannot use"):
        cgp.Model.load(path)
    assert list(tmp_path.iterdir()) == [path]


def test_column_names_stay_text(tmp_path):
    model = replace(model_of("mul(x, sin(y))"), columns=ODD_NAMES)
    assert {each.name for each in cgp.to_sympy(model).free_symbols} == set(ODD_NAMES)
    assert str(model) == "`price ($) 50%_{x}\\`*sin(`__import__('os') ``$a$`` <b>`)"
    assert r"\text{price (\$) 50\%\_\{x\}\textbackslash{}}" in cgp.to_latex(model)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        cgp.draw_graph(model, tmp_path / "graph.svg")
    texts = {
        each.text
        for each in ElementTree.parse(tmp_path / "graph.svg").iter("{http://www.w3.org/2000/svg}text")
    }
    assert texts == {"mul", "sin", *ODD_NAMES}
