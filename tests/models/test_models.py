import functools
import json
import math
import pickle
import unicodedata
from dataclasses import replace
from pathlib import Path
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
    return np.array([function(*row) for row in rows], float)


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


VERSION_1 = Path(__file__).with_name("version1") / "model.json"
ROWS, PREDICTED = (
    np.array([[2, 3], [1, 1], [-2.5, 0]]),
    [1022.5320034313182, 875.1166348587236, 443.1595160228237],
)


def edited(path, change):
    path.write_text(change(json.dumps(json.loads(VERSION_1.read_text()), ensure_ascii=False)), "utf-8")
    return path


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        functools.partial(unicodedata.normalize, "NFD"),
        lambda text: text.replace("arithmetic", " ARITHMETIC").replace("t1 =", "T1 =").replace("sin", "Sin"),
    ],
)
def test_a_file_of_version_1_is_read_as_meant(change, tmp_path):
    model = cgp.Model.load(edited(tmp_path / "model.json", lambda text: change(text).replace("TRUE", "true")))
    for form in ("NFC", "NFD"):
        frame = pd.DataFrame(ROWS[:, ::-1], columns=["E", unicodedata.normalize(form, "Höhe (m)")])
        np.testing.assert_allclose(model(frame), PREDICTED, 1e-14)


def test_names_that_differ_only_in_case_stay_apart(tmp_path):
    replace(model_of("sub(mul(x, x), y)"), columns=("t", "T"), outputs=("SUB",)).save(tmp_path / "model.json")
    assert cgp.Model.load(tmp_path / "model.json")(3, 1) == 8


def test_guards_in_quotes_are_read(tmp_path):
    assert not cgp.Model.load(
        edited(tmp_path / "m.json", lambda text: text.replace("true", '"False"'))
    ).guards


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("arithmetic", "algebra", "its language is 'algebra'; choose from arithmetic"),
        ('"formulas"', '"lines"', "'formulas' is missing"),
        ('"name": "E"', '"name": null', "each name is text"),
        ('"guards"', '"typical": [[1, "n/a"]], "guards"', "a value in typical is 'n/a'"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(old, new, cause, tmp_path):
    with pytest.raises(cgp.InputError, match=cause):
        cgp.Model.load(edited(tmp_path / "model.json", lambda text: text.replace(old, new)))


def test_a_styles_formulas_are_read_as_a_models_are(tmp_path):
    document, found = json.loads(cgp.Style.bundled("oil").to_json()), []
    for lines in (["é = sin(calm)", "turn = add(é, é)"], ["E\u0301 = SIN(Calm)", "Turn = Add(é, e\u0301)"]):
        (tmp_path / "style.json").write_text(json.dumps(document | {"formulas": lines}))
        found.append(cgp.Style.load(tmp_path / "style.json").formulas)
    assert found[0] == found[1] == ["t1 = sin(calm)", "turn = add(t1, t1)"]


def test_a_file_holds_no_row_of_a_small_table():
    rows = np.array([[1.25, 70.5], [3.5, 81.25], [9.75, 64.0]])
    typical = cgp.CGPRegressor(max_evaluations=10).fit(rows, [1, 2, 4]).model_.typical
    assert len(typical) == 8
    assert not np.isin(typical, rows).any()
