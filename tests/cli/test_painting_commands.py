import csv
import json
import shutil

import numpy as np
import pytest
from launching import linux_only, marked
from PIL import Image, ImageSequence
from support import command, photo, python, refusal, spawned

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import cli

QUICK = ("--size", 64, "--strokes", 300, "--generations", 40, "--output-size", 200)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a run é"
    assert "40/40" in spawned("paint", "-o", folder, *QUICK, "--save-every", 20, NUMBA_NUM_THREADS="2").stderr
    return folder


def test_paint_writes_its_results(run):
    assert cgp.read_image(run / "painting.png").shape == (133, 200, 3)
    assert cgp.read_image(run / "fitness.png").std() > 10
    assert cgp.read_image(run / "gallery.png").std() > 10
    assert sorted(path.name for path in (run / "frames").iterdir()) == [
        "000000.png",
        "000020.png",
        "000040.png",
    ]
    rows = list(csv.DictReader((run / "log.csv").read_text().splitlines()))
    assert [int(row["generation"]) for row in rows] == list(range(41))
    styles = [cgp.Style.load(path) for path in sorted((run / "gallery").iterdir())]
    assert len({style.program for style in styles}) == len(styles) > 3
    assert styles[0] == cgp.Style.load(run / "style.json")


def test_one_seed_gives_one_result_on_one_thread_or_two(run, tmp_path):
    cgp.set_threads(1)
    command("paint", "-o", tmp_path, *QUICK)
    for name in ("style.json", "painting.png", "log.csv", "gallery.png"):
        assert (tmp_path / name).read_bytes() == (run / name).read_bytes()


def test_apply_repeats_the_painting_and_takes_several_photos(run, tmp_path):
    Image.new("RGB", (10, 20), "red").save(tmp_path / "tall.jpg")
    command(
        "apply",
        run / "style.json",
        cgp.sample_photo(),
        tmp_path / "tall.jpg",
        "-o",
        tmp_path / "out",
        "--output-size",
        200,
    )
    assert (tmp_path / "out/coffee.png").read_bytes() == (run / "painting.png").read_bytes()
    assert cgp.read_image(tmp_path / "out/tall.png").shape == (200, 100, 3)


def test_a_population_search_with_the_thesis_preset(tmp_path):
    options = (
        "--preset",
        "thesis",
        "--population",
        20,
        "--weight",
        "dfn=0",
        "--color-target",
        cgp.sample_photo(),
    )
    command("paint", "-o", tmp_path, *QUICK, *options)
    header, first, *_, last = (line.split(",") for line in (tmp_path / "log.csv").read_text().splitlines())
    assert header == ["generation", "mean", "sd", "chistq", "lum"]
    assert sum(map(float, last[1:])) < sum(map(float, first[1:]))


def test_score(run):
    painting, source = run / "painting.png", cgp.sample_photo()
    assert json.loads(command("score", painting, "--source", source, "--json").stdout) == cgp.measure(
        painting, source
    )
    assert command("score", source).stdout.split()[:3] == ["mean", "2.5188", "sd"]


