import functools

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data
from support import genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.subject import read_mask


def oval(size, box):
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).ellipse(box, fill=255)
    return mask


@functools.cache
def analysis(size):
    return Analysis(cgp.read_image(data.astronaut()), size)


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
