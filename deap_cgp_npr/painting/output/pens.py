"""A painting as SVG for a plotter: lines of one width, in a layer for each pen."""

import dataclasses

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...imaging.files import fitted
from ...imaging.oklab import levels
from ...programs.program import Program
from ..colors.grading import luminance
from ..colors.mixing import nearest_mixtures
from ..colors.palettes import Colors
from ..colors.recoloring import recolored
from ..colors.thinning import pens as without_paper
from ..easel.setup import Easel
from ..layout.placement import placement_of
from ..layout.sites import DETAIL, TOUCH
from ..marks.shape import Mark
from ..photo.analysis import Analysis
from ..photo.fields import Field, Points, at, resized
from ..photo.scale import views_of
from ..photo.tones import darkness
from ..settings.declarations import MAX_STROKES
from .lines import GOLDEN, bundle, cut, in_travel_order
from .outlines import center_lines
from .pen_faces import PenFaces
from .press import light_to_dark
from .printing import USUAL_PEN
from .svg import UNITS, Page, layer, straight

_USUAL = USUAL_PEN * UNITS
# Tones are weighed in cells of this side, in widths of the usual pen or of a broader one.
_CELL = 3.85
# From these levels, a place in the photo is white, and a paint is the paper.
_WHITE, _PAPER = 0.97, 0.9
_ROUND = 'stroke-linecap="round" stroke-linejoin="round"'


def _pens(paints: tuple[str, ...]) -> list[str]:
    """Return the pens' colours from light to dark, the order in which they draw."""
    pens = light_to_dark(paints or ["#000000"])
    return [each for each in pens[:-1] if levels([each]).min() < _PAPER] + pens[-1:]


def _colors(easel: Easel, pens: list[str]) -> Field:
    """Return the photo in mixtures of the pens, but for the white that the paper adds."""
    analysis, colors = easel.analysis, Colors((*pens, "#ffffff"))
    if len(pens) == 1:
        return analysis.colors
    mixed = analysis.cache.get(("colors", colors), lambda: recolored(analysis, colors))
    return without_paper(mixed, colors.paints, analysis.unit)


def _pen_numbers(colors: Field, pens: list[str]) -> NDArray[np.intp]:
    """Return a pen for each of `(3, n)` colours. Two take turns at a mixture of theirs."""
    if len(pens) == 1:
        return np.zeros(colors.shape[1], np.intp)
    one, other, shares = nearest_mixtures(colors, inks := levels(pens), len(pens), 0)
    chosen = np.where(shares > 0.15 + 0.7 * (np.arange(len(shares)) * GOLDEN % 1), other, one)
    return np.abs(chosen[:, None] - inks[:, :, None]).sum(axis=0).argmin(axis=0)


def _followed(easel: Easel, has_closeups: bool, fineness: float) -> Easel:
    """Return the easel whose strokes are drawn by a pen that is so many times as fine as usual."""
    settings, analysis = easel.placement.for_pen(easel.settings), easel.analysis
    if placement_of(settings).is_drawing:
        strokes = min(MAX_STROKES, max(1, round(settings.strokes * fineness**2)))
        # Only the hatching grows in number.
        others = {
            name: getattr(settings, name) * min(1, settings.strokes / strokes)
            for name in ("touches", "lines")
        }
        settings = settings.changed(
            {"strokes": strokes, "contours": settings.contours * min(1, fineness), **others}
        )
        if has_closeups:
            # A close-up's hatching is denser than the rest, which only a thinner line would make up for.
            analysis = Analysis(np.asarray(analysis.photo), analysis.size, None, ())
    if settings == easel.settings and analysis is easel.analysis:
        return easel
    return dataclasses.replace(easel.recipe, settings=settings).easel(analysis, "cpu")


def _cover(easel: Easel, pens: list[str], columns: int, rows: int) -> Field:
    """Return the share of each cell that should be inked. A paler pen must ink more."""
    colors = resized(_colors(easel, pens), (rows, columns)).reshape(3, -1)
    strengths = (1 - luminance(levels(pens)))[_pen_numbers(colors, pens)].reshape(rows, columns)
    return np.minimum(1, resized(darkness(easel.analysis), (rows, columns)) / strengths.clip(0.5))


