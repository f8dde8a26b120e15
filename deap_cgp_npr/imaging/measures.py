"""The six measures of a picture, from its counts. `docs/programs.md` defines them."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..compiling.cache import kernel, plain_kernel
from ..errors import InputError
from ..programs.program import Floats, Ints, Longs
from .counts import COLOR_BINS, FIRST_GRADIENT_BIN, GRADIENT_BINS, GRADIENT_SHIFT, count, pack
from .files import Picture, Pixels, fitted, read_image

MEASURES = ("mean", "sd", "dfn", "chistq", "lum", "color")
_DFN_WITHOUT_A_CURVE = 30_000.0


def _responses() -> Floats:
    """Return R = ln(S / 2) for the middle of the whole numbers S² in each gradient bin."""
    bins = np.arange(GRADIENT_BINS + 1, dtype=np.int32) + FIRST_GRADIENT_BIN
    edges = (bins << GRADIENT_SHIFT).view(np.float32)
    middles = edges[:-1] + np.maximum(np.diff(edges) - 1, 0) / 2
    # NumPy's own logarithm differs from one processor to another.
    return np.array([math.log(square / 4) / 2 for square in middles.tolist()])


_RESPONSES = _responses()
# How alike two colour bins are, by their distance in steps of red, green and blue.
_SIMILARITY = 1 - np.sqrt(((np.indices((15, 15, 15)) - 7) ** 2).sum(axis=0).ravel() / (3 * 7**2))


@plain_kernel
def _bell_curve(bins: NDArray[np.int32], responses: Floats) -> tuple[float, float, float]:
    total = squares = cubes = 0.0
    for index, response in enumerate(responses):
        weight = bins[index] * response
        total += weight
        squares += weight * response
        cubes += weight * response * response
    if total == 0:
        return 0.0, 0.0, _DFN_WITHOUT_A_CURVE
    mean = squares / total
    sd = math.sqrt(max(0.0, cubes / total - mean * mean))
    if sd < 0.001:
        return mean, sd, _DFN_WITHOUT_A_CURVE

    deviation, step, index = 0.0, sd / 10, 1
    while index < len(responses):
        place = math.floor(responses[index] / step)
        share = bins[index] * responses[index]
        index += 1
        while index < len(responses) and responses[index] < (place + 1) * step:
            share += bins[index] * responses[index]
            index += 1
        if share > 0:
            low = (place * step - mean) / (sd * math.sqrt(2))
            normal = (math.erf(low + 0.1 / math.sqrt(2)) - math.erf(low)) / 2
            deviation += share / total * math.log(share / total / max(normal, 1e-12))
    return mean, sd, 1000 * deviation


@kernel
def _color_distance(bins: Ints, pixels: int, target: Floats, similarity: Floats) -> float:
    places, differences, used = np.empty(COLOR_BINS, np.int64), np.empty(COLOR_BINS), 0
    for index in range(COLOR_BINS):
        places[used] = (index >> 6) * 225 + (index >> 3 & 7) * 15 + (index & 7)
        differences[used] = bins[index] / pixels - target[index]
        used += differences[used] != 0
    # Column by column, so that no sum waits for the one before it.
    mixed = np.empty(used)
    for column in range(used):
        mixed[column] = differences[column] / 2
        for row in range(column):
            place = np.uint64(places[column] - places[row] + len(similarity) // 2)
            mixed[row] += similarity[place] * differences[column]
    total = 0.0
    for row in range(used):
        total += mixed[row] * differences[row]
    return max(0.0, 2 * total)


def from_counts(bins: Ints, errors: Longs, pixels: int, weight: int, target: Floats) -> tuple[float, ...]:
    """Return the `MEASURES`, given a picture's counts, its pixels' total weight, and a target's shares."""
    luminance, color = errors.tolist()
    chistq = _color_distance(bins[GRADIENT_BINS:], pixels, target, _SIMILARITY)
    return *_bell_curve(bins, _RESPONSES), chistq, luminance / (255_000 * weight), color / (3 * 255 * weight)


def color_shares(pixels: Pixels) -> Floats:
    """Return the 8×8×8 colour histogram, summing to 1."""
    height, width, _ = pixels.shape
    packed = pack(pixels)
    return count(packed, packed, width, height)[0][GRADIENT_BINS:] / (width * height)


def _same_size(photo: Pixels, width: int, height: int) -> Pixels:
    photo_size = photo.shape[1], photo.shape[0]
    larger, smaller = sorted([photo_size, (width, height)], key=max, reverse=True)
    if np.abs(np.subtract(fitted(*larger, max(smaller)), smaller)).max() > 1:
        sizes = f"the picture is {width}×{height} and its source is {photo_size[0]}×{photo_size[1]}"
        raise InputError(f"{sizes}; give a source of the same shape")
    return np.asarray(Image.fromarray(photo).resize((width, height), Image.Resampling.LANCZOS))


def measure(picture: Picture, source: Picture | None = None) -> dict[str, float]:
    """Return the `picture`'s `mean`, `sd` and `dfn`, at its own size.

    With the photo as `source`, it adds `chistq`, `lum` and `color`. Each is a path, Pillow image or array.
    """
    pixels = read_image(picture)
    height, width, _ = pixels.shape
    photo = pixels if source is None else _same_size(read_image(source), width, height)
    bins, errors = count(pack(pixels), pack(photo), width, height)
    values = from_counts(bins, errors, width * height, width * height, color_shares(photo))
    return dict(zip(MEASURES, values[: 3 if source is None else None], strict=False))
