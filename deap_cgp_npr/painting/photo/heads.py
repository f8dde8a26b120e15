"""Finding the heads in a group that no cascade sees, such as one that is turned or wears sunglasses."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageStat
from scipy import ndimage

from .fields import Field

# Heads are sought at this width in pixels, among colours within this distance of a known complexion.
_WIDTH, _ALIKE = 14, 0.13
# How strongly a patch must stand out in every direction: an arm does in only one.
_ROUND = 0.16
# A complexion that is less red than this is that of a grey photo, which tells nothing.
_LEAST_REDNESS = 0.08


def _as_complexion(rgb: Field) -> Field:
    red, green, blue = np.log(rgb + 10.0)
    return np.array([red - green, green - blue, green / 5])


def complexion(photo: Image.Image, center: complex, width: float) -> Field:
    """Return how much redder than green a face's middle is, how much greener than blue, and how light."""
    x, y, reach = center.real, center.imag, width / 4
    middle = photo.crop((x - reach, y - reach / 2, x + reach, y + reach))
    return _as_complexion(np.array(ImageStat.Stat(middle).median))


def heads(photo: Image.Image, complexions: Sequence[Field], width: float) -> list[complex]:
    """Return the middles of round patches of that width in one of those complexions, clear of the edges."""
    factor = max(1, round(width / _WIDTH))
    colors = _as_complexion(np.moveaxis(np.asarray(photo.reduce(factor)), 2, 0))
    alike = np.zeros(colors.shape[1:])
    for each in complexions:
        gap = np.square(colors - each[:, None, None]).sum(axis=0) / _ALIKE**2
        alike = np.maximum(alike, np.exp(-np.square(gap)) * (each[0] > _LEAST_REDNESS))
    # Eyes and glasses are holes in it.
    alike, side = ndimage.grey_closing(alike, 5), round(width / factor)
    sigma = 0.36 * width / factor
    down, across, both = (ndimage.gaussian_filter(alike, sigma, order) for order in ((2, 0), (0, 2), (1, 1)))
    roundness = -(sigma**2) * ((down + across) / 2 + np.hypot((across - down) / 2, both))
    is_peak = (roundness == ndimage.maximum_filter(roundness, side)) & (roundness > _ROUND)
    y, x = np.nonzero(is_peak[side // 2 : -side // 2, side // 2 : -side // 2])
    return ((x + 1j * y + (side // 2 + 0.5) * (1 + 1j)) * factor).tolist()
