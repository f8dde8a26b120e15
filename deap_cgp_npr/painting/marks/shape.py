"""The shape of a stroke, which no other module knows.

A **mark** is a rectangle, bent into a parabola, over which a brush's picture is stretched. A short
stroke is one mark; a long one is a chain of them, each showing its part of the brush.
"""

import itertools
import math
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from ...compiling.memory import Lanes, Memory, lane_numbers, row_numbers
from ...compiling.symbols import Symbol, clamp
from ...compiling.target import CPU
from ...language.builtin import Value
from ..photo.fields import Field, Points
from .atlas import LEVEL_ASPECT, LEVEL_LENGTH, LEVEL_SHORES, LEVEL_START, LEVEL_WIDTH, LEVELS, SMALLEST_POWER

# The rows of a table of marks, which suits a canvas of any size. X and Y are shares of the width and
# the height. The length, as a share of the long side, is LENGTH times SCALE. BEND is how far the ends
# turn aside, as a share of half that. The mark shows the share SPAN of its brush, from FROM on, and is
# WIDTH times as wide as the whole brush would be. TONE and SHIFT change red, green and blue, after
# and before the medium's grading. COLOR is the program's at the mark's site. ASTRAY is how far
# chance has turned it from its neighbours. STREAK is how the colour of its streaks differs. A wash's
# shore lies SPREAD further out. A FINE mark may be thinner than a pixel, and is then drawn wider and fainter.
Mark = row_numbers(
    "X Y COS SIN LENGTH BEND FROM SPAN SCALE WIDTH BRUSH LAYER RELIEF LOAD TONE*3 SHIFT*3 STREAK*3 SPREAD "
    "COLOR*3 ASTRAY FINE"
)

# The rows of a table of placed marks, in pixels. From its centre, u runs along a mark and v across
# it, each from -1 to 1. REACH is half its bounding box. START holds an int32's bits.
X, Y, REACH_X, REACH_Y, U_X, U_Y, V_X, V_Y, BEND, START, LENGTH, WIDTH, FROM, HALF_SPAN = range(14)
LIGHT_U, LIGHT_V, LOAD, TONE = range(14, 18)
SHIFT, STREAK, SPREAD, RIM, SHARPNESS, PLACED_ROWS = (TONE + each for each in (3, 6, 9, 10, 11, 12))

# The light comes from the upper left.
_LIGHT_X, _LIGHT_Y = 0.6, 0.8
# Wider than the mark by more than float32 can round, so that only sampling decides what is painted.
_MARGIN = 1.002
_FLAT = 1e-9
# In pixels. A thinner line would be jagged.
_THINNEST = 1.7
# A sketched stroke is a rounded bar, about what a bristle brush of middling scale leaves.
SKETCHED_HALF_LENGTH, _SKETCHED_ASPECT = 0.26, 2.7
_float32, _LANES = np.float32, CPU.width

Outline = tuple[float, ...]
# A table with `Mark`'s rows, or with a placed mark's.
Marks = NDArray[np.float32]


def place(marks: Memory, levels: Memory, placed: Memory, mark: Symbol, width: Value, height: Value) -> None:
    """Put marks on a canvas of that size."""
    at = Lanes(mark)
    width, height = width.astype(np.float32), height.astype(np.float32)
    cos, sin, span = marks[Mark.COS, at], marks[Mark.SIN, at], marks[Mark.SPAN, at]
    length = marks[Mark.LENGTH, at] * np.maximum(width, height) * marks[Mark.SCALE, at]

    # A table's spare columns may hold anything.
    brush = clamp(marks[Mark.BRUSH, at], 0, levels.size(1).astype(np.float32) / LEVELS - 1)
    first_level, half_length, is_fine = brush.astype(np.int32) * LEVELS, length / 2, marks[Mark.FINE, at] > 0
    aspect = levels[LEVEL_ASPECT, first_level] / marks[Mark.WIDTH, at] * span
    widening = np.where(is_fine, np.sqrt(1 + np.square(_THINNEST * aspect / length)), 1)
    aspect = aspect / widening
    # The smallest level with a texel for each pixel along the mark or, for a fine one, across it.
    wanted = np.where(is_fine, length / aspect * levels[LEVEL_ASPECT, first_level], length / span)
    power = ((wanted.view(np.int32) - 1) >> 23) - 126
    level = first_level + clamp(power - SMALLEST_POWER, 0, LEVELS - 1)
    half_width, bend = half_length / aspect, marks[Mark.BEND, at] * aspect
    aside = half_width * (1 + abs(bend))
    light, texels = marks[Mark.RELIEF, at] / 127, levels[LEVEL_LENGTH, level]
    # A line that is drawn wider than it is must not be darker than it is.
    load = marks[Mark.LOAD, at]
    thinned = np.minimum(load, 1 + abs(load - 1) / np.square(np.square(widening))) / widening
    fields = {
        X: marks[Mark.X, at] * width,
        Y: marks[Mark.Y, at] * height,
        REACH_X: abs(cos) * half_length + abs(sin) * aside,
        REACH_Y: abs(sin) * half_length + abs(cos) * aside,
        U_X: cos / half_length,
        U_Y: sin / half_length,
        V_X: -sin / half_width,
        V_Y: cos / half_width,
        BEND: bend,
        START: levels[LEVEL_START, level],
        LENGTH: texels,
        WIDTH: levels[LEVEL_WIDTH, level],
        FROM: texels * marks[Mark.FROM, at],
        HALF_SPAN: texels / 2 * span,
        LIGHT_U: (cos * _LIGHT_X + sin * _LIGHT_Y) * light,
        LIGHT_V: (cos * _LIGHT_Y - sin * _LIGHT_X) * light,
        LOAD: np.where(is_fine, thinned, load),
        RIM: marks[Mark.RELIEF, at],
        SHARPNESS: 2 * half_width / levels[LEVEL_SHORES, level],
        **{TONE + row: marks[Mark.TONE + row, at] for row in range(10)},
    }
    for field, value in fields.items():
        placed[field, at] = value


