import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from PIL import Image
from skimage import color, data

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.output.lines import cut, in_travel_order
from deap_cgp_npr.painting.output.press import Layer, for_press, traced
from deap_cgp_npr.painting.output.svg import Page

INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"


def drawn(svg):
    return Image.open(
        io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, dpi=96, background="white")))
    ).convert("RGB")


def small(picture):
    return color.rgb2lab(np.asarray(picture.resize((250, 167), Image.Resampling.LANCZOS)))


@pytest.mark.parametrize("name", ["oil", "swirls", "watercolor", "ink"])
def test_an_outside_renderer_draws_the_painting(name):
    style = cgp.Style.load(name)
    svg = style.svg(cgp.sample_photo(), 1500)
    assert {each.tag.split("}")[1] for each in ElementTree.fromstring(svg)} == {"rect", "path"}
    assert len(svg) < 10e6
    assert np.linalg.norm(small(drawn(svg)) - small(style.paint(cgp.sample_photo(), 1500)), axis=2).mean() < 5


@pytest.mark.parametrize("name", ["oil", "ink", "watercolor"])
def test_one_pen_draws_the_photo_on_the_page_by_a_short_route(name):
    svg = cgp.Style.load(name).svg(cgp.sample_photo(), 1000, pen=True)
    (group,) = ElementTree.fromstring(svg)
    assert (group.get("fill"), {tuple(each.attrib) for each in group}) == ("none", {("d",)})
    lines = [np.array(re.findall(r"-?\d+", each.get("d")), float).view(complex).cumsum() for each in group]
    points = np.concatenate(lines).view(float).reshape(-1, 2)
    assert points.min() >= 0
    assert (points <= (8000, 5333)).all()
    starts, ends = (np.array([line[end] for line in lines]) for end in (0, -1))
    shuffled = np.random.default_rng(0).permutation(starts)
    assert np.abs(starts[1:] - ends[:-1]).sum() < np.abs(shuffled - ends).sum() / 15
    tones = [
        np.asarray(each.convert("L").resize((30, 20))).ravel()
        for each in (drawn(svg), Image.open(cgp.sample_photo()))
    ]
    assert np.corrcoef(tones)[0, 1] > 0.45


def layers_of(svg):
    return {
        each.get(f"{INKSCAPE}label"): each
        for each in ElementTree.fromstring(svg)
        if each.get(f"{INKSCAPE}groupmode") == "layer"
    }


def test_each_pen_has_a_numbered_layer_and_its_own_part_of_the_photo():
    picture = Image.new("RGB", (300, 200), "#a02020")
    picture.paste("#203090", (150, 0, 300, 200))
    picture.paste("white", (0, 140, 300, 200))
    svg = cgp.Style.load("ink").changed(size=128, palette="red,white,blue").svg(picture, 900, pen=True)
    assert {label: each.get("stroke") for label, each in layers_of(svg).items()} == {
        "1 #ff0000": "#ff0000",
        "2 #0000ff": "#0000ff",
    }
    pixels = np.asarray(drawn(svg), float)
    redness = pixels[:, :, 0] - pixels[:, :, 2]
    assert redness[:, :400].mean() > 10 > -10 > redness[:, 500:].mean()


@pytest.mark.parametrize("name", ["oil", "ink"])
def test_a_pens_width_is_real_and_keeps_the_tone(name):
    style, inked = cgp.Style.load(name), []
    for millimeters in (0.15, 0.35, 1):
        svg = style.svg(cgp.sample_photo(), paper="A4", pen_width=millimeters)
        root = ElementTree.fromstring(svg)
        assert (root.get("width"), root.get("height")) == ("297mm", "210mm")
        scale = 297 / float(root.get("viewBox").split()[2])
        assert scale * float(root[0].get("stroke-width")) == pytest.approx(millimeters, rel=1e-3)
        inked.append(255 - np.mean(drawn(svg)))
    assert inked == pytest.approx([inked[1]] * 3, rel=0.3)


