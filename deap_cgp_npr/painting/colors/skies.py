"""Keeping a sky to the colours that skies have: blues, the glow of a low sun, and the whites of clouds."""

import numpy as np

from ..photo.analysis import Analysis
from ..photo.fields import Field, blur
from ..photo.resemblance import ramp

# Hues in degrees of Oklab: the middle of the blues and that of a sunset, and how far each goes either way.
_BLUES, _GLOWS = (-90, 50), (28, 75)
# Over so many more degrees a hue stops being one of them.
_FRINGE = 22
# A warm colour is mud up to the first of these, in lightness and twice its chroma, and glows from the second.
_MUD = 0.76, 0.9
# A sky changes from a painting's glow to its blue over about this share of the long side.
_GRADUALLY = 0.035
# The redness and yellowness of a sky, where a painting has no blue; and the least chroma that shows as blue.
_SLATE, _LEAST_BLUE = (-0.014, -0.038), 0.04


def _within(hue: Field, middle: float, reach: float) -> Field:
    return ramp(180 - np.abs(np.abs(hue - middle) - 180), reach + _FRINGE, reach)


def _polar(lab: Field) -> tuple[Field, Field]:
    return np.degrees(np.arctan2(lab[2], lab[1])), np.hypot(lab[1], lab[2])


def _blue_of(painting: Field) -> Field:
    hue, chroma = _polar(painting)
    weights = _within(hue, -110, 25) * chroma
    blue = (painting[1:] * weights).sum(axis=1) + 0.05 * np.array(_SLATE)
    blue /= weights.sum() + 0.05
    return blue * max(1, _LEAST_BLUE / np.hypot(*blue))


def with_sky(analysis: Analysis, new: Field, sky: Field, painting: Field) -> Field:
    """Return the Oklab `new` with its green or muddy `sky` in the blue of the painting's `(3, n)` colours.

    Where the photo's sky is warm, it gets that colour back instead.
    """
    if not (rows := np.flatnonzero(sky.any(axis=1))).size:
        return new
    above = slice(rows[-1] + 1)
    lab, own, sky = (each[..., above, :].astype(np.float32) for each in (new, analysis.lab[1:], sky))
    hue, chroma = _polar(lab)
    glows = _within(hue, *_GLOWS) * ramp(lab[0] + 2 * chroma, *_MUD)
    fitting = np.maximum(glows, _within(hue, *_BLUES) * ramp(chroma, 0.01, 0.03))
    sums, weights = blur(np.array([fitting * sky, sky]), _GRADUALLY * analysis.size)
    # Toward white there is no room for a strong blue.
    blue = _blue_of(painting).astype(np.float32)[:, None, None] * ramp(lab[0], 1, 0.75) * ramp(lab[0], 0, 0.4)
    usual = blue + (own - blue) * ramp(own.sum(axis=0), 0.01, 0.06)
    hues = usual + (lab[1:] - usual) * (sums / (weights + 1e-6)).clip(0, 1)
    # On its way from gold to blue, a sky passes through rose and not through green.
    hues[0] = np.maximum(hues[0], np.minimum(0.7 * hues[1], 0.12 * hues[1]))
    result = new.copy()
    result[1:, above] += (hues - lab[1:]) * sky
    return result
