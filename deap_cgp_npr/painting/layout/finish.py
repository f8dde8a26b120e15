"""The finest strokes: those that eyes, nostrils and lips need, and those that mend a frame of a film."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..marks.brushes import Brush, bundled_brush
from ..photo.analysis import FINE_SIZE, Analysis
from ..photo.fields import Field, Points, at, blur
from ..settings.declarations import Settings
from . import sites as site
from .sites import Sites, sites_at

# In pixels of the fine picture.
_BREADTHS = (6.5, 3.6, 2.0)


def strokes_of_each_breadth(
    colors: Field, wanted: Field, breadths: Sequence[float], corner: complex, spacing: float = 0.6
) -> Iterator[tuple[Points, Field, Points, Field]]:
    """Yield their centres, needs, doubled directions and colours. Each breadth adds what the last blurs.

    `corner` is the window's place in its picture, in which the strokes' places are fixed.
    """
    coarser = blur(colors, 0.7 * breadths[0])
    for breadth in breadths:
        seen = blur(colors, 0.25 * breadth)
        need = np.abs(seen - coarser).sum(axis=0) * wanted
        step = spacing * breadth
        y, x = np.mgrid[
            corner.imag // step : (corner.imag + len(need)) / step,
            corner.real // step : (corner.real + need.shape[1]) / step,
        ].reshape(2, -1)
        # Off the grid by amounts that look random.
        points = step * (x + 1j * y + 0.35 * np.exp(1j * (2.4 * x * x + 3.9 * y * y + 1.3 * x * y))) - corner
        down, right = np.gradient(np.pad(seen.mean(axis=0), (0, 1), "edge"))
        edges = np.square(down - np.complex64(1j) * right)
        # Around a pupil or a glint the edges run every way, and so cancel.
        flow = at(blur(edges, 0.6 * breadth), points) / (
            at(blur(np.abs(edges), 0.6 * breadth), points) + 1e-9
        )
        yield points, at(need, points), flow, at(seen, points)
        coarser = seen


def finish(analysis: Analysis, settings: Settings, most: int) -> tuple[Sites, Brush]:
    """Return sites, and the round brush for them."""
    # Where no face is found, the subject's middle may still hold one.
    wanted = (
        analysis.finely(
            np.maximum(
                analysis.features,
                (0.3 if analysis.mask is None else 0.6) * analysis.focus**4 * analysis.calm**0.5,
            )
        )
        * settings.focus
    )
    height, width = wanted.shape
    most *= 1 if analysis.mask is None else 3
    side, groups = max(height, width), []
    rows, columns = (np.flatnonzero((wanted > 0.08).any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return sites_at(np.zeros(0, complex), 1, 1), bundled_brush("spot")
    window = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    colors = analysis.fine[:, *window]
    # A face's features count as much in its shadows as in its lights.
    wanted = wanted[window] ** 2 / (blur(colors.mean(axis=0), 10) + 0.1)
    breadths = [max(1.0, each * side / FINE_SIZE) for each in _BREADTHS]
    for breadth, (points, need, flow, own) in zip(
        breadths, strokes_of_each_breadth(colors, wanted, breadths, complex(columns[0], rows[0])), strict=True
    ):
        chosen = np.argsort(-need, kind="stable")[: min(most // len(breadths), (need > 0.05).sum())][::-1]
        sites = sites_at(points[chosen] + complex(columns[0], rows[0]), width, height)
        sites[site.BREADTH], sites[site.DIRECTION] = (
            breadth / side / settings.width,
            np.angle(flow[chosen]) / 2,
        )
        sites[site.LENGTH] = breadth / side * (1.05 + 1.7 * np.abs(flow[chosen]) ** 3)
        sites[site.OWN : site.OWN + 3] = (
            own[:, chosen] - analysis.colors[:, *site.site_pixels(sites, analysis)]
        )
        sites[site.PLAIN] = 0.85
        groups.append(sites)
    return np.concatenate(groups, axis=1), bundled_brush("spot")
