"""All the brushes at all sizes, in one array for the kernels to sample."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from .brushes import Brush

# Level k is 2 ** (k + SMALLEST_POWER) texels long, or as long as the brush itself.
LEVELS, SMALLEST_POWER = 10, 2
LEVEL_START, LEVEL_LENGTH, LEVEL_WIDTH, LEVEL_ASPECT = range(4)


class Atlas(NamedTuple):
    """A texel's bytes are the opacity and the paint's slope along and across the stroke (128 is flat).

    Each level has a clear border one texel wide, and texel 0 is clear.
    """

    texels: NDArray[np.int32]
    levels: NDArray[np.float32]  # (4, brushes * LEVELS); LEVEL_START holds an int32's bits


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


@functools.lru_cache(maxsize=64)
def _pyramid(brush: Brush, relief: bool) -> list[NDArray[np.int32]]:
    slopes = _slopes(brush.opacity) if relief else [Image.new("L", brush.opacity.size, 128)] * 2
    image, levels = Image.merge("RGB", [brush.opacity, *slopes]), []
    for level in reversed(range(LEVELS)):
        length = min(2 ** (level + SMALLEST_POWER), brush.opacity.width)
        width = max(2, round(length * brush.opacity.height / brush.opacity.width))
        image = image.resize((length, width), Image.Resampling.BOX)
        bordered = Image.new("RGBX", (length + 2, width + 2), (0, 128, 128))
        bordered.paste(image, (1, 1))
        levels.append(np.asarray(bordered).view(np.int32)[:, :, 0])
    return levels[::-1]


def make_atlas(brushes: Sequence[Brush], longest: float, relief: bool) -> Atlas:
    """Return an atlas with the levels that strokes of up to `longest` pixels need."""
    texels, start = [], 0
    levels = np.zeros((4, len(brushes), LEVELS), np.float32)
    for number, brush in enumerate(brushes):
        levels[LEVEL_ASPECT, number] = brush.opacity.width / brush.opacity.height
        for level, image in enumerate(_pyramid(brush, relief)):
            levels.view(np.int32)[LEVEL_START, number, level:] = start
            levels[LEVEL_WIDTH, number, level:], levels[LEVEL_LENGTH, number, level:] = np.subtract(
                image.shape, 2
            )
            texels.append(image.ravel())
            start += image.size
            if image.shape[1] - 2 >= min(longest, brush.opacity.width):
                break
    return Atlas(np.concatenate(texels), levels.reshape(4, -1))
