"""Painting from a palette: a stroke is one paint with a little of another, and neighbours mix in the eye."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...compiling.memory import Lanes
from ...compiling.target import CPU
from ...imaging.oklab import levels
from ...language.builtin import Value
from ...language.painting import mix, unit
from ..layout import sites as site
from ..marks.medium import Amount, as_graded, lit, luminance
from ..marks.shape import Mark
from ..photo.fields import Field
from ..settings.declarations import hex_color
from .clusters import group_sums, outlier

_CELLS = 32
# How far a stroke may be from its paint, where black to white is 1.
_REACH = 0.055
# Thin paint would mix with what lies under it.
_LEAST_LOAD = 1.2
_OPPONENTS = ((0.25, 0.67, 0.08), (0.92, -1.44, 0.52), (0.34, 1.04, -1.38))
# Added to a colour before its hue is taken, since near black that is mostly noise.
_VEIL = 0.1
_SHARES = np.linspace(0, 1, 13)


def _opponents(rgb: Any) -> list[Value]:
    """Return lightness, redness and yellowness, in about CIELAB's proportions."""
    return [red * rgb[0] + green * rgb[1] + blue * rgb[2] for red, green, blue in _OPPONENTS]


def _at_its_lightest(rgb: Any) -> list[Value]:
    most = np.maximum(np.maximum(rgb[0], rgb[1]), rgb[2])
    return [(level + _VEIL) / (most + _VEIL) for level in rgb]


def nearest_mixtures(rgb: Field, paints: Field, hue_weight: float = 1.0) -> tuple[Field, Field, Field]:
    """Return, for `(3, n)` colours, the two paints that best mix each, and the share of the second."""
    axes = np.array([[1], [hue_weight], [hue_weight]])
    one, other = (paints[:, np.repeat(each, len(_SHARES))] for each in np.triu_indices(paints.shape[1], 1))
    shares = np.resize(_SHARES, one.shape[1])
    # Two paints that are far apart, above all in hue, make a harsh mixture.
    apart = np.linalg.norm(np.array(_opponents(other - one)) * [[0.3], [0.6], [0.6]], axis=0)
    mixtures = np.vstack([_opponents(mix(one, other, shares)) * axes, apart * np.sqrt(shares * (1 - shares))])
    # At a paint itself every pair ties, and the nearest partner must win.
    mixtures[3] += 0.02 * apart
    best = KDTree(mixtures.T).query(np.vstack([_opponents(rgb) * axes, 0 * rgb[0]]).T)[1]
    return one[:, best], other[:, best], shares[best]


@functools.lru_cache(maxsize=4)
def pairs_table(paints: tuple[str, ...]) -> NDArray[np.float32]:
    """Return six rows, the levels of two paints, for each cell of the colour cube; or no cells."""
    if not paints:
        return np.zeros((6, 0), np.float32)
    cells = np.indices((_CELLS,) * 3).reshape(3, -1) / (_CELLS - 1)
    return np.ascontiguousarray(np.vstack(nearest_mixtures(cells, levels(paints))[:2]), np.float32)


@CPU.lanewise
def _choose(sites: Any, first: Any, slot: Any, amounts: Any, pairs: Any, course: Any) -> None:
    at = Lanes(slot)
    rgb = [unit(course[Mark.COLOR + channel, at] + course[Mark.SHIFT + channel, at]) for channel in range(3)]
    rgb = as_graded(rgb, amounts)
    rgb = [lit(level, 0.5 * course[Mark.TONE + channel, at], channel) for channel, level in enumerate(rgb)]
    # A pigment gives a dot its hue, and is lightened or darkened to its tone.
    dithers, tone = amounts[Amount.DITHER] > 0, luminance(rgb)
    rgb = [np.where(dithers, hue, level) for hue, level in zip(_at_its_lightest(rgb), rgb, strict=True)]
    red, green, blue = ((level * (_CELLS - 1) + 0.5).astype(np.int32) for level in rgb)
    cell = (red * _CELLS + green) * _CELLS + blue
    one, other = ([pairs[row + channel, cell] for channel in range(3)] for row in (0, 3))
    wanted, between = (_opponents([b - a for a, b in zip(one, each, strict=True)]) for each in (rgb, other))
    square = sum(each * each for each in between)
    share = unit(sum(a * b for a, b in zip(wanted, between, strict=True)) / square)
    # On the subject a stroke takes the nearer paint more surely, and mixes it further.
    care = sites[site.CARE, Lanes(first)]
    spread = (0.08 + 0.3 * sites[site.CALM, Lanes(first)]) * (1 - 0.7 * care)
    spread = np.where(dithers, 0.55 - 0.1 * care, spread)
    takes_other = share > 0.5 + spread * sites[site.CHANCE + 2, Lanes(first)]
    reach = (
        np.where(dithers, 0.4, 1 + 0 * care)
        * _REACH
        * (1 + 0.7 * care + 5 * sites[site.PLAIN, Lanes(first)])
        / np.sqrt(square)
    )
    share = np.where(takes_other, np.maximum(share, 1 - reach), np.minimum(share, reach))
    paint = [mix(a, b, share) for a, b in zip(one, other, strict=True)]
    for channel, level in enumerate(paint):
        toned = unit(level * (tone + _VEIL) / luminance(paint) - _VEIL)
        course[Mark.SHIFT + channel, at] = np.where(dithers, toned, level)
        course[Mark.TONE + channel, at] = course[Mark.STREAK + channel, at] = 0 * share
    course[Mark.LOAD, at] = np.where(
        sites[site.FAINT, Lanes(first)] != 0,
        course[Mark.LOAD, at],
        np.maximum(course[Mark.LOAD, at], _LEAST_LOAD),
    )


@CPU.function
def choose_paints(sites: Any, first: int, slot: int, amounts: Any, pairs: Any, course: Any) -> None:
    """If there is a `pairs_table`, make each mark's shift its paint. The medium adds nothing to it."""
    if pairs.size:
        _choose(sites, first, slot, amounts, pairs, course)


def pigments(rgb: Field, weights: Field, count: int) -> tuple[str, ...]:
    """Return paints, each at its lightest, that lie around a picture's hues and so can mix them all."""
    step = max(1, rgb[0].size // 6000)
    hues, weights = np.array(_at_its_lightest(rgb.reshape(3, -1)[:, ::step])), weights.ravel()[::step]
    centers = np.ones((3, 1))
    for _ in range(count - 1):
        centers = np.column_stack([centers, outlier(hues, centers, 0.995, weights**0.3)[0]])
    for _ in range(2):
        sums, total = group_sums(hues, centers, weights)
        centers = (sums + 1e-9 * centers) / (total + 1e-9)
    paints = centers.T
    purer = (1 + 1.25 * (paints / paints.max(axis=1, keepdims=True) - 1)).clip(0.08, 1)
    return tuple(hex_color(each) for each in np.rint(255 * purer).astype(int).tolist())
