"""With each kind of output, each option of `apply` takes effect or is refused."""

import dataclasses
import io
import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import resvg_py
from PIL import Image, ImageColor
from support import ROOT, command, photo, refusal

from deap_cgp_npr.cli.apply import apply
from deap_cgp_npr.imaging.clips import Clip, is_clip
from deap_cgp_npr.imaging.files import read_image
from deap_cgp_npr.imaging.films import write_film
from deap_cgp_npr.painting.easel import setup as easel
from deap_cgp_npr.painting.styles.style import Style

STILLS = ("png", "jpg", "tif", "bmp", "webp", "avif", "gif", "ico", "pdf", "eps", "svg")
OUTPUTS = {
    **{name: f"photo.png -o out/a.{name}" for name in STILLS},
    "pen": "photo.png -o out/a.svg --pen",
    "lapse": "photo.png -o out/a.png --animate",
    "list": "photo.png -o out/a.png --stroke-list",
    "film": "clip.gif -o out/a.gif",
    "video": "clip.gif -o out/a.mp4",
}

# + takes effect, and - is refused. `lapse` and `list` are written beside a PNG.
TABLE = """
                           png jpg tif bmp webp avif gif ico pdf eps svg pen lapse list film video
--output-size 50            +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
--print-size 0.2in          +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--print-size 2in --dpi 25   +   +   +   +   +    +    +   +   +   +   -   -   +     +    -    -
--dpi 20                    +   +   +   +   -    -    -   -   +   +   +   +   +     +    -    -
--paper 21x21.5mm           +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--paper A6 --dpi 12         +   +   +   +   +    +    +   +   +   +   -   -   +     +    -    -
--paper-margin 1            +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--pen                       -   -   -   -   -    -    -   -   -   -   +   +   -     -    -    -
--pen-width 0.3             -   -   -   -   -    -    -   -   -   -   +   +   -     -    -    -
--transparent               +   -   +   -   +    +    -   +   -   -   +   -   +     +    -    -
--mask mask.png             +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
--faces 10,5,25,30          +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
--palette navy,blue         +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
--color-strength 0.2        +   +   +   +   +    +    +   +   +   +   +   -   +     +    +    +
--seed 7                    +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
--set strokes=40            +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
--set vividness=0           +   +   +   +   +    +    +   +   +   +   +   -   +     +    +    +
--set contours=0            -   -   -   -   -    -    -   -   -   -   -   +   -     -    -    -
--animate                   +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--animate-size 30           +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--animate-seconds 1         +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--animate-format png        +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--stroke-list               +   +   +   +   +    +    +   +   +   +   +   +   +     +    -    -
--backend cpu               +   +   +   +   +    +    +   +   +   +   +   +   +     +    +    +
"""
_, HEADER, *ROWS = map(str.split, TABLE.splitlines())
CELLS = {
    (" ".join(row[: -len(HEADER)]), output): cell
    for row in ROWS
    for output, cell in zip(HEADER, row[-len(HEADER) :], strict=True)
}
USUAL_WIDTH = 80
# What an option needs beside it.
NEEDS = {"--paper-margin 1": "--paper 0.2x0.3in"}


class Made(NamedTuple):
    """`width` is in pixels. It and `inches` are None where the file does not say."""

    colors: np.ndarray
    width: int | None
    inches: float | None = None
    lines: int = 0
    lapse: Clip | None = None
    strokes: list | None = None
    backends: frozenset = frozenset()
    opacity: np.ndarray | None = None


def read(path):
    content = path.read_bytes()

    def number(pattern):
        return (found := re.search(pattern, content)) and float(found[1])

    if path.suffix == ".svg":
        unsized = re.sub(r' width="[^"]*" height="[^"]*" viewBox', " viewBox", content.decode())
        drawn = resvg_py.svg_to_bytes(svg_string=unsized, width=USUAL_WIDTH)
        millimeters = number(rb'<svg [^>]*width="([\d.]+)mm')
        lines = content.count(b"<path d=")
        image = Image.open(io.BytesIO(bytes(drawn)))
        width, inches = number(rb'<svg [^>]*width="(\d+)"'), millimeters and millimeters / 25.4
        return Made(read_image(image), width, inches, lines, opacity=np.asarray(image)[:, :, 3])
    if path.suffix == ".pdf":
        image = Image.open(io.BytesIO(content[content.index(b"\xff\xd8") :]))
        return Made(np.asarray(image), image.width, number(rb"MediaBox \[ 0 0 ([\d.]+)") / 72)
    if path.suffix == ".eps":
        width, points = int(number(rb"ImageData: (\d+)")), number(rb"([\d.]+) [\d.]+ scale")
        assert number(rb"%BoundingBox: 0 0 (\d+)") == round(points)
        levels = bytes.fromhex(re.search(rb"colorimage\n([^%]*)", content)[1].decode())
        return Made(np.frombuffer(levels, np.uint8).reshape(-1, width, 3), width, points / 72)
    if is_clip(path):
        *_, last = Clip(path).frames()
        return Made(last, last.shape[1])
    with Image.open(path) as image:
        dpi = image.info.get("dpi")
        pixels, inches = np.asarray(image.convert("RGBA")), dpi and image.width / float(dpi[0])
        return Made(pixels[:, :, :3], image.width, inches, opacity=pixels[:, :, 3])


