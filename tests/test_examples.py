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
        ("own_loop.py", "rmse 0.00"),
        ("custom_painting.py", "warmth -"),
    ],
)
def test_an_example_solves_its_problem(name, start, tmp_path):
    assert last_line(name, tmp_path).startswith(start)


def test_the_toolbox_example_paints_a_likeness(tmp_path):
    assert last_line("paint_with_toolbox.py", tmp_path).startswith("blue = ")
    assert cgp.measure(tmp_path / "painting.png", cgp.sample_photo())["color"] < 0.07
