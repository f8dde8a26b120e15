"""Comparing pictures by their brushwork, from the sums that `texture` makes."""

import math
import statistics
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from . import texture
from .counts import Packed, pack
from .files import Pixels
from .texture import REGIONS, UNIT, WEIGHT, Feature, Level, Marks, Reference, Task, run_tasks

# The finest scale is that of a picture of about this many pixels, however large the picture is.
_USUAL_PIXELS = 512 * 340
_SCALES = 3
# A region's three bits say whether it is warm, light and in the upper half. Two pictures are compared
# as wholes, and in those six halves.
_HALVES = [[region >> bit & 1 == side for region in range(REGIONS)] for bit in range(3) for side in (0, 1)]
_PARTS = np.array([[1] * REGIONS, *_HALVES])
# For the small and the larger window: about how much each feature varies from one manner to another.
_SPREADS = np.array(
    [[0.25, 0.04, 0.075, 0.09, 0.09, 0.036, 0.45], [np.inf, 0.075, 0.11, np.inf, np.inf, np.inf, np.inf]]
)
# The larger scales say more about the subject than about the brush.
_SCALE_WEIGHTS = np.array([1.0, 0.75, 0.4])
_WEIGHTS = (_SCALE_WEIGHTS[:, None, None] / _SPREADS).ravel()


def _for_each_trait(scales: list[float], usual: float, **features: float) -> NDArray[np.float64]:
    row = [features.get(name.lower(), usual) for name in Feature._fields[:-1]]
    return np.outer(scales, [row, row]).ravel()[_WEIGHTS > 0]


_KIND_WEIGHTS = _for_each_trait([1, 0.9, 0.8], 1, upright=0.85, slanting=0.85)
_LIVELIER = _for_each_trait([1, 0.6, 0], 0, strength=0.22, directed=0.05, hues=0.45) * _WEIGHTS[_WEIGHTS > 0]
_WEAKNESSES = [
    _for_each_trait([0.6, 0.5, 0], 0, strength=-1),
    _for_each_trait([0.8, 1, 0], 0, hues=-1.5),
    _for_each_trait([0.15, 0.25, 0], 0, uneven=1),
]


def _curve(pixels: Pixels) -> NDArray[np.float32]:
    """Return a tone curve that spreads the picture's common greys, as an eye that has adapted to it does."""
    greys = (pixels.astype(int) @ [77, 150, 29]) * 25 >> 11
    shares = ndimage.gaussian_filter1d(np.bincount(greys.ravel(), minlength=800) / greys.size, 25)
    return np.cumsum(0.75 * shares + 0.25 / 800).astype(np.float32)


