"""Which two of a palette's paints best mix a colour, and which pigments a photo needs."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...imaging.oklab import levels
from ...language.builtin import Value
from ...language.painting import mix
from ..photo.fields import Field
from ..settings.declarations import hex_color
from .clusters import group_sums, outlier
from .grading import Color

CUBE_CELLS = 32
_OPPONENTS = ((0.25, 0.67, 0.08), (0.92, -1.44, 0.52), (0.34, 1.04, -1.38))
# Added to a colour before its hue is taken, since near black that is mostly noise.
VEIL = 0.1
_SHARES = np.linspace(0, 1, 13)
# Two paints that are far apart, in lightness and above all in hue, make a harsh mixture.
_HARSHNESS = [[0.3], [0.6], [0.6]]
# A pigment is this much purer than the hues that it stands for, and has at least this level in a channel.
_PURITY, _LEAST_LEVEL = 1.25, 0.08


def opponents(rgb: Color) -> list[Value]:
    """Return lightness, redness and yellowness, in about CIELAB's proportions."""
    return [red * rgb[0] + green * rgb[1] + blue * rgb[2] for red, green, blue in _OPPONENTS]


def at_its_lightest(rgb: Color) -> list[Value]:
    most = np.maximum(np.maximum(rgb[0], rgb[1]), rgb[2])
    return [(level + VEIL) / (most + VEIL) for level in rgb]


def nearest_mixtures(rgb: Field, paints: Field, hue_weight: float = 1.0) -> tuple[Field, Field, Field]:
    """Return, for `(3, n)` colours, the two paints that best mix each, and the share of the second."""
    axes = np.array([[1], [hue_weight], [hue_weight]])
    one, other = (paints[:, np.repeat(each, len(_SHARES))] for each in np.triu_indices(paints.shape[1], 1))
    shares = np.resize(_SHARES, one.shape[1])
    apart = np.linalg.norm(np.array(opponents(other - one)) * _HARSHNESS, axis=0)
    mixtures = np.vstack([opponents(mix(one, other, shares)) * axes, apart * np.sqrt(shares * (1 - shares))])
    # At a paint itself every pair ties, and the nearest partner must win.
    mixtures[3] += 0.02 * apart
    best = KDTree(mixtures.T).query(np.vstack([opponents(rgb) * axes, 0 * rgb[0]]).T)[1]
    return one[:, best], other[:, best], shares[best]


@functools.lru_cache(maxsize=4)
def pairs_table(paints: tuple[str, ...]) -> NDArray[np.float32]:
    """Return six rows, the levels of two paints, for each cell of the colour cube; or no cells."""
    if not paints:
        return np.zeros((6, 0), np.float32)
    cells = np.indices((CUBE_CELLS,) * 3).reshape(3, -1) / (CUBE_CELLS - 1)
    return np.ascontiguousarray(np.vstack(nearest_mixtures(cells, levels(paints))[:2]), np.float32)


def pigments(rgb: Field, weights: Field, count: int) -> tuple[str, ...]:
    """Return paints, each at its lightest, that lie around a picture's hues and so can mix them all."""
    step = max(1, rgb[0].size // 6000)
    hues, weights = np.array(at_its_lightest(rgb.reshape(3, -1)[:, ::step])), weights.ravel()[::step]
    centers = np.ones((3, 1))
    for _ in range(count - 1):
        centers = np.column_stack([centers, outlier(hues, centers, 0.995, weights**0.3)[0]])
    for _ in range(2):
        sums, total = group_sums(hues, centers, weights)
        centers = (sums + 1e-9 * centers) / (total + 1e-9)
    paints = centers.T
    purer = (1 + _PURITY * (paints / paints.max(axis=1, keepdims=True) - 1)).clip(_LEAST_LEVEL, 1)
    return tuple(hex_color(each) for each in np.rint(255 * purer).astype(int).tolist())
