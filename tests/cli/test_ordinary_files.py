"""Files as people save them, through every way in; and files past the limits."""

import io
import json
import resource
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image
from support import photo, python

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import cli
from deap_cgp_npr.web.app import create_app
from deap_cgp_npr.web.studio import Studio
from deap_cgp_npr.web.warming import Warming

pytestmark = pytest.mark.usefixtures("small_galleries")
TINY = ("--generations", 0, "--size", 16, "--output-size", 40)


def run(*arguments):
    cli(list(map(str, arguments)), standalone_mode=False)


def made_pictures(folder):
    """Save one picture in several ways, and return the paths."""
    image, exif = Image.fromarray(photo()), Image.Exif()
    exif[0x0112] = 8
    image.transpose(Image.Transpose.ROTATE_270).save(folder / "turned фото.JPG", quality=95, exif=exif)
    image.save(folder / "a b.WebP", lossless=True)
    image.save(folder / "画.avif", quality=95)
    image.convert("P", palette=Image.Palette.ADAPTIVE).save(folder / "palette.gif")
    image.convert("CMYK").save(folder / "print.tif")
    image.convert("RGBA").save(folder / "opaque.png")
    image.save(folder / "really a png.jpg", "PNG")
    return sorted(folder.iterdir())


def test_one_picture_saved_in_many_ways_reads_alike(tmp_path):
    for path in made_pictures(tmp_path):
        assert np.abs(cgp.read_image(path).astype(int) - photo()).mean() < 5, path


def test_every_format_goes_through_every_command_and_the_page(shared, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    samples = [path for path in (shared / "image-formats").glob("*.*") if path.suffix != ".txt"]
    studio = Studio(tmp_path / "served")
    client = create_app(studio, Warming(studio.attention)).test_client()
    small = cgp.Style.bundled("thesis").changed(size=16, strokes=9).to_json()
    for number, path in enumerate(sorted(samples) + made_pictures(tmp_path / "in")):
        pixels, out = cgp.read_image(path), tmp_path / f"run {number} é"
        run("score", path, "--json")
        assert json.loads(capsys.readouterr().out.splitlines()[-1]) == cgp.measure(pixels)
        if pixels.size > 4_000_000:
            continue
        run("paint", path, "-o", out, *TINY, "--strokes", 9, "--color-target", path, "--mask", path)
        assert (cgp.read_image(out / "inputs/photo.png") == pixels).all()
        run("apply", out / "style.json", path, "-o", out / "again.png", "--output-size", 40, "--mask", path)
        assert (out / "again.png").read_bytes() == (out / "painting.png").read_bytes()
        form = {"style": (io.BytesIO(small), "a.json"), "photo": (io.BytesIO(path.read_bytes()), path.name)}
        name = client.post("/api/runs", data=form).json["run"]
        studio.evolver.release(name)
        assert (studio.session(name).run_state.job.pictures["photo"] == pixels).all()
    studio.evolver.stop()
    run("evolve", "--target", shared / "image-formats/arrow.heic", "-o", tmp_path / "evolved", *TINY)
    assert cgp.read_image(tmp_path / "evolved/best.png").shape == (40, 30, 3)


@pytest.mark.parametrize("size", [(1, 1), (50, 50), (8000, 40)])
def test_odd_pictures_give_a_painting(tmp_path, size):
    Image.new("RGB", size, "teal").save(tmp_path / "odd.png")
    run(
        "paint",
        tmp_path / "odd.png",
        "-o",
        tmp_path / "run",
        "--generations",
        2,
        "--strokes",
        300,
        "--output-size",
        400,
    )
    assert np.abs(cgp.read_image(tmp_path / "run/painting.png").mean(axis=(0, 1)) - [0, 128, 128]).max() < 25


def test_heic_without_the_extra_names_it(shared):
    script = (
        "import sys; sys.modules['pillow_heif'] = None; import deap_cgp_npr as c; c.read_image(sys.argv[1])"
    )
    assert "extra heic" in python("-c", script, shared / "image-formats/arrow.heic", check=False).stderr


def png_header(width, height):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["paint", "vast.png"], "pixels"),
        (["paint", "--strokes", 10**9], "1,000,000"),
        (["paint", "--nodes", 10**9], "1,000,000"),
        (["paint", "--size", 10**6], "2,048"),
        (["paint", "--output-size", 10**6], "20,000"),
        (["apply", "huge.file", "vast.png"], "size in bytes"),
        (["draw", "huge.file"], "in bytes"),
        (["draw", "huge.file", "--size", 10**6], "16,384"),
        (["evolve", "--maximize", "jpeg", "--max-depth", 1000], "100"),
    ],
)
def test_past_a_limit_the_refusal_is_quick_and_small(tmp_path, arguments, message):
    (tmp_path / "vast.png").write_bytes(png_header(50_000, 50_000))
    with (tmp_path / "huge.file").open("wb") as file:
        file.truncate(2**33)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-m", "deap_cgp_npr", *map(str, arguments), "-o", "out"]
    result = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert message in line