class Brushwork:
    """Measures pictures of the aim's size. `weights` say how much each pixel's error counts."""

    def __init__(self, aim: Pixels, weights: ArrayLike = 1.0) -> None:
        height, width, _ = aim.shape
        self._levels: list[tuple[int, ...]] = []
        self._tasks: list[tuple[int, int, int]] = []
        self._length = 0
        pictures = [self._add(texture.CONVERT, 0, 3, (height - 2, width - 2))]
        for _ in range(max(0, round(math.log(height * width / _USUAL_PIXELS, 4))) + _SCALES - 1):
            pictures.append(self._add(texture.HALVE, pictures[-1], 3))
        for level in pictures[-_SCALES:]:
            marks = self._add(texture.FIND_MARKS, level, Marks.ROWS)
            for _ in _SPREADS:
                marks = self._add(texture.HALVE, marks, Marks.ROWS)
                self._tasks.append((texture.DESCRIBE, marks, marks))
        self._tasks += [(texture.COMPARE, level, level) for level in pictures[-2:]]
        tasks = np.array(self._tasks, np.int32)
        self._described = np.flatnonzero(tasks[:, Task.KIND] == texture.DESCRIBE)
        buffer = np.zeros(self._length + 64, np.float32)
        self.reference = Reference(_curve(aim), buffer, np.array(self._levels, np.int32), tasks)
        self._fill_reference(aim, np.broadcast_to(weights, (height, width)), pictures)

    def _add(self, kind: int, source: int, planes: int, size: tuple[int, int] | None = None) -> int:
        """Add a level, half the size of its source, and the task that makes it."""
        sides = size or [self._levels[source][side] // 2 - 1 for side in (Level.HEIGHT, Level.WIDTH)]
        height, width = sides if min(sides) > 0 else (0, 0)
        pitch = (width // 16 + 1) * 16
        self._levels.append((self._length, pitch, height, width, planes))
        self._tasks.append((kind, source, len(self._levels) - 1))
        self._length += max(planes, texture.PICTURE_PLANES) * height * pitch
        return len(self._levels) - 1

    def _planes(self, level: int) -> NDArray[np.float32]:
        start, pitch, height, width, _ = self._levels[level]
        rows = self.reference.buffer[start : start + texture.PICTURE_PLANES * height * pitch]
        return rows.reshape(texture.PICTURE_PLANES, height, pitch)[:, :, :width]

    def _fill_reference(self, aim: Pixels, weights: NDArray[Any], pictures: list[int]) -> None:
        def fitted(plane: NDArray[Any], level: int) -> NDArray[Any]:
            sides = zip(self._planes(level).shape[1:], plane.shape, strict=True)
            rows, columns = (((np.arange(n) + 0.5) / max(n, 1) * whole).astype(int) for n, whole in sides)
            return plane[rows][:, columns]

        only_pictures = self.reference._replace(tasks=self.reference.tasks[: len(pictures)])
        run_tasks(pack(aim), only_pictures, self.reference.buffer)
        for level in pictures:
            self._planes(level)[WEIGHT] = fitted(weights, level)
        self._total_weights = [self._planes(level)[WEIGHT].sum(dtype=float) + 1e-9 for level in pictures[-2:]]
        step = max(1, max(aim.shape) // 128)
        small = np.moveaxis(aim[::step, ::step], 2, 0).astype(float)
        red, green, blue = ndimage.gaussian_filter(small, 2, axes=(1, 2))
        lightness, warmth = 0.3 * red + 0.59 * green + 0.11 * blue, 3 * red - green - 2 * blue
        regions = 2 * (lightness > np.median(lightness)) + (warmth > np.median(warmth))
        regions[: len(regions) // 2] += 4
        counts = []
        for level in self.reference.tasks[self._described, Task.RESULT]:
            self._planes(level)[0] = fitted(regions, level)
            counts.append(np.bincount(fitted(regions, level).ravel(), minlength=REGIONS))
        self._windows = (_PARTS @ np.transpose(counts))[:, :, None]

    def sums(self, picture: Packed) -> NDArray[np.int64]:
        return run_tasks(picture, self.reference, np.empty_like(self.reference.buffer))

    def of(self, pixels: Pixels) -> NDArray[np.float64]:
        return self.traits(self.sums(pack(pixels)))

    def traits(self, sums: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return a row for the whole picture and for each half, in units that look equally large."""
        totals = np.tensordot(_PARTS, sums[self._described].reshape(-1, REGIONS, Feature.ROWS), (1, 1))
        # A picture of one colour has only one region, which must stand for the others.
        windows = np.where(self._windows, self._windows, self._windows[0])
        means = np.where(self._windows, totals, totals[0]) / np.maximum(windows, 1)
        return (means.reshape(len(_PARTS), -1) * UNIT * _WEIGHTS)[:, _WEIGHTS > 0]

    def errors(self, sums: NDArray[np.int64]) -> tuple[float, float]:
        """Return how far the forms and the colours are from the aim's, seen from where strokes merge."""
        (near, _), (far, colors) = sums[-2:, :2].tolist()
        near_weight, far_weight = self._total_weights
        return (near / near_weight + 2 * far / far_weight) / 3 * UNIT, colors / far_weight * UNIT


def kind(traits: NDArray[np.float64]) -> list[float]:
    """Return measures for telling manners apart, in which one slant is much like another."""
    return (traits[0] * _KIND_WEIGHTS).tolist()


def weakness(traits: NDArray[np.float64], plain: NDArray[np.float64]) -> float:
    """Return how much fainter, greyer or sparser the marks are than the plain painting's."""
    return max(0.0, *(math.fsum(((traits[0] - plain[0]) * each).tolist()) for each in _WEAKNESSES))


def livelier(traits: NDArray[np.float64], amount: float) -> NDArray[np.float64]:
    """Return the traits of the same brushwork with bolder marks and more broken colour."""
    return traits + amount * _LIVELIER


def differences(a: NDArray[np.float64], b: NDArray[np.float64]) -> list[float]:
    """Return the traits' mean squared difference in each half: cool, warm, dark, light, lower, upper."""
    return [math.fsum(row) / len(row) for row in np.square(a[1:] - b[1:]).tolist()]


def distance(halves: list[float]) -> float:
    """Return how unlike the brushwork of two pictures is, given their `differences`."""
    return math.sqrt(statistics.fmean(halves))
