import functools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.settings.declarations import Settings
from deap_cgp_npr.painting.settings.preset import preset_names, read_preset
from deap_cgp_npr.painting.styles.catalog import about, style_names

LOOKS = Path(__file__).with_name("looks")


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


@pytest.mark.parametrize("box", [(10, 20, 120, 190), (120, 300, 230, 410), (350, 100, 480, 260)])
def test_a_mask_lowers_the_error_inside_it_by_a_quarter(box):
    style, portrait, mask = cgp.Style.load("oil"), data.astronaut(), oval((512, 512), box)
    without, within = (
        np.abs(np.asarray(each, int) - portrait)[np.asarray(mask) > 0].mean()
        for each in (painted_portrait("oil"), style.paint(portrait, 512, mask=mask))
    )
    assert within <= 0.75 * without


def look(name):
    """Return the whole painting, small, beside a piece of it at full size."""
    painting = painted_portrait(name)
    return np.hstack([painting.reduce(16), painting.crop((200, 90, 232, 122))])


@pytest.mark.parametrize("name", style_names())
def test_each_bundled_style_keeps_its_look(name):
    """After a change that is meant, run this file as a script."""
    # Recolouring sorts sums that processors round differently. Another seed would differ by over 5.
    most = 1.5 if cgp.Style.load(name).colors.samples else 0.1
    assert np.abs(look(name) - cgp.read_image(LOOKS / f"{name}.png").astype(int)).mean() < most


if __name__ == "__main__":
    for name in style_names():
        Image.fromarray(look(name)).save(LOOKS / f"{name}.png", optimize=True)
