"""The pixels that a placed stroke may cover, row by row, for the CPU."""

import math
from typing import Any

from ..compiling.target import CPU
from .strokes import BEND, REACH_X, REACH_Y, U_X, U_Y, V_X, V_Y, X, Y

# Wider than the stroke by more than float32 can round, so that only sampling decides what is painted.
_MARGIN = 1.002
_FLAT = 1e-9

Outline = tuple[float, ...]


@CPU.function
def stroke_rows(placed: Any, stroke: int, top: int, bottom: int) -> tuple[int, int]:
    reach = placed[REACH_Y, stroke] * _MARGIN
    center = placed[Y, stroke] - 0.5
    return max(top, math.ceil(center - reach)), min(bottom, math.floor(center + reach) + 1)


@CPU.function
def _slab(along_x: float, along_y: float, middle: float, half: float) -> tuple[float, float, float]:
    """Solve |along_x dx + along_y dy - middle| < half for dx: its centre, shift with dy, and reach."""
    inverse = 1 / (along_x if abs(along_x) > _FLAT else _FLAT)
    return middle * inverse, -along_y * inverse, half * _MARGIN * abs(inverse)


@CPU.function
def stroke_outline(placed: Any, stroke: int) -> Outline:
    bend = placed[BEND, stroke] / 2
    return (
        (placed[X, stroke] - 0.5, placed[Y, stroke] - 0.5, placed[REACH_X, stroke] * _MARGIN)  # noqa: RUF005
        + _slab(placed[U_X, stroke], placed[U_Y, stroke], 0.0, 1.0)
        + _slab(placed[V_X, stroke], placed[V_Y, stroke], bend, 1 + abs(bend))
    )


@CPU.function
def row_span(outline: Outline, y: int, width: int) -> tuple[int, int]:
    center_x, center_y, reach, u_center, u_shift, u_reach, v_center, v_shift, v_reach = outline
    u_middle, v_middle = u_center + u_shift * (y - center_y), v_center + v_shift * (y - center_y)
    left = center_x + max(-reach, u_middle - u_reach, v_middle - v_reach)
    right = center_x + min(reach, u_middle + u_reach, v_middle + v_reach)
    return max(0, math.ceil(left)), min(width, math.floor(right) + 1)
