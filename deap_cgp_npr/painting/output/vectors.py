"""A painting as SVG: filled outlines for editors, or the lines of one pen for plotters."""

import dataclasses
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from ...imaging.files import Pixels, fitted
from ...programs.program import Program
from ..easel.rendering import check_output_size, render
from ..easel.setup import Easel
from ..layout.sites import TOUCH
from ..marks.shape import Mark, Marks
from ..photo.contours import contour_arcs
from ..photo.fields import Points, at, resized
from ..photo.tones import darkness
from ..settings.declarations import PHOTO_CANVASES
from .outlines import Shape, center_lines, shapes

# The long side in the whole units of paths, and in the pixels on which colours are matched.
_UNITS, _MATCHED_SIZE = 8000, 2000
# A ground that is made from the photo becomes this many patches along the long side.
_GROUND_PATCHES = 40
# An outline that spans more than this is drawn with curves.
_CURVED = _UNITS / 40
# As a share of the long side: 0.4 mm on A4.
_PEN = 0.0013
_PEN_CELLS = 200


def _document(easel: Easel, size: int | str, body: list[str]) -> str:
    """`size` is the long side in pixels, or as a length such as `700mm`."""
    width, height = fitted(*easel.photo.size, _UNITS)
    if isinstance(size, str):
        sides = [f"{float(size[:-2]) * side / _UNITS:.6g}{size[-2:]}" for side in (width, height)]
    else:
        check_output_size(size)
        sides = list(map(str, fitted(*easel.photo.size, size)))
    attributes = f'width="{sides[0]}" height="{sides[1]}" viewBox="0 0 {width} {height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {attributes} preserveAspectRatio="none">'
    return "\n".join([head, *body, "</svg>\n"])


def _numbers(points: Points) -> str:
    return " ".join(map(str, points.view(float).astype(int).tolist())).replace(" -", "-")


def _line(points: Points) -> str:
    points = np.rint(points.astype(complex))
    return f"M{_numbers(points[:1])}l{_numbers(np.diff(points))}"


