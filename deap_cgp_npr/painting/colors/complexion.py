"""Giving people back their own complexions, in the light of the colours around them."""

import numpy as np

from ..photo.analysis import Analysis
from ..photo.faces import around_each, from_oval, on_cheeks
from ..photo.fields import Field, Points, blur
from ..photo.resemblance import ramp

# How far a complexion follows a painting: in Oklab's lightness, in radians of hue, and in the logarithm of
# chroma. An evolved manner adds about as much again.
LIGHTER, _TURN, _RICHER = 0.04, 0.15, 0.35
# The least chroma of a living face, and the hue in radians of one that has none, as in a grey photo.
_LEAST_CHROMA, _USUAL_HUE = 0.035, 0.95
# No face is turned past this hue.
_SALLOW = 1.1
# The share of the painting's hues that stays in the lights and shadows of skin.
_REFLECTED = 0.15
# The share of its own hue that hair keeps.
_HAIR = 0.8
# The shares of its own lightness and hue that are kept by what only looks like skin.
_GUESSED = np.reshape([0.5, 0.9, 0.9], (3, 1, 1))


def hues_of(lab: Field) -> Points:
    """Return redness and yellowness as one number, whose angle is the hue and whose size is the chroma."""
    return lab[1] + 1j * lab[2]


def complexions(analysis: Analysis, lab: Field) -> Field:
    """Return a column for each face: the colour of its cheeks in those planes."""
    faces = around_each(analysis.faces, lab.shape[1:], analysis.size, 0.6)
    return np.reshape([on_cheeks(lab[:, *window], places) for window, places, _ in faces], (-1, len(lab))).T


def by_owner(analysis: Analysis, values: Field) -> Field:
    """Return planes that have each face's column of `values` on it, and mostly the nearest's elsewhere."""
    shape = analysis.height, analysis.width
    sums, total = np.zeros((len(values), *shape)), np.full(shape, 1e-12)
    for column, (window, places, _) in zip(
        values.T, around_each(analysis.faces, shape, analysis.size, 12), strict=False
    ):
        weights = np.square(np.square(1 / (0.3 + np.square(from_oval(places)))))
        sums[:, *window] += column[:, None, None] * weights
        total[window] += weights
    return sums / total


def living(hues: Points) -> Points:
    """Return the hues of faces, with some colour in any that has none."""
    hues = hues + ramp(np.abs(hues), 0.012, 0.004) * _LEAST_CHROMA * np.exp(1j * _USUAL_HUE)
    return hues * np.maximum(1, _LEAST_CHROMA / (np.abs(hues) + 1e-9)) ** 0.5


def with_complexions(analysis: Analysis, new: Field, skin: Field, figure: Field) -> Field:
    """Return the Oklab `new`, with each person's `skin` near their own, and their `figure` in its light."""
    lab = analysis.lab
    own, offered = complexions(analysis, lab), complexions(analysis, new)
    hues = living(hues_of(own))
    # A cold painting cannot turn a face, and only makes it paler.
    change = hues_of(offered) / hues
    # Toward yellow a face soon looks ill.
    turn = np.minimum(_TURN * np.tanh(2 * change.imag), (_SALLOW - np.angle(hues)).clip(0))
    hues *= np.exp(_RICHER * np.tanh(change.real - 1).clip(-0.4) + 1j * turn)
    lighter = LIGHTER * np.tanh((offered[0] - own[0]) / (2 * LIGHTER))
    shifts = [hues.real, hues.imag] - own[1:] - _REFLECTED * (offered - own)[1:]
    kept = lab + by_owner(analysis, np.array([lighter, *shifts]))
    kept[1:] += _REFLECTED * blur(new[1:] - lab[1:], 1.5 * analysis.unit)
    return new + (kept - new) * [figure, np.maximum(skin, _HAIR * figure), np.maximum(skin, _HAIR * figure)]


def kept_warm(analysis: Analysis, new: Field, skin: Field) -> Field:
    """Return the Oklab `new`, part of the way back to the photo's wherever there may be `skin`."""
    # Eyes and lips go with the skin around them.
    skin = (1.6 * blur(skin, 2.5 * analysis.unit)).clip(0, 1)
    back = analysis.lab - new
    back[0] = blur(back[0], 4 * analysis.unit)
    back *= skin * _GUESSED
    return np.add(new, back, out=back)
