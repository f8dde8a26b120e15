"""Textures: each makes, of a brush, the four planes that an `Atlas` describes."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from .brushes import Brush

Texture = Callable[[Brush], list[Image.Image]]

# A wash's texel that lies on its shore, and how much it grows with each step inland.
SHORE, PER_STEP = 64, 16
# The steps across an ordinary brush.
BRUSH_STEPS = 14
# In wet paint: the bumps along the stroke, those across it and their weight, for furrows and for streaks.
_FURROWS = (4, 13, 0.45), (5, 34, 0.6), (9, 90, 0.55), (40, 170, 0.2)
_STREAKS = (3, 6, 0.7), (4, 19, 0.6), (8, 60, 0.4)


def _slopes(opacity: Image.Image) -> list[Image.Image]:
    """Treat opacity as the paint's thickness, and return its slope along and across the stroke."""
    thickness = np.asarray(opacity, np.float32) / 255
    slopes = np.zeros((2, *thickness.shape), np.float32)
    # Single bristles show in a print, and clumps of them in a small stroke.
    for share, gain in ((0.004, 5.0), (0.02, 9.0)):
        radius = share * opacity.height
        smooth = np.pad(ndimage.uniform_filter(thickness, 1 + 2 * round(1.7 * radius), mode="constant"), 1)
        slopes += np.stack(np.gradient(smooth)[::-1])[:, 1:-1, 1:-1] * (gain * max(radius, 0.5))
    # Compressed, or the stroke's outline would drown its bristles.
    return [Image.fromarray(np.rint(128 + 127 * s / (1 + abs(s))).astype(np.uint8)) for s in slopes]


def _furrows(brush: Brush, counts: Sequence[tuple[int, int, float]], seed: int) -> NDArray[np.float32]:
    """Return noise that runs along the stroke: a sum of that many bumps along it and across it, by weight."""
    random = np.random.RandomState([zlib.crc32(brush.name.encode()), seed])
    total = np.zeros(brush.opacity.size[::-1], np.float32)
    for along, across, weight in counts:
        knots = Image.fromarray(random.normal(size=(across, along)).astype(np.float32))
        total += weight * np.asarray(knots.resize(brush.opacity.size, Image.Resampling.BICUBIC))
    return total


def _as_byte(values: NDArray[np.float32]) -> Image.Image:
    return Image.fromarray(np.rint(values).clip(0, 255).astype(np.uint8))


def wet(brush: Brush) -> list[Image.Image]:
    """In wet paint the light finds the bristles' furrows, and hardly the stroke's outline."""
    along, across = (np.asarray(each, np.float32) - 128 for each in _slopes(brush.opacity))
    furrows, streaks = _furrows(brush, _FURROWS, 0), _furrows(brush, _STREAKS, 2)
    depth = (0.75 + 0.4 * _furrows(brush, [(4, 4, 1)], 1)).clip(0.1, 1.5)
    # A brush gathers more the further it goes.
    streaks = np.tanh(streaks) * np.linspace(0.55, 1, brush.opacity.width, dtype=np.float32)
    planes = 128 + 0.4 * along, 128 + 0.42 * across + 24 * furrows * depth, 128 + 127 * streaks
    return [brush.opacity, *map(_as_byte, planes)]


def watery(brush: Brush) -> list[Image.Image]:
    opacity = np.asarray(brush.opacity, np.float32)
    is_wet = np.pad(opacity > 0.35 * opacity.max(), 1)
    inland = (ndimage.distance_transform_edt(is_wet) - ndimage.distance_transform_edt(~is_wet))[1:-1, 1:-1]
    steps = inland * BRUSH_STEPS / len(opacity) - 0.4
    return [_as_byte(SHORE + PER_STEP * steps), *[_as_byte(128 + 22 * _furrows(brush, [(5, 3, 1)], 0))] * 3]


def flat(brush: Brush) -> list[Image.Image]:
    return [brush.opacity, *[Image.new("L", brush.opacity.size, 128)] * 3]


def raised(brush: Brush) -> list[Image.Image]:
    return [brush.opacity, *_slopes(brush.opacity), flat(brush)[-1]]