def words(output, option):
    photo = "cut-out.png" if option == "--transparent" else "photo.png"
    return f"{OUTPUTS[output].replace('photo.png', photo)} {option} {NEEDS.get(option, '')}".split()


def make(output, option=""):
    backends = set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(easel, "check_backend", backends.add)
        command("apply", "style.json", *words(output, option))
    made = read(Path(OUTPUTS[output].split()[2]))._replace(backends=backends)
    for path in Path("out").glob("a.strokes.*"):
        if path.suffix == ".json":
            made = made._replace(strokes=json.loads(path.read_text()))
        else:
            made = made._replace(lapse=Clip(path))
    if output == "lapse":
        made = made._replace(colors=read(made.lapse.path).colors)
    if output == "list":
        made = made._replace(colors=np.array([[ImageColor.getrgb(each["color"]) for each in made.strokes]]))
    for path in Path("out").iterdir():
        path.unlink()
    return made


def has_size(made, output, pixels, inches=None):
    says_inches = inches and output not in ("webp", "avif", "gif", "ico")
    assert not says_inches or made.inches == pytest.approx(inches, rel=0.01)
    assert made.lapse is None or made.lapse.size[0] == pixels
    return made.width == (None if inches and output in ("svg", "pen") else pixels)


def has_sheet(made, output, pixels, inches):
    # A time-lapse shows the painting alone.
    return has_size(made._replace(lapse=None), output, pixels, inches)


def has_margin(made, output):
    edge = len(made.colors) // 7
    is_bare = output in ("lapse", "list") or made.colors[:edge].mean() > 250 > made.colors.min()
    return is_bare and has_sheet(made, output, 90, 0.3)


def is_blue(made, output):
    if output == "pen":
        return np.ptp(made.colors, axis=2).any() and np.array_equal(*made.colors.T[:2])
    return (np.median(made.colors, (0, 1)) * [-3, -3, 1]).sum() > 0


def differs(made, output):
    plain = make(output)
    # Or any two would differ.
    assert np.array_equal(plain.colors, make(output).colors)
    return not np.array_equal(made.colors, plain.colors)


