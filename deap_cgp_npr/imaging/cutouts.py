"""Square parts of a picture at a size of their own, and laying paint back into them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ..compiling.cache import kernel
from .counts import Packed
from .files import Pixels
from .filters import bell
from .motion import Planes, Shift, places, pyramid, shift_between

type Points = NDArray[Any]  # of x + iy

# In pixels: the spread over which a shift is smoothed.
_SMOOTH = 2.5


class Square(NamedTuple):
    """Its `middle`, as x + iy from the picture's corner, and its `side`, in a picture's pixels."""

    middle: complex
    side: float

    def points(self, count: int, shift: Shift | complex = 0) -> Points:
        """Return where each of its pixels lies in the picture after a shift, if it is `count` wide."""
        inside = places((count, count)) + shift - (count - 1) / 2 * (1 + 1j)
        return (self.middle + inside * (self.side / count)).astype(np.complex64)


def is_within(points: Points, shape: tuple[int, ...], margin: float = 0) -> NDArray[np.bool_]:
    """Say which points lie in a picture of those rows and columns, or within that margin of it."""
    is_across = np.abs(points.real - shape[1] / 2) <= shape[1] / 2 + margin
    return is_across & (np.abs(points.imag - shape[0] / 2) <= shape[0] / 2 + margin)


def cut_out(pixels: Pixels, square: Square, count: int) -> Planes:
    """Return the square's colours, `count` pixels wide. The picture's border is repeated beyond it."""
    corner, margin = square.middle - square.side / 2 * (1 + 1j), 1 + math.ceil(square.side / count)
    left, top, side = int(corner.real) - margin, int(corner.imag) - margin, int(square.side) + 2 * margin + 2
    part = pixels.take(range(top, top + side), 0, mode="clip").take(range(left, left + side), 1, mode="clip")
    x, y = corner.real - left, corner.imag - top
    box = x, y, x + square.side, y + square.side
    image = Image.fromarray(part).resize((count, count), Image.Resampling.BILINEAR, box)
    return np.moveaxis(np.asarray(image), 2, 0).astype(np.float32, order="C") / 255


def shift_within(new: Planes, old: Planes, is_shared: NDArray[np.bool_]) -> Shift:
    """Return a smooth shift between two cutouts, from the rectangle that lies within both their pictures."""
    if not is_shared.any():
        return np.zeros(is_shared.shape, np.complex64)
    (window,) = ndimage.find_objects(is_shared.astype(np.uint8))
    shift = shift_between(pyramid(new[:, *window]), pyramid(old[:, *window]))
    shift = np.pad(shift, [(each.start, len(is_shared) - each.stop) for each in window], "edge")
    # A step in it would tear the paint.
    return bell(shift.real, _SMOOTH) + np.complex64(1j) * bell(shift.imag, _SMOOTH)


def _spread(plane: Planes, box: tuple[float, float, float, float], size: tuple[int, int]) -> Planes:
    return np.array(Image.fromarray(plane.astype(np.float32)).resize(size, Image.Resampling.BILINEAR, box))


def lay_into(result: Packed, square: Square, picture: Packed, sources: Points, shares: Planes) -> None:
    """Mix a picture into a square of the result. For each of the square's pixels, `sources` has its place."""
    corner, scale = square.middle - square.side / 2 * (1 + 1j), len(shares) / square.side
    rows, columns = (np.flatnonzero((shares > 1 / 512).any(axis)) for axis in (1, 0))
    if not len(rows):
        return
    (left, right), (top, bottom) = (
        (max(0, math.ceil(start + used[0] / scale)), min(limit, math.floor(start + (used[-1] + 1) / scale)))
        for start, used, limit in ((corner.real, columns, result.shape[1]), (corner.imag, rows, len(result)))
    )
    if left < right and top < bottom:
        x0, y0, x1, y1 = (
            np.subtract((left, top, right, bottom), (corner.real, corner.imag) * 2) * scale
        ).clip(0, len(shares))
        steps, size = sources - square.points(len(shares)), (right - left, bottom - top)
        across, down, spread = (
            _spread(each, (x0, y0, x1, y1), size) for each in (steps.real, steps.imag, shares)
        )
        _lay_smoothly(picture, across, down, spread, result, left, top)


@kernel
def _lay_smoothly(
    picture: Any, across: Any, down: Any, shares: Any, result: Any, left: int, top: int
) -> None:
    """Catmull and Rom's cubic moves paint by parts of a pixel, and hardly blurs it."""
    (height, width), weights = picture.shape, np.empty((2, 4))
    for row in range(shares.shape[0]):
        for column in range(shares.shape[1]):
            share = shares[row, column]
            if share < 1 / 512:
                continue
            x, y = left + column + across[row, column], top + row + down[row, column]
            first_x, first_y = math.floor(x), math.floor(y)
            for axis, part in enumerate((x - first_x, y - first_y)):
                rest = 1 - part
                weights[axis, 0], weights[axis, 3] = -0.5 * part * rest * rest, -0.5 * part * part * rest
                weights[axis, 1] = 1 + part * part * (1.5 * part - 2.5)
                weights[axis, 2] = 1 + rest * rest * (1.5 * rest - 2.5)
            red = green = blue = 0.0
            for j in range(4):
                line = min(max(first_y + j - 1, 0), height - 1)
                for i in range(4):
                    pixel = picture[line, min(max(first_x + i - 1, 0), width - 1)]
                    weight = weights[0, i] * weights[1, j]
                    red += weight * (pixel & 255)
                    green += weight * (pixel >> 8 & 255)
                    blue += weight * (pixel >> 16 & 255)
            old, mixed = result[top + row, left + column], 0
            for channel, level in enumerate((red, green, blue)):
                under = old >> 8 * channel & 255
                mixed |= min(max(int(under + share * (level - under) + 0.5), 0), 255) << 8 * channel
            result[top + row, left + column] = mixed