@pytest.mark.parametrize("name", ["oil", "watercolor"])
def test_a_palette_gives_a_layer_for_each_paint_and_no_gaps(name):
    paints = ["#fffff0", "#d9a441", "#a0522d", "#20303a"]
    style = cgp.Style.load(name).changed(palette=paints)
    svg = style.svg(cgp.sample_photo(), 1500)
    assert list(layers_of(svg)) == [f"{number} {each}" for number, each in enumerate(paints, 1)]
    assert set(re.findall(r"#\w{6}", svg)) == set(paints)
    opacity = np.asarray(Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg)))))[5:-5, 5:-5, 3]
    assert (opacity < 200).mean() < 1e-5
    assert np.linalg.norm(small(drawn(svg)) - small(style.paint(cgp.sample_photo(), 1500)), axis=2).mean() < 7


def test_layers_keep_their_holes_and_empty_ones_are_left_out():
    radius = np.hypot(*np.mgrid[-50:50, -50:50] + 0.5)
    square = [np.array([0, 800, 800 + 800j, 800j])]
    layers = [
        Layer("#00ff00", []),
        Layer("#ff0000", traced(10.5 - abs(radius - 30))),
        Layer("#0000ff", [square], False),
    ]
    svg = for_press(layers, Page((100, 100), 100))
    assert list(layers_of(svg)) == ["1 #ff0000", "2 #0000ff"]
    pixels = np.asarray(drawn(svg))
    assert (pixels[abs(radius - 30) < 9] == (255, 0, 0)).all()
    assert (pixels[radius < 19] == 255).all()
    assert (pixels[:10, :10] == (0, 0, 255)).all()


def test_lines_are_cut_and_keep_their_corners():
    lines = [np.array([0, 10, 10 + 10j]), np.array([5, 5 + 1j]), np.array([20j, 21j])]
    parts = cut(lines, lambda points: abs(points.real - 5) > 1.5, 1)
    assert [each.tolist() for each in parts] == [[0, 3], [7, 10, 10 + 10j], [20j, 21j]]


def test_the_route_holds_every_line_once():
    lines = list(np.random.default_rng(0).uniform(0, 100, (300, 6)).view(complex))
    for some in (lines, lines[:1], []):
        assert sorted(sorted(map(abs, each)) for each in in_travel_order(some)) == sorted(
            sorted(map(abs, each)) for each in some
        )


@pytest.mark.parametrize("name", ["oil", "ink", "watercolor", "dots"])
def test_a_pen_leaves_white_bare(name):
    style, picture = cgp.Style.load(name).changed(size=128), Image.new("RGB", (300, 200), "white")
    assert "<path" not in style.svg(picture, pen=True)
    picture.paste("black", (130, 60, 170, 100))
    ink = np.asarray(drawn(style.svg(picture, 300, pen=True))).min(axis=2) < 250
    assert ink[60:100, 130:170].mean() > 0.1
    # An outline may lie just beside the shape.
    ink[55:105, 125:175] = False
    assert not ink.any()


@pytest.mark.parametrize("name", ["oil", "pencil"])
def test_a_pen_keeps_a_faces_features_and_leaves_its_skin_light(name):
    ink = 1 - np.asarray(drawn(cgp.Style.load(name).svg(data.astronaut(), 1024, pen=True)).convert("L")) / 255
    eyes, mouth = (ink[194:210, 396:416], ink[198:214, 484:504]), ink[276:304, 420:480]
    assert ink[150:330, 380:520].mean() < 0.25
    assert ink[228:256, 385:415].mean() < 0.15
    assert min(each.mean() for each in eyes) > 0.35
    assert (mouth.max(axis=0) > 0.4).mean() > 0.9


def test_no_colour_from_afar_shows_between_the_strokes_of_a_face():
    photo = np.zeros((1100, 1100, 3), np.uint8)
    photo[400:656, 400:656] = data.astronaut()[:256, 100:356]
    style = cgp.Style.load("oil")
    vector, painting = (
        np.asarray(each.convert("L").crop((1000, 950, 1130, 1100)), float)
        for each in (drawn(style.svg(photo, 2200)), style.paint(photo, 2200))
    )
    assert np.abs(vector - painting).mean() < 7
    assert (vector < painting - 70).mean() < 0.001
