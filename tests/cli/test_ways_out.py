"""Prints, SVG, films and smooth abstracts, as the commands make them."""

import importlib.util
import io
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageCms
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import cli
from deap_cgp_npr.imaging.clips import Clip
from deap_cgp_npr.imaging.films import write_film

QUICK = ("--set", "size=64", "--set", "strokes=300")


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_photo_and_clips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo()).save("photo.png")
    for suffix in (".gif", ".mp4"):
        frames = [Image.fromarray(np.roll(photo(120, 88), number, 1)) for number in range(4)]
        write_film(tmp_path / f"clip{suffix}", frames, [100] * 4)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
@pytest.mark.parametrize("length", ["10.16cm", "101,6 MM", "4in"])
def test_a_print_has_its_size_resolution_and_profile(suffix, length):
    run("apply", "oil", "photo.png", "-o", f"print{suffix}", "--print-size", length, "--dpi", 50, *QUICK)
    with Image.open(f"print{suffix}") as image:
        assert (image.width, round(image.info["dpi"][0])) == (200, 50)
        assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(image.info["icc_profile"]))


def test_an_svg_has_its_size_on_paper_and_may_be_made_again(tmp_path):
    for _ in range(2):
        run("apply", "ink", "photo.png", "-o", "plots", "--pen", "--print-size", "30cm", *QUICK)
    assert re.search(r'width="300mm" height="220(\.\d+)?mm"', (tmp_path / "plots/photo.svg").read_text())


def test_clips_in_a_folder_become_films_of_their_own_kind(tmp_path):
    for _ in range(2):
        assert "4/4" in run("apply", "oil", ".", "clip.mp4", "-o", "out", "--output-size", 101, *QUICK)
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["clip.gif", "clip.mp4", "photo.png"]
    assert [len(Clip(tmp_path / "out" / name).durations) for name in ("clip.gif", "clip.mp4")] == [4, 4]


@pytest.mark.parametrize("kind", ["gif", "mp4"])
def test_a_time_lapse_has_its_size_and_length_and_opens_on_a_bare_canvas(tmp_path, kind):
    options = "--animate-size", 120, "--animate-seconds", 2, "--animate-format", kind
    run("apply", "oil", "photo.png", "-o", "a.png", "--output-size", 120, *options, *QUICK)
    clip = Clip(tmp_path / f"a.strokes.{kind}")
    first, *_, last = clip.frames()
    assert clip.size == (120, 88)
    assert sum(clip.durations[:-1]) == pytest.approx(1400, abs=50)
    assert first.std(axis=(0, 1)).max() < 3
    assert np.abs(last.astype(int) - cgp.read_image("a.png")).mean() < 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("photo.png -o a.png --print-size 70", "its unit"),
        ("photo.png -o a.png --print-size 1,000mm", "its unit"),
        ("photo.png -o a.png --print-size 0cm", "its unit"),
        ("photo.png -o a.png --print-size 9000cm", "lower the dpi"),
        ("photo.png -o a.png --print-size 9cm --output-size 50", "not both"),
        ("photo.png -o a.png --pen", "SVG"),
        ("photo.png -o a.mp4", "cannot write"),
        ("photo.png -o a.png --animate-seconds 0", "seconds"),
        ("clip.gif -o a.jpg", "a film cannot"),
        ("clip.gif -o a.gif --stroke-list", "is a clip"),
        ("cut.gif -o a.gif", "cannot read cut.gif"),
        ("cut.mp4 -o a.gif", "cannot read cut.mp4"),
        ("list.mp4 -o a.gif", "cannot read list.mp4"),
    ],
)
def test_what_cannot_be_made_is_refused_before_any_painting(tmp_path, monkeypatch, arguments, message):
    for suffix in (".gif", ".mp4"):
        content = (tmp_path / f"clip{suffix}").read_bytes()
        (tmp_path / f"cut{suffix}").write_bytes(content[: len(content) * 2 // 3])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    monkeypatch.delattr("deap_cgp_npr.painting.easel.setup.Easel.__init__")
    with pytest.raises(cgp.InputError, match=message):
        run("apply", "oil", *arguments.split())
    assert not list(tmp_path.glob("a.*"))


@pytest.mark.parametrize(
    "arguments", ["clip.mp4 -o a.gif", "clip.gif -o a.mp4", "photo.png -o a.png --animate-format mp4"]
)
def test_a_missing_extra_is_named_before_any_painting(monkeypatch, arguments):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "av" else find_spec(name))
    monkeypatch.delattr("deap_cgp_npr.painting.easel.setup.Easel.__init__")
    with pytest.raises(cgp.InputError, match="extra video"):
        run("apply", "oil", *arguments.split())


def test_supersampling_is_the_mean_of_a_finer_grid(tmp_path):
    (tmp_path / "e.txt").write_text("sign(sin(mult(scalar(9, 7, 5), len(x, y))))")
    run("draw", "e.txt", "-o", "smooth", "--size", 40, "--supersample", 3)
    run("draw", "e.txt", "-o", "fine", "--size", 120)
    smooth = cgp.read_image("smooth/0000.png")
    assert (smooth == Image.fromarray(cgp.read_image("fine/0000.png")).reduce(3)).all()
    assert len(np.unique(smooth)) > 5


def test_abstracts_run_through_a_palette_from_dark_to_light(tmp_path):
    (tmp_path / "e.txt").write_text("x")
    run("draw", "e.txt", "-o", "drawn", "--size", 201, "--palette", "#ffeecc,#102040,#c04020")
    row = cgp.read_image("drawn/0000.png")[0].astype(int)
    assert np.abs(row[[0, 100, -1]] - [[16, 32, 64], [192, 64, 32], [255, 238, 204]]).max() < 4
    run(
        "evolve",
        "-o",
        "run",
        "--target",
        "photo.png",
        "--size",
        16,
        "--generations",
        2,
        "--output-size",
        60,
        "--palette",
        "black,blue",
    )
    best = cgp.read_image("run/best.png")
    assert best[:, :, :2].max() < 12 < best[:, :, 2].max()
