"""The text of an SVG: its page and its paths. Points are x + iy, where the picture's long side is `UNITS`."""

import numpy as np

from ...imaging.files import fitted
from ..easel.rendering import check_output_size
from ..easel.setup import Easel
from ..photo.fields import Points

UNITS = 8000


def document(easel: Easel, size: int | str, body: list[str]) -> str:
    """`size` is the long side in pixels, or as a length such as `700mm`."""
    width, height = fitted(*easel.photo.size, UNITS)
    if isinstance(size, str):
        sides = [f"{float(size[:-2]) * side / UNITS:.6g}{size[-2:]}" for side in (width, height)]
    else:
        check_output_size(size)
        sides = list(map(str, fitted(*easel.photo.size, size)))
    attributes = f'width="{sides[0]}" height="{sides[1]}" viewBox="0 0 {width} {height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {attributes} preserveAspectRatio="none">'
    return "\n".join([head, *body, "</svg>\n"])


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
