"""All the brushes at all sizes, in one array for the kernels to sample."""

import functools
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...compiling.shelf import shelved
from ...compiling.sources import source_digest
from ..photo.fields import LIBRARIES
from .brushes import Brush
from .textures import BRUSH_STEPS, Texture

# Level k is 2 ** (k + SMALLEST_POWER) texels long, or as long as the brush itself.
LEVELS, SMALLEST_POWER = 10, 2
LEVEL_START, LEVEL_LENGTH, LEVEL_WIDTH, LEVEL_ASPECT, LEVEL_SHORES = range(5)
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


def _small_levels(brush: Brush, texture: Texture) -> list[NDArray[np.int32]]:
    return [each for each in _pyramid(brush, texture) if each.shape[1] - 2 <= _LONGEST_SHELVED]


@functools.lru_cache(maxsize=64)
def _shelved_levels(brush: Brush, texture: Texture) -> list[NDArray[np.int32]]:
    picture = brush.opacity.size, hashlib.sha256(brush.opacity.tobytes()).digest()
    code = texture.__qualname__, source_digest(texture.__module__)
    return shelved(_small_levels, (brush, texture), (brush.name, picture, code, LIBRARIES))


@functools.lru_cache(maxsize=64)
def _pyramid(brush: Brush, texture: Texture) -> list[NDArray[np.int32]]:
    # Unlike RGBA, this mode keeps its planes apart when it is resized.
    image, levels = Image.merge("CMYK", texture(brush)), []
    for level in reversed(range(LEVELS)):
        length = min(2 ** (level + SMALLEST_POWER), brush.opacity.width)
        width = max(2, round(length * brush.opacity.height / brush.opacity.width))
        image = image.resize((length, width), Image.Resampling.BOX)
        levels.append(_bordered(np.asarray(image)))
    return levels[::-1]


def _bordered(texels: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Return `(rows, columns, 4)` bytes as a level."""
    level = np.empty((len(texels) + 2, texels.shape[1] + 2, 4), np.uint8)
    level[:] = 0, 128, 128, 128
    level[1:-1, 1:-1] = texels
    return level.view(np.int32)[:, :, 0]


def make_atlas(brushes: Sequence[Brush], longest: float, texture: Texture) -> Atlas:
    """Return an atlas with the levels that strokes of up to `longest` pixels need."""
    texels, start = [], 0
    levels_of = _shelved_levels if longest <= _LONGEST_SHELVED else _pyramid
    levels = np.zeros((5, len(brushes), LEVELS), np.float32)
    for number, brush in enumerate(brushes):
        is_shaped = brush.texels is not None
        levels[LEVEL_ASPECT, number] = brush.aspect
        levels[LEVEL_SHORES, number] = brush.opacity.height if is_shaped else BRUSH_STEPS
        for level, image in enumerate([brush.texels] if is_shaped else levels_of(brush, texture)):
            levels.view(np.int32)[LEVEL_START, number, level:] = start
            levels[LEVEL_WIDTH, number, level:] = image.shape[0] - 2
            levels[LEVEL_LENGTH, number, level:] = image.shape[1] - 2
            texels.append(image.ravel())
            start += image.size
            if image.shape[1] - 2 >= min(longest, brush.opacity.width):
                break
    return Atlas(np.concatenate(texels), levels.reshape(len(levels), -1))
