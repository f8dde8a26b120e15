"""Flat inks as SVG for a press: a layer of filled shapes for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import contourpy
import numpy as np

from ...imaging.oklab import levels
from ..colors.grading import luminance
from ..photo.fields import Field, Points
from .svg import UNITS, Page, Shape, layer, rounded, straight

# In pixels: how far an outline may move when a corner is dropped, and the least area within one.
_STRAY, _SPECK = 0.12, 2.0
_THINNINGS = 4


class Layer(NamedTuple):
    """An `ink`, as `#rrggbb`, and its `shapes` in the units of a `Page`.

    If it `is_curved`, corners only pull on the outlines, which pass through the middles of their sides.
    """

    ink: str
    shapes: list[Shape]
    is_curved: bool = True


def light_to_dark(inks: Sequence[str]) -> list[str]:
    """Return the inks in the order in which they are laid."""
    return sorted(inks, key=lambda each: -luminance(levels([each]))[0])


def for_press(layers: Sequence[Layer], page: Page) -> str:
    """Return the SVG of opaque layers, the first lowest. Empty ones are left out, and the paper is clear."""
    body, clipped = page.clipping()
    for number, (ink, shapes, is_curved) in enumerate((each for each in layers if each.shapes), 1):
        paths = (
            "".join(rounded(ring) if is_curved else f"{straight(ring)}z" for ring in each) for each in shapes
        )
        attributes = f'fill="{ink}" fill-rule="evenodd"{clipped}'
        body += layer(number, ink, attributes, [f'<path d="{each}"/>' for each in paths])
    return page.document(body)


def _thinned(ring: Points) -> Points:
    """Return the ring without the corners that hardly turn it. Each round drops at most every other one."""
    for _ in range(_THINNINGS):
        if len(ring) < 8:
            break
        before, corners, after = ring[:-2:2], ring[1:-1:2], ring[2::2]
        is_needed = np.ones(len(ring), bool)
        chords = after - before
        is_needed[1:-1:2] = np.abs(((corners - before) * chords.conj()).imag) >= _STRAY * np.abs(chords)
        ring = ring[is_needed]
    return ring


def traced(cover: Field) -> list[Shape]:
    """Return the shapes within which a plane over the picture is more than a half, for a curved `Layer`."""
    rows, columns = cover.shape
    # Outlines that reach the picture's edge run along it.
    y, x = (np.r_[0, np.arange(count) + 0.5, count] for count in (rows, columns))
    tracer: Any = contourpy.contour_generator(x, y, np.pad(cover, 1, "edge"), fill_type="OuterOffset")
    shapes = []
    for points, starts in zip(*tracer.filled(0.5, np.inf), strict=True):
        rings = np.split(points.view(complex).ravel(), starts[1:-1])
        rings = [each[:-1] for each in rings if abs(np.vdot(each[:-1], each[1:]).imag) > 2 * _SPECK]
        shapes.append([_thinned(each) * (UNITS / max(rows, columns)) for each in rings])
    return [each for each in shapes if each]