def locate(placed: Memory, mark: Symbol, x: Symbol, y: Symbol, smooth: bool) -> tuple[Value, ...]:
    """Return the texel under each pixel from (x, y) on, a clear one off the mark, and its place."""
    dx = lane_numbers(x).astype(np.float32) + 0.5 - placed[X, mark]
    dy = y.astype(np.float32) + 0.5 - placed[Y, mark]
    u = dx * placed[U_X, mark] + dy * placed[U_Y, mark]
    v = dx * placed[V_X, mark] + dy * placed[V_Y, mark] - u * u * placed[BEND, mark]
    inside = (abs(u) < 1) & (abs(v) < 1)
    # Past the border, and for blending, from the texels' centres.
    margin = 0.5 if smooth else 1
    column = np.where(inside, (u + 1) * placed[HALF_SPAN, mark] + (placed[FROM, mark] + margin), 0)
    row = np.where(inside, (v + 1) * (placed[WIDTH, mark] / 2) + margin, 0)
    pitch = placed[LENGTH, mark].astype(np.int32) + 2
    index = placed[START, mark].view(np.int32) + row.astype(np.int32) * pitch + column.astype(np.int32)
    return index, pitch, column, row


def touches(placed: Marks, mark: int, left: int, top: int, side: int) -> bool:
    """Say whether the mark may cover a pixel of that square, with half a pixel to spare. For a card."""
    half = _float32(side) / _float32(2)
    dx, dy = _float32(left) + half - placed[X, mark], _float32(top) + half - placed[Y, mark]
    if abs(dx) > placed[REACH_X, mark] + half or abs(dy) > placed[REACH_Y, mark] + half:
        return False
    u_x, u_y, v_x, v_y = placed[U_X, mark], placed[U_Y, mark], placed[V_X, mark], placed[V_Y, mark]
    along = abs(dx * u_x + dy * u_y) - half * (abs(u_x) + abs(u_y))
    across = abs(dx * v_x + dy * v_y) - half * (abs(v_x) + abs(v_y)) - abs(placed[BEND, mark])
    return max(along, across) < _float32(1)


@CPU.function
def reaches(placed: Marks, mark: int, top: int, bottom: int) -> bool:
    return top - 1 - placed[REACH_Y, mark] < placed[Y, mark] < bottom + 1 + placed[REACH_Y, mark]


@CPU.function
def mark_rows(placed: Marks, mark: int, top: int, bottom: int) -> tuple[int, int]:
    reach = placed[REACH_Y, mark] * _MARGIN
    center = placed[Y, mark] - 0.5
    return max(top, math.ceil(center - reach)), min(bottom, math.floor(center + reach) + 1)


@CPU.function
def _slab(along_x: float, along_y: float, middle: float, half: float) -> tuple[float, float, float]:
    """Solve |along_x dx + along_y dy - middle| < half for dx: its centre, shift with dy, and reach."""
    inverse = 1 / (along_x if abs(along_x) > _FLAT else _FLAT)
    return middle * inverse, -along_y * inverse, half * _MARGIN * abs(inverse)


@CPU.function
def mark_outline(placed: Marks, mark: int) -> Outline:
    bend = placed[BEND, mark] / 2
    return (
        (placed[X, mark] - 0.5, placed[Y, mark] - 0.5, placed[REACH_X, mark] * _MARGIN)  # noqa: RUF005
        + _slab(placed[U_X, mark], placed[U_Y, mark], 0.0, 1.0)
        + _slab(placed[V_X, mark], placed[V_Y, mark], bend, 1 + abs(bend))
    )


