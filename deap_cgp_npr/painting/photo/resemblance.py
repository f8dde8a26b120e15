"""Telling by its colour which of two parts of a picture a pixel belongs to.

A colour gets the same answer wherever it is, so the answer follows every edge and leaves no halo.
"""

import numpy as np
from scipy import ndimage

from .fields import Field

_CELLS = 28


def ramp(values: Field, zero: float, one: float) -> Field:
    """Return 0 up to the first value and 1 from the second on, which may be the lesser."""
    return ((values - zero) / (one - zero)).clip(0, 1)


def resemblance(
    colors: Field, these: Field, others: Field, spreads: tuple[float, ...], doubt: float
) -> Field:
    """Return, for `(3, height, width)` colours, near 1 for those that are commoner among `these`.

    `these` and `others` weigh the pixels. Colours within `spreads` of each other, by channel, count as alike.
    A colour is half doubted when it has the share `doubt` of the weight of the commonest of `these`.
    """
    some = colors.reshape(3, -1).compress(these.ravel() >= 0.5 * these.max(), axis=1)[:, ::7]
    reach = 3 * np.array(spreads)
    low, high = np.quantile(some, [0.01, 0.99], axis=1) + np.array([-reach, reach])
    step = (high - low) / (_CELLS - 1)
    places = (colors.reshape(3, -1) - low[:, None]) / step[:, None]
    is_near = ((places >= 0) & (places <= _CELLS - 1)).all(axis=0)
    places = places.compress(is_near, axis=1)
    cells = np.ravel_multi_index(tuple(np.rint(places).astype(int)), (_CELLS,) * 3)
    counts = (np.bincount(cells, each.ravel()[is_near], _CELLS**3) for each in (these, others))
    own, other = (
        ndimage.gaussian_filter(each.reshape([_CELLS] * 3), spreads / step, mode="constant")
        for each in counts
    )
    found = np.zeros(these.size)
    found[is_near] = ndimage.map_coordinates(own / (own + other + doubt * own.max() + 1e-12), places, order=1)
    return found.reshape(these.shape)
