"""A painting as SVG for editors: each stroke a filled outline, or each paint a layer."""

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from scipy import ndimage

from ...imaging.files import Pixels
from ...programs.program import Program
from ..easel.rendering import render
from ..easel.setup import Easel
from ..photo.fields import Points
from ..settings.declarations import PHOTO_CANVASES
from .outlines import shapes
from .press import for_press
from .separations import separated
from .svg import UNITS, Page, Shape, rounded, straight

# The long side in the pixels on which colours are matched.
_MATCHED_SIZE = 2000
# A ground that is made from the photo becomes this many patches along the long side.
_GROUND_PATCHES = 40
# An outline that spans more than this is drawn with curves.
_CURVED = UNITS / 40


def _ring(points: Points) -> str:
    """A long outline of few corners is rounded."""
    is_plain = len(points) > 16 or abs(points[0] - points[len(points) // 2]) < _CURVED
    return f"{straight(points)}z" if is_plain else rounded(points)


def _grown(shape: Shape) -> Shape:
    """Return a stroke's outline around all the pixels that `_uppermost` gives it.

    Else what lies under a face's small strokes would show between them, as specks of a colour from afar.
    """
    sides = [np.roll(ring, -1) - np.roll(ring, 1) for ring in shape]
    turn = np.sign(sum((ring.conj() * each).imag.sum() for ring, each in zip(shape, sides, strict=True)))
    reach = -0.7j * turn * UNITS / _MATCHED_SIZE
    return [ring + reach * each / (np.abs(each) + 1e-9) for ring, each in zip(shape, sides, strict=True)]


def _ground(easel: Easel, width: int, height: int) -> list[Shape]:
    corners = np.array([0, 1, 1 + 1j, 1j])
    found = [[corners.real * width + 1j * corners.imag * height]]
    if easel.settings.canvas in PHOTO_CANVASES:
        step = UNITS // _GROUND_PATCHES
        for y in range(0, height, step):
            found += [[complex(x, y) + step * corners] for x in range(0, width, step)]
    return found


def _uppermost(found: list[Shape], width: int, height: int) -> NDArray[np.int32]:
    """Return the number of the last shape that covers each pixel of a picture of that size."""
    canvas, scale = RendererAgg(width, height, 72), max(width, height) / UNITS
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
    ring = shape[0] * (_MATCHED_SIZE / UNITS)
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


def for_editors(easel: Easel, program: Program, page: Page) -> str:
    """Return SVG of opaque strokes, each in the painting's mean colour where it shows, so nothing blends.

    A painting in a palette gives a layer for each of its paints instead.
    """
    painting = render(easel, program, _MATCHED_SIZE)
    if easel.recipe.colors.paints:
        return for_press(separated(easel, painting), page)
    plan, (width, height) = easel.plan(program)[1], page.size
    strokes = shapes(plan.table[:, : plan.count], easel.shapes, width, height, painting)
    found = [*_ground(easel, width, height), *strokes]
    trims = np.array([_true_share(each) if easel.placement.is_drawing else 1.0 for each in found])
    colors, areas = _mean_colors(_uppermost(found, *painting.size), np.asarray(painting), trims)
    if not easel.placement.is_drawing:
        found = [_grown(each) if area else each for each, area in zip(found, areas, strict=True)]
    body = [
        f'<path fill="#{color.tobytes().hex()}" d="{"".join(map(_ring, shape))}"/>'
        for shape, color, area in zip(found, colors, areas, strict=True)
        if area
    ]
    body[0] = f'<rect width="{width}" height="{height}" {body[0].split()[1]}/>'
    clips, clipped = page.clipping()
    return page.document([*clips, f"<g{clipped}>", *body, "</g>"] if clips else body)
