"""A rough painting, made before any program runs, that shows where the next strokes will help."""

import math

import numpy as np
from numpy.typing import NDArray

from ...compiling.cache import plain_kernel
from ..marks.shape import SKETCHED_HALF_LENGTH, is_sketched, sketched_span
from ..photo.fields import Field

_OPACITY = 0.5
# No later glaze can lighten what is too dark, so that counts so many times, and a glaze is sketched larger.
_TOO_DARK, _GLAZE_SCALE = 8, 1.25


@plain_kernel
def _error(excess: float, glaze: float) -> float:
    return excess**2 * (_TOO_DARK if glaze and excess < 0 else 1)


@plain_kernel
def _try_stroke(sketch: Field, photo: Field, stroke: Field, width: float, glaze: float, draw: bool) -> float:
    """Return how much the stroke (x, y, length, direction, bend) lessens the sketch's squared error."""
    x, y, length, direction, bend = stroke
    half, cos, sin = length * SKETCHED_HALF_LENGTH, math.cos(direction), math.sin(direction)
    half *= _GLAZE_SCALE if glaze else 1
    gain, center = 0.0, photo[:, int(y), int(x)]
    for row in range(max(0, int(y - half - 1)), min(photo.shape[1], int(y + half + 2))):
        dy = (row + 0.5 - y) / half
        left, right = sketched_span(dy, cos, sin, bend, width)
        first, end = int(x + max(-1.0, left) * half - 1), int(x + min(1.0, right) * half + 2)
        for column in range(max(0, first), min(photo.shape[2], end)):
            if is_sketched((column + 0.5 - x) / half, dy, cos, sin, bend, width):
                for channel in range(3):
                    wanted, old = photo[channel, row, column], sketch[channel, row, column]
                    new = center[channel]
                    if glaze:
                        new = max(0.0, old + min(0.0, new - old) * glaze * _OPACITY)
                    gain += _error(old - wanted, glaze) - _error(new - wanted, glaze)
                    if draw:
                        sketch[channel, row, column] = new
    return gain


@plain_kernel
def sketch_best(
    sketch: Field, photo: Field, candidates: Field, groups: NDArray[np.intp], width: float, glaze: float
) -> NDArray[np.intp]:
    """From each row of `groups` in turn, draw the candidate that helps most; return those drawn.

    `glaze` is the load of a paint that only darkens, or 0 for one that covers.
    """
    chosen = np.empty(len(groups), np.intp)
    for index, group in enumerate(groups):
        best = -math.inf
        for candidate in group:
            gain = _try_stroke(sketch, photo, candidates[candidate], width, glaze, False)
            if gain > best:
                best, chosen[index] = gain, candidate
        _try_stroke(sketch, photo, candidates[chosen[index]], width, glaze, True)
    return chosen
