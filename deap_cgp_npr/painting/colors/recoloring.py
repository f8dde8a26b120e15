"""Bringing a photo into a style's colours. Nothing here is searched for, so it works on every seed.

if the style has a picture's samples:
    bend the photo's lightness to theirs, and move its hues to theirs by optimal transport
    give the subject back its contrast, and skin much of its own colour
if it has paints:
    spread the photo over their range, and replace each colour with the nearest mixture of two
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ...imaging.oklab import from_oklab, levels, to_oklab
from ...language.painting import mix
from ..photo.analysis import Analysis
from ..photo.fields import Field, blur
from .mixing import nearest_mixtures
from .palettes import Colors

_SAMPLES, _ROUNDS, _CELLS = 3072, 14, 20
# Hue counts for more than its distance in Oklab, where paints differ far more in lightness.
_AXES = np.array([1.0, 2.0, 2.0])[:, None]
_LIKE_SAMPLES = 8
# The lightness curve flattens nothing and has no cliff: its slope stays between these.
_FLATTEST, _STEEPEST = 0.45, 2.5
# The most that the spread of the photo's hues is multiplied by, to meet a picture's or a palette's.
_STRETCH_TO_SAMPLES, _STRETCH_TO_PAINTS = 2.5, 1.5
# Skin follows a picture's warm hues, those between these degrees, by this share, and keeps that of its own.
_WARM_HUES, _SKIN_FOLLOWS, _SKIN_KEEPS = (10, 90), 0.45, 0.55
# If the picture has none, skin fades to this share. Either colour overrules the transport this far.
_SKIN_FADES, _SKIN_PROTECTION = 0.7, 0.85
# With a palette, skin goes this far to this redness and yellowness, which are shares of its lightness.
_SKIN_WARMING, _SKIN = 0.7, (0.06, 0.06)
# An accent's most change of lightness, of the logarithm of chroma, of hue in radians, and of warmth.
_ACCENT_LIGHT, _ACCENT_CHROMA, _ACCENT_TURN, _ACCENT_WARMTH = 0.085, 0.25, 0.45, 0.028


def _transported(source: Field, goal: Field) -> Field:
    """Move `(3, n)` colours until they are spread as the goal's are, by sliced optimal transport."""
    random, moved = np.random.RandomState(0), source.copy()
    ranks = (np.arange(source.shape[1]) + 0.5) / source.shape[1]
    for _ in range(_ROUNDS):
        for axis in np.linalg.qr(random.normal(size=(3, 3)))[0]:
            along, goal_along = np.einsum("i,ij", axis, moved), np.einsum("i,ij", axis, goal)
            wanted = np.interp(ranks, np.linspace(0, 1, goal.shape[1]), np.sort(goal_along))
            order = np.argsort(along, kind="stable")
            moved[:, order] += 0.6 * (wanted - along[order]) * axis[:, None]
    return moved


def _as_smooth_map(source: Field, moved: Field, everywhere: Field) -> Field:
    """Return where each colour goes, by averaging the moves of the samples near it in colour."""
    low, high = np.percentile(source, [0.2, 99.8], axis=1)
    span = np.maximum(high - low, 0.12)
    low = (low + high - span) / 2

    def cells(colors: Field) -> Field:
        return ((colors.T - low) / span * (_CELLS - 1)).T.clip(0, _CELLS - 1)

    index = np.ravel_multi_index(tuple(np.rint(cells(source)).astype(int)), (_CELLS,) * 3)
    sums = np.array([np.bincount(index, row, _CELLS**3) for row in (*(moved - source), None)], float)
    near, far = (ndimage.gaussian_filter(sums.reshape(4, *[_CELLS] * 3), (0, s, s, s)) for s in (0.9, 5))
    (*moves, weights), places = near + 0.03 * far, cells(everywhere)
    return everywhere + [ndimage.map_coordinates(each / (weights + 1e-12), places, order=1) for each in moves]


def _lightness_curve(source: Field, goal: Field) -> tuple[Field, Field]:
    """Return points of a rising curve from the source's lightnesses to the goal's, for `np.interp`."""
    shares = np.linspace(0.01, 0.99, 17)
    old, new = np.quantile(source, shares) + 1e-6 * shares, np.quantile(goal, shares)
    steps = np.diff(new).clip(_FLATTEST * np.diff(old), _STEEPEST * np.diff(old))
    curve = np.concatenate([[0], np.cumsum(steps)])
    curve += (new - curve).mean()
    return np.r_[old[0] - 1, old, old[-1] + 1], np.r_[curve[0] - 0.5, curve, curve[-1] + 0.5]


def _spread_ratio(goal: Field, source: Field) -> float:
    return np.sqrt(goal[1:].var(axis=1).sum() / (source[1:].var(axis=1).sum() + 1e-6))


