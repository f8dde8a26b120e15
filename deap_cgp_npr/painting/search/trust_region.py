"""Holding a search near the painting that it began from."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...imaging.files import Pixels

# Colours are compared in this many blocks a side. A mean change of this many levels counts as 1.
_BLOCKS, _LEVELS = 24, 2.2


def _blocks(picture: Pixels) -> NDArray[np.float64]:
    return np.asarray(Image.fromarray(picture).resize((_BLOCKS, _BLOCKS), Image.Resampling.BOX), float)


class TrustRegion:
    """The paintings within `reach` of one. In its units, a change of about 1.2 begins to show."""

    def __init__(self, measures: Sequence[float], picture: Pixels, reach: float) -> None:
        self._measures, self._blocks, self._reach = measures, _blocks(picture), reach

    def holds(self, measures: Sequence[float], picture: Pixels) -> bool:
        colors = np.abs(_blocks(picture) - self._blocks).mean() / _LEVELS
        return max(math.dist(measures, self._measures), colors) <= self._reach
