import pytest
from support import ROOT, python

import deap_cgp_npr as cgp


def last_line(name, folder):
    return python(ROOT / "examples" / name, cwd=folder).stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("symbolic_regression.py", "f(3, 1) = 7.000"),
        ("parity_circuit.py", "0 wrong bits"),
        ("faster_deap_trees.py", "mse 0.00"),
        ("fitted_trees.py", "held-out mse 0.000000"),
        ("own_loop.py", "rmse 0.00"),
        ("custom_painting.py", "warmth -"),
    ],
)
def test_an_example_solves_its_problem(name, start, tmp_path):
    assert last_line(name, tmp_path).startswith(start)


def test_the_toolbox_example_paints_a_likeness(tmp_path):
    assert " = " in last_line("paint_with_toolbox.py", tmp_path)
    assert len(list(tmp_path.glob("style-*.json"))) == 6
    assert cgp.measure(tmp_path / "painting.png", cgp.sample_photo())["color"] < 0.07


def test_the_pagie_example_beats_the_best_constant(tmp_path):
    assert float(last_line("tensor_pagie.py", tmp_path).split()[1]) < 0.45


@pytest.mark.parametrize(("experiment", "sign"), [("jpeg", 1), ("target", -1), ("nima", 1)])
def test_the_picture_examples_improve(experiment, sign, tmp_path, request):
    if experiment == "nima":
        request.getfixturevalue("nima_weights")
    *_, first, _, last = python(ROOT / "examples/tensor_art.py", experiment, 6, cwd=tmp_path).stdout.split()
    assert sign * (float(last) - float(first)) > 0
    assert max(cgp.read_image(tmp_path / f"{experiment}.png").shape) == 1024


def test_the_findings_script_reports_and_plots(tmp_path):
    assert python(ROOT / "examples/bakurov_findings.py", 2, 20, 6, cwd=tmp_path).stdout.count("median") == 10
    assert cgp.read_image(tmp_path / "findings.png").std() > 10
