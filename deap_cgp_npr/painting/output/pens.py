"""A painting as SVG for a plotter: the lines of one pen."""

import dataclasses

import numpy as np

from ...imaging.files import fitted
from ...programs.program import Program
from ..easel.setup import Easel
from ..layout.placement import placement_of
from ..layout.sites import DETAIL, TOUCH
from ..marks.shape import Mark
from ..photo.analysis import Analysis
from ..photo.fields import Points, at, resized
from ..photo.scale import views_of
from ..photo.tones import darkness
from .lines import cut, in_travel_order
from .outlines import center_lines
from .pen_faces import PenFaces
from .svg import UNITS, document, straight

# 0.4 mm on A4.
_PEN = 0.0013 * UNITS
_CELLS = 200


def _for_lines(easel: Easel, has_closeups: bool) -> Easel:
    """Return the easel whose strokes the pen follows."""
    settings, analysis = easel.placement.for_pen(easel.settings), easel.analysis
    if has_closeups and placement_of(settings).is_drawing:
        # A close-up's hatching is denser than the rest, which only a thinner line would make up for.
        analysis = Analysis(np.asarray(easel.photo), analysis.size, None, ())
    elif settings == easel.settings:
        return easel
    return dataclasses.replace(easel.recipe, settings=settings).easel(analysis, "cpu")


def _needed(easel: Easel, program: Program, faces: PenFaces) -> list[Points]:
    """Return the strokes that a pen needs for the photo's tones. A drawing's own are all kept."""
    plan, (columns, rows) = easel.plan(program)[1], fitted(*faces.size, _CELLS)
    marks, cell, kept = plan.table[:, : plan.count], UNITS / _CELLS, []
    lacking = resized(darkness(easel.analysis), (rows, columns)).copy()
    # The finest strokes, which come last, carry the likeness.
    for mark, line in reversed(list(center_lines(marks, easel.shapes, *faces.size))):
        is_drawn = easel.placement.is_drawing and marks[Mark.LAYER, mark] < TOUCH
        is_traced_closer = is_drawn and marks[Mark.LAYER, mark] == DETAIL and faces.is_close(line).all()
        if is_traced_closer or easel.shapes[int(marks[Mark.BRUSH, mark])].name == "stump":
            continue
        lengths = np.append(0, np.cumsum(np.abs(np.diff(line)))) / cell
        points = np.interp(np.linspace(0, lengths[-1], 2 + int(lengths[-1])), lengths, line) / cell
        ink = _PEN / cell * lengths[-1] / len(points)
        if is_drawn or np.sort(at(lacking, points))[len(points) // 4] > 0.5 * ink:
            cells = points.imag.astype(int).clip(0, rows - 1), points.real.astype(int).clip(0, columns - 1)
            np.subtract.at(lacking, cells, 0.8 * ink)
            kept.append(line)
    return kept


def for_pen(easel: Easel, program: Program, size: int | str) -> str:
    """Return the lines that one pen needs, with the contours that a painting lacks."""
    settings, (width, height) = easel.settings, fitted(*easel.photo.size, UNITS)
    views = views_of(easel.analysis, settings.focus, easel.analysis.colors)
    faces = PenFaces(views, (width, height), settings.focus)
    followed = _for_lines(easel, len(views) > 1)
    lines = cut(_needed(followed, program, faces), lambda points: ~faces.is_skin(points), _PEN)
    lines += faces.shading(_PEN) + [line for face in faces.faces for line in faces.features(face, _PEN)]
    for view in views:
        lines += (
            faces.contours(view, settings.contours, _PEN)
            if view.is_closeup or not followed.placement.is_drawing
            else []
        )
    lines = cut(
        lines, lambda at: (at.real >= 0) & (at.real <= width) & (at.imag >= 0) & (at.imag <= height), _PEN
    )
    pen = f'fill="none" stroke="#000" stroke-width="{_PEN:g}" stroke-linecap="round"'
    paths = (f'<path d="{straight(each)}"/>' for each in in_travel_order(lines))
    return document(easel, size, [f'<g {pen} stroke-linejoin="round">', *paths, "</g>"])
