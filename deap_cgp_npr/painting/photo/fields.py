"""Planes of values over the working picture, and points in them."""

from typing import Any

import numpy as np
import PIL
import scipy
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ...backends.threads import spread_map
from ...imaging.filters import bell, box, slopes

# What a result that is kept on disk may depend on.
LIBRARIES = np.__version__, PIL.__version__, scipy.__version__

_SECONDS_TO_BLUR = 3e-9

Field = NDArray[Any]  # of floats
Points = NDArray[np.complex128]  # x + iy, in working pixels


def blur(planes: Field, sigma: float) -> Field:
    if planes.ndim > 2:
        seconds = planes[0].size * _SECONDS_TO_BLUR
        return np.array(spread_map(lambda each: blur(each, sigma), list(planes), seconds))
    if sigma < 3:
        return bell(planes, sigma)
    # Three boxes come close to a bell, at a cost that does not grow with its width.
    for _ in range(3):
        planes = box(planes, int(sigma))
    return planes


def resized(planes: Field, shape: tuple[int, ...]) -> Field:
    """Return a plane or planes with that many rows and columns, in float32."""
    if planes.ndim > 2:
        return np.array([resized(each, shape) for each in planes])
    image = Image.fromarray(planes.astype(np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def noise(shape: tuple[int, ...], cell: float, random: np.random.RandomState) -> Field:
    """Return smooth noise with a spread of about 1, and features of `cell` pixels."""
    knots = random.normal(size=[int(side / cell) + 3 for side in shape]).astype(np.float32)
    region = 1, 1, 1 + shape[1] / cell, 1 + shape[0] / cell
    return np.asarray(Image.fromarray(knots).resize((shape[1], shape[0]), Image.Resampling.BICUBIC, region))


def smooth_within_edges(planes: Field, guide: Field, radius: float, edge: float) -> Field:
    """Blur, but not across steps in the guide that are larger than `edge`: He's guided filter."""

    def mean(values: Field) -> Field:
        return box(values, round(radius))

    usual, means = mean(guide), mean(planes)
    gains = (mean(guide * planes) - usual * means) / (mean(guide * guide) - usual * usual + edge**2)
    return mean(gains) * guide + mean(means - gains * usual)


def spread_over(values: Field, weights: Field, sigma: float) -> Field:
    """Return the weighted mean around each pixel. It is smooth, so it is worked out at a smaller size."""
    shape = weights.shape
    small = tuple(max(1, round(side / max(1, sigma / 1.5))) for side in shape)
    sums = blur(resized(np.array([*(values * weights), weights]), small), sigma * small[0] / shape[0])
    return resized(sums[:-1] / (sums[-1] + 1e-6), shape)


def at(field: Field, points: Points) -> Field:
    height, width = field.shape[-2:]
    return field[..., points.imag.astype(int).clip(0, height - 1), points.real.astype(int).clip(0, width - 1)]


def edge_tensor(planes: Field) -> Points:
    """Return the edges as complex numbers of twice their angle, which can be averaged."""
    along = np.zeros(planes.shape[1:], complex)
    for down, across in map(slopes, planes):
        along += (down - 1j * across) ** 2
    return along


def on_crest(strength: Field, y: NDArray[np.int64], x: NDArray[np.int64], across: Points, mode: str) -> Any:
    """Say which of those pixels are as strong as the places a step `across` them on either side."""
    places = ([y + side * across.imag, x + side * across.real] for side in (1, -1))
    beside = (ndimage.map_coordinates(strength, each, order=1, mode=mode) for each in places)
    return strength[y, x] >= np.maximum(*beside)


def centered(field: Field, least_spread: float = 1e-9) -> Field:
    """Return the values in -1..1, by how far they stand from their mean."""
    return np.tanh((field - field.mean()) / max(field.std(), least_spread))
