"""A palette in each medium."""

import functools

import numpy as np
import pytest
from skimage import color, data

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.oklab import levels
from deap_cgp_npr.painting.colors.mixing import stock_of
from deap_cgp_npr.painting.colors.palettes import read_palette

PAINTS = read_palette("navy,sienna,ivory,olive,crimson")
MEDIA = ["oil", "watercolor", "pastel", "pointillist", "pencil", "charcoal", "ink"]


@functools.cache
def hues(medium):
    """Return the CIELAB hue of each pixel of the coffee that has one, and NaN for the rest."""
    style = cgp.Style.load(medium).changed(size=192, palette=PAINTS)
    _, a, b = np.moveaxis(color.rgb2lab(np.asarray(style.paint(data.coffee(), 400))), 2, 0)
    return np.where(np.hypot(a, b) > 10, np.degrees(np.arctan2(b, a)) % 360, np.nan)


@pytest.mark.parametrize("medium", MEDIA)
@pytest.mark.parametrize(("paint", "hue"), [("navy", 300), ("crimson", 22), ("sienna", 52), ("olive", 95)])
def test_every_paint_is_used(medium, paint, hue):
    assert (np.abs(hues(medium) - hue) < 15).mean() > 0.005


@pytest.mark.parametrize("medium", MEDIA)
def test_no_green_or_teal_comes_of_paints_that_have_none(medium):
    assert ((hues(medium) > 120) & (hues(medium) < 270)).mean() < 0.002


def test_steps_are_mixed_only_between_paints_that_are_far_apart():
    assert stock_of(("#404040", "#606060")).shape == (3, 2)
    steps = np.sort(stock_of(("#000000", "#ffffff"))[0])
    assert np.diff(steps).max() < 0.2
    assert np.array_equal(stock_of(PAINTS)[:, :5], levels(PAINTS))


def test_without_mix_paints_strokes_keep_near_the_paints():
    style = cgp.Style.load("oil").changed(size=96, palette="black,white", relief=0)
    mixed, pure = (np.asarray(style.changed(mix_paints=each).paint(data.coffee(), 400)) for each in (1, 0))
    assert (np.abs(mixed - 127.5) < 64).mean() > 2 * (np.abs(pure - 127.5) < 64).mean()
