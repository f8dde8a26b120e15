"""Where strokes may go, and how they lie there: all that does not depend on the program."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .settings import Settings
from .sketch import sketch_best
from .terminals import CANVAS_TERMINALS, Terminals

# The rows of a table of sites. X and Y are shares of the width and the height, LENGTH of the long
# side. DIRECTION is in radians. BEND is how far the ends turn aside, as a share of half the length.
# TONE and the two rows after it lighten red, green and blue.
X, Y, LENGTH, DIRECTION, BEND, TONE = range(6)
SITE_FIELDS = 8
Sites = NDArray[np.float32]
Field = NDArray[np.float64]
Points = NDArray[np.complex128]  # x + iy, in working pixels

# Coverage is tracked on a grid with at most this many cells on its long side.
COVERAGE_CELLS = 320

_CANDIDATES = 8


def _blur(planes: NDArray[Any], sigma: float) -> NDArray[Any]:
    if sigma < 3:
        return ndimage.gaussian_filter(planes, sigma, axes=(-2, -1), mode="nearest", truncate=3)
    # Three boxes come close to a bell, at a cost that does not grow with its width.
    for _ in range(3):
        planes = ndimage.uniform_filter(planes, 2 * int(sigma) + 1, axes=(-2, -1), mode="nearest")
    return planes


def _flow(colors: Field, scale: float) -> Points:
    """Return the direction of the edges as complex numbers of twice the angle, which can be averaged."""
    smooth = _blur(colors, max(0.6, scale / 10))
    along = np.zeros(colors.shape[1:], complex)
    for plane in smooth:
        along += (ndimage.sobel(plane, 0, mode="nearest") - 1j * ndimage.sobel(plane, 1, mode="nearest")) ** 2
    # Where there is no edge, wider surroundings decide, and in the end a painter's slant.
    return _blur(along, max(1.0, scale / 4)) + 0.02 * _blur(along, max(4.0, scale * 1.5)) + 2e-6 * np.exp(-1j)


def _need(sketch: Field, colors: Field, length: float) -> Field:
    """Return how badly each pixel needs strokes of that many pixels."""
    error = _blur(np.sqrt(((sketch - colors) ** 2).sum(axis=0)), length / 16) + 0.003
    # Against its surroundings, so that a soft face holds its own beside a busy pattern.
    return error / np.sqrt(_blur(error, 0.04 * max(error.shape)))


def _z_order(height: int, width: int) -> NDArray[np.intp]:
    """Return the pixels in an order that keeps neighbours close."""
    y, x = np.indices((height, width)).reshape(2, -1)
    bits = range(max(height, width).bit_length())
    return np.argsort(sum((x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1 for bit in bits))


def _at(field: NDArray[Any], points: Points) -> NDArray[Any]:
    height, width = field.shape[-2:]
    return field[..., points.imag.astype(int).clip(0, height - 1), points.real.astype(int).clip(0, width - 1)]


def _sites(
    terminals: Terminals, settings: Settings, points: Points, length: float, random: np.random.RandomState
) -> Sites:
    """Return sites at those working pixels, for strokes of that share of the long side."""
    sites = np.zeros((SITE_FIELDS, len(points)), np.float32)
    subject = settings.focus * _at(terminals.focus, points)
    sites[X], sites[Y] = points.real / terminals.width, points.imag / terminals.height
    sites[LENGTH] = length * (1 - 0.25 * subject)
    # Broad strokes vary most; fine ones carry the likeness.
    freedom = (length / settings.stroke_length) ** 0.7 * (1 - 0.6 * subject)
    lighter, *tints = freedom * random.uniform(-1, 1, (4, len(points)))
    sites[TONE:] = settings.tone * lighter + settings.tint * np.array(tints)
    if settings.rotation == "edges":
        flow = _flow(terminals.colors, length * settings.size / 2)
        # Either end may lead, and no hand repeats an angle exactly.
        direction = np.angle(_at(flow, points)) / 2 + np.pi * random.randint(0, 2, len(points))
        sites[DIRECTION] = direction + random.normal(0, 0.1, len(points))
        reach = length * settings.size / 4 * np.exp(1j * direction)
        sites[BEND] = (np.angle(_at(flow, points + reach) * _at(flow, points - reach).conj()) / 8).clip(
            -0.25, 0.25
        )
    return sites


def pass_sites(terminals: Terminals, settings: Settings, random: np.random.RandomState) -> Sites:
    """Return every stroke's site, in passes from coarse to fine, each mending the passes before it."""
    order = _z_order(terminals.height, terminals.width)
    shares = np.cumsum([0, *(each.share for each in settings.passes)])
    counts = np.diff(np.rint(shares / shares[-1] * settings.strokes).astype(int))
    colors = terminals.aim
    ground = terminals.values[CANVAS_TERMINALS].mean(axis=(1, 2), keepdims=True, dtype=float)
    sketch, attention = (
        np.zeros_like(colors) + ground,
        1 + terminals.certainty * settings.focus * terminals.focus,
    )
    glaze = settings.load if settings.paint == "glaze" else 0
    passes = []
    for count, (_, length, power) in zip(counts, settings.passes, strict=True):
        length *= settings.stroke_length
        reachable = np.minimum(sketch, colors) if glaze else colors
        # Candidates for one stroke come from one equal share of the need, so strokes do not clump.
        need = np.cumsum(
            (attention * _need(sketch, reachable, length * settings.size)).ravel()[order] ** power
        )
        total = count * _CANDIDATES
        picks = (np.arange(total) + random.uniform(size=total)) / max(total, 1) * need[-1]
        pixels = np.divmod(order[np.searchsorted(need, picks)], terminals.width)
        y, x = pixels + random.uniform(0.2, 0.8, (2, total))
        sites = _sites(terminals, settings, x + 1j * y, length, random)
        sites[LENGTH] *= random.uniform(0.6, 1, total)
        strokes = np.column_stack([x, y, sites[LENGTH] * settings.size, sites[DIRECTION], sites[BEND]])
        groups = np.arange(total).reshape(count, _CANDIDATES)[random.permutation(count)]
        passes.append(
            sites.take(
                sketch_best(sketch, colors, strokes, groups, float(settings.width), float(glaze)), axis=1
            )
        )
    return np.concatenate(passes, axis=1)


def cell_sites(
    terminals: Terminals, settings: Settings, columns: int, rows: int, random: np.random.RandomState
) -> Sites:
    """Return a site for each cell of the coverage grid, row by row."""
    y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
    points = x * terminals.width / columns + 1j * y * terminals.height / rows
    return _sites(terminals, settings, points, settings.stroke_length, random)


def site_pixels(sites: Sites, terminals: Terminals) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the row and the column of the working pixel under each site."""
    return (sites[Y] * terminals.height).astype(int), (sites[X] * terminals.width).astype(int)
