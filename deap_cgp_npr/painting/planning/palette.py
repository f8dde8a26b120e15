"""Giving each stroke its paint from a palette: one paint with a little of another."""

import numpy as np

from ...compiling.memory import Lanes, Memory
from ...compiling.symbols import Symbol
from ...language.painting import mix, unit
from ..colors.grading import lit, luminance
from ..colors.mixing import CUBE_CELLS, FAR, VEIL, at_its_lightest, opponents
from ..layout import sites as site
from ..marks.medium import Amount, as_graded
from ..marks.shape import Mark

# How far a stroke may be from its paint, where black to white is 1.
_REACH = 0.055
# Thin paint would mix with what lies under it.
_LEAST_LOAD = 1.2
# It may be so many times further on the subject, and where it ignores the manner. A dot has this share.
_CARE_REACH, _PLAIN_REACH, _DOT_REACH = 0.7, 5, 0.4
# From this care on, which skin has, paints are mixed freely, or a face would lose its modelling.
_FACE_CARE, _FACE_REACH = 0.55, 5


def choose_paint(
    sites: Memory, first: Symbol, slot: Symbol, amounts: Memory, pairs: Memory, course: Memory
) -> None:
    """Make each mark's shift its whole colour, from a `pairs_table`. The medium adds nothing to it."""
    at, own = Lanes(slot), Lanes(first)
    dithers = amounts[Amount.DITHER] > 0
    # A wash's texels hold its paints already, as shares of its colour. Any other colour would turn their hue.
    is_mixed = np.where(dithers, 0, sites[site.HELD, own]) > 0
    planned = [course[Mark.COLOR + channel, at] for channel in range(3)]
    rgb = [unit(level + course[Mark.SHIFT + channel, at]) for channel, level in enumerate(planned)]
    rgb = as_graded(rgb, amounts)
    rgb = [lit(level, 0.5 * course[Mark.TONE + channel, at], channel) for channel, level in enumerate(rgb)]
    # A pigment gives a dot its hue, and is lightened or darkened to its tone.
    tone = luminance(rgb)
    rgb = [np.where(dithers, hue, level) for hue, level in zip(at_its_lightest(rgb), rgb, strict=True)]
    red, green, blue = ((level * (CUBE_CELLS - 1) + 0.5).astype(np.int32) for level in rgb)
    cell = (red * CUBE_CELLS + green) * CUBE_CELLS + blue
    one, other = ([pairs[row + channel, cell] for channel in range(3)] for row in (0, 3))
    wanted, between = (opponents([b - a for a, b in zip(one, each, strict=True)]) for each in (rgb, other))
    square = sum(each * each for each in between)
    share = unit(sum(a * b for a, b in zip(wanted, between, strict=True)) / square)
    # On the subject a stroke takes the nearer paint more surely, and mixes it further.
    care = sites[site.CARE, own]
    spread = np.where(dithers, 0.55 - 0.1 * care, (0.08 + 0.3 * sites[site.CALM, own]) * (1 - 0.7 * care))
    spread *= np.where(dithers, 1, np.minimum(1, FAR**2 / square))
    takes_other = share > 0.5 + spread * sites[site.CHANCE + 2, own]
    further = 1 + _CARE_REACH * care + _PLAIN_REACH * sites[site.PLAIN, own]
    further += _FACE_REACH * unit((care - _FACE_CARE) * 20)
    reach = np.where(dithers, _DOT_REACH, 1 + 0 * care) * _REACH * further / np.sqrt(square)
    share = np.where(takes_other, np.maximum(share, 1 - reach), np.minimum(share, reach))
    paint = [mix(a, b, share) for a, b in zip(one, other, strict=True)]
    for channel, (level, wash) in enumerate(zip(paint, as_graded(planned, amounts), strict=True)):
        toned = unit(level * (tone + VEIL) / luminance(paint) - VEIL)
        course[Mark.SHIFT + channel, at] = np.where(dithers, toned, np.where(is_mixed, wash, level))
        course[Mark.TONE + channel, at] = course[Mark.STREAK + channel, at] = 0 * share
    load = course[Mark.LOAD, at]
    course[Mark.LOAD, at] = np.where(sites[site.FAINT, own] != 0, load, np.maximum(load, _LEAST_LOAD))
