import csv
import json

import numpy as np
import pytest
from PIL import Image
from support import command, refusal

import deap_cgp_npr as cgp

pytestmark = pytest.mark.usefixtures("small_galleries")

QUICK = ("--size", 24, "--output-size", 48, "--population", 30, "--generations", 12)


def log(folder):
    return [
        {k: float(v) for k, v in row.items()}
        for row in csv.DictReader((folder / "log.csv").read_text().splitlines())
    ]


def test_draw_matches_tensorgps_own_pictures(shared, tmp_path):
    theirs = shared / "tensorgp-pictures"
    command("draw", theirs / "expressions.txt", "-o", tmp_path, "--size", 224)
    errors = [
        cgp.read_image(path).astype(int) - cgp.read_image(theirs / path.name) for path in tmp_path.iterdir()
    ]
    assert len(errors) == 50
    assert sum((np.abs(error) <= 1).mean() >= 0.99 for error in errors) >= 47


def test_draw_reads_a_windows_file_and_a_very_deep_expression(tmp_path):
    deep = "neg(" * 5000 + "x" + ")" * 5000
    (tmp_path / "in.txt").write_text(
        f"\r\nx\r\n  \r\n{deep}\r\nwarp(y, x, y)", encoding="utf-8-sig", newline=""
    )
    command("draw", tmp_path / "in.txt", "-o", tmp_path / "out", "--size", 3)
    assert [cgp.read_image(path)[1, :, 0].tolist() for path in sorted((tmp_path / "out").iterdir())] == [
        [0, 127, 255]
    ] * 3
    assert "already there" in refusal("draw", tmp_path / "in.txt", "-o", tmp_path / "out")
    assert "line 5, column 1" in refusal(
        "draw", tmp_path / "in.txt", "-o", tmp_path / "other", "--dialect", "pytorch"
    )


def test_draw_animates_time(tmp_path):
    (tmp_path / "in.txt").write_text("warp(z, x, y)")
    command("draw", tmp_path / "in.txt", "-o", tmp_path, "--size", 4, "--frames", 3)
    with Image.open(tmp_path / "0000.gif") as animation:
        assert [animation.seek(n) or animation.convert("L").getpixel((1, 1)) for n in range(3)] == [
            0,
            127,
            255,
        ]


@pytest.mark.parametrize("kind", [(), ("--graphs", "--nodes", 20)])
def test_evolve_towards_a_picture(tmp_path, kind):
    command("evolve", "-o", tmp_path, "--target", cgp.sample_photo(), *QUICK, "--save-every", 6, *kind)
    rows, pset = log(tmp_path), cgp.primitive_set("tensor")
    assert rows[-1]["rmse"] < rows[0]["rmse"]
    (best,) = cgp.read_expressions(tmp_path / "best.txt", pset)
    assert (cgp.draw([best], pset, (32, 48))[0] == cgp.read_image(tmp_path / "best.png")).all()
    assert cgp.TensorProblem(pset, cgp.sample_photo(), shape=(16, 24))(best) == (rows[-1]["rmse"],)
    population = cgp.read_expressions(tmp_path / "frames/000006/expressions.txt", pset)
    assert np.mean([tree.height for tree in population]) == pytest.approx(rows[6]["depth_mean"])
    assert len(list((tmp_path / "frames/000012").glob("0*.png"))) == 30
    assert {"gallery.png", "fitness.png"} <= {path.name for path in tmp_path.iterdir()}


def test_evolve_starts_from_a_file_and_stops_at_an_error(tmp_path):
    (tmp_path / "first.txt").write_text("x\nadd(x, y)\n")
    command("draw", tmp_path / "first.txt", "-o", tmp_path, "--size", 24)
    options = (
        "--target",
        tmp_path / "0001.png",
        "--metric",
        "ssim",
        "--from",
        tmp_path / "first.txt",
        "--stop-at",
        0.999,
    )
    command("evolve", "-o", tmp_path / "run", *QUICK, *options)
    assert len(log(tmp_path / "run")) == 1


def test_evolve_maximises_and_minimises(tmp_path):
    for goal, sign in (("--maximize", 1), ("--minimize", -1)):
        command("evolve", "-o", tmp_path / goal, goal, "jpeg", *QUICK, "--immigration", 4)
        rows = log(tmp_path / goal)
        assert sign * (rows[-1]["fitness_median"] - rows[0]["fitness_median"]) > 0


def test_score_with_nima(nima_weights):
    assert json.loads(command("score", cgp.sample_photo(), "--nima", "--json").stdout)[
        "nima"
    ] == pytest.approx(5.1654, abs=0.002)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--target"),
        (("--maximize", "jpeg", "--first-depth", 20), "depth is 20"),
        (("--maximize", "jpeg", "--operators", "tanh"), "tanh"),
    ],
)
def test_evolve_refuses_before_it_writes(tmp_path, options, message):
    assert message in refusal("evolve", "-o", tmp_path / "run", *options)
    assert not (tmp_path / "run").exists()


def test_draw_takes_any_size_within_its_limits(tmp_path):
    (tmp_path / "in.txt").write_text("x")
    command("draw", tmp_path / "in.txt", "-o", tmp_path / "out", "--size", 1)
    assert [cgp.read_image(each).shape for each in (tmp_path / "out").iterdir()] == [(1, 1, 3)]
    for size in (0, 16_385):
        assert "from 1 to 16,384" in refusal(
            "draw", tmp_path / "in.txt", "-o", tmp_path / "no", "--size", size
        )