def _like_samples(analysis: Analysis, goal: Field) -> Field:
    lab, skin = analysis.lab, analysis.skin
    smooth = blur(lab, 0.7 * analysis.unit).reshape(3, -1)
    source = smooth[:, np.linspace(0, smooth.shape[1] - 1, _SAMPLES).astype(int)]
    curve = _lightness_curve(source[0], goal[0])

    def matched(colors: Field) -> Field:
        # Matching the mean and the spread first keeps warm things warmer than cool ones.
        stretch = min(_STRETCH_TO_SAMPLES, _spread_ratio(goal, source))
        chroma = (colors[1:] - source[1:].mean(axis=1)[:, None]) * stretch + goal[1:].mean(axis=1)[:, None]
        return np.vstack([np.interp(colors[0], *curve), chroma]) * _AXES

    start = matched(source)
    moved = _as_smooth_map(start, _transported(start, goal * _AXES), matched(smooth))
    new = (moved / _AXES).reshape(lab.shape)
    # Lightness keeps its order, and the subject keeps the contrast of its features.
    lightness = np.interp(lab[0], *curve)
    details = [each - blur(each, 6 * analysis.unit) for each in (lab[0], lightness)]
    lost = np.where(np.abs(details[0]) > np.abs(details[1]), details[0] - details[1], 0)
    transported = new[0] - blur(lightness, 0.7 * analysis.unit)
    new[0] = lightness + 0.35 * (1 - skin) * transported + analysis.care * lost
    new[0] += 0.5 * skin * np.maximum(blur(lab[0] - new[0], 6 * analysis.unit), 0)
    hues = np.degrees(np.arctan2(goal[2], goal[1]))
    warm = goal[:, (hues > _WARM_HUES[0]) & (hues < _WARM_HUES[1])]
    own = lab[1:] * np.sqrt(new[0].clip(0.05, 1) / lab[0].clip(0.05, 1))
    if warm.shape[1] > goal.shape[1] / 100:
        pull = np.median(warm[1:], axis=1)[:, None, None] * (new[0] / np.median(warm[0])).clip(0.3, 1.2)
        own = _SKIN_KEEPS * own + _SKIN_FOLLOWS * pull
    else:
        own = _SKIN_FADES * own
    new[1:] += (own - new[1:]) * _SKIN_PROTECTION * skin
    return new


def _within_paints(lab: Field, skin: Field, paints: Field) -> Field:
    """Spread the photo over the paints' range of lightness, and of hue as far as it has hues."""
    flat, goal = lab.reshape(3, -1), to_oklab(paints)
    shares = np.linspace(0.02, 0.98, 9)
    old = np.quantile(flat[0], shares) + 1e-6 * shares
    even = 0.65 * (old - old[0]) / (old[-1] - old[0]) + 0.35 * np.linspace(0, 1, len(old))
    lightness = np.interp(lab[0], old, goal[0].min() + np.ptp(goal[0]) * even)
    stretch = min(_STRETCH_TO_PAINTS, 1.3 * _spread_ratio(goal, flat))
    middle = 0.5 * (goal[1:].mean(axis=1) - stretch * flat[1:].mean(axis=1))
    hues = lab[1:] * stretch + middle[:, None, None]
    # Skin stays warm, whatever the rest of the photo is.
    hues += (np.reshape(_SKIN, (2, 1, 1)) * lightness - hues) * _SKIN_WARMING * skin
    wanted = from_oklab(np.vstack([lightness[None], hues])).reshape(3, -1)
    return to_oklab(mix(*nearest_mixtures(wanted, paints, 0.5))).reshape(lab.shape)


def recolored(analysis: Analysis, colors: Colors) -> Field:
    """Return `(3, height, width)` sRGB in whole levels of 255; with no colours, the photo's own."""
    if not (colors.paints or colors.samples):
        return analysis.colors
    lab = analysis.lab
    if colors.samples:
        around, marks = (to_oklab(levels(each)) for each in zip(*colors.samples, strict=True))
        lab = _like_samples(analysis, (around + marks) / 2)
    if colors.paints:
        lab = _within_paints(lab, analysis.skin, levels(colors.paints))
    return np.rint(from_oklab(lab) * 255) / 255


def in_paints(rgb: Field, colors: Colors) -> Field:
    paints = levels(colors.paints)
    return paints[:, KDTree(to_oklab(paints).T).query(to_oklab(rgb).reshape(3, -1).T)[1]].reshape(rgb.shape)


def accents(rgb: Field, colors: Colors, random: np.random.RandomState) -> Field:
    """Return, for `(3, strokes)` colours, a change that breaks each into one that goes with it."""
    lab, count = to_oklab(rgb.astype(float)), rgb.shape[1]
    if colors.samples:
        # As the picture's own marks differ from the colour around them.
        around, marks = (to_oklab(levels(each)) for each in zip(*colors.samples, strict=True))
        likes = min(_LIKE_SAMPLES, len(colors.samples))
        near = KDTree((around * _AXES).T).query((lab * _AXES).T, range(1, likes + 1))[1]
        change = (marks - around)[:, near[np.arange(count), random.randint(likes, size=count)]]
        change = 1.2 * change * [[0.035 / max((marks - around)[0].std(), 0.02) ** 0.8 * 0.05**-0.2], [1], [1]]
    else:
        # A neighbouring hue, warmer where it is lighter. Greys break a little too, and black not at all.
        lighter, turn, stronger, warmer = random.uniform(-1, 1, (4, count))
        chroma = lab[1] + 1j * lab[2]
        has_color = min(1, np.abs(chroma).mean() / 0.01)
        warming = has_color * _ACCENT_WARMTH * lab[0] * (warmer + 0.4 * lighter) * np.exp(1.2j)
        shift = chroma * np.exp(_ACCENT_CHROMA * stronger + 1j * _ACCENT_TURN * turn) + warming - chroma
        change = np.array([_ACCENT_LIGHT * lighter * (0.35 + lab[0]).clip(0, 1), shift.real, shift.imag])
    return from_oklab(lab + change) - rgb
