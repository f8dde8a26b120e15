"""Reading a placed mark's brush at some pixels. These are traced."""

import numpy as np

from ...compiling.memory import Memory
from ...compiling.symbols import Symbol, lane_bits
from ...language.builtin import Value
from .shape import locate


def texel_bytes(texel: Value) -> list[Value]:
    return [(texel >> shift & 255).astype(np.float32) for shift in (0, 8, 16, 24)]


def sample(placed: Memory, stroke: Symbol, texels: Memory, x: Symbol, y: Symbol, smooth: bool) -> list[Value]:
    index, pitch, column, row = locate(placed, stroke, x, y, smooth)
    if not smooth:
        return texel_bytes(texels[index])
    right, down = column - np.floor(column), row - np.floor(row)
    corners = zip(*(texel_bytes(texels[index + step]) for step in (0, 1, pitch, pitch + 1)), strict=True)
    return [(a + (b - a) * right) * (1 - down) + (c + (d - c) * right) * down for a, b, c, d in corners]


def covered(placed: Memory, stroke: Symbol, texels: Memory, x: Symbol, y: Symbol) -> Value:
    """Return a bit for each pixel from (x, y) on that the stroke paints."""
    return lane_bits(sample(placed, stroke, texels, x, y, smooth=False)[0] > 0)
