import itertools
import json
import math

import numpy as np
import pytest
from PIL import Image
from skimage import data
from support import command, refusal

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.paint import paint
from deap_cgp_npr.painting.settings.declarations import SETTINGS
from deap_cgp_npr.painting.styles.catalog import style_names
from deap_cgp_npr.runs.breeding import variations
from deap_cgp_npr.runs.painting_job import PaintingJob
from deap_cgp_npr.runs.results import gallery_members
from deap_cgp_npr.runs.state import RunState

pytestmark = pytest.mark.usefixtures("small_galleries")
QUICK = ("--size", 64, "--strokes", 200, "--output-size", 100)


def test_every_setting_is_an_option_with_its_help():
    options = {each.name: each.help for each in paint.params if hasattr(each, "help")}
    assert all(options[name].startswith(setting.help) for name, setting in SETTINGS.items())


def test_a_run_like_a_painting_needs_no_file_to_resume_or_apply(tmp_path):
    Image.fromarray(data.rocket()).save(painting := tmp_path / "night.png")
    for name, generations in (("whole", 6), ("half", 3)):
        command("paint", "--like", painting, "-o", tmp_path / name, *QUICK, "--generations", generations)
    painting.unlink()
    command("resume", tmp_path / "half", "--generations", 6)
    assert (tmp_path / "half/style.json").read_bytes() == (tmp_path / "whole/style.json").read_bytes()
    red, _, blue = np.asarray(cgp.Style.load(tmp_path / "half/style.json").paint(data.coffee())).mean((0, 1))
    assert blue > 0.8 * red


def test_a_users_preset_and_palette_are_stored_with_the_run(tmp_path):
    preset = {"based_on": "pointillist", "settings": {"tint": 0.5}, "search": {"generations": 2, "starts": 4}}
    (tmp_path / "mine.json").write_text(json.dumps(preset), "utf-16")
    command("paint", "--preset", "mine.json", "--palette", "navy, ivory", "-o", "run", *QUICK, cwd=tmp_path)
    (tmp_path / "mine.json").unlink()
    assert len((tmp_path / "run/log.csv").read_text().splitlines()) == 4
    command("resume", "run", "--generations", 3, cwd=tmp_path)
    style = cgp.Style.load(tmp_path / "run/style.json")
    assert (style.settings.tint, style.colors.paints) == (0.5, ("#000080", "#fffff0"))
    assert style.brushes == cgp.Style.load("pointillist").brushes


def test_apply_changes_any_setting_and_the_seed(tmp_path):
    arguments = "apply", "swirls", cgp.sample_photo(), "-o", tmp_path / "out.png", "--output-size", 200
    command(
        *arguments,
        "--seed",
        3,
        "--set",
        "strokes=400",
        "--set",
        "canvas=ivory",
        "--set",
        "passes=1,1,0;3,.2,2",
    )
    style = cgp.Style.load("swirls").changed(3, strokes=400, canvas="ivory", passes=[(1, 1, 0), (3, 0.2, 2)])
    np.testing.assert_array_equal(cgp.read_image(tmp_path / "out.png"), style.paint(cgp.sample_photo(), 200))
    assert style.changed(4).paint(cgp.sample_photo(), 200) != style.paint(cgp.sample_photo(), 200)
    assert "relief is 7" in refusal(*arguments, "--set", "relief=7")
    assert "choose from size" in refusal(*arguments, "--set", "reliev=1")


def test_styles_lists_them_and_shows_them_on_a_photo(tmp_path):
    assert [line.split()[0] for line in command("styles", cwd=tmp_path).stdout.splitlines()] == style_names()
    assert not list(tmp_path.iterdir())
    Image.fromarray(data.coffee()[150:250]).save(tmp_path / "strip.png")
    command("styles", "strip.png", cwd=tmp_path)
    assert cgp.read_image(tmp_path / "styles.png").std() > 30


@pytest.fixture(scope="module")
def searched():
    job = PaintingJob({"preset": "oil", "output_size": 100, "size": 256}, {"photo": data.coffee()})
    run_state = RunState(job, job.search(generations=40))
    while not run_state.finished:
        run_state.step()
    return run_state


def test_a_gallery_is_twelve_kinds_of_brushwork_in_the_photos_colours(searched):
    members = gallery_members(searched)
    assert len(members) == 12
    assert min(math.dist(a.measures, b.measures) for a, b in itertools.combinations(members, 2)) > 2
    for member in members:
        picture = np.asarray(searched.job.render(member))
        assert np.abs(picture.mean((0, 1)) - data.coffee().mean((0, 1))).max() < 25


def test_variations_differ_and_stay_in_the_family(searched):
    _, parent, *strangers = gallery_members(searched)
    children = variations(searched.job, parent, 0)
    assert len(children) == 9
    assert (
        min(math.dist(a.measures, b.measures) for a, b in itertools.combinations([parent, *children], 2))
        > 1.2
    )
    apart = [
        np.mean([math.dist(parent.measures, each.measures) for each in group])
        for group in (children, strangers)
    ]
    assert apart[0] < 0.7 * apart[1]
