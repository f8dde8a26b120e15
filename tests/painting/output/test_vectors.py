import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from PIL import Image
from skimage import color, data

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.output.lines import in_travel_order


def drawn(svg):
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, background="white")))).convert(
        "RGB"
    )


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
    # A stroke may overrun the shape.
    ink[40:120, 110:190] = False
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
