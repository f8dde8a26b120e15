"""Where a face lies in a picture, and which pixels are its skin."""

import cmath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .fields import Field, Points, blur

type Window = tuple[slice, slice]

# Lengths here are in widths of the face, from its middle: half the width and the height of its oval,
_OVAL = 0.43, 0.58
# and the middle and the half sides of the places that hold the eyes, the nostrils and the mouth.
_FEATURES = (-0.12j, 0.35, 0.15), (0.11j, 0.2, 0.1), (0.29j, 0.27, 0.13)
# How far skin strays from the face's complexion: in Oklab's hues for its lightness, and in the logarithm
# of lightness, darker and lighter.
_HUE_SPREAD, _DARKER, _LIGHTER = 0.04, 0.42, 0.7


class Face(NamedTuple):
    """Its middle, as shares of the picture's width and height, and its `width`, as a share of the long side.

    The width is about from ear to ear, or from brow to chin. `tilt` is in radians, clockwise.
    """

    x: float
    y: float
    width: float
    tilt: float = 0.0


def from_oval(places: Points) -> Field:
    """Return 0 in the face's middle, 1 on its outline, and more beyond."""
    return np.sqrt(np.square(places.real / _OVAL[0]) + np.square(places.imag / _OVAL[1]))


def feature_zones(places: Points) -> Field:
    """Return 1 where the eyes, the nostrils and the mouth may be, and 0 on the cheeks and the forehead."""
    gaps = (np.hypot(places.real / x, (places - middle).imag / y) for middle, x, y in _FEATURES)
    return (2.6 - 2 * np.minimum.reduce(list(gaps))).clip(0, 1)


def on_cheeks(planes: Field, places: Points) -> Field:
    """Return each plane's mean over the cheeks and the nose, which show a face's complexion best."""
    weights = np.exp(-np.square(places.real / 0.24) - np.square((places.imag - 0.06) / 0.12)) + 1e-30
    return (planes * weights).sum(axis=(-2, -1), keepdims=True) / weights.sum()


def around_each(
    faces: Sequence[Face], shape: tuple[int, ...], side: float, reach: float
) -> Iterator[tuple[Window, Points, float]]:
    """Yield each face's window of `reach` widths each way, its pixels' places, and its width in pixels.

    A pixel's place is from the face's middle, upright and in its widths. `side` is the picture's long side.
    """
    for face in faces:
        width, middle = face.width * side, (face.y * shape[0], face.x * shape[1])
        rows, columns = (
            np.arange(max(0, int(at - reach * width)), min(count, int(at + reach * width) + 1))
            for at, count in zip(middle, shape, strict=True)
        )
        if len(rows) and len(columns):
            turn = cmath.rect(1 / width, -face.tilt)
            down, across = 1j * turn * (rows + 0.5 - middle[0]), turn * (columns + 0.5 - middle[1])
            window = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
            yield window, np.add.outer(down, across), width


def skin_of(faces: Sequence[Face], lab: Field, side: float) -> Field:
    """Return how surely each pixel is the skin of a face or its neck, by its place and its complexion."""
    skin = np.zeros(lab.shape[1:], np.float32)
    for window, places, width in around_each(faces, skin.shape, side, 1.2):
        smooth = blur(lab[:, *window], 0.02 * width)
        colors = np.array([np.log(smooth[0] + 0.1), *(smooth[1:] / (smooth[0] + 0.1))])
        gaps = colors - on_cheeks(colors, places)
        gap = np.square(gaps[0] / np.where(gaps[0] < 0, _DARKER, _LIGHTER))
        gap += np.square(gaps[1:] / _HUE_SPREAD).sum(axis=0)
        near = (4.2 - 2.7 * np.minimum(from_oval(places + 0.12j), from_oval(places - 0.35j) + 0.1)).clip(0, 1)
        alike = np.exp(-np.square(gap))
        # Eyes and lips belong to the face, whatever their colour, but not what lies beside a profile.
        # A shine on the forehead does too, and a fringe does not.
        within = (4 - 5 * from_oval(places + np.where(gaps[0] > 0, 0.1j, -0.07j))).clip(0, 1)
        own = np.maximum(alike * near, within * (4 * blur(alike, 0.1 * width) - 0.6).clip(0, 1))
        skin[window] = np.maximum(skin[window], blur(own, 0.02 * width))
    return skin


def features_of(faces: Sequence[Face], lab: Field, side: float) -> Field:
    """Return near 1 on what stands out from the skin where the eyes, nostrils and lips should be."""
    features = np.zeros(lab.shape[1:], np.float32)
    for window, places, width in around_each(faces, features.shape, side, 0.65):
        colors, zones = blur(lab[:, *window], 0.008 * width), feature_zones(places)
        details = np.abs(colors - blur(colors, 0.05 * width)).sum(axis=0)
        strong = (details / (np.average(details, weights=zones + 1e-9) + 0.01) - 0.5).clip(0, 1) * zones
        features[window] = np.maximum(features[window], (1.8 * blur(strong, 0.02 * width)).clip(0, 1))
    return features
