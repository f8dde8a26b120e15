"""Björn Ottosson's Oklab, in which equal distances look about equally different. Channels come first."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

_TO_CONES = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
]
_TO_LAB = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
]


def _times(matrix: list[list[float]] | NDArray[Any], colors: NDArray[Any]) -> NDArray[Any]:
    # Not `@`, whose sums depend on the number of threads.
    return np.einsum("ij,j...->i...", matrix, colors)


def levels(colors: Sequence[str]) -> NDArray[np.float64]:
    """Return colours, given as names or in hex, as `(3, colors)` sRGB in 0..1."""
    return np.reshape([ImageColor.getrgb(each)[:3] for each in colors], (-1, 3)).T / 255


def to_oklab(rgb: NDArray[Any]) -> NDArray[np.float64]:
    """Return the Oklab of `(3, ...)` sRGB in 0..1."""
    linear = np.where(rgb > 0.04045, ((np.maximum(rgb, 0) + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    return _times(_TO_LAB, np.cbrt(_times(_TO_CONES, linear)))


def from_oklab(lab: NDArray[Any]) -> NDArray[np.float64]:
    roots = _times(np.linalg.inv(_TO_LAB), lab)
    linear = _times(np.linalg.inv(_TO_CONES), roots * roots * roots).clip(0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