@CPU.function
def row_span(outline: Outline, y: int, width: int) -> tuple[int, int]:
    """Return the pixels of that row that the mark may cover."""
    center_x, center_y, reach, u_center, u_shift, u_reach, v_center, v_shift, v_reach = outline
    u_middle, v_middle = u_center + u_shift * (y - center_y), v_center + v_shift * (y - center_y)
    left = center_x + max(-reach, u_middle - u_reach, v_middle - v_reach)
    right = center_x + min(reach, u_middle + u_reach, v_middle + v_reach)
    return max(0, math.ceil(left)), min(width, math.floor(right) + 1)


@CPU.function
def is_sketched(dx: float, dy: float, cos: float, sin: float, bend: float, width: float) -> bool:
    """Say whether a rough stand-in for a stroke covers that point, given in its half lengths."""
    u = dx * cos + dy * sin
    v = (dy * cos - dx * sin - bend * u * u) * _SKETCHED_ASPECT / width
    return u**4 + v * v < 1


@CPU.function
def sketched_span(dy: float, cos: float, sin: float, bend: float, width: float) -> tuple[float, float]:
    """Return the dx between which `is_sketched` may hold."""
    _, u_shift, u_reach = _slab(cos, sin, 0.0, 1.0)
    middle, v_shift, v_reach = _slab(-sin, cos, bend / 2, width / _SKETCHED_ASPECT + abs(bend) / 2)
    u_middle, v_middle = u_shift * dy, middle + v_shift * dy
    return max(u_middle - u_reach, v_middle - v_reach), min(u_middle + u_reach, v_middle + v_reach)


@CPU.function
def times(a: complex, b: complex) -> complex:
    """Numba's own product is a call, which looks for infinities and makes planning a tenth slower."""
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@CPU.function
def scaled(a: complex, factor: float) -> complex:
    return complex(a.real * factor, a.imag * factor)


@CPU.function
def arc(
    start: complex, end: complex, leaving: complex, arriving: complex
) -> tuple[complex, complex, float, float]:
    """Return the centre, direction, length and bend of a mark with those ends and unit tangents."""
    chord = end - start
    length = math.sqrt(chord.real**2 + chord.imag**2) + _FLAT
    direction, bend = scaled(chord, 1 / length), times(arriving, leaving.conjugate()).imag / 4
    return (
        scaled(start + end, 0.5) - times(direction, complex(0, 0.5 * bend * length)),
        direction,
        length,
        bend,
    )


def outline_of(marks: list[list[float]], aspect: float, width: int, height: int) -> dict[str, Any]:
    """Describe the stroke that these marks make. A chain has a `path` through their ends and middles."""
    middle = marks[len(marks) // 2]
    path: list[tuple[float, float]] = []
    for mark in marks:
        way = complex(mark[Mark.COS], mark[Mark.SIN])
        along = way * mark[Mark.LENGTH] * mark[Mark.SCALE] * max(width, height) / 2
        offsets = [along * (u + 1j * mark[Mark.BEND] * u * u) for u in (-1, 0, 1)[bool(path) :]]
        path += [(mark[Mark.X] + each.real / width, mark[Mark.Y] + each.imag / height) for each in offsets]
    length = middle[Mark.LENGTH] * middle[Mark.SCALE] / middle[Mark.SPAN]
    return {
        "x": middle[Mark.X],
        "y": middle[Mark.Y],
        "length": length,
        "width": length * middle[Mark.WIDTH] / aspect,
        "angle": math.degrees(math.atan2(middle[Mark.SIN], middle[Mark.COS])) % 360,
        "bend": middle[Mark.BEND],
    } | ({"path": path} if len(marks) > 1 else {})


def stroke_spans(marks: Marks) -> list[tuple[int, int]]:
    """Return the first mark of each stroke, and the one after its last."""
    return list(itertools.pairwise([*np.flatnonzero(marks[Mark.FROM] == 0).tolist(), marks.shape[1]]))


def points_on(
    marks: Marks, aspects: Field | float, u: Field, v: Field | float, width: float, height: float
) -> Points:
    """Return the places (u, v) of marks, as x + iy on a canvas of that size. `aspects` are their brushes'."""
    half = marks[Mark.LENGTH] * marks[Mark.SCALE] * max(width, height) / 2
    across = marks[Mark.BEND] * u * u + v * marks[Mark.WIDTH] / (aspects * marks[Mark.SPAN])
    center = marks[Mark.X] * width + 1j * marks[Mark.Y] * height
    return center + (marks[Mark.COS] + 1j * marks[Mark.SIN]) * half * (u + 1j * across)


@register_jitable
def with_spare(marks: int) -> int:
    """Return a table's columns: room for a last vector, and odd so that rows share no cache sets."""
    return (marks // _LANES + 2 | 1) * _LANES
