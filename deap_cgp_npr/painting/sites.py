"""Where strokes may go, and how they lie there: all that does not depend on the program."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .settings import Settings
from .terminals import PHOTO_TERMINALS, Terminals

# The rows of a table of sites. X and Y are shares of the width and the height, LENGTH of the long
# side. DIRECTION is in radians. BEND is how far the ends turn aside, as a share of half the length.
X, Y, LENGTH, DIRECTION, BEND, TONE = range(6)
SITE_FIELDS = 6
Sites = NDArray[np.float32]
Field = NDArray[np.float64]

# Coverage is tracked on a grid with at most this many cells on its long side.
COVERAGE_CELLS = 320


def _blur(planes: Field, sigma: float) -> Field:
    return ndimage.gaussian_filter(planes, sigma, axes=(-2, -1), mode="nearest", truncate=3)


def _flow(colors: Field, scale: float) -> NDArray[np.complex128]:
    """Return the direction of the edges as complex numbers of twice the angle, which can be averaged."""
    smooth = _blur(colors, max(0.6, scale / 10))
    along = np.zeros(colors.shape[1:], complex)
    for plane in smooth:
        along += (ndimage.sobel(plane, 0, mode="nearest") - 1j * ndimage.sobel(plane, 1, mode="nearest")) ** 2
    # Where there is no edge, wider surroundings decide, and in the end a painter's slant.
    return _blur(along, max(1.0, scale / 4)) + 0.02 * _blur(along, max(4.0, scale * 1.5)) + 2e-6 * np.exp(-1j)


def _detail(colors: Field, scale: float) -> Field:
    """Return how much of the photo is lost under strokes of about that length."""
    lost = np.sqrt(((_blur(colors, scale / 14) - _blur(colors, scale / 3)) ** 2).sum(axis=0))
    lost = _blur(lost, scale / 8)
    # Against its surroundings, so that a soft face holds its own beside a busy pattern.
    return (lost + 0.002) / np.sqrt(_blur(lost, 0.04 * max(lost.shape)) + 0.02)


def _z_order(height: int, width: int) -> NDArray[np.intp]:
    """Return the pixels in an order that keeps neighbours close."""
    y, x = np.indices((height, width)).reshape(2, -1)
    bits = range(max(height, width).bit_length())
    return np.argsort(sum((x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1 for bit in bits))


def _at(field: NDArray[np.generic], x: Field, y: Field) -> Field:
    height, width = field.shape[-2:]
    return field[..., y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)]


def _sites(
    terminals: Terminals, settings: Settings, x: Field, y: Field, length: float, random: np.random.RandomState
) -> Sites:
    """Return sites at those working pixels, for strokes of that share of the long side."""
    sites = np.zeros((SITE_FIELDS, len(x)), np.float32)
    sites[X], sites[Y], sites[LENGTH] = x / terminals.width, y / terminals.height, length
    sites[TONE] = settings.tone * random.uniform(-1, 1, len(x))
    if settings.rotation == "edges":
        reach = length * settings.size / 4
        flow = _flow(terminals.values[PHOTO_TERMINALS].astype(float), 2 * reach)
        direction = np.angle(_at(flow, x, y)) / 2
        dx, dy = reach * np.cos(direction), reach * np.sin(direction)
        turn = np.angle(_at(flow, x + dx, y + dy) * _at(flow, x - dx, y - dy).conj()) / 2
        sites[BEND] = (turn / 4).clip(-0.3, 0.3)
        sites[DIRECTION] = (
            direction + random.normal(0, 0.07, len(x)) + np.pi * (flip := random.randint(0, 2, len(x)))
        )
        sites[BEND] *= 1 - 2 * flip
    return sites


def pass_sites(terminals: Terminals, settings: Settings, random: np.random.RandomState) -> Sites:
    """Return every stroke's site, in passes from coarse to fine."""
    colors, order = (
        terminals.values[PHOTO_TERMINALS].astype(float),
        _z_order(terminals.height, terminals.width),
    )
    shares = np.cumsum([0, *(each.share for each in settings.passes)])
    counts = np.diff(np.rint(shares / shares[-1] * settings.strokes).astype(int))
    passes = []
    for count, (_, length, focus) in zip(counts, settings.passes, strict=True):
        length *= settings.stroke_length
        # One stroke from each equal share of the density, so that they neither clump nor leave gaps.
        density = np.cumsum(_detail(colors, length * settings.size).ravel()[order] ** focus)
        picks = (random.permutation(count) + random.uniform(size=count)) / max(count, 1) * density[-1]
        y, x = np.divmod(order[np.searchsorted(density, picks)], terminals.width) + random.uniform(
            0.2, 0.8, (2, count)
        )
        passes.append(_sites(terminals, settings, x, y, length, random))
    return np.concatenate(passes, axis=1)


def cell_sites(
    terminals: Terminals, settings: Settings, columns: int, rows: int, random: np.random.RandomState
) -> Sites:
    """Return a site for each cell of the coverage grid, row by row."""
    y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
    return _sites(
        terminals,
        settings,
        x * terminals.width / columns,
        y * terminals.height / rows,
        settings.stroke_length,
        random,
    )


def site_pixels(sites: Sites, terminals: Terminals) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the row and the column of the working pixel under each site."""
    return (sites[Y] * terminals.height).astype(int), (sites[X] * terminals.width).astype(int)
