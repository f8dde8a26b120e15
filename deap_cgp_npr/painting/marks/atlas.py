"""All the brushes at all sizes, in one array for the kernels to sample."""

import functools
import hashlib
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ...compiling.shelf import shelved
from ..photo.fields import LIBRARIES
from ..settings.declarations import Settings
from .brushes import Brush

# Level k is 2 ** (k + SMALLEST_POWER) texels long, or as long as the brush itself.
LEVELS, SMALLEST_POWER = 10, 2
LEVEL_START, LEVEL_LENGTH, LEVEL_WIDTH, LEVEL_ASPECT, LEVEL_SHORES = range(5)
# A wash's texel that lies on its shore, and how much it grows with each step inland.
SHORE, PER_STEP = 64, 16
# The steps across an ordinary brush.
_BRUSH_STEPS = 14
# Making the levels takes a quarter of a short command. Longer ones than this would fill the cache.
_LONGEST_SHELVED = 1024


class Atlas(NamedTuple):
    """A texel's bytes are the opacity and the paint's slope along and across the stroke (128 is flat).

    The fourth is how much of a streak's colour it has. In a wash they are the distance inland from its
    shore, and how dense it is in red, green and blue (128 is as its mark's colour).

    Each level has a clear border one texel wide, and texel 0 is clear.
    """

    texels: NDArray[np.int32]
    levels: NDArray[np.float32]  # (5, brushes * LEVELS); LEVEL_START holds an int32's bits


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
    return sum(  # type: ignore[return-value]
        weight
        * np.asarray(
            Image.fromarray(random.normal(size=(across, along)).astype(np.float32)).resize(
                brush.opacity.size, Image.Resampling.BICUBIC
            )
        )
        for along, across, weight in counts
    )


def _as_byte(values: NDArray[np.float32]) -> Image.Image:
    return Image.fromarray(np.rint(values).clip(0, 255).astype(np.uint8))


def _wet_planes(brush: Brush) -> list[Image.Image]:
    """In wet paint the light finds the bristles' furrows, and hardly the stroke's outline."""
    along, across = (np.asarray(each, np.float32) - 128 for each in _slopes(brush.opacity))
    furrows = _furrows(brush, [(4, 13, 0.45), (5, 34, 0.6), (9, 90, 0.55), (40, 170, 0.2)], 0)
    depth = (0.75 + 0.4 * _furrows(brush, [(4, 4, 1)], 1)).clip(0.1, 1.5)
    streaks = _furrows(brush, [(3, 6, 0.7), (4, 19, 0.6), (8, 60, 0.4)], 2)
    # A brush gathers more the further it goes.
    streaks = np.tanh(streaks) * np.linspace(0.55, 1, brush.opacity.width, dtype=np.float32)
    return list(
        map(_as_byte, (128 + 0.4 * along, 128 + 0.42 * across + 24 * furrows * depth, 128 + 127 * streaks))
    )


def _wash_planes(brush: Brush) -> list[Image.Image]:
    opacity = np.asarray(brush.opacity, np.float32)
    is_wet = np.pad(opacity > 0.35 * opacity.max(), 1)
    inland = (ndimage.distance_transform_edt(is_wet) - ndimage.distance_transform_edt(~is_wet))[1:-1, 1:-1]
    steps = inland * _BRUSH_STEPS / len(opacity) - 0.4
    return [_as_byte(SHORE + PER_STEP * steps), *[_as_byte(128 + 22 * _furrows(brush, [(5, 3, 1)], 0))] * 3]


def _small_levels(brush: Brush, texture: str) -> list[NDArray[np.int32]]:
    return [each for each in _pyramid(brush, texture) if each.shape[1] - 2 <= _LONGEST_SHELVED]


@functools.lru_cache(maxsize=64)
def _shelved_levels(brush: Brush, texture: str) -> list[NDArray[np.int32]]:
    picture = brush.opacity.size, hashlib.sha256(brush.opacity.tobytes()).digest()
    return shelved(_small_levels, (brush, texture), (brush.name, picture, texture, LIBRARIES))


@functools.lru_cache(maxsize=64)
def _pyramid(brush: Brush, texture: str) -> list[NDArray[np.int32]]:
    flat = Image.new("L", brush.opacity.size, 128)
    if texture in ("wash", "wet"):
        planes = _wash_planes(brush) if texture == "wash" else [brush.opacity, *_wet_planes(brush)]
    else:
        planes = [brush.opacity, *(_slopes(brush.opacity) if texture == "relief" else [flat] * 2), flat]
    # Unlike RGBA, this mode keeps its planes apart when it is resized.
    image, levels = Image.merge("CMYK", planes), []
    for level in reversed(range(LEVELS)):
        length = min(2 ** (level + SMALLEST_POWER), brush.opacity.width)
        width = max(2, round(length * brush.opacity.height / brush.opacity.width))
        image = image.resize((length, width), Image.Resampling.BOX)
        levels.append(bordered(np.asarray(image)))
    return levels[::-1]


def bordered(texels: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Return `(rows, columns, 4)` bytes as a level."""
    level = np.empty((len(texels) + 2, texels.shape[1] + 2, 4), np.uint8)
    level[:] = 0, 128, 128, 128
    level[1:-1, 1:-1] = texels
    return level.view(np.int32)[:, :, 0]


def texture_of(settings: Settings) -> str:
    if settings.paint == "wash":
        return "wash"
    return "wet" if settings.streaks else "relief" if settings.relief else "flat"


def make_atlas(brushes: Sequence[Brush], longest: float, texture: str) -> Atlas:
    """Return an atlas with the levels that strokes of up to `longest` pixels need."""
    texels, start = [], 0
    levels_of = _shelved_levels if longest <= _LONGEST_SHELVED else _pyramid
    levels = np.zeros((5, len(brushes), LEVELS), np.float32)
    for number, brush in enumerate(brushes):
        is_shaped = brush.texels is not None
        levels[LEVEL_ASPECT, number] = brush.opacity.width / brush.opacity.height
        levels[LEVEL_SHORES, number] = brush.opacity.height if is_shaped else _BRUSH_STEPS
        for level, image in enumerate([brush.texels] if is_shaped else levels_of(brush, texture)):
            levels.view(np.int32)[LEVEL_START, number, level:] = start
            levels[LEVEL_WIDTH, number, level:], levels[LEVEL_LENGTH, number, level:] = np.subtract(
                image.shape, 2
            )
            texels.append(image.ravel())
            start += image.size
            if image.shape[1] - 2 >= min(longest, brush.opacity.width):
                break
    return Atlas(np.concatenate(texels), levels.reshape(len(levels), -1))
