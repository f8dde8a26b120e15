import functools

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data
from support import genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.subject import read_mask
from deap_cgp_npr.painting.settings.declarations import Settings
from deap_cgp_npr.painting.settings.preset import preset_names, read_preset
from deap_cgp_npr.painting.styles.catalog import about, style_names


def oval(size, box):
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).ellipse(box, fill=255)
    return mask


@functools.cache
def analysis(size):
    return Analysis(cgp.read_image(data.astronaut()), size)


@functools.cache
def painted_portrait(name):
    style = cgp.Style.load(name)
    return render(style.easel(analysis(style.settings.size)), style.program, 512)


@pytest.mark.parametrize("preset", preset_names())
def test_each_preset_ships_a_style_in_its_own_medium(preset):
    style, portrait = cgp.Style.load(preset), data.astronaut()
    assert style.settings == Settings(**read_preset(preset)["settings"])
    painting = painted_portrait(preset)
    greys = [
        np.asarray(image.convert("L").reduce(8)).ravel() for image in (painting, Image.fromarray(portrait))
    ]
    assert np.corrcoef(greys)[0, 1] > 0.75
    assert (np.ptp(np.asarray(painting), axis=2).max() < 40) == (preset in ("ink", "pencil", "charcoal"))


@pytest.mark.parametrize("name", sorted(set(style_names()) - set(preset_names())))
def test_each_evolved_style_keeps_a_portrait_and_is_not_plain(name):
    portrait = data.astronaut()
    painting, plain = map(painted_portrait, (name, "oil"))
    greys = [
        np.asarray(image.convert("L").reduce(8)).ravel() for image in (painting, Image.fromarray(portrait))
    ]
    assert np.corrcoef(greys)[0, 1] > 0.85
    assert np.abs(np.asarray(painting, int) - plain).mean() > 8
    assert about(name).endswith(".")


@pytest.mark.parametrize("box", [(160, 50, 290, 200), (120, 300, 230, 410), (350, 100, 480, 260)])
def test_a_mask_lowers_the_error_inside_it_by_a_quarter(box):
    style, portrait, mask = cgp.Style.load("oil"), data.astronaut(), oval((512, 512), box)
    without, within = (
        np.abs(np.asarray(each, int) - portrait)[np.asarray(mask) > 0].mean()
        for each in (painted_portrait("oil"), style.paint(portrait, 512, mask=mask))
    )
    assert within <= 0.75 * without


def test_focus_is_a_terminal_and_weighs_the_errors():
    mask = oval((60, 44), (10, 10, 30, 30))
    painter = cgp.Painter(photo(), "thesis", 60, coverage=1, focus=1, mask=mask, weights={"color": 1})
    (genome,) = genomes(painter.grid, 1)
    genome[-3:] = [painter.grid.pset.arguments.index("focus")] * 3
    picture = np.asarray(painter.render(genome), int)
    assert (picture[:, :, 0] == mask).mean() > 0.99
    errors = np.abs(picture - photo()).mean(axis=2) / 255
    assert painter(genome)[-1] == pytest.approx(np.average(errors, weights=1 + 3 * (np.asarray(mask) > 0)))


def test_the_estimate_finds_a_lone_subject():
    pixels = np.full((90, 120, 3), 200, np.uint8)
    pixels[45:75, 65:95] = photo(30, 30)
    focus = cgp.Painter(pixels, size=120, strokes=10)._easel.terminals.focus
    assert focus[45:75, 65:95].mean() > 1.5 * focus[45:75, 25:55].mean()


def test_masks_read_alike_however_they_are_saved():
    mask = oval((60, 44), (10, 10, 30, 30))
    cut_out = Image.merge("LA", [Image.new("L", mask.size, 0), mask])
    for form in (
        cut_out,
        mask.convert("1"),
        mask.convert("P"),
        np.asarray(mask) > 0,
        np.asarray(mask, np.uint16) * 257,
    ):
        assert read_mask(form).tobytes() == mask.tobytes()
    with pytest.raises(cgp.InputError, match="marks nothing"):
        read_mask(np.zeros((4, 4)))
    with pytest.raises(cgp.InputError, match="focus is 0"):
        cgp.Painter(photo(), "thesis", mask=mask)


def test_a_preset_reads_as_it_was_meant_in_every_table():
    typed = {
        "weights": {"lum": "2.5"},
        "tolerances": {"sd": " 1"},
        "search": {"start": {"red": "Photo_Blue"}},
    }
    meant = {"weights": {"lum": 2.5}, "tolerances": {"sd": 1}, "search": {"start": {"red": "photo_blue"}}}
    assert read_preset(typed) == read_preset(meant)
    with pytest.raises(cgp.InputError, match="start must be"):
        read_preset({"search": {"start": 3}})