EFFECTS = {
    "--output-size 50": lambda made, output: has_size(made, output, 50),
    "--print-size 0.2in": lambda made, output: has_size(made, output, 60, 0.2),
    "--print-size 2in --dpi 25": lambda made, output: has_size(made, output, 50, 2),
    "--dpi 20": lambda made, output: has_size(made, output, USUAL_WIDTH, 4),
    "--pen": lambda made, _: made.lines > 20 and not np.ptp(made.colors, axis=2).any(),
    "--paper 21x21.5mm": lambda made, output: has_sheet(made, output, 254, 21.5 / 25.4),
    "--paper A6 --dpi 12": lambda made, output: has_sheet(made, output, 70, 148 / 25.4),
    "--paper-margin 1": has_margin,
    "--pen-width 0.3": lambda made, _: 0 < made.lines < make("pen").lines,
    "--transparent": lambda made, _: made.opacity[:, :20].max() < 5 and made.opacity[5:-5, 30:-5].min() > 250,
    "--mask mask.png": differs,
    "--faces 10,5,25,30": differs,
    "--palette navy,blue": is_blue,
    "--color-strength 0.2": differs,
    "--seed 7": differs,
    "--set strokes=40": differs,
    "--set vividness=0": lambda made, _: np.ptp(made.colors, axis=2).mean() < 10,
    "--set contours=0": lambda made, output: made.lines < make(output).lines,
    "--animate": lambda made, _: sum(made.lapse.durations) == pytest.approx(6000),
    "--animate-size 30": lambda made, _: made.lapse.size == (30, 22),
    "--animate-seconds 1": lambda made, _: sum(made.lapse.durations) == pytest.approx(1000),
    "--animate-format png": lambda made, _: made.lapse.path.name == "a.strokes.png",
    "--stroke-list": lambda made, _: len(made.strokes) > 100,
    "--backend cpu": lambda made, _: made.backends == {"cpu"},
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_small_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("deap_cgp_npr.cli.orders.DEFAULT_OUTPUT_SIZE", USUAL_WIDTH)
    monkeypatch.setattr("deap_cgp_npr.painting.output.vectors._MATCHED_SIZE", 200)
    style = Style.load("oil").changed(size=48, strokes=150, touches=0)
    dataclasses.replace(style, colors=Style.load("straw").colors).save("style.json")
    Image.fromarray(photo()).save("photo.png")
    Image.fromarray(np.tile(np.arange(60) < 20, (44, 1))).save("mask.png")
    Image.fromarray(np.dstack([photo(), np.tile(np.arange(60) >= 20, (44, 1)) * np.uint8(255)])).save(
        "cut-out.png"
    )
    write_film(Path("clip.gif"), [Image.fromarray(np.roll(photo(), step, 1)) for step in (0, 1)], [100] * 2)


def test_the_table_has_every_option_and_output():
    options = {each.opts[-1] for each in apply.params if each.param_type_name == "option"}
    assert {option.split()[0] for option, _ in CELLS} == options - {"--output"}
    assert (HEADER, set(CELLS.values())) == (list(OUTPUTS), {"+", "-"})


def refused(monkeypatch, *arguments):
    """Return the message, which must come before any painting or writing."""
    monkeypatch.delattr("deap_cgp_npr.painting.easel.setup.Easel.__init__")
    message = refusal("apply", *arguments)
    assert not Path("out").exists()
    return message


@pytest.mark.parametrize(("option", "output"), CELLS)
def test_an_option_takes_effect_or_is_refused(monkeypatch, option, output):
    if CELLS[option, output] == "+":
        assert EFFECTS[option](make(output, option), output)
    else:
        message = refused(monkeypatch, "style.json", *words(output, option))
        assert any(word in message for word in re.findall(r"[a-z]{3,}", option)), message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("watercolor clip.gif -o out/a.gif --set margin=0.1", "margin does nothing in a film"),
        ("oil photo.png -o out/a.png --set margin=0.1", "only in washes"),
        ("oil photo.png -o out/a.png --set smudge=0.5", "only in hatching"),
        ("thesis photo.png -o out/a.png --set passes=1,1,0", "only in passes"),
        ("ink photo.png -o out/a.svg --pen --set width=3", "width does nothing with --pen"),
        ("oil photo.png -o out/a.png --palette red,blue --set pigments=3", "with a palette"),
        ("oil photo.png -o out/a.png --color-strength 0.5", "keeps its own colours"),
        ("night photo.png -o out/a.png --color-strength 0.5 --palette red,blue", "with a palette"),
        ("night photo.png -o out/a.png --color-strength 1.5", "color_strength is 1.5"),
        ("oil photo.png -o out/a.png --set mix_paints=0", "without a palette"),
        ("oil photo.png -o out/a.png --mask mask.png --set focus=0", "a mask does nothing"),
        ("oil clip.gif -o out/a.gif --mask missing.png", "cannot read missing.png"),
        ("oil photo.png -o out/a.png --paper A9", "give A0 to A6"),
        ("oil photo.png -o out/a.png --paper 30x40", "such as 30x40cm"),
        ("oil photo.png -o out/a.png --paper 0x40cm", "such as 30x40cm"),
        ("oil photo.png -o out/a.png --paper-margin 5mm", "needs a paper"),
        ("oil photo.png -o out/a.png --paper A4 --paper-margin -1", "give a length"),
        ("oil photo.png -o out/a.png --paper A4 --paper-margin 11cm", "no room"),
        ("oil photo.png -o out/a.png --paper A4 --output-size 500", "not both"),
        ("oil photo.png -o out/a.png --paper A4 --print-size 27cm", "leave 259 mm"),
        ("oil photo.png -o out/a.png --paper A0 --dpi 600", "28,087 px"),
        ("oil photo.png -o out/a.webp --paper A0 --dpi 400 --print-size 1cm", "at most 16,383"),
        ("oil photo.png -o out/a.svg --pen-width nan", "give millimetres"),
        ("oil photo.png -o out/a.svg --pen-width 0", "give millimetres"),
        ("oil photo.png -o out/a.svg --paper A4 --pen-width 9", "takes from 0.043 to 5.18 mm"),
        ("oil photo.png -o out/a.icns", "fixed sizes"),
        ("oil photo.png -o out/a.png --set canvas=#00000000", "opaque"),
    ],
)
def test_what_else_cannot_show_is_refused(monkeypatch, arguments, message):
    assert message in refused(monkeypatch, *arguments.split())


@pytest.mark.parametrize("setting", ["strokes=200", "stroke_length=2"])
def test_the_hatching_of_a_watercolour_follows_its_settings(setting):
    Style.load("watercolor").changed(size=48).save("style.json")
    assert make("pen", f"--set {setting}").lines < 0.8 * make("pen").lines


@pytest.mark.parametrize("size", [(60, 45), (45, 60), (50, 50)])
def test_the_manuals_plot_fits_a4(size):
    Image.fromarray(photo(*size)).save("photo.jpg")
    example = re.search(r"cgp-npr (apply .*--pen.*)", (ROOT / "docs/outputs.md").read_text())[1]
    command(*example.split(), "--set", "size=48")
    short, long = sorted(map(float, re.findall(r'"([\d.]+)mm"', Path("plot.svg").read_text())))
    assert short <= 210
    assert long <= 297
