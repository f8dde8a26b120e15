"""The geometry of a pen's lines, each an array of x + iy: ruling them, cutting them, and their route."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..photo.fields import Field, Points

# Ruled lines lie so many pen widths apart where all are drawn, and join in by these turns.
_PITCH, _TURNS = 0.9, np.array([0, 2, 1, 3])
# One that is only partly needed is broken into dashes, which repeat after so many pen widths.
_DASHES, _SHORTEST = 16, 0.3
GOLDEN = 0.618034


def _runs(is_kept: NDArray[np.bool_], joins: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], ...]:
    """Say which points begin a run of kept ones, and which end one. `joins` lead on to the next point."""
    leads_on = np.append(is_kept[:-1] & is_kept[1:] & joins[:-1], False)
    is_reached = np.roll(leads_on, 1)
    return leads_on & ~is_reached, is_reached & ~leads_on, leads_on | is_reached


def cut(lines: list[Points], keeps: Callable[[Points], NDArray[np.bool_]], step: float) -> list[Points]:
    """Return the parts of the lines whose points `keeps` accepts, to within `step`."""
    if not lines:
        return []
    corners, is_last = np.concatenate(lines), np.zeros(sum(map(len, lines)), bool)
    is_last[np.cumsum([len(each) for each in lines]) - 1] = True
    sides = np.diff(corners, append=0) * ~is_last
    counts = np.ceil(np.abs(sides) / step).astype(int).clip(1)
    side = np.repeat(np.arange(len(counts)), counts)
    along = np.arange(len(side)) - (np.cumsum(counts) - counts)[side]
    points = corners[side] + along * (sides / counts)[side]
    begins, ends, is_inside = _runs(keeps(points), ~is_last[side])
    is_needed = begins | ends | (is_inside & (along == 0))
    return np.split(points[is_needed], np.flatnonzero(begins[is_needed]))[1:]


def ruled(cover: Callable[[Points], Field], box: Points, angle: float, pen: float) -> list[Points]:
    """Return parallel lines of width `pen` that ink the share `cover` of the paper, between two corners."""
    way, middle, reach = np.exp(1j * angle), (box[0] + box[1]) / 2, abs(box[1] - box[0]) / 2
    # A plane of the photo has no finer detail.
    along, lines = np.arange(-reach, reach, max(pen / 2, reach / 1000)), []
    for number, across in enumerate(np.arange(-reach, reach, _PITCH * pen)):
        points = middle + way * (along + 1j * across)
        dashes = np.abs(2 * ((along / (_DASHES * pen) + number // len(_TURNS) * GOLDEN) % 1) - 1)
        # A pen's round ends lengthen each dash, so the shortest would be too dark.
        level = (_TURNS[number % len(_TURNS)] + _SHORTEST + (0.9 - _SHORTEST) * dashes) / len(_TURNS)
        begins, ends, _ = _runs(cover(points) > level, np.ones(len(points), bool))
        lines += list(np.column_stack([points[begins], points[ends]]))
    return lines


def bundle(line: Points, count: int, gap: float) -> list[Points]:
    """Return that many lines side by side along one."""
    if count == 1:
        return [line]
    chord = line[-1] - line[0]
    across = 1j * gap * chord / (abs(chord) + 1e-9)
    return [line + across * (each - (count - 1) / 2) for each in range(count)]


def in_travel_order(lines: list[Points]) -> list[Points]:
    """Return the lines in a short route: each time the pen goes to the nearest end of one that is left."""
    ends = np.array([[line[0], line[-1]] for line in lines], complex).ravel()
    is_left, place, ordered = np.ones(len(lines), bool), 0j, []
    while is_left.any():
        # The tree is made anew when most of the ends in it are used.
        held = np.flatnonzero(np.repeat(is_left, 2))
        tree = KDTree(ends[held].view(float).reshape(-1, 2))
        for _ in range(max(1, len(held) // 6)):
            for count in (8, 128, len(held)):
                near = held[tree.query((place.real, place.imag), min(count, len(held)))[1]]
                if (free := is_left[near // 2]).any():
                    break
            number, is_reversed = divmod(int(near[free.argmax()]), 2)
            ordered.append(lines[number][:: -1 if is_reversed else 1])
            is_left[number], place = False, ordered[-1][-1]
    return ordered