def _needed(
    easel: Easel, program: Program, faces: PenFaces, pens: list[str], pen: float
) -> list[list[Points]]:
    """Return the strokes that pens of that width need for the photo's tones, and a drawing's contours.

    A drawing's own hatching is all kept.
    """
    plan, broad = easel.plan(program)[1], max(pen, _USUAL)
    marks, cell = plan.table[:, : plan.count], _CELL * broad
    # A fine pen draws several lines for each stroke. A broad one skips some, and more for its round ends.
    for_each = _USUAL / pen * (_USUAL / broad) ** 0.6
    kept: list[list[Points]] = [[], []]
    lacking = _cover(easel, pens, *fitted(*faces.size, round(UNITS / cell)))
    # The finest strokes, which come last, carry the likeness.
    for mark, line in reversed(list(center_lines(marks, easel.shapes, *faces.size))):
        is_drawn = easel.placement.is_drawing and marks[Mark.LAYER, mark] < TOUCH
        is_contour = is_drawn and marks[Mark.LAYER, mark] == DETAIL
        if (is_contour and faces.is_close(line).all()) or easel.shapes[
            int(marks[Mark.BRUSH, mark])
        ].name == "stump":
            continue
        count = 1 if is_drawn else int(for_each + mark * GOLDEN % 1)
        lengths = np.append(0, np.cumsum(np.abs(np.diff(line)))) / cell
        points = np.interp(np.linspace(0, lengths[-1], 2 + int(lengths[-1])), lengths, line) / cell
        ink = count * pen / cell * lengths[-1] / len(points)
        if is_drawn or np.sort(at(lacking, points))[len(points) // 4] > 0.5 * ink:
            rows, columns = points.imag.astype(int), points.real.astype(int)
            cells = rows.clip(0, len(lacking) - 1), columns.clip(0, lacking.shape[1] - 1)
            np.subtract.at(lacking, cells, 0.8 * ink)
            kept[int(is_contour)].extend(bundle(line, count, 2 * pen))
    return kept


def _lines(easel: Easel, program: Program, page: Page, pens: list[str], pen: float) -> list[list[Points]]:
    """Return the lines that give tone, and those that give outlines and features."""
    settings, analysis, (width, height) = easel.settings, easel.analysis, page.size
    views = views_of(analysis, settings.focus, analysis.colors)
    faces = PenFaces(views, page.size, settings.focus)
    fineness = _USUAL / pen
    followed = _followed(easel, len(views) > 1, fineness)
    strokes, contours = _needed(followed, program, faces, pens, pen)
    step = max(pen, UNITS / analysis.fine_size / 2)
    tones, outlines = (cut(each, lambda points: ~faces.is_skin(points), step) for each in (strokes, contours))
    tones += faces.shading(pen)
    outlines += [line for face in faces.faces for line in faces.features(face, pen)]
    # A drawing has the whole view's contours already.
    for view in views[int(followed.placement.is_drawing) :]:
        outlines += faces.contours(view, settings.contours * min(1, fineness), pen)
    # With a pixel to spare, for an outline against white.
    is_white = ndimage.minimum_filter(analysis.fine.min(axis=0), 3) > _WHITE

    def takes_ink(points: Points) -> NDArray[np.bool_]:
        is_inside = (points.real >= 0) & (points.real <= width) & (points.imag >= 0) & (points.imag <= height)
        return is_inside & ~at(is_white, points * (analysis.fine_size / UNITS))

    return [cut(each, takes_ink, step) for each in (tones, outlines)]


def for_pens(easel: Easel, program: Program, page: Page, width: float) -> str:
    """Return SVG for one black pen or for a palette's pens, whose `width` is a share of the long side."""
    pens, pen, body = _pens(easel.recipe.colors.paints), width * UNITS, []
    tones, outlines = _lines(easel, program, page, pens, pen)
    middles = np.array([each.mean() for each in tones], complex) * (easel.analysis.size / UNITS)
    numbers = _pen_numbers(at(_colors(easel, pens), middles), pens)
    for number, color in enumerate(pens):
        lines = [tones[each] for each in np.flatnonzero(numbers == number)] + outlines * (color == pens[-1])
        look = f'fill="none" stroke="{color}" stroke-width="{pen:.5g}" {_ROUND}'
        body += layer(
            number + 1, color, look, [f'<path d="{straight(each)}"/>' for each in in_travel_order(lines)]
        )
    return page.document(body)
