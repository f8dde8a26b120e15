"""A small face, which a painting at one scale loses."""

import functools
import platform

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import data
from support import photo, python

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.layout.sites import LINE, site_pixels
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.faces import Face
from deap_cgp_npr.painting.photo.tones import darkness
from deap_cgp_npr.painting.planning.vocabulary import from_formulas

MEDIA = ["oil", "pastel", "pointillist", "watercolor", "pencil", "charcoal", "ink"]
SIDE, FACE = 1100, np.s_[88:160, 192:260]
FACES = [Face(225 / SIDE, 117 / 280, 96 / SIDE)]


@functools.cache
def scene():
    picture = Image.fromarray(photo(SIDE, 280))
    picture.paste(Image.fromarray(data.astronaut()))
    return np.asarray(picture)


@functools.cache
def analysis(size, has_face):
    return Analysis(scene(), size, None, FACES * has_face)


def painted(name, has_face=True, formulas=None):
    style = cgp.Style.load(name)
    style = style.changed(strokes=style.settings.strokes // 2)
    easel = style.easel(analysis(style.settings.size, has_face))
    program = from_formulas(formulas, style.language) if formulas else style.program
    return np.asarray(render(easel, program, SIDE))


def grey(pixels):
    return pixels.mean(axis=2)


def likeness(picture):
    """Return how well the features, and not the broad tones, agree with the photo's."""
    pair = (grey(each) for each in (picture, scene()))
    features = [(ndimage.gaussian_filter(each, 1) - ndimage.gaussian_filter(each, 5))[FACE] for each in pair]
    return np.corrcoef(np.reshape(features, (2, -1)))[0, 1]


@pytest.mark.parametrize("name", [*MEDIA, "swirls"])
def test_a_small_face_keeps_its_features_and_is_still_painted(name):
    picture = painted(name)
    assert likeness(picture) > max(0.75, likeness(painted(name, False)) + 0.1)
    assert np.abs(grey(picture) - grey(scene()))[FACE].mean() > 5


@pytest.mark.parametrize("name", ["oil", "watercolor", "ink"])
def test_the_loosest_manner_does_not_undo_a_face(name):
    loose = ["detail_laid = -1", "body_laid = -1", "detail_length = 1", "detail_width = 1", "scatter = 1"]
    loose += ["touch_laid = 1", "touch_length = 1", "touch_width = 1", "touch_tone = 1", "line_laid = 1"]
    assert likeness(painted(name, formulas=loose)) > 0.65


def test_no_line_begins_on_a_face():
    easel = cgp.Style.load("outlines").easel(analysis(384, True))
    lines = np.hstack([sites for layer, sites in easel.layout.groups if layer == LINE])
    assert lines.shape[1] > 100
    assert easel.analysis.skin[site_pixels(lines, easel.analysis)].max() < 0.9


def test_watercolor_leaves_no_bare_paper_on_a_cheek_and_no_seam_around_a_head():
    assert painted("watercolor")[120:135, 195:212].min(axis=2).max() < 235
    wall = np.full((280, SIDE, 3), 190, np.uint8)
    style = cgp.Style.load("watercolor").changed(surface="none")
    washed = grey(np.asarray(style.paint(wall, SIDE, faces="677,89,96,96;792,84,66,66")))[40:-40, 620:930]
    # The straight edges of a close-up would show as dark lines down a column.
    assert np.abs(np.diff(ndimage.median_filter(washed, (41, 1)), 2))[20:-20].max() < 19


def test_a_dark_complexion_is_drawn_darker_and_keeps_its_eyes():
    tones = []
    for gain in (1, 0.4):
        pixels = data.astronaut().astype(float)
        pixels[60:190, 170:280] *= gain
        dark = darkness(Analysis(pixels.astype(np.uint8), 256, None, [Face(0.44, 0.23, 0.19)]))
        tones.append((dark[120:135, 195:212].mean(), dark[97:106, 198:210].max()))
    (fair, _), (dusky, eye) = tones
    assert fair + 0.1 < dusky < eye - 0.3


@pytest.mark.parametrize("name", MEDIA)
def test_a_mask_makes_the_marks_smaller_in_every_medium(name):
    style, mask = cgp.Style.load(name).changed(size=192, strokes=1500, finish=0), Image.new("L", (60, 44))
    ImageDraw.Draw(mask).ellipse((15, 5, 45, 39), fill=255)
    sizes = []
    for each in (None, mask):
        marks = (plan := style.easel(photo(300, 220), mask=each, faces="none").plan(style.program)[1]).table
        x, y, _, _, length = marks[:5, : plan.count]
        sizes.append(length[np.hypot(x - 0.5, y - 0.5) < 0.18])
    without, within = ((each < np.median(sizes[0])).sum() for each in sizes)
    assert within > 1.4 * without


@pytest.mark.parametrize("name", ["oil", "watercolor", "pencil"])
def test_faces_give_the_same_bits_on_any_threads(name):
    style, pictures = cgp.Style.load(name).changed(size=128, strokes=600), []
    for threads in (1, 3):
        cgp.set_threads(threads)
        pictures.append(
            style.paint(photo(200, 150), 200, faces="20,20,25,25;40,25,20,20;190,140,16,16").tobytes()
        )
    assert pictures[0] == pictures[1]


@pytest.mark.parametrize("name", ["oil", "watercolor", "ink"])
@pytest.mark.parametrize("faces", ["0,0,1,1", "-30,-20,120,88", "10,10,2,40;10,10,3,40", "58,42,3,3"])
def test_any_box_paints(name, faces):
    picture = cgp.Style.load(name).changed(size=40, strokes=100).paint(photo(), faces=faces)
    assert np.ptp(np.asarray(picture)) > 50


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names that processor's instructions")
def test_a_face_gets_the_same_strokes_with_other_vector_instructions(tmp_path):
    script = "import sys, deap_cgp_npr as cgp; from skimage import data\n"
    script += "cgp.Style.load('pointillist').paint(data.astronaut()).save(sys.argv[1])"
    python("-c", script, tmp_path / "plain.png", NPY_DISABLE_CPU_FEATURES="X86_V3")
    here = cgp.Style.load("pointillist").paint(data.astronaut())
    assert np.abs(np.asarray(here, int) - cgp.read_image(tmp_path / "plain.png")).mean() < 0.01