def _ring(points: Points) -> str:
    """A long outline of few corners is rounded: they pull on a curve through its sides' middles."""
    if len(points) > 16 or abs(points[0] - points[len(points) // 2]) < _CURVED:
        return f"{_line(points)}z"
    corners = np.rint(points.astype(complex))
    starts = np.rint((corners + np.roll(corners, 1)) / 2)
    curves = np.column_stack([corners - starts, np.roll(starts, -1) - starts]).ravel()
    return f"M{_numbers(starts[:1])}q{_numbers(curves)}z"


def _ground(easel: Easel, width: int, height: int) -> list[Shape]:
    corners = np.array([0, 1, 1 + 1j, 1j])
    found = [[corners.real * width + 1j * corners.imag * height]]
    if easel.settings.canvas in PHOTO_CANVASES:
        step = _UNITS // _GROUND_PATCHES
        for y in range(0, height, step):
            found += [[complex(x, y) + step * corners] for x in range(0, width, step)]
    return found


def _uppermost(found: list[Shape], width: int, height: int) -> NDArray[np.int32]:
    """Return the number of the last shape that covers each pixel of a picture of that size."""
    canvas, scale = RendererAgg(width, height, 72), max(width, height) / _UNITS
    pen, transform = canvas.new_gc(), Affine2D().scale(scale, -scale).translate(0, height)
    pen.set_antialiased(False)
    pen.set_linewidth(0)
    pen.set_snap(False)
    for number, rings in enumerate(found):
        points = np.concatenate(rings).astype(complex)
        codes = np.full(len(points), Path.LINETO)
        codes[np.cumsum([0, *map(len, rings[:-1])])] = Path.MOVETO
        color = tuple(level / 255 for level in number.to_bytes(3, "little"))
        canvas.draw_path(pen, Path(points.view(float).reshape(-1, 2), codes), transform, color)
    pixels = np.asarray(canvas.buffer_rgba())
    return pixels.view(np.int32)[:, :, 0] & 0xFFFFFF * (pixels[:, :, 3] > 0)


def _true_share(shape: Shape) -> float:
    """Return a shape's area as a share of the pixels that it touches, all of which `_uppermost` gives it."""
    ring = shape[0] * (_MATCHED_SIZE / _UNITS)
    steps = np.diff(ring, append=ring[0])
    area = abs((ring.conj() * steps).imag.sum()) / 2 + 1e-3
    return float(area / (area + 0.64 * np.abs(steps).sum()))


def _mean_colors(owners: NDArray[np.int32], pixels: Pixels, trims: NDArray[np.float64]) -> tuple[Any, Any]:
    """Return each shape's colour and the pixels that it shows. Shape 0 is the bare ground."""
    bare, count = owners == 0, len(trims)
    paper = np.median(pixels[bare][::7] if bare.any() else pixels[::9, ::9].reshape(-1, 3), axis=0)
    areas = np.bincount(owners.ravel(), minlength=count) + (np.arange(count) == 0)
    # The soft edge of a line counts toward the line, so that the paper stays clean.
    owners = np.where(bare, ndimage.maximum_filter(owners, 5), owners).ravel()
    sums = np.array([np.bincount(owners, each, count) for each in (pixels.reshape(-1, 3) - paper).T]).T
    colors = paper + sums / (np.maximum(areas, 1) * trims)[:, None]
    return np.rint(colors).clip(0, 255).astype(np.uint8), areas


def for_editors(easel: Easel, program: Program, size: int | str) -> str:
    """Return SVG of opaque strokes, each in the painting's mean colour where it shows, so nothing blends."""
    plan, (width, height) = easel.plan(program)[1], fitted(*easel.photo.size, _UNITS)
    painting = render(easel, program, _MATCHED_SIZE)
    strokes = shapes(plan.table[:, : plan.count], easel.shapes, width, height, painting)
    found = [*_ground(easel, width, height), *strokes]
    trims = np.array([_true_share(each) if easel.placement.is_drawing else 1.0 for each in found])
    colors, areas = _mean_colors(_uppermost(found, *painting.size), np.asarray(painting), trims)
    body = [
        f'<path fill="#{color.tobytes().hex()}" d="{"".join(map(_ring, shape))}"/>'
        for shape, color, area in zip(found, colors, areas, strict=True)
        if area
    ]
    body[0] = f'<rect width="{width}" height="{height}" {body[0].split()[1]}/>'
    return _document(easel, size, body)


def _needed(easel: Easel, marks: Marks, width: int, height: int) -> list[Points]:
    """Return the lines that one pen needs for the photo's tones. A drawing's own are all kept."""
    columns, rows = fitted(width, height, _PEN_CELLS)
    lacking, cell, kept = resized(darkness(easel.analysis), (rows, columns)).copy(), _UNITS / _PEN_CELLS, []
    # The finest strokes, which come last, carry the likeness.
    for mark, line in reversed(list(center_lines(marks, easel.shapes, width, height))):
        if easel.shapes[int(marks[Mark.BRUSH, mark])].name == "stump":
            continue
        lengths = np.append(0, np.cumsum(np.abs(np.diff(line)))) / cell
        points = np.interp(np.linspace(0, lengths[-1], 2 + int(lengths[-1])), lengths, line) / cell
        is_drawn = easel.placement.is_drawing and marks[Mark.LAYER, mark] < TOUCH
        ink = _PEN * _PEN_CELLS * lengths[-1] / len(points)
        if is_drawn or np.quantile(at(lacking, points), 0.25) > 0.5 * ink:
            cells = points.imag.astype(int).clip(0, rows - 1), points.real.astype(int).clip(0, columns - 1)
            np.subtract.at(lacking, cells, 0.8 * ink)
            kept.append(line.real.clip(0, width) + 1j * line.imag.clip(0, height))
    return kept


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


def _contours(easel: Easel, width: int, height: int) -> list[Points]:
    side, u = max(easel.analysis.fine.shape), np.linspace(-1, 1, 7)
    arcs = contour_arcs(easel.analysis, easel.settings.contours, side / 12, easel.settings.focus)
    x, y, half_x, half_y, bend = arcs.T[:5, :, None]
    lines = (x + 1j * y + (half_x + 1j * half_y) * (u + 1j * bend * u * u)) * (_UNITS / side)
    return list(lines.real.clip(0, width) + 1j * lines.imag.clip(0, height))


def for_pen(easel: Easel, program: Program, size: int | str) -> str:
    """Return the lines that one pen needs, with the contours that a painting lacks."""
    if (settings := easel.placement.for_pen(easel.settings)) != easel.settings:
        easel = dataclasses.replace(easel.recipe, settings=settings).easel(easel.analysis, "cpu")
    plan, (width, height) = easel.plan(program)[1], fitted(*easel.photo.size, _UNITS)
    lines = _needed(easel, plan.table[:, : plan.count], width, height)
    lines += _contours(easel, width, height) if not easel.placement.is_drawing else []
    pen = f'fill="none" stroke="#000" stroke-width="{_PEN * _UNITS:g}" stroke-linecap="round"'
    paths = (f'<path d="{_line(each)}"/>' for each in in_travel_order(lines))
    return _document(easel, size, [f'<g {pen} stroke-linejoin="round">', *paths, "</g>"])
