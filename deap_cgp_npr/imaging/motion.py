"""How a scene moves from one frame to the next, and moving pictures with it.

A **shift** has, for each pixel of one frame, the x + iy to add to reach its place in another.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..compiling.cache import kernel
from .counts import Packed
from .filters import box

type Shift = NDArray[np.complex64]
type Planes = NDArray[Any]  # of float32

_SMALLEST_SIDE, _WINDOW = 16, 7
# Where there is less texture than this, a pixel keeps the shift of its surroundings.
_FAINT = 2e-5
# In pixels a frame. Anything slower is noise.
_STILL = 0.03
# In lightness. A pixel that fits this much better with a still camera, or a moving one, has a full vote.
_FULL_VOTE = 0.001


@kernel
def moved(planes: NDArray[Any], shift: Shift) -> Any:
    """Return the planes sampled bilinearly at each pixel plus its shift, which stops at the border."""
    height, width = shift.shape
    result = np.empty((len(planes), height, width), planes.dtype)
    for row in range(height):
        for column in range(width):
            x = min(max(column + shift[row, column].real, 0.0), width - 1.0)
            y = min(max(row + shift[row, column].imag, 0.0), height - 1.0)
            left, top = int(x), int(y)
            right, bottom = min(left + 1, width - 1), min(top + 1, height - 1)
            for plane in range(len(planes)):
                values = planes[plane]
                upper = values[top, left] + (values[top, right] - values[top, left]) * (x - left)
                lower = values[bottom, left] + (values[bottom, right] - values[bottom, left]) * (x - left)
                result[plane, row, column] = upper + (lower - upper) * (y - top)
    return result


def places(shape: tuple[int, ...]) -> Shift:
    return np.add.outer(1j * np.arange(shape[0], dtype=np.complex64), np.arange(shape[1], dtype=np.complex64))


def leaves(shift: Shift) -> NDArray[np.bool_]:
    """Return a mask of the pixels whose shift takes them out of the frame."""
    y, x = (np.arange(count, dtype=np.float32) - (count - 1) / 2 for count in shift.shape)
    return (np.abs(shift.real + x) > len(x) / 2) | (np.abs(shift.imag + y[:, None]) > len(y) / 2)


def chained(first: Shift, then: Shift) -> Shift:
    return first + moved(then[None], first)[0]


def inverse(shift: Shift) -> Shift:
    return -moved(shift[None], -moved(shift[None], -shift)[0])[0]


def strain(shift: Shift) -> Planes:
    """Return the share by which the shift stretches or shears each pixel."""
    steps = [np.abs(np.diff(shift, axis=axis, append=shift.take([-1], axis))) for axis in (0, 1)]
    return np.maximum(*steps)


def _pooled(values: Planes) -> Planes:
    return box(values, _WINDOW // 2)


def pyramid(colors: Planes) -> list[Planes]:
    """Return the frame's lightness at smaller and smaller sizes, the smallest first."""
    # Blending neighbouring pixels misplaces the finest details, and the errors would add up.
    levels = [ndimage.gaussian_filter(0.3 * colors[0] + 0.5 * colors[1] + 0.2 * colors[2], 1, truncate=2.5)]
    while min(levels[0].shape) >= 2 * _SMALLEST_SIDE:
        smooth = ndimage.gaussian_filter(levels[0], 0.9, truncate=2.5)
        levels.insert(0, np.ascontiguousarray(smooth[::2, ::2]))
    return levels


def _doubled(shift: Shift, shape: tuple[int, ...]) -> Shift:
    return np.ascontiguousarray((2 * shift).repeat(2, axis=0).repeat(2, axis=1)[: shape[0], : shape[1]])


def _refined(new: Planes, old: Planes, shift: Shift, steps: int) -> tuple[Shift, Planes]:
    """Take Lucas and Kanade's steps; also return how surely the texture fixes each pixel's shift."""
    down, right = np.gradient(new)
    xx, xy, yy = _pooled(np.array([right * right, right * down, down * down]))
    xx, yy = xx + _FAINT, yy + _FAINT
    for _ in range(steps):
        shift = _pooled(shift.real) + np.complex64(1j) * _pooled(shift.imag)
        error = np.where(leaves(shift), 0, new - moved(old[None], shift)[0])
        x, y = _pooled(np.array([right * error, down * error])) / (xx * yy - xy * xy)
        shift += (yy * x - xy * y).clip(-2, 2) + np.complex64(1j) * (xx * y - xy * x).clip(-2, 2)
    return shift, (xx * yy - xy * xy) / (xx + yy)


