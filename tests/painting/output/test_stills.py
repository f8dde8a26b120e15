import io

import numpy as np
import pytest
import resvg_py
from PIL import Image, ImageChops
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.errors import InputError
from deap_cgp_npr.painting.output.printing import Paper


@pytest.fixture
def style(monkeypatch):
    monkeypatch.setattr("deap_cgp_npr.painting.output.vectors._MATCHED_SIZE", 300)
    return cgp.Style.load("oil").changed(size=64, strokes=400)


def drawn(svg):
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, dpi=25.4))))


@pytest.mark.parametrize(
    ("paper", "sheet"),
    [
        ("a0", (841, 1189)),
        (" A6", (105, 148)),
        ("Letter", (215.9, 279.4)),
        ("40 × 30 cm", (300, 400)),
        ('8x10"', (203.2, 254)),
        ("100mmx20cm", (100, 200)),
    ],
)
def test_a_sheet_lies_the_way_the_picture_does(paper, sheet):
    assert Paper(paper, None, None, None).print_of(2, 3, 1).sheet == pytest.approx(sheet)
    assert Paper(paper, None, None, None).print_of(3, 2, 1).sheet == pytest.approx(sheet[::-1])


@pytest.mark.parametrize(
    ("size", "more", "box"),
    [
        ((90, 30), {}, (10, 59, 287, 151)),
        ((50, 50), {"paper_margin": "3cm"}, (30, 73, 180, 224)),
        ((40, 80), {"print_size": "10cm"}, (80, 98, 130, 198)),
    ],
)
def test_a_picture_and_an_svg_lie_alike_inside_the_margins(style, size, more, box):
    picture = style.paint(photo(*size), paper="A4", dpi=127, **more)
    assert (sorted(picture.size), picture.info["dpi"]) == ([1050, 1485], (127, 127))
    assert ImageChops.invert(picture.reduce(5)).getbbox() == pytest.approx(box, abs=1)
    for each in (style, style.changed(palette="red,blue")):
        assert drawn(each.svg(photo(*size), paper="A4", **more)).getbbox() == pytest.approx(box, abs=1)


def test_a_cut_out_keeps_its_opacity_and_gets_no_white_rim(style):
    radius = np.hypot(*np.mgrid[-60:60, -60:60])
    source = np.zeros((120, 120, 4), np.uint8)
    source[radius < 40] = 150, 20, 20, 255
    source[radius < 10] = 150, 20, 20, 100
    painting = np.asarray(style.paint(source, 120, transparent=True))
    assert np.array_equal(painting[:, :, 3], source[:, :, 3])
    assert painting[radius < 40, 1].max() < 110
    opacity = np.asarray(drawn(style.svg(source, 120, transparent=True)))[:, :, 3]
    assert opacity[(radius < 8) | (radius > 42)].max() == 0
    assert opacity[abs(radius - 25) < 13].min() == 255
    assert style.paint(source, 120).mode == "RGB"


@pytest.mark.parametrize("opacity", [0, 255])
def test_a_photo_may_be_wholly_clear_or_opaque(style, opacity):
    source = Image.new("RGBA", (40, 30), (10, 90, 200, opacity))
    for each in (style.paint(source, 40, transparent=True), drawn(style.svg(source, 40, transparent=True))):
        assert each.convert("RGBA").getchannel("A").getextrema() == (opacity, opacity)


@pytest.mark.parametrize("given", [{"size": 100, "paper": "A4"}, {"dpi": 0}, {"paper": (20, 30)}])
def test_python_refuses_bad_sizes(style, given):
    with pytest.raises(InputError):
        style.paint(photo(), **given)
