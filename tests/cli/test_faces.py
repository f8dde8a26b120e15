"""`--faces`, the line that reports them, and a run's memory of them."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from support import astronaut, command, photo, refusal, spawned

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.films import write_film
from deap_cgp_npr.painting.photo.faces import Face
from deap_cgp_npr.runs.run import read_run_state

pytestmark = pytest.mark.usefixtures("small_galleries")
APPLY = ("apply", "oil", "--set", "size=48", "--set", "strokes=150", "--output-size", 48)
PAINT = ("paint", "her.png", "--size", 48, "--strokes", 150, "--output-size", 48, "--generations", 2)


@pytest.fixture(autouse=True)
def _in_a_folder_of_photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(astronaut()[:180]).save("her.png")
    Image.fromarray(photo()).save("cup.png")


def reported(result):
    """Return the options that each line about faces suggests."""
    return [shlex.split(line.split(": ")[1]) for line in result.stdout.splitlines() if "Faces in" in line]


def stored(folder):
    return json.loads(Path(folder, "checkpoint.json").read_text())["options"]["faces"]


def test_apply_names_the_faces_that_it_found_as_the_option_takes_them():
    result = command(*APPLY, "her.png", "cup.png", "-o", "out")
    (option,) = reported(result)
    assert (result.stdout.startswith("Faces in her.png: "), result.stderr) == (True, "")
    assert list(map(int, option[1].split(","))) == pytest.approx([88, 33, 50, 50], abs=8)
    assert reported(command(*APPLY, "her.png", "-o", "out", *option)) == []
    more = command(*APPLY, "her.png", "-o", "out", "--faces", "auto;200,100,30,30")
    assert reported(more) == [["--faces", f"{option[1]};200,100,30,30"]]


def test_boxes_are_in_the_photo_as_a_viewer_turns_it():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.open("her.png").transpose(Image.Transpose.ROTATE_90).save("turned.png", exif=exif)
    said = [
        reported(command(*APPLY, name, "-o", "out", "--faces", "auto;220,10,30,30"))
        for name in ("her.png", "turned.png")
    ]
    assert said[0] == said[1] != []
    np.testing.assert_array_equal(cgp.read_image("out/her.png"), cgp.read_image("out/turned.png"))


def test_a_clips_boxes_are_in_its_own_pixels_and_need_no_search(searches):
    write_film(Path("clip.gif"), [Image.fromarray(np.roll(photo(), n, 1)) for n in (0, 9)], [100] * 2)
    command(*APPLY, "clip.gif", "-o", "command.gif", "--faces", "10,5,25,30")
    style = cgp.Style.load("oil").changed(size=48, strokes=150)
    style.film("clip.gif", "python.gif", 48, faces=[(10, 5, 25, 30)])
    assert Path("command.gif").read_bytes() == Path("python.gif").read_bytes()
    assert not searches
    assert "60 by 44" in refusal(*APPLY, "clip.gif", "-o", "out", "--faces", "70,5,25,30")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*APPLY, "her.png", "cup.png", "--faces", "auto;1,1,9,9"), "one photo, and there are 2"),
        ((*APPLY, "her.png", "--faces", "1,1,9,9", "--set", "focus=0"), "focus is 0"),
        ((*APPLY, "her.png", "--faces", "10,200,20,20"), "256 by 180"),
        ((*APPLY, "her.png", "--faces", "1,1,9"), "not a box"),
        ((*PAINT, "--faces", "1,1,9,9", "--preset", "thesis"), "focus is 0"),
        ((*PAINT, "--faces", "300,10,20,20"), "256 by 180"),
        ((*PAINT, "--faces", "nan,1,9,9"), "not a box"),
    ],
)
def test_bad_boxes_are_refused_before_anything_is_written(arguments, message):
    assert message in refusal(*arguments, "-o", "out")
    assert not Path("out").exists()


def test_a_run_searches_once_and_keeps_what_it_found(searches):
    (option,) = reported(command(*PAINT, "-o", "run", "--faces", "auto;200,100,30,30"))
    found, given = faces = tuple(Face(**each) for each in stored("run"))
    assert (option[1].split(";")[1], given.tilt) == ("200,100,30,30", 0)
    assert found.tilt
    command("resume", "run", "--generations", 3)
    job = read_run_state(Path("run")).job
    assert job.problem.analysis.faces == job.reweighted({"lum": 2}).problem.analysis.faces == faces
    assert len(searches) == 1


@pytest.mark.parametrize(("option", "kept"), [("--faces=none", []), ("--preset=thesis", ["auto"])])
def test_a_run_that_needs_no_faces_does_not_search(option, kept, searches):
    assert reported(command(*PAINT, "-o", "run", option)) == []
    command("resume", "run", "--generations", 3)
    assert (stored("run"), searches) == (kept, [])


def test_workers_paint_the_faces_that_the_run_found():
    alone = spawned(*PAINT, "--population", 12, "-o", "alone")
    spread = spawned(*PAINT, "--population", 12, "-o", "spread", "--workers", 2)
    assert (len(reported(alone)), reported(spread)) == (1, reported(alone))
    assert Path("alone/log.csv").read_text() == Path("spread/log.csv").read_text()
