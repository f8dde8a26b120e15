"""Bringing a photo into a style's colours. Nothing here is searched for, so it works on every seed.

if the style has a picture's samples:
    bend the photo's lightness to theirs, and move its hues to theirs by optimal transport
    give the subject back its contrast, the sky a sky's colours, and people their complexions
if it has paints:
    share the photo out among them
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ...imaging.oklab import from_oklab, levels, to_oklab
from ..photo.analysis import Analysis
from ..photo.fields import Field, blur
from ..settings.declarations import Settings
from .clusters import spread_ratio
from .complexion import LIGHTER, complexions, kept_warm, with_complexions
from .mixing import stock_of
from .palettes import Colors
from .sharing import within_paints
from .skies import with_sky
from .subjects import subjects_of

_SAMPLES, _ROUNDS, _CELLS = 3072, 14, 20
# Hue counts for more than its distance in Oklab, where paints differ far more in lightness.
_AXES = np.array([1.0, 2.0, 2.0])[:, None]
_LIKE_SAMPLES = 8
# The lightness curve flattens nothing and has no cliff: its slope stays between these.
_FLATTEST, _STEEPEST = 0.45, 2.5
# The most that the spread of the photo's hues is multiplied by, to meet a picture's.
_STRETCH = 2.5
# The whole picture goes this share of the way that keeps its faces' lightness, so that they are no cut-outs.
_KEYED_TO_FACES = 0.55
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


def _keyed(curve: tuple[Field, Field], faces: Field) -> tuple[Field, Field]:
    """Return the curve, bent toward leaving the lightnesses of those faces as they are."""
    old = np.linspace(0, 1, 65)
    new, middle = np.interp(old, *curve), faces.mean()
    gap = (faces - np.interp(faces, *curve)).mean()
    bend = _KEYED_TO_FACES * (gap - gap.clip(-LIGHTER, LIGHTER))
    # A lighter face takes the lights with it, and a darker one the darks. The other end stays the painting's.
    return old, new + bend * np.interp(old, (0, middle, 1), (0, 1, 1) if bend > 0 else (1, 1, 0))


def _like_samples(analysis: Analysis, goal: Field) -> Field:
    lab = analysis.lab
    smooth = blur(lab, 0.7 * analysis.unit).reshape(3, -1)
    source = smooth[:, np.linspace(0, smooth.shape[1] - 1, _SAMPLES).astype(int)]
    curve = _lightness_curve(source[0], goal[0])
    keyed = _keyed(curve, complexions(analysis, lab)[0]) if analysis.faces else curve

    def matched(colors: Field) -> Field:
        # Matching the mean and the spread first keeps warm things warmer than cool ones.
        stretch = min(_STRETCH, spread_ratio(goal, source))
        chroma = (colors[1:] - source[1:].mean(axis=1)[:, None]) * stretch + goal[1:].mean(axis=1)[:, None]
        return np.vstack([np.interp(colors[0], *curve), chroma]) * _AXES

    start = matched(source)
    moved = _as_smooth_map(start, _transported(start, goal * _AXES), matched(smooth))
    new = (moved / _AXES).reshape(lab.shape)
    # Lightness keeps its order, and the subject keeps the contrast of its features.
    lightness = np.interp(lab[0], *keyed)
    details = [each - blur(each, 6 * analysis.unit) for each in (lab[0], lightness)]
    lost = np.where(np.abs(details[0]) > np.abs(details[1]), details[0] - details[1], 0)
    transported = new[0] - blur(np.interp(lab[0], *curve), 0.7 * analysis.unit)
    new[0] = lightness + 0.35 * transported + analysis.care * lost
    return new


def recolored(analysis: Analysis, colors: Colors) -> Field:
    """Return `(3, height, width)` sRGB in whole levels of 255; with no colours, the photo's own."""
    if not (colors.paints or colors.samples):
        return analysis.colors
    lab, (skin, figure, sky) = analysis.lab, subjects_of(analysis)
    if colors.samples:
        around, marks = (to_oklab(levels(each)) for each in zip(*colors.samples, strict=True))
        painting = (around + marks) / 2
        new = with_sky(analysis, _like_samples(analysis, painting), sky, painting)
        if analysis.faces:
            new = with_complexions(analysis, new, skin, figure)
        else:
            new = kept_warm(analysis, new, skin)
        lab = lab + colors.strength * (new - lab)
    rgb = within_paints(analysis, lab, colors.paints) if colors.paints else from_oklab(lab)
    return np.rint(rgb * 255) / 255


def in_paints(rgb: Field, colors: Colors, settings: Settings) -> Field:
    paints = stock_of(colors.paints) if settings.mix_paints else levels(colors.paints)
    return paints[:, KDTree(to_oklab(paints).T).query(to_oklab(rgb).reshape(3, -1).T)[1]].reshape(rgb.shape)


def _as_in_the_picture(lab: Field, colors: Colors, random: np.random.RandomState) -> Field:
    """Return changes like those by which the picture's own marks differ from the colour around them."""
    around, marks = (to_oklab(levels(each)) for each in zip(*colors.samples, strict=True))
    likes, count = min(_LIKE_SAMPLES, len(colors.samples)), lab.shape[1]
    near = KDTree((around * _AXES).T).query((lab * _AXES).T, range(1, likes + 1))[1]
    change = (marks - around)[:, near[np.arange(count), random.randint(likes, size=count)]]
    return 1.2 * change * [[0.035 / max((marks - around)[0].std(), 0.02) ** 0.8 * 0.05**-0.2], [1], [1]]


def _to_neighbors(lab: Field, random: np.random.RandomState) -> Field:
    """Return changes to a nearby hue, warmer where lighter. Greys break a little, and black not at all."""
    lighter, turn, stronger, warmer = random.uniform(-1, 1, (4, lab.shape[1]))
    chroma = lab[1] + 1j * lab[2]
    has_color = min(1, np.abs(chroma).mean() / 0.01)
    warming = has_color * _ACCENT_WARMTH * lab[0] * (warmer + 0.4 * lighter) * np.exp(1.2j)
    shift = chroma * np.exp(_ACCENT_CHROMA * stronger + 1j * _ACCENT_TURN * turn) + warming - chroma
    return np.array([_ACCENT_LIGHT * lighter * (0.35 + lab[0]).clip(0, 1), shift.real, shift.imag])


def accents(rgb: Field, colors: Colors, random: np.random.RandomState) -> Field:
    """Return, for `(3, strokes)` colours, a change that breaks each into one that goes with it."""
    lab = to_oklab(rgb.astype(float))
    change = _as_in_the_picture(lab, colors, random) if colors.samples else _to_neighbors(lab, random)
    if colors.strength < 1:
        change += (1 - colors.strength) * (_to_neighbors(lab, random) - change)
    return from_oklab(lab + change) - rgb
