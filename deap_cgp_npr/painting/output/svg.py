"""The text of an SVG: its page, layers and paths.

Points are x + iy from the picture's upper left corner, and its long side is `UNITS`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...imaging.files import fitted
from ..photo.fields import Points
from .printing import Print

UNITS = 8000
_INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"

# Closed rings that bound some paint: an outline, and any holes in it.
type Shape = list[Points]


class Page(NamedTuple):
    """A picture with the proportions of `photo_size` and a long side of `pixels`, or as on `paper`.

    With a `silhouette`, only what lies within those shapes shows.
    """

    photo_size: tuple[int, int]
    pixels: int
    paper: Print | None = None
    silhouette: list[Shape] | None = None

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height in units."""
        return fitted(*self.photo_size, UNITS)

    def document(self, body: Sequence[str]) -> str:
        """Return the SVG of those elements, which nothing crops."""
        sides, box = np.array(fitted(*self.photo_size, self.pixels)), np.array(self.size)
        if self.paper:
            scale = self.paper.millimeters / UNITS
            sides = np.array(self.paper.sheet or box * scale)
            box = sides / scale
        width, height = (f"{side:.6g}{'mm' if self.paper else ''}" for side in sides)
        view = " ".join(f"{round(each, 2) + 0:.7g}" for each in (*(self.size - box) / 2, *box))
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="{_INKSCAPE}" width="{width}" '
            f'height="{height}" viewBox="{view}" preserveAspectRatio="none">'
        )
        return "\n".join([head, *body, "</svg>\n"])

    def clipping(self) -> tuple[list[str], str]:
        """Return the elements and a group's attribute that keep paint off the margins and the clear parts."""
        if self.silhouette is not None:
            path = "".join(rounded(ring) for shape in self.silhouette for ring in shape)
            inside = f'<path clip-rule="evenodd" d="{path or "M0 0z"}"/>'
        elif self.paper and self.paper.sheet:
            inside = '<rect width="{}" height="{}"/>'.format(*self.size)
        else:
            return [], ""
        return [f'<defs><clipPath id="picture">{inside}</clipPath></defs>'], ' clip-path="url(#picture)"'


def layer(number: int, color: str, attributes: str, body: Sequence[str]) -> list[str]:
    """Return an Inkscape layer for the colour `#rrggbb`. Plotters' programs go by its label's number."""
    names = f'id="layer{number}" inkscape:groupmode="layer" inkscape:label="{number} {color}"'
    return [f"<g {names} {attributes}>", *body, "</g>"]


def _numbers(points: Points) -> str:
    return " ".join(map(str, points.view(float).astype(int).tolist())).replace(" -", "-")


def straight(points: Points) -> str:
    """Return the path through those points."""
    points = np.rint(points.astype(complex))
    return f"M{_numbers(points[:1])}l{_numbers(np.diff(points))}"


def rounded(ring: Points) -> str:
    """Return a closed curve through the middles of the ring's sides, on which its corners pull."""
    corners = np.rint(ring.astype(complex))
    starts = np.rint((corners + np.roll(corners, 1)) / 2)
    curves = np.column_stack([corners - starts, np.roll(starts, -1) - starts]).ravel()
    return f"M{_numbers(starts[:1])}q{_numbers(curves)}z"
