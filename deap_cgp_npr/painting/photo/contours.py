"""The lines of a drawing: curves traced along a photo's dark edges and creases, as arcs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...compiling.cache import plain_kernel
from .analysis import FINE_SIZE, Analysis
from .fields import Field, Points, blur, edge_tensor, on_crest
from .tones import darkness, relative_lightness

_STEP, _MOST_STEPS = 1.5, 400
# The cosine of the sharpest turn in a step, and how far in pixels an arc may stray from its curve.
_SHARPEST, _STRAY = 0.8, 0.55
# The depth of a crease, and the step between colours, at which a line may begin.
_CREASE, _COLOR_STEP = 0.0075, 0.016
# In a busy place a line must be about this many pixels long to be worth drawing; in a calm one, this less.
_WORTH_DRAWING, _CALM_DISCOUNT = 85, 35


@plain_kernel
def _value(field: Field, point: complex) -> Any:
    x = min(max(point.real - 0.5, 0.0), field.shape[1] - 1.001)
    y = min(max(point.imag - 0.5, 0.0), len(field) - 1.001)
    column, row = int(x), int(y)
    upper = field[row, column] + (field[row, column + 1] - field[row, column]) * (x - column)
    lower = field[row + 1, column] + (field[row + 1, column + 1] - field[row + 1, column]) * (x - column)
    return upper + (lower - upper) * (y - row)


@plain_kernel
def _follow(
    strength: Field, flow: Points, taken: NDArray[np.bool_], curve: Points, way: int, least: float
) -> int:
    """Extend the curve from its middle along the crest of `strength`; return its last place."""
    place, point = _MOST_STEPS, curve[_MOST_STEPS]
    heading = way * np.sqrt(_value(flow, point) + 1e-20)
    heading /= abs(heading)
    while 0 < place < 2 * _MOST_STEPS:
        new = np.sqrt(_value(flow, point + heading * (_STEP / 2)) + 1e-20)
        new /= math.copysign(abs(new), (new * heading.conjugate()).real)
        point += new * _STEP
        left, right = _value(strength, point - 1j * new), _value(strength, point + 1j * new)
        middle = _value(strength, point)
        point += 0.6j * new * (right - left) / (abs(right) + abs(left) + abs(middle) + 1e-9)
        inside = 0 <= point.real < strength.shape[1] and 0 <= point.imag < len(strength)
        is_sharp = (new * heading.conjugate()).real < _SHARPEST
        if not inside or middle < least or is_sharp or taken[int(point.imag), int(point.real)]:
            break
        place, heading = place + way, new
        curve[place] = point
    return place


@plain_kernel
def _arc(curve: Points, first: int, last: int) -> tuple[complex, complex, float, float]:
    """Return the centre, the half chord and the bend of a parabola along those points, and their stray."""
    half, middle = (curve[last] - curve[first]) / 2 + 1e-9, (curve[last] + curve[first]) / 2
    height = weight = stray = 0.0
    for point in curve[first : last + 1]:
        local = (point - middle) / half
        height, weight = height + local.imag * (1 - local.real**2), weight + (1 - local.real**2) ** 2
    bend = -height / (weight + 1e-9)
    for point in curve[first : last + 1]:
        local = (point - middle) / half
        stray = max(stray, abs(local.imag + bend * (1 - local.real**2)) * abs(half))
    return middle - 1j * bend * half, half, bend, stray if abs(bend) < 0.6 else math.inf


@plain_kernel
def _trace(
    strength: Field, flow: Points, needed: Field, seeds: NDArray, taken: NDArray, longest: float
) -> Field:
    """From each seed that is not yet `taken`, follow the crest both ways; cut what is worth it into arcs."""
    arcs, count = np.empty((len(seeds) + 2 * _MOST_STEPS, 7)), 0
    curve = np.empty(2 * _MOST_STEPS + 1, np.complex128)
    for seed in seeds:
        row, column = divmod(seed, strength.shape[1])
        if taken[row, column] or count >= len(seeds):
            continue
        curve[_MOST_STEPS] = complex(column + 0.5, row + 0.5)
        least = max(0.5, 0.2 * strength[row, column])
        first = _follow(strength, flow, taken, curve, -1, least)
        last = _follow(strength, flow, taken, curve, 1, least)
        worth = 0.0
        for point in curve[first : last + 1]:
            worth += min(_value(strength, point), 3.0) * _STEP / needed[int(point.imag), int(point.real)]
        if worth < 1 or last - first < 2:
            continue
        for point in curve[first : last + 1]:
            for y in range(max(0, int(point.imag - 1.4)), min(len(taken), int(point.imag + 2.4))):
                for x in range(max(0, int(point.real - 1.4)), min(taken.shape[1], int(point.real + 2.4))):
                    taken[y, x] = True
        while first < last - 1:
            end = first + 2
            while end < last and (end - first) * _STEP < longest and _arc(curve, first, end + 1)[3] < _STRAY:
                end += 1
            center, half, bend, _ = _arc(curve, first, end)
            at_center = float(_value(strength, center))
            found = center.real, center.imag, half.real, half.imag, bend, at_center, worth
            for place in range(len(found)):
                arcs[count, place] = found[place]
            # The next begins within this one, so that their tapered ends join.
            count, first = count + 1, end if end == last else end - (end - first) // 4
    return arcs[:count]


def _crests(strength: Field, flow: Points) -> NDArray[np.intp]:
    """Return the pixels that are stronger than those on either side of their line, the strongest first."""
    y, x = np.nonzero(strength > 1)
    is_crest = on_crest(strength, y, x, 1j * np.exp(0.5j * np.angle(flow[y, x])), "constant")
    return (y * strength.shape[1] + x)[is_crest][np.argsort(-strength[y, x][is_crest], kind="stable")]


def contour_arcs(
    analysis: Analysis, amount: float, longest: float, focus: float, share: Field | float = 1
) -> NDArray[np.float64]:
    """Return rows of x, y, the half chord's x and y, bend, strength and worth, in fine pixels.

    Lines lie only where `share` is over a half.
    """
    lab, details = analysis.fine_lab, relative_lightness(analysis)[1]
    if not amount or min(details.shape) < 4:
        return np.zeros((0, 7))
    unit = analysis.fine_size / FINE_SIZE
    planes = [analysis.features, analysis.skin, analysis.focus, blur(analysis.calm, 5 * analysis.unit)]
    features, skin, subject, calm = analysis.finely(np.array(planes))
    colors = np.array([0.06 * details + 0.5 * lab[0], 1.6 * lab[1], 1.6 * lab[2]], np.float32)
    forms = blur(colors, 1.1 * unit)
    edges = edge_tensor(forms) * (unit / 8) ** 2
    flow = blur(edges.astype(np.complex64), 1.8 * unit)
    # The dark side of an edge, or the middle of a crease; then the edges between colours of one tone.
    creases = (blur(forms[0], 1.7 * unit) - forms[0]) / _CREASE * (1 + focus * features)
    # A glint has a dark side too, which is no line.
    creases *= (0.75 - 0.3 * blur(details, 2 * unit)).clip(0.25, 1.1)
    steps = np.sqrt(np.abs(flow)) / _COLOR_STEP
    needed = unit / amount * (_WORTH_DRAWING - _CALM_DISCOUNT * calm)
    # The subject's lines may be shorter.
    needed = needed * (1 - 0.35 * focus * subject)
    needed *= 1 - 0.9 * focus * features * (0.55 - 0.3 * details).clip(0.4, 1)
    # Within a face, only the darkest of the features are lines. Any other would be a wrinkle.
    within = focus * (3 * skin - 1.7).clip(0, 1)
    wrinkle = within * (1 - (features * (3 * darkness(analysis) - 1)).clip(0, 1))
    creases, steps = creases * (1 - wrinkle), steps * (1 - within)
    taken, found = np.zeros(details.shape, bool), []
    for each in (creases, steps):
        strength = (each * (share > 0.5)).astype(np.float32)
        seeds = _crests(strength, flow)
        found.append(_trace(strength, flow, needed.astype(np.float32), seeds, taken, longest))
        taken = ndimage.maximum_filter(taken, 1 + 2 * round(2 * unit))
    return np.concatenate(found)
