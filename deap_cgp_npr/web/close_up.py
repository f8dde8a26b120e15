"""The part of a painting that a tile shows: near enough for styles to be told apart by their brushwork."""

import numpy as np
from PIL import Image

from ..painting.easel.rendering import Rendering
from ..painting.easel.setup import Easel
from ..programs.program import Program

_SHARE_OF_SHORT_SIDE, _LARGEST = 0.58, 1600


def close_up(easel: Easel, program: Program, side: int) -> Image.Image:
    """Return a square around the subject."""
    length = max(easel.photo.size) / min(easel.photo.size)
    rendering = Rendering(easel, program, min(round(side / _SHARE_OF_SHORT_SIDE * length), _LARGEST))
    side, weights = min(side, rendering.width, rendering.height), easel.analysis.care**3 + 1e-9

    def start(whole: int, profile: np.ndarray) -> int:
        subject = np.average(np.linspace(0, whole, len(profile)), weights=profile)
        return round(np.clip(subject - side / 2, 0, whole - side))

    left, top = start(rendering.width, weights.sum(axis=0)), start(rendering.height, weights.sum(axis=1))
    rows = rendering.packed(rows=range(top, top + side))[top : top + side, left : left + side]
    return Image.frombytes("RGB", (side, side), rows.tobytes(), "raw", "RGBX")
