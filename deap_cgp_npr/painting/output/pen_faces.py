"""What a pen makes of a photo's views: their contours, and the features and the tone of their faces.

A painter's marks shrink on a face and a pen's line cannot, so the pen draws a face with lines of its own.
"""

import cmath
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...imaging.files import fitted
from ..photo.contours import contour_arcs
from ..photo.faces import Face, feature_zones
from ..photo.fields import Field, Points, at, blur, resized
from ..photo.scale import Closeup, View
from ..photo.tones import darkness
from .lines import ruled
from .svg import UNITS

# The long side of the planes, in which a far face must keep its eyes.
_SIDE = 2000
# The direction of the shading, which is that of a drawing's first hatching.
_ANGLE = np.radians(-52.0)
# The share of the paper that is inked, by its darkness: by the shading, and within eyes, nostrils and lips.
_ON_SKIN, _ON_FEATURES = ((0.03, 0.24, 0.55, 1), (0, 0.2, 0.28, 0.6)), ((0.4, 0.7), (0, 1))
# Where the eyes give way to the nose, and that to the mouth, in widths below a face's middle.
_BANDS = 0.03, 0.19
# A line is drawn if it is at least this share as clear as the clearest of its band.
_CLEAR = 0.33


def _box(view: View) -> Field:
    """Return its left, top, right and bottom, as shares of the picture."""
    return view.analysis.shares if isinstance(view.analysis, Closeup) else np.array([0, 0, 1, 1])


def _zones(places: Field) -> Field:
    """Return where the features may be, clear of the hair at the temples."""
    return feature_zones(places) * ((0.39 - np.abs(places.real)) / 0.08).clip(0, 1)


def _creases(dark: Field, weights: Field) -> Iterator[tuple[float, Points]]:
    """Yield the dark lines that run across a plane: how clear each is, and its pixels."""
    dark = ndimage.gaussian_filter(dark, (1, 1.5))
    depth = (dark - ndimage.gaussian_filter1d(dark, 4, axis=0)) * weights
    is_crest = (depth == ndimage.maximum_filter1d(depth, 5, axis=0)) & (depth > 0.012)
    curves = ndimage.label(is_crest, np.ones((3, 3)))[0]
    for number, (rows, columns) in enumerate(ndimage.find_objects(curves), 1):
        is_own = curves[rows, columns] == number
        y = np.arange(rows.start, rows.stop) @ is_own / is_own.sum(axis=0)
        points = np.arange(columns.start, columns.stop) + 1j * ndimage.gaussian_filter1d(y, 2, mode="nearest")
        if len(points) > 3:
            clarity = depth[rows, columns][is_own].mean() * np.sqrt(min(len(points), 25))
            yield float(clarity), points[np.r_[: len(points) - 1 : 2, -1]]


