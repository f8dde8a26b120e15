"""A rough painting, made before any program runs, that shows where the next strokes will help."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import kernel

# A sketched stroke is a rounded bar, about what a bristle brush of middling scale leaves.
_HALF_LENGTH, _ASPECT = 0.26, 2.7


@kernel
def _try_stroke(sketch: Any, photo: Any, stroke: Any, draw: bool) -> float:
    """Return how much the stroke (x, y, length, direction, bend) lessens the sketch's squared error."""
    x, y, length, direction, bend = stroke
    half, cos, sin = length * _HALF_LENGTH, math.cos(direction), math.sin(direction)
    gain, center = 0.0, photo[:, int(y), int(x)]
    for row in range(max(0, int(y - half - 1)), min(photo.shape[1], int(y + half + 2))):
        for column in range(max(0, int(x - half - 1)), min(photo.shape[2], int(x + half + 2))):
            dx, dy = (column + 0.5 - x) / half, (row + 0.5 - y) / half
            u = dx * cos + dy * sin
            v = (dy * cos - dx * sin - bend * u * u) * _ASPECT
            if u**4 + v * v < 1:
                for channel in range(3):
                    wanted = photo[channel, row, column]
                    gain += (sketch[channel, row, column] - wanted) ** 2 - (center[channel] - wanted) ** 2
                    if draw:
                        sketch[channel, row, column] = center[channel]
    return gain


@kernel
def sketch_best(
    sketch: Any, photo: Any, candidates: NDArray[np.float64], groups: NDArray[np.intp]
) -> NDArray[np.intp]:
    """From each row of `groups` in turn, draw the candidate that helps most; return those drawn."""
    chosen = np.empty(len(groups), np.intp)
    for index, group in enumerate(groups):
        best = -math.inf
        for candidate in group:
            gain = _try_stroke(sketch, photo, candidates[candidate], False)
            if gain > best:
                best, chosen[index] = gain, candidate
        _try_stroke(sketch, photo, candidates[chosen[index]], True)
    return chosen
