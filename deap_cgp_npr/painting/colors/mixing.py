"""Which two of a palette's paints best mix a colour, and which pigments a photo needs."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...imaging.oklab import from_oklab, levels
from ...language.builtin import Value
from ...language.painting import mix
from ..photo.fields import Field
from ..settings.declarations import hex_color
from .clusters import group_sums, outlier
from .grading import Color, luminance

CUBE_CELLS = 32
_OPPONENTS = ((0.25, 0.67, 0.08), (0.92, -1.44, 0.52), (0.34, 1.04, -1.38))
# Added to a colour before its hue is taken, since near black that is mostly noise.
VEIL = 0.1
_SHARES = np.linspace(0, 1, 13)
# Two paints that are far apart, in lightness and above all in hue, make a harsh mixture.
_HARSHNESS = [[0.3], [0.6], [0.6]]
# Where black to white is 1, paints are far apart from this on, and a stroke of the wrong one is a blot.
FAR = 0.28
# A palette with such a gap gets mixtures for what is this far from every paint, and for flesh sooner.
_GAP, _FLESH_GAP = 0.15, 0.1
# Those mixtures are this far apart, so that strokes of neighbouring ones do not look like camouflage.
_STEP, _MOST_STOCK = 0.1, 96
# Among so many, a paint is mixed with only its nearest and a good pair will do, which keeps the search short.
_PARTNERS, _SLACK = 7, 0.3
# The redness and yellowness of flesh, as shares of its lightness in Oklab.
FLESH = 0.06, 0.06
# What lightness, redness and yellowness count for in matching flesh and sky. Neither may come out green.
FOR_FLESH, FOR_SKY = (5, 4, 0.8), (5, 1, 2.5)
_MATCHING_STEPS = 120
# A pigment is this much purer than the hues that it stands for, and has at least this level in a channel.
_PURITY, _LEAST_LEVEL = 1.25, 0.08


def opponents(rgb: Color) -> list[Value]:
    """Return lightness, redness and yellowness, in about CIELAB's proportions."""
    return [red * rgb[0] + green * rgb[1] + blue * rgb[2] for red, green, blue in _OPPONENTS]


def at_its_lightest(rgb: Color) -> list[Value]:
    most = np.maximum(np.maximum(rgb[0], rgb[1]), rgb[2])
    return [(level + VEIL) / (most + VEIL) for level in rgb]


def _gaps(paints: Field) -> Field:
    return np.linalg.norm(_seen(paints[:, None] - paints[:, :, None]), axis=0)


def _pairs(paints: Field, partners: int) -> tuple[NDArray[np.intp], ...]:
    is_near = _gaps(paints).argsort(axis=1, kind="stable").argsort(axis=1) <= partners
    return np.nonzero(np.triu(is_near | is_near.T, 1))


def nearest_mixtures(
    rgb: Field, paints: Field, partners: int, slack: float, harshness: float = 1
) -> tuple[Field, Field, Field]:
    """Return, for `(3, n)` colours, the two paints that best mix each, and the share of the second.

    A paint is tried with only so many `partners`, the nearest. A mixture may be worse than the best by the
    share `slack`. `harshness` multiplies what counts against a mixture of paints that are far apart.
    """
    one, other = (paints[:, np.repeat(each, len(_SHARES))] for each in _pairs(paints, partners))
    shares = np.resize(_SHARES, one.shape[1])
    apart = harshness * np.linalg.norm(np.array(opponents(other - one)) * _HARSHNESS, axis=0)
    mixtures = np.vstack([opponents(mix(one, other, shares)), apart * np.sqrt(shares * (1 - shares))])
    # At a paint itself every pair ties, and the nearest partner must win.
    mixtures[3] += 0.02 * apart
    best = KDTree(mixtures.T).query(np.vstack([opponents(rgb), 0 * rgb[0]]).T, eps=slack)[1]
    return one[:, best], other[:, best], shares[best]


def matched(rgb: Field, paints: Field, weights: tuple[float, float, float]) -> Field:
    """Return, for `(3, n)` colours, the nearest that any mixture of the paints can give, by `opponents`."""
    known, wanted = (np.array(opponents(each)) * np.c_[[*weights]] for each in (paints, rgb))
    shares, each = np.full((paints.shape[1], rgb.shape[1]), 1 / paints.shape[1]), np.arange(rgb.shape[1])
    lack = wanted - known.mean(axis=1, keepdims=True)
    # Pairwise Frank-Wolfe: trade some of the least useful paint in the mixture for the most useful.
    for _ in range(_MATCHING_STEPS):
        use = np.einsum("ij,ik->jk", known, lack)
        best, worst = use.argmax(axis=0), np.where(shares > 0, use, np.inf).argmin(axis=0)
        way = known[:, best] - known[:, worst]
        step = np.minimum(
            (way * lack).sum(axis=0) / (np.square(way).sum(axis=0) + 1e-12), shares[worst, each]
        )
        shares[best, each] += step
        shares[worst, each] -= step
        lack -= step * way
    return np.einsum("ij,jk->ik", paints, shares)


@functools.lru_cache(maxsize=4)
def stock_of(paints: tuple[str, ...]) -> Field:
    """Return `(3, n)` levels: the paints, and the steps that a painter would mix where they are far apart."""
    stock = pure = levels(paints)
    # If short steps lead from any paint to any other, there is no gap.
    if np.linalg.matrix_power(_gaps(pure) < FAR, len(paints)).all():
        return pure
    one, other = (pure[:, each, None] for each in np.triu_indices(len(paints), 1))
    # Neighbours first, since theirs are the cleanest mixtures.
    order = np.argsort(np.linalg.norm(_seen(one - other), axis=0)[:, 0], kind="stable")
    steps = mix(one, other, _SHARES)[:, order].reshape(3, -1)
    lightest = pure[:, luminance(pure).argmax(), None, None]
    tints = mix(mix(one, other, _SHARES[3:-1:3])[:, order].reshape(3, -1, 1), lightest, _SHARES[2:-1:2])
    flesh = matched(from_oklab(np.outer([1, *FLESH], np.linspace(0.2, 0.9, 15))), pure, FOR_FLESH)
    for colors, from_pure in (flesh, _FLESH_GAP), (steps, _GAP), (tints.reshape(3, -1), _GAP):
        colors = colors[:, KDTree(_seen(pure).T).query(_seen(colors).T)[0] > from_pure]
        colors = colors[:, KDTree(_seen(stock).T).query(_seen(colors).T)[0] > _STEP]
        while colors.size and stock.shape[1] < _MOST_STOCK:
            stock = np.hstack([stock, colors[:, :1]])
            colors = colors[:, np.linalg.norm(_seen(colors - colors[:, :1]), axis=0) > _STEP]
    return stock


def _seen(rgb: Field) -> Field:
    """Return coordinates in which hue counts for less than lightness."""
    lightness, *hues = opponents(rgb)
    return np.array([lightness, *(0.6 * each for each in hues)])


@functools.lru_cache(maxsize=4)
def pairs_table(paints: tuple[str, ...], premixed: bool = False) -> NDArray[np.float32]:
    """Return six rows, the levels of two paints, for each cell of the colour cube; or no cells.

    With `premixed`, the paints are their whole stock.
    """
    if not paints:
        return np.zeros((6, 0), np.float32)
    cells = np.indices((CUBE_CELLS,) * 3).reshape(3, -1) / (CUBE_CELLS - 1)
    search = (stock_of(paints), _PARTNERS, _SLACK) if premixed else (levels(paints), len(paints), 0)
    return np.ascontiguousarray(np.vstack(nearest_mixtures(cells, *search)[:2]), np.float32)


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