class PenFaces:
    """The `views` of a photo, as one picture of `size` in the units of an SVG."""

    def __init__(self, views: list[View], size: tuple[int, int], focus: float) -> None:
        self.views, self.size, self.focus = views, size, focus
        self.faces = views[0].analysis.faces if focus else ()
        planes: Field = self._planes() if self.faces else np.zeros((3, 1, 1))
        self._skin, self._features, self._dark = planes

    def _planes(self) -> Field:
        width, height = fitted(*self.size, _SIDE)
        planes = np.zeros((3, height, width), np.float32)
        for view in self.views:
            left, top, right, bottom = np.rint(_box(view) * ((width, height) * 2)).astype(int)
            analysis, part = view.analysis, planes[:, top:bottom, left:right]
            own = analysis.skin, analysis.features, darkness(analysis), view.share
            *values, share = (resized(each, part.shape[1:]) for each in own)
            part += (np.array(values) - part) * (share if view.is_closeup else 1)
        return planes

    def is_skin(self, points: Points) -> NDArray[np.bool_]:
        return at(self._skin, points * (_SIDE / UNITS)) > 0.5

    def is_close(self, points: Points) -> NDArray[np.bool_]:
        """Say which of the points a close-up paints."""
        return at(self.views[0].share, points * (self.views[0].analysis.size / UNITS)) < 0.5

    def shading(self, pen: float) -> list[Points]:
        """Return the lines of that width that give the skin its tone."""
        lines, faces, pixels = [], ndimage.label(self._skin > 0.5)[0], pen * _SIDE / UNITS
        # Without the thin darks, across which it would look like stitches.
        dark = blur(ndimage.grey_opening(self._dark, 1 + round(4.5 * pixels)), pixels)
        for number, (rows, columns) in enumerate(ndimage.find_objects(faces), 1):

            def cover(points: Points, number: int = number) -> Field:
                pixels = points * (_SIDE / UNITS)
                return np.interp(at(dark, pixels), *_ON_SKIN) * (at(faces, pixels) == number)

            box = np.array([complex(columns.start, rows.start), complex(columns.stop, rows.stop)])
            lines += ruled(cover, box * (UNITS / _SIDE), _ANGLE, pen)
        # A dot would be a blemish.
        return [each for each in lines if abs(each[1] - each[0]) > 2.2 * pen]

    def features(self, face: Face, pen: float) -> list[Points]:
        """Return a face's brows, eyes, nostrils and mouth: their lines, and their darks filled in."""
        middle, way = (
            complex(face.x * self.size[0], face.y * self.size[1]),
            cmath.rect(face.width * UNITS, face.tilt),
        )
        step, corner = 0.008, -0.48 - 0.32j
        places = corner + step * (np.arange(120) + 1j * np.arange(100)[:, None])
        pixels = (middle + way * places) * (_SIDE / UNITS) - (0.5 + 0.5j)
        dark, features = (
            ndimage.map_coordinates(each, [pixels.imag, pixels.real], order=1)
            for each in (self._dark, self._features)
        )
        bands: list[list[tuple[float, Points]]] = [[], [], []]
        for worth, points in _creases(dark, _zones(places) * (0.4 + 0.6 * features)):
            own = corner + step * points
            bands[np.searchsorted(_BANDS, own.imag.mean())].append((worth, middle + way * own))
        lines = []
        for band in filter(None, bands):
            least = _CLEAR * max(worth for worth, _ in band)
            lines += [line for worth, line in band if worth >= least]

        def cover(points: Points) -> Field:
            pixels, zones = points * (_SIDE / UNITS), _zones((points - middle) / way)
            return np.interp(at(self._dark, pixels), *_ON_FEATURES) * at(self._features, pixels) * zones

        return lines + ruled(cover, middle + way * np.array([corner, -corner + 0.15j]), face.tilt, pen)

    def contours(self, view: View, amount: float, pen: float) -> list[Points]:
        """Return the contours in a view's share of the picture, for a pen of that width."""
        analysis, u = view.analysis, np.linspace(-1, 1, 7)
        rows, columns = analysis.fine.shape[1:]
        # The features have lines of their own.
        share = analysis.finely(view.share * (analysis.features * self.focus < 0.3))
        arcs = contour_arcs(analysis, amount, analysis.fine_size / 12, self.focus, share)
        x, y, half_x, half_y, bend, strength, worth = arcs.T
        left, top, right, bottom = _box(view) * (self.size * 2)
        lines = (x + 1j * y)[:, None] + (half_x + 1j * half_y)[:, None] * (u + 1j * bend[:, None] * u * u)
        lines = left + lines.real * (right - left) / columns + 1j * (top + lines.imag * (bottom - top) / rows)
        # A close-up finds faint and short lines, which the pen would draw as boldly as any.
        boldness = view.is_closeup * pen * analysis.fine_size * analysis.zoom / UNITS
        return list(lines[np.minimum(strength, 4) * np.sqrt(worth) > boldness])
