"""What 0.2.0 stored, exactly as it wrote it, beside what it went on to make of each file."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from deap import base
from support import command, genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.oklab import levels
from deap_cgp_npr.web.session import Session

STORED = Path(__file__).with_name("0.2.0")


def difference(picture, path):
    return np.abs(cgp.read_image(picture).astype(int) - cgp.read_image(path)).mean()


def assert_same_paints(picture, path, paints):
    """A palette is shared out more evenly than it was, but the same paints lie as pure in the same forms."""
    pair = [cgp.read_image(each).reshape(-1, 3).astype(int) for each in (picture, path)]
    gaps = [np.abs(each[:, None] - 255 * levels(paints).T).max(axis=2).min(axis=1) for each in pair]
    assert (gaps[0] < 30).mean() == pytest.approx((gaps[1] < 30).mean(), abs=0.1)
    assert np.corrcoef([each.mean(axis=1) for each in pair])[0, 1] > 0.6


@pytest.mark.parametrize("name", ["palette", "samples", "brush", "washes"])
def test_a_style_opens_whole_and_paints_as_it_did(name):
    path = STORED / f"styles/{name}.json"
    style = cgp.Style.load(path)
    written = json.loads(style.to_json())
    assert written["settings"].pop("color_strength") == 1
    assert written["settings"].pop("mix_paints") == 0
    assert written | {"version": 3} == json.loads(path.read_bytes())
    seeded = [style.changed(seed=style.seed + step).paint(photo(96, 64), 80) for step in range(4)]
    if style.colors.paints:
        assert_same_paints(seeded[0], path.with_suffix(".png"), style.colors.paints)
    else:
        by_seed = max(difference(seeded[0], each) for each in seeded[1:])
        assert difference(seeded[0], path.with_suffix(".png")) < 1.1 * by_seed


@pytest.mark.usefixtures("small_galleries")
def test_a_run_of_expressions_goes_on_as_it_did(tmp_path):
    """A painting's run takes another course, since mutation draws among more terminals."""
    run = shutil.copytree(STORED / "evolve", tmp_path / "evolve")
    command("resume", run, "--generations", 5)
    assert (run / "log.csv").read_text() == (run / "resumed/log.csv").read_text()
    assert difference(run / "best.png", run / "resumed/best.png") == 0


def test_the_pages_choices_show_what_they_did(tmp_path):
    session = Session(shutil.copytree(STORED / "paint", tmp_path / "paint"))
    index = session.choices.index
    last = index.pictures[index.last]
    assert (index.pictures[last.parent].name, last.step) == ("Cup", "Adjusted")
    assert set(last.changes) == {"sliders", "settings", "seed", "colors", "mask"}
    assert_same_paints(session.bench.render(last, 64), STORED / "chosen.png", ("navy", "ivory"))


def test_a_search_goes_on_as_it_did(tmp_path):
    pset, toolbox = cgp.primitive_set("arithmetic", ["x"]), base.Toolbox()
    toolbox.register("mutate", cgp.mutActive)
    toolbox.register("select", cgp.selSumOfRanks)
    toolbox.register("evaluate", cgp.Regression(pset, [1, 2, 3, 4], [2, 6, 12, 21]))
    first, checkpoint = genomes(cgp.Grid(pset, columns=20), 1), shutil.copy(STORED / "search.json", tmp_path)
    (best,), log = cgp.eaOnePlusLambda(
        first, toolbox, 4, 60, verbose=False, checkpoint=cgp.Checkpoint(checkpoint)
    )
    assert str(best) == "t1 = add(x, x)\nout0 = div(add(t1, t1), sin(sqrt(x)))"
    assert (best.fitness.values, len(log)) == ((2.4290140266850937,), 61)