def _camera(shift: Shift, sureness: Planes) -> Shift:
    """Return the pan, turn and zoom that most of the frame shares."""
    where = places(shift.shape)
    where = (where - where.mean()) / max(shift.shape)
    capped = np.minimum(sureness, 4 * _FAINT)
    points, found, weights = (each[::4, ::4].ravel() for each in (where, shift, capped))
    pan, zoom = np.median(found.real) + 1j * np.median(found.imag), 0j
    for scale in (1, 0.5, 0.25, 0.1, 0.1):
        trust = weights / (1 + np.abs(found - pan - zoom * points) ** 2 / scale**2) ** 2
        middle, pan = np.average(points, weights=trust), np.average(found, weights=trust)
        spread = (trust * np.abs(points - middle) ** 2).sum() + 1e-20
        zoom = (trust * (found - pan) * (points - middle).conj()).sum() / spread
        pan -= zoom * middle
    pan = complex(*(each * (abs(each) > _STILL) for each in (pan.real, pan.imag)))
    return (pan + zoom * (abs(zoom) > 4 * _STILL) * where).astype(np.complex64)


def _steadied(new: Planes, old: Planes, camera: Shift) -> Shift:
    """Correct the pan over the whole frame at once. Small windows fall short, and that adds up."""
    slopes = np.array(np.gradient(new)[::-1])
    for _ in range(2 if camera.any() else 0):
        error = new - moved(old[None], camera)[0]
        trusted = slopes * (~leaves(camera) / (1 + np.square(error / np.float32(0.03))))
        normal = np.einsum("aij,bij->ab", trusted, slopes) + 1e-6 * np.eye(2)
        x, y = np.linalg.solve(normal, np.einsum("aij,ij->a", trusted, error))
        camera = camera + np.complex64(complex(x * camera.real.any(), y * camera.imag.any()))
    return camera


def own_shift(new: list[Planes], old: list[Planes]) -> tuple[Shift, Planes]:
    """Return the shift from a new pyramid to an old that each pixel's surroundings show, and how surely."""
    shift = np.zeros(new[0].shape, np.complex64)
    for level, (now, before) in enumerate(zip(new, old, strict=True)):
        steps = 1 if now is new[-1] else 2 + (now.size < 10_000)
        shift, sureness = _refined(now, before, _doubled(shift, now.shape) if level else shift, steps)
    return shift, sureness


def shift_between(new: list[Planes], old: list[Planes]) -> Shift:
    """Return where each pixel of the new frame was in the old, given their pyramids."""
    if min(new[-1].shape) < 2 or np.array_equal(new[-1], old[-1]):
        return np.zeros(new[-1].shape, np.complex64)
    shift, sureness = own_shift(new, old)
    camera = _steadied(new[-1], old[-1], _camera(shift, sureness))
    own, shared = (_pooled(np.abs(new[-1] - moved(old[-1][None], each)[0])) for each in (shift, camera))
    # Before a plain wall, a subject has most of the texture, and its motion would pass for the camera's.
    still = _pooled(np.abs(new[-1] - old[-1]))
    if (shared - still).clip(-_FULL_VOTE, _FULL_VOTE).mean() > 0:
        camera, shared = 0 * camera, still
    # A pixel goes with the camera unless its own shift is clearly better.
    return np.where((1.6 * own + 0.006 < shared) & ~leaves(camera), shift, camera)


@kernel
def lay_moved(picture: Packed, shift: Shift, shares: Planes, result: Packed, first: int, last: int) -> None:
    """Mix packed pixels from their other places into rows of the result. Shift and shares may be smaller.

    Whole pixels are taken, since blending neighbours would blur the paint.
    """
    (height, width), (rows, columns) = result.shape, shift.shape
    line, line_shares = np.empty(columns + 1, np.complex64), np.empty(columns + 1, np.float32)
    for row in range(first, last):
        y = min(max((row + 0.5) * rows / height - 0.5, 0.0), rows - 1.0)
        top, bottom, down = int(y), min(int(y) + 1, rows - 1), np.float32(y - int(y))
        for place in range(columns + 1):
            at = min(place, columns - 1)
            step = shift[top, at] + (shift[bottom, at] - shift[top, at]) * down
            line[place] = complex(step.real * width / columns, step.imag * height / rows)
            line_shares[place] = shares[top, at] + (shares[bottom, at] - shares[top, at]) * down
        for column in range(width):
            x = max((column + 0.5) * (columns / width) - 0.5, 0.0)
            left, right = int(x), np.float32(x - int(x))
            share = int(256 * (line_shares[left] + (line_shares[left + 1] - line_shares[left]) * right) + 0.5)
            if share:
                step = line[left] + (line[left + 1] - line[left]) * right
                from_row = min(max(int(row + step.imag + 0.5), 0), height - 1)
                from_column = min(max(int(column + step.real + 0.5), 0), width - 1)
                new, old = np.int64(picture[from_row, from_column]), np.int64(result[row, column])
                outer = (new & 0xFF00FF) * share + (old & 0xFF00FF) * (256 - share) + 0x800080
                green = (new & 0xFF00) * share + (old & 0xFF00) * (256 - share) + 0x8000
                result[row, column] = (outer >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00)
