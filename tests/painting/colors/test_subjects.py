"""People and skies under another picture's colours, and how far those colours go."""

import dataclasses
import functools
import json

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import color, data
from support import command, photo, refusal

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.colors.palettes import Colors, read_palette
from deap_cgp_npr.painting.colors.recoloring import recolored
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.faces import Face
from deap_cgp_npr.painting.photo.figures import skin_colored
from deap_cgp_npr.painting.photo.sky import sky_of
from deap_cgp_npr.runs.migrations import from_version_2

AFTER_PAINTINGS = ["dusk", "embers", "night", "orchard", "storm", "straw", "sunday"]
PALETTES = ["navy,sienna,ivory,olive,crimson", "navy,ivory", "black,white,firebrick,goldenrod,green"]
# The columns of a dark person and a light one, and the rows of their cheeks, eyes and arms.
PEOPLE, CHEEKS, EYES, ARMS = (80, 176), 68, 56, 140


@functools.cache
def couple(grey=False, found=True):
    image = Image.linear_gradient("L").resize((256, 192)).point(lambda level: 200 - level // 2)
    image = Image.merge("RGB", [image.point(lambda level: level * 0.8), image, image])
    draw = ImageDraw.Draw(image)
    for x, skin in zip(PEOPLE, ("#5c3a28", "#e8b89c"), strict=True):
        draw.rectangle([x - 30, 88, x + 30, 192], "#304878")
        draw.ellipse([x - 18, 36, x + 18, 84], skin)
        draw.rectangle([x - 24, ARMS - 7, x + 24, ARMS + 7], skin)
        for eye in (x - 8, x + 8):
            draw.ellipse([eye - 3, EYES - 2, eye + 3, EYES + 2], "#140c08")
    faces = [Face(x / 256, 60 / 192, 40 / 256) for x in PEOPLE if found]
    return Analysis(np.asarray(image.convert("L" if grey else "RGB").convert("RGB")), 256, faces=faces)


def lab_of(analysis, colors):
    return color.rgb2lab(np.moveaxis(recolored(analysis, colors), 0, 2))


def turn(one, other):
    return abs(np.angle(complex(*one[1:]) / complex(*other[1:]), deg=True))


@pytest.mark.parametrize("name", AFTER_PAINTINGS)
def test_each_person_keeps_their_complexion_and_their_arms_go_with_it(name):
    own, new = (lab_of(couple(), each) for each in (Colors(), cgp.Style.load(name).colors))
    for x in PEOPLE:
        for y in (CHEEKS, ARMS):
            assert abs(new[y, x, 0] - own[y, x, 0]) < 7
            assert turn(new[y, x], own[y, x]) < 15
        assert np.ptp(new[[CHEEKS, EYES], x + 8, 0]) > 0.85 * np.ptp(own[[CHEEKS, EYES], x + 8, 0])


@pytest.mark.parametrize("name", AFTER_PAINTINGS)
def test_the_wall_has_no_halo_around_a_head(name):
    new = lab_of(couple(), cgp.Style.load(name).colors)
    for x in PEOPLE:
        assert np.linalg.norm(new[60, x + 24] - new[60, 250]) < 5


def painted(style, analysis):
    return render(style.easel(analysis), style.program)


@pytest.mark.parametrize("name", ["night", "storm", "straw"])
def test_faces_in_a_grey_photo_keep_their_lightness_and_are_warm(name):
    own, new = (lab_of(couple(grey=True), each) for each in (Colors(), cgp.Style.load(name).colors))
    for x in PEOPLE:
        assert abs(new[CHEEKS, x, 0] - own[CHEEKS, x, 0]) < 7
        assert turn(new[CHEEKS, x], (0, 1, 1)) < 25


@pytest.mark.parametrize("name", ["night", "storm", "straw"])
def test_a_painted_face_stays_near_that_of_plain_oil(name):
    oil, analysis = cgp.Style.load("oil"), Analysis(data.astronaut(), 384)
    plain, new = (
        color.rgb2lab(np.asarray(painted(each, analysis)))[75:105, 152:185].mean(axis=(0, 1))
        for each in (oil, dataclasses.replace(oil, colors=cgp.Style.load(name).colors))
    )
    assert abs(new[0] - plain[0]) < 7
    assert turn(new, plain) < 15


def test_a_face_that_was_missed_stays_warm_and_fur_is_no_skin():
    new = lab_of(Analysis(data.astronaut(), 256, faces=()), cgp.Style.load("night").colors)
    assert turn(new[50:70, 102:122].mean(axis=(0, 1)), (0, 1, 1.5)) < 25
    assert skin_colored(Analysis(data.chelsea(), 256, faces=())).max() < 0.1


@pytest.mark.parametrize("palette", PALETTES)
def test_under_a_palette_dark_stays_dark_and_light_light_with_their_eyes(palette):
    new = lab_of(couple(), Colors(read_palette(palette)))
    dark, light = new[CHEEKS, PEOPLE, 0]
    assert dark < 42 < 70 < light
    assert (new[CHEEKS, PEOPLE, 0] - new[EYES, np.add(PEOPLE, 8), 0]).min() > 12
    assert new[CHEEKS, PEOPLE, 1].min() > 0


@functools.cache
def landscape():
    rows = np.linspace(0, 1, 80)[:, None, None]
    sky = np.broadcast_to((1 - rows) * [90, 140, 205] + rows * [175, 200, 225], (80, 200, 3))
    land = np.asarray(Image.fromarray(data.coffee()[:, :, [1, 0, 2]]).resize((200, 70)))
    return Analysis(np.vstack([sky, 0.6 * land]).astype(np.uint8), 200, faces=())


def test_a_sky_ends_at_the_skyline_and_a_table_has_none():
    sky = sky_of(landscape())
    assert sky[:78].min() > 0.9
    assert sky[82:].max() < 0.1
    assert not sky_of(Analysis(data.coffee(), 200)).any()


@pytest.mark.parametrize("name", [*AFTER_PAINTINGS, PALETTES[0]])
def test_a_sky_is_neither_green_nor_muddy(name):
    colors = Colors(read_palette(name)) if "," in name else cgp.Style.load(name).colors
    lightness, a, b = np.moveaxis(lab_of(landscape(), colors)[:78], 2, 0)
    assert not ((a < -5) & (b > 0)).any()
    assert ((b > 10) & (lightness + np.hypot(a, b) < 70)).mean() < 0.02


def test_strength_goes_from_the_photos_colours_to_the_styles():
    night = cgp.Style.load("night").changed(size=64, strokes=200)
    none, half, whole = (
        np.asarray(night.changed(color_strength=each).paint(photo())) for each in (0, 0.5, 1)
    )
    assert np.array_equal(none, dataclasses.replace(night, colors=Colors()).paint(photo()))
    assert np.array_equal(whole, night.paint(photo()))
    first, middle, last = (each.mean(axis=(0, 1)) for each in (none, half, whole))
    assert np.linalg.norm(middle - (first + last) / 2) < 0.2 * np.linalg.norm(last - first)


def test_strengths_do_not_share_what_is_cached():
    night, analysis = cgp.Style.load("night").changed(size=64, strokes=200), Analysis(photo(), 64)
    painted(night, analysis)
    weaker = night.changed(color_strength=0.4)
    assert painted(weaker, analysis) == weaker.paint(photo())


@pytest.mark.usefixtures("small_galleries")
def test_paint_stores_the_strength_or_says_that_it_does_nothing(tmp_path):
    Image.fromarray(photo()).save(path := tmp_path / "photo.png")
    quick = [path, "--size", 32, "--strokes", 40, "--generations", 0, "--output-size", 32]
    quick += ["--color-strength", 0.5, "-o", tmp_path / "run"]
    assert "keeps its own colours" in refusal("paint", *quick)
    assert "keeps its own colours" in refusal("paint", *quick, "--like", path, "--keep-colors")
    assert "with a palette" in refusal("paint", *quick, "--palette", "navy,ivory")
    command("paint", *quick, "--color-target", path)
    assert cgp.Style.load(tmp_path / "run/style.json").settings.color_strength == 0.5


def test_the_style_that_a_stored_run_refines_is_at_full_strength():
    style = cgp.Style.load("night")
    start = json.loads(json.dumps(style.document()))
    del start["settings"]["color_strength"], start["settings"]["mix_paints"]
    migrated = from_version_2({"kind": "paint", "options": {"start": start}})["options"]["start"]
    assert cgp.Style.from_document(migrated, "start") == style.changed(mix_paints=0)
