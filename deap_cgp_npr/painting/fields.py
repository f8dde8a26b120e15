"""Planes of values over the working picture, and points in them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Field = NDArray[np.float64]
Points = NDArray[np.complex128]  # x + iy, in working pixels


def blur(planes: NDArray[Any], sigma: float) -> NDArray[Any]:
    if sigma < 3:
        return ndimage.gaussian_filter(planes, sigma, axes=(-2, -1), mode="nearest", truncate=3)
    # Three boxes come close to a bell, at a cost that does not grow with its width.
    for _ in range(3):
        planes = ndimage.uniform_filter(planes, 2 * int(sigma) + 1, axes=(-2, -1), mode="nearest")
    return planes


def at(field: NDArray[Any], points: Points) -> NDArray[Any]:
    height, width = field.shape[-2:]
    return field[..., points.imag.astype(int).clip(0, height - 1), points.real.astype(int).clip(0, width - 1)]


def edge_tensor(planes: Field) -> Points:
    """Return the edges as complex numbers of twice their angle, which can be averaged."""
    along = np.zeros(planes.shape[1:], complex)
    for plane in planes:
        along += (ndimage.sobel(plane, 0, mode="nearest") - 1j * ndimage.sobel(plane, 1, mode="nearest")) ** 2
    return along


def centered(field: NDArray[Any], least_spread: float = 1e-9) -> NDArray[Any]:
    """Return the values in -1..1, by how far they stand from their mean."""
    return np.tanh((field - field.mean()) / max(field.std(), least_spread))
