"""Where the sky is."""

import numpy as np
from scipy import ndimage

from .analysis import Analysis
from .fields import Field, blur, resized
from .resemblance import ramp, resemblance

# Open sky is looked for in a picture with this long side. It changes less than this from pixel to pixel.
_SIDE, _STEEPEST = 96, 0.022
# It lies along at least this share of the upper edge.
_LEAST_WIDTH = 0.1
# A sunset or a bank of cloud is this much lighter than the land.
_OUTSHINES = 0.27
# How much the colours of one sky differ, in Oklab.
_SPREADS = 0.035, 0.009, 0.012


def _has_a_skys_color(lab: Field) -> Field:
    hue, chroma = np.degrees(np.arctan2(lab[2], lab[1])) % 360, np.hypot(lab[1], lab[2])
    is_blue = (hue > 205) & (hue < 300) & (chroma > 0.015) & (lab[0] + 3 * chroma > 0.33)
    # A white wall is warmer than an overcast day.
    is_overcast = (lab[0] > 0.78) & (np.abs(lab[1]) < 0.012) & (lab[2] < 0.006) & (lab[2] > -0.03)
    # An orange or grey wall does not outshine all that is below it.
    is_lit = lab[0] > max(0.6, lab[0, len(hue) * 2 // 3 :].mean() + _OUTSHINES)
    is_sunset = ((hue < 95) | (hue >= 300)) & (chroma > 0.06)
    return is_blue | is_overcast | (is_lit & (is_sunset | ((chroma < 0.025) & (lab[0] > 0.7))))


def sky_of(analysis: Analysis) -> Field:
    """Return how surely each pixel is sky.

    Open sky is calm, has a sky's colour, and reaches the top. Its colours tell the rest, as among branches.
    """
    shape = analysis.height, analysis.width
    small = resized(analysis.lab, tuple(max(2, round(side * _SIDE / analysis.size)) for side in shape))
    slope = np.sqrt(np.square(np.gradient(small, axis=(1, 2))).sum(axis=(0, 1)))
    patches = ndimage.label(_has_a_skys_color(small) & (slope < _STEEPEST))[0]
    is_open = np.isin(patches, patches[:2][patches[:2] > 0])
    if is_open[1].mean() < _LEAST_WIDTH or is_open.mean() < _LEAST_WIDTH / 5:
        return np.zeros(shape)
    rows = np.linspace(0, 1, len(is_open))[:, None]
    horizon = np.quantile(np.broadcast_to(rows, is_open.shape)[is_open], 0.99)
    # Clouds are whatever is pale and has open sky around it.
    is_cloud = ndimage.binary_fill_holes(np.pad(is_open, ((1, 0), (0, 0)), constant_values=True))[1:]
    is_cloud &= (np.hypot(small[1], small[2]) < 0.035) & (small[0] > np.median(small[0][is_open]))
    these, others = resized(np.array([is_open | is_cloud, rows + 0 * slope > horizon + 0.1]), shape)
    colors = blur(analysis.lab.astype(np.float32), 0.5 * analysis.unit)
    found = resemblance(colors, these, 0.15 * others, _SPREADS, 0.002)
    above = ramp(np.linspace(0, 1, shape[0])[:, None], horizon + 0.3, horizon + 0.05)
    return ramp(found, 0.1, 0.7) * above
