"""Strokes as outlines and as centre lines, for drawing with vectors."""

from collections.abc import Iterator
from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..marks.brushes import Brush
from ..marks.shape import Mark, Marks, points_on, stroke_spans
from ..marks.textures import PER_STEP, SHORE
from ..photo.fields import Field, Points, at, blur
from .svg import Shape

# Where along a mark its outline has corners: closer together at the ends, where it narrows.
_STATIONS = np.array([-1, -0.88, -0.55, 0, 0.55, 0.88, 1])
_PROFILE_POINTS = 48
# A wash is drawn as patches whose tones are about this far apart.
_TONE_STEP = 0.05
_SMALL_WASH = 80
# As a share of the long side.
_FINE_TEXEL = 1 / 1100


def _profile(brush: Brush) -> NDArray[np.float64]:
    """Return the middle and the half width of the brush's paint, at even steps along it."""
    opacity = np.asarray(brush.opacity.resize((_PROFILE_POINTS, 64), Image.Resampling.BOX), float)
    paint = (opacity / (0.55 * opacity.max() + 1)).clip(0, 1)
    return np.array([np.linspace(-1, 1, len(paint)) @ paint / (paint.sum(axis=0) + 1e-9), paint.mean(axis=0)])


def _aspects(marks: Marks, brushes: tuple[Brush, ...]) -> NDArray[np.float64]:
    return np.array([each.aspect for each in brushes])[marks[Mark.BRUSH].astype(int)]


def _rings(values: NDArray[np.float64], level: float, spacing: int = 2) -> list[Points]:
    rows, columns = values.shape
    lines: Any = contourpy.contour_generator(z=np.pad(values, 1, constant_values=level - 1e3)).lines(level)
    return [
        ((2 * line[:-1:step, 0] - 1) / columns - 1) + 1j * ((2 * line[:-1:step, 1] - 1) / rows - 1)
        for line in lines
        if len(line) > 4 and (step := spacing if len(line) > 8 * spacing else 1)
    ]


def _patches(inland: Field, seen: Field) -> Iterator[Shape]:
    """Yield a wash's shore, and then its darker and darker parts; and the same again for its warmer half."""
    tone, warmth, is_wet = 1 - seen.mean(axis=0), seen[0] - seen[2], inland > 0
    yield _rings(inland, 0)
    parts = [inland] if is_wet.sum() > _SMALL_WASH else []
    if parts and warmth[is_wet].std() > _TONE_STEP / 2:
        parts.append(np.minimum(inland, 80 * (warmth - np.median(warmth[is_wet]))))
    for part in parts:
        low, high = np.percentile(tone[is_wet], [5, 98])
        for level in (*[-1] * (part is not inland), *np.arange(low + _TONE_STEP / 2, high, _TONE_STEP)):
            yield _rings(np.minimum(part, 80 * (tone - level)), 0, 3)


def _wash(mark: Marks, brush: Brush, seen: list[Field], width: float, height: float) -> Iterator[Shape]:
    columns, rows = brush.opacity.size
    v, u = np.ogrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    inland = (np.asarray(brush.opacity, float) - SHORE) / PER_STEP + mark[Mark.SPREAD]
    # A close-up's washes have the finer texels.
    is_fine = mark[Mark.LENGTH] * mark[Mark.SCALE] / columns < _FINE_TEXEL
    under = at(seen[int(is_fine)], points_on(mark, columns / rows, u, v, *seen[int(is_fine)].shape[:0:-1]))
    for rings in filter(None, _patches(inland, under)):
        yield [points_on(mark, columns / rows, each.real, each.imag, width, height) for each in rings]


def shapes(
    marks: Marks, brushes: tuple[Brush, ...], width: float, height: float, painting: Image.Image
) -> Iterator[Shape]:
    """Yield the outlines of the painting's strokes, in order, on a canvas of that size."""
    has_washes = any(each.texels is not None for each in brushes)
    planes = (np.moveaxis(np.asarray(painting.reduce(each), np.float32), 2, 0) / 255 for each in (3, 2))
    seen = [blur(each, 1.2) for each in planes] if has_washes else []
    aspects, numbers = _aspects(marks, brushes), marks[Mark.BRUSH].astype(int)
    along = marks[Mark.FROM] + marks[Mark.SPAN] * (_STATIONS[:, None] + 1) / 2
    profiles = [_profile(each) if each.texels is None else np.zeros((2, _PROFILE_POINTS)) for each in brushes]
    steps = (along * _PROFILE_POINTS).astype(int).clip(0, _PROFILE_POINTS - 1)
    middles, halves = np.moveaxis(np.array(profiles)[numbers, :, steps], 2, 0)
    # Straight sides would cut the corners of a thin, tapering line.
    halves = halves * np.where(marks[Mark.FINE] > 0, 1.12, 1)
    edges = (middles + side * halves for side in (-1, 1))
    left, right = (points_on(marks, aspects, _STATIONS[:, None], each, width, height).T for each in edges)
    for first, end in stroke_spans(marks):
        if brushes[numbers[first]].texels is not None:
            yield from _wash(marks[:, first], brushes[numbers[first]], seen, width, height)
        elif end == first + 1:
            yield [np.concatenate([left[first], right[first, ::-1]])]
        else:
            sides = [np.append(each[first:end, [0, 3]], each[end - 1, -1]) for each in (left, right)]
            yield [np.concatenate([sides[0], sides[1][::-1]])]


def center_lines(
    marks: Marks, brushes: tuple[Brush, ...], width: float, height: float
) -> Iterator[tuple[int, Points]]:
    """Yield each stroke's first mark, and the points along its middle."""
    aspects = _aspects(marks, brushes)
    middles = points_on(marks, aspects, np.linspace(-0.92, 0.92, 7)[:, None], 0, width, height).T
    is_straight = np.abs(middles[:, 0] + middles[:, -1] - 2 * middles[:, 3]) < 6e-4 * max(width, height)
    for first, end in stroke_spans(marks):
        yield first, middles[first:end, :: 6 if is_straight[first:end].all() else 1].ravel()