def test_an_earlier_run_is_not_overwritten(run):
    before = (run / "style.json").read_bytes()
    assert "already holds" in refusal("paint", "-o", run, "--seed", 5, *QUICK)
    assert (run / "style.json").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jpg"], "missing.jpg: No such file"),
        ([__file__], "not a picture"),
        (["--brushes", "."], "holds 0 pictures"),
        (["--strokes", "0"], "strokes is 0"),
        (["--mutation-rate", "2"], "mutation rate is 2"),
        (["--output-size", "0"], "output size is 0"),
        (["--size", "big"], "size is 'big'"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(tmp_path, arguments, message):
    assert message in refusal("paint", "-o", "out", *arguments, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_card_that_is_not_there_is_one_line_and_writes_nothing(tmp_path):
    arguments = "paint", "-o", tmp_path / "out", "--backend", "cuda"
    assert "cuda12" in refusal(*arguments, run=spawned, CUDA_VISIBLE_DEVICES="")
    assert not list(tmp_path.iterdir())


def test_apply_refuses_damage_and_loses_no_photo(run, tmp_path):
    photo, style = shutil.copy(cgp.sample_photo(), tmp_path), run / "style.json"
    (tmp_path / "cut.json").write_text(style.read_text()[:100])
    assert "damaged" in refusal("apply", tmp_path / "cut.json", photo, "-o", tmp_path / "out.png")
    assert "overwrite the input" in refusal("apply", style, photo, "-o", tmp_path)
    assert "written as coffee.png" in refusal(
        "apply", style, photo, cgp.sample_photo(), "-o", tmp_path / "out"
    )
    assert ".png" in refusal("apply", style, photo, "-o", tmp_path / "out.xyz")
    assert (tmp_path / "coffee.png").read_bytes() == cgp.sample_photo().read_bytes()


def test_apply_takes_a_presets_name_and_a_folder_and_goes_on_past_a_bad_file(tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(cgp.read_image(cgp.sample_photo())).save(tmp_path / "in/good one.JPG")
    for name in ("bad.png", "notes.txt", "._good one.JPG"):
        (tmp_path / "in" / name).write_text("not a picture")
    options = ("-o", tmp_path / "out", "--output-size", 120, "--animate", "--stroke-list")
    assert "bad.png is not a picture" in refusal("apply", "watercolor", tmp_path / "in", *options)
    painting = cgp.read_image(tmp_path / "out/good one.png")
    with Image.open(tmp_path / "out/good one.strokes.gif") as animation:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(animation)]
    errors = [np.abs(frame - painting).mean() for frame in frames]
    assert errors[0] > errors[len(errors) // 2] > errors[-1] < 4
    strokes = json.loads((tmp_path / "out/good one.strokes.json").read_text())
    assert len(strokes) > 100
    assert strokes[0]["length"] > 3 * strokes[-1]["length"]
    assert list(strokes[0]) == ["x", "y", "length", "width", "angle", "bend", "brush", "color"]


def test_help_imports_nothing_heavy():
    imported = python("-X", "importtime", "-m", "deap_cgp_npr", "--help").stderr
    assert "click" in imported
    assert "numpy" not in imported


def apply(*arguments):
    cli(["apply", "ink", *map(str, arguments), "--output-size", "40"], standalone_mode=False)


@pytest.mark.parametrize("name", ["a.png", "a.strokes.gif", "a.strokes.webp", "a.strokes.json"])
def test_a_name_that_apply_chooses_replaces_only_its_own_unchanged_file(tmp_path, name):
    Image.fromarray(photo()).save(tmp_path / "a.jpg")
    arguments = (tmp_path / "a.jpg", "-o", tmp_path, "--animate", "--stroke-list")
    arguments += ("--animate-format", "webp") * name.endswith("webp")
    apply(*arguments)
    apply(*arguments)
    own = (tmp_path / name).read_bytes()
    for users in (b"mine", own[:60] + b"?" + own[61:]):
        (tmp_path / name).write_bytes(users)
        with pytest.raises(cgp.InputError, match=f"{name} is already there"):
            apply(*arguments)
        assert (tmp_path / name).read_bytes() == users


def test_no_input_is_replaced_and_no_painting_is_begun_that_cannot_be_saved(tmp_path):
    Image.fromarray(photo()).save(tmp_path / "m.png")
    (tmp_path / "link.png").symlink_to(tmp_path / "m.png")
    for output in ("m.png", "link.png"):
        with pytest.raises(cgp.InputError, match="overwrite the input"):
            apply(cgp.sample_photo(), "--mask", tmp_path / "m.png", "-o", tmp_path / output)
    assert (cgp.read_image(tmp_path / "m.png") == photo()).all()
    assert "16,383" in refusal(
        "apply", "oil", "missing.png", "-o", tmp_path / "x.webp", "--output-size", 17_000
    )


COLD = """
import sys
from numba.core import event
from deap_cgp_npr.cli.main import main
with event.install_recorder("numba:compile") as compiles:
    main(sys.argv[1:])
print(*{each.data["dispatcher"].__name__ for _, each in compiles.buffer})
"""


@linux_only
def test_a_first_painting_is_compiled_by_two_processes_and_leaves_none(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/random.py").write_text("raise SystemExit")
    arguments = "apply", "ink", cgp.sample_photo(), "-o", tmp_path / "a.png", "--output-size", 40
    environment = {"CGP_NPR_CACHE": str(tmp_path / "cache"), "NUMBA_NUM_THREADS": "2"}
    compiled = python("-P", "-c", COLD, *arguments, cwd=tmp_path / "own", **environment).stdout.split()
    assert "canonical" in compiled
    assert "pass_kernel" not in compiled
    assert marked(str(tmp_path / "cache")) == []
