"""Long strokes: following the picture's flow, mark by mark, until the colour under them changes."""

import math

import numpy as np
from numpy.typing import NDArray

from ...compiling.target import CPU
from ..layout.layers import Guide
from ..marks.shape import Mark, Marks, arc, scaled, times
from .course import LEAST_ASPECT, Course

# The longest mark of a trail, as a share of the long side, and the most steps each way from its site.
_STEP, MOST_STEPS = 0.03, 8
# The cosine of the sharpest turn in a step; past it, the stroke ends.
_SHARPEST = 0.6
# A stroke shorter than this, as a share of the long side, has no way to find.
_STRAIGHT = 0.016
_CURL_PER_LENGTH = 2.6


@CPU.function
def _unit(vector: complex) -> complex:
    return scaled(vector, 1 / math.sqrt(vector.real**2 + vector.imag**2 + 1e-20))


@CPU.function
def _pixel(guide: NDArray[np.float32], point: complex) -> tuple[np.uint32, np.uint32]:
    row = min(max(int(point.imag), 0), len(guide) - 1)
    column = min(max(int(point.real), 0), guide.shape[1] - 1)
    return np.uint32(row), np.uint32(column)


@CPU.function
def _heading(here: NDArray[np.float32], course: Marks, slot: int, before: complex) -> complex:
    """Return the way that the stroke goes at a pixel, which is the one nearer to the way it came."""
    swirl, pull = course[Course.SWIRL, slot], here[Guide.PULL]
    doubled = _unit(
        complex(
            here[Guide.FLOW] + pull * (swirl * here[Guide.SWIRL] + course[Course.SLANT_X, slot]),
            here[Guide.FLOW + 1] + pull * (swirl * here[Guide.SWIRL + 1] + course[Course.SLANT_Y, slot]),
        )
    )
    turn = complex(course[Course.TURN_COS, slot], course[Course.TURN_SIN, slot])
    # The way halfway between the two senses of a doubled angle, with no trigonometry.
    return scaled(before + times(times(times(doubled, turn), turn), before.conjugate()), 0.5)


@CPU.function
def _has_left(here: NDArray[np.float32], start: NDArray[np.float32], tolerance: float, is_line: bool) -> bool:
    if is_line:
        return here[Guide.CONTOUR] < 0.5 * start[Guide.CONTOUR]
    squares = 0.0
    for channel in range(Guide.FORMS, Guide.FORMS + 3):
        squares += (here[channel] - start[channel]) ** 2
    return squares > tolerance**2


@CPU.function
def _walk(
    guide: NDArray[np.float32],
    course: Marks,
    slot: int,
    is_line: bool,
    step: float,
    steps: int,
    way: int,
    trail: NDArray[np.complex128],
) -> int:
    """Fill the trail's points and tangents one way from its middle, and return the last place filled."""
    point, tangent, place = trail[0, MOST_STEPS], trail[1, MOST_STEPS], MOST_STEPS
    start, tolerance = guide[_pixel(guide, point)], course[Course.TOLERANCE, slot]
    follow = course[Course.FOLLOW, slot]
    curl = complex(0, way * course[Course.CURL, slot] * _CURL_PER_LENGTH / (2 * steps))
    for _ in range(steps):
        reach, ahead = step * way, guide[_pixel(guide, point + scaled(tangent, step * way))]
        new = _heading(ahead, course, slot, tangent)
        halfway = guide[_pixel(guide, point + scaled(tangent, reach / 2))]
        if _has_left(halfway, start, tolerance, is_line):
            if place != MOST_STEPS:
                break
            reach, new = reach / 4, tangent
        elif _has_left(ahead, start, tolerance, is_line) or new.real**2 + new.imag**2 < _SHARPEST**2:
            reach, new = reach / 2, tangent
        new = _unit(times(tangent, 1 - follow + curl) + scaled(new, follow))
        point, tangent, place = point + scaled(_unit(tangent + new), reach), new, place + way
        trail[0, place], trail[1, place] = point, tangent
        if abs(reach) < step:
            break
    return place


@CPU.function
def lay_trail(
    guide: NDArray[np.float32],
    course: Marks,
    slot: int,
    is_line: bool,
    trail: NDArray[np.complex128],
    marks: Marks,
    count: int,
) -> int:
    """Write the geometry of the stroke's marks from column `count` on, and return how many there are."""
    height, width = guide.shape[:2]
    side, wanted = max(width, height), course[Mark.LENGTH, slot]
    if wanted < _STRAIGHT:
        for row in range(Mark.BRUSH):
            marks[row, count] = course[row, slot]
        return 1
    steps = min(MOST_STEPS, math.ceil(wanted / (_STEP if is_line else 2 * _STEP)))
    trail[0, MOST_STEPS] = complex(course[Mark.X, slot] * width, course[Mark.Y, slot] * height)
    trail[1, MOST_STEPS] = complex(course[Mark.COS, slot], course[Mark.SIN, slot])
    step, breadth = wanted * side / (2 * steps), course[Course.BREADTH, slot] * side
    first = _walk(guide, course, slot, is_line, step, steps, -1, trail)
    last = _walk(guide, course, slot, is_line, step, steps, 1, trail)
    # A short stroke is one mark.
    stride = 2 if last - first == 2 and step < _STEP * side * 0.7 else 1
    pieces, total = (last - first) // stride, 0.0
    for piece in range(pieces):
        a, b = first + piece * stride, first + (piece + 1) * stride
        center, direction, length, bend = arc(trail[0, a], trail[0, b], trail[1, a], trail[1, b])
        column = count + piece
        marks[Mark.X, column], marks[Mark.Y, column] = center.real / width, center.imag / height
        marks[Mark.COS, column], marks[Mark.SIN, column] = direction.real, direction.imag
        # Neighbours overlap just enough to close the wedge at a bend. A stroke is no shorter than wide.
        drawn = max(length, LEAST_ASPECT * breadth) if pieces == 1 else length + 2 * breadth * abs(bend)
        marks[Mark.LENGTH, column], marks[Mark.BEND, column] = drawn / side, bend
        marks[Mark.FROM, column], marks[Mark.SPAN, column] = total, length
        total += length
    for column in range(count, count + pieces):
        marks[Mark.FROM, column] /= total
        marks[Mark.SPAN, column] /= total
        whole = marks[Mark.LENGTH, column] / marks[Mark.SPAN, column]
        marks[Mark.WIDTH, column] = course[Mark.WIDTH, slot] * wanted / whole
    return pieces
