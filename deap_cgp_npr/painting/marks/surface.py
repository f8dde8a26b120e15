"""The grain of canvas and of paper, made for each output size from a tile that repeats without a seam."""

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ...compiling.shelf import shelved
from ..photo.fields import LIBRARIES

# The tile's side in its own pixels, and how many tiles span the picture's long side.
_SIDE, _TILES = 720, 7
_THREADS = 60
_MARGIN = 96


def _noise(random: np.random.RandomState, sigma: float | tuple[float, float]) -> NDArray[np.float64]:
    spectrum = ndimage.fourier_gaussian(np.fft.rfft2(random.normal(size=(_SIDE, _SIDE))), sigma, _SIDE)
    values = np.fft.irfft2(spectrum)
    return (values - values.mean()) / values.std()


def _weave(random: np.random.RandomState) -> NDArray[np.float64]:
    """Threads of uneven thickness wander, and pass over and under each other."""
    y, x = np.indices((_SIDE, _SIDE)) * (np.pi * _THREADS / _SIDE)
    y, x = y + 0.3 * _noise(random, (10, 50)), x + 0.3 * _noise(random, (50, 10))
    over = np.sin(x) * np.sin(y)
    threads = [
        np.abs(np.sin(across)) ** 0.7 * (1 + 0.5 * side * over) * (1 + 0.16 * _noise(random, slubs))
        for across, side, slubs in ((x, 1, (40, 4)), (y, -1, (4, 40)))
    ]
    return np.maximum(*threads) + 0.04 * _noise(random, 1)


def _paper(random: np.random.RandomState) -> NDArray[np.float64]:
    return 0.7 * _noise(random, 3.6) + 0.7 * _noise(random, 1.7) + 0.3 * _noise(random, 0.7)


def _tile(surface: str) -> NDArray[np.float32]:
    """Return the grain in -1..1: highest where a peak faces the light, which comes from the upper left."""
    height = (_weave if surface == "weave" else _paper)(np.random.RandomState(0))
    slope = np.roll(height, (-1, -1), (0, 1)) - np.roll(height, (1, 1), (0, 1))
    values = np.tanh(0.45 * (height - height.mean()) / height.std() + 0.35 * slope / slope.std())
    return np.pad(values - values.mean(), _MARGIN, "wrap").astype(np.float32)


@functools.cache
def _kept_tile(surface: str) -> Image.Image:
    return Image.fromarray(shelved(_tile, (surface,), (surface, LIBRARIES)))


@functools.lru_cache(maxsize=2)
def _sized(surface: str, side: int) -> NDArray[np.float32]:
    box = (_MARGIN, _MARGIN, _MARGIN + _SIDE, _MARGIN + _SIDE)
    return np.asarray(_kept_tile(surface).resize((side, side), Image.Resampling.LANCZOS, box))


def grain(surface: str, width: int, height: int, top: int, bottom: int) -> NDArray[np.float32]:
    """Return rows top..bottom of the grain of a picture of that size."""
    side = max(1, round(max(width, height) / _TILES))
    return np.tile(_sized(surface, side)[np.arange(top, bottom) % side], -(-width // side))[:, :width]
