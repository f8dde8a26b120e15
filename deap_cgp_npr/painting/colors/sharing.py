"""Sharing a photo out among a palette's paints, so that each has a part and light and dark keep their order.

spread the photo over the paints' range of lightness and hue
mix each colour from the paints nearest in hue, in the shares that give its lightness
favour any paint that is left out, and mix again
match skin and sky as nearly as the paints can, with no favour
"""

import functools
from collections.abc import Callable

import numpy as np
from scipy import ndimage

from ...imaging.oklab import from_oklab, levels, to_oklab
from ..photo.analysis import Analysis
from ..photo.fields import Field
from .clusters import spread_ratio
from .complexion import by_owner, complexions, hues_of
from .mixing import FLESH, FOR_FLESH, FOR_SKY, matched
from .subjects import subjects_of

# The most that the spread of the photo's hues is multiplied by, to meet the paints'.
_STRETCH = 1.5
# A paint joins a mixture that is about this near it in Oklab's lightness, and in hue.
_NEARNESS = np.array([0.16, 0.075, 0.075])[:, None, None]
# Each paint should have this part of an equal share, but none is favoured by more than this logarithm.
_LEAST_PART, _MOST_FAVOR = 0.4, 5
# The lightnesses of the darkest and the lightest that a face holds.
_FACE_RANGE = 0.12, 0.95
# Mixtures are duller than skin, so a complexion goes this share of the way to a warm one.
_WARMED = 0.7
# For the same reason a sky's hue is multiplied by this.
_BLUER = 2
_ROUNDS, _SAMPLES = 6, 1500


def _through_table(lab: Field, cells: tuple[int, ...], convert: Callable[[Field], Field]) -> Field:
    """Return about what `convert` makes of `(3, n)` colours, from a grid of so many cells over them."""
    low, counts = lab.min(axis=1, keepdims=True), np.array(cells)[:, None] - 1
    step = (np.ptp(lab, axis=1, keepdims=True) + 1e-6) / counts
    table = convert(low + step * np.indices(cells).reshape(3, -1)).reshape(3, *cells)
    places = (lab - low) / step
    return np.array([ndimage.map_coordinates(each, places, order=1, mode="nearest") for each in table])


def _grey(lightness: Field) -> Field:
    """Return the level of the grey that is as light, in which paints mix about evenly."""
    return from_oklab(np.outer([1, 0, 0], lightness))[1]


def _shares(lab: Field, paints: Field, favors: Field) -> Field:
    """Return a row for each of the Oklab paints: its share in each of the `(3, n)` colours."""
    liking = favors[:, None] - np.square((lab[:, None] - paints[:, :, None]) / _NEARNESS).sum(axis=0) / 2
    tones, wanted = _grey(paints[0])[:, None], _grey(lab[0])
    # Bisect for how much the lighter paints must be preferred.
    lean = np.zeros(lab.shape[1])
    for step in 64 * 0.5 ** np.arange(11):
        odds = liking + lean * tones
        shares = np.exp(odds - odds.max(axis=0))
        shares /= shares.sum(axis=0)
        lean += np.where((shares * tones).sum(axis=0) < wanted, step, -step)
    return shares


def _spread_over(lab: Field, paints: Field) -> Field:
    """Spread `(3, n)` colours over the paints' range of lightness, and of hue as far as they have hues."""
    shares = np.linspace(0.02, 0.98, 9)
    old = np.quantile(lab[0], shares) + 1e-6 * shares
    even = 0.65 * (old - old[0]) / (old[-1] - old[0]) + 0.35 * np.linspace(0, 1, len(old))
    lightness = np.interp(lab[0], old, paints[0].min() + np.ptp(paints[0]) * even)
    stretch = min(_STRETCH, 1.3 * spread_ratio(paints, lab))
    middle = 0.5 * (paints[1:].mean(axis=1) - stretch * lab[1:].mean(axis=1))
    return np.vstack([lightness, lab[1:] * stretch + middle[:, None]])


def _shared_out(lab: Field, paints: Field) -> Field:
    """Return the levels of the mixtures for `(3, n)` Oklab colours, given the paints' levels."""
    goal, favors = to_oklab(paints), np.zeros(paints.shape[1])
    some = lab[:, np.linspace(0, lab.shape[1] - 1, _SAMPLES).astype(int)]
    for _ in range(_ROUNDS):
        parts = _shares(some, goal, favors).mean(axis=1) * len(favors)
        favors = (favors + 1.3 * np.log(_LEAST_PART / (parts + 1e-9))).clip(0, _MOST_FAVOR)
    return _through_table(
        lab, (20, 12, 12), lambda each: np.einsum("ij,jk", paints, _shares(each, goal, favors))
    )


def _matched(paints: Field, weights: tuple[float, float, float], lab: Field) -> Field:
    return matched(from_oklab(lab), paints, weights)


def _flesh(analysis: Analysis, lab: Field, darkest: float, lightest: float) -> Field:
    """Return the Oklab that people should have where the paints go no darker or lighter than that."""
    own = complexions(analysis, lab)
    # A complexion stays as it is, but for the room that its shadows and its lights need.
    within = np.interp(own[0], _FACE_RANGE, (darkest, lightest))
    middle = (own[0] + within) / 2
    middle = middle.clip(0.78 * darkest + 0.22 * lightest, 0.15 * darkest + 0.85 * lightest)
    lack = _WARMED * (complex(*FLESH) * (middle + 0.1) - hues_of(own))
    shifts = by_owner(analysis, np.array([middle - own[0], lack.real, lack.imag]))
    return lab + shifts


def within_paints(analysis: Analysis, lab: Field, names: tuple[str, ...]) -> Field:
    """Return the sRGB of mixtures of the named paints, for the photo in the Oklab colours `lab`."""
    paints, (skin, figure, sky) = levels(names), subjects_of(analysis)
    goal = to_oklab(paints)
    spread = _spread_over(lab.reshape(3, -1), goal).reshape(lab.shape)
    hues = lab[1:] * (1 + (_BLUER - 1) * sky)
    if analysis.faces:
        flesh = _flesh(analysis, lab, goal[0].min(), goal[0].max())
        spread[0] += (flesh[0] - spread[0]) * figure
        hues += (flesh[1:] - hues) * skin
    rgb = _shared_out(spread.reshape(3, -1), paints).reshape(lab.shape)
    true = np.array([spread[0], *hues])
    for share, weights in (sky, FOR_SKY), (np.maximum(skin, figure), FOR_FLESH):
        if (where := share > 0.01).any():
            near = _through_table(true[:, where], (12, 6, 6), functools.partial(_matched, paints, weights))
            rgb[:, where] += (near - rgb[:, where]) * share[where]
    return rgb
