"""The finest strokes: those that eyes, nostrils and lips need, and those that retouch a frame of a film."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..photo.analysis import FINE_SIZE
from ..photo.fields import Field, Points, at, blur
from ..photo.scale import View
from ..settings.declarations import Settings
from . import sites as site
from .sites import Sites, sites_at

# In pixels of the fine picture.
_BREADTHS = (6.5, 3.6, 2.0)
# Where no face is found, the subject's middle may still hold one: by this much, as estimated or as masked.
_ESTIMATED_MIDDLE, _MASKED_MIDDLE = 0.3, 0.6
# A stroke is laid only where it is needed this much, and ignores this share of the manner.
_LEAST_NEED, _PLAIN = 0.05, 0.85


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
        rows = slice(corner.imag // step, (corner.imag + len(need)) / step)
        y, x = np.mgrid[rows, corner.real // step : (corner.real + need.shape[1]) / step].reshape(2, -1)
        # Off the grid by amounts that look random.
        points = step * (x + 1j * y + 0.35 * np.exp(1j * (2.4 * x * x + 3.9 * y * y + 1.3 * x * y))) - corner
        down, right = np.gradient(np.pad(seen.mean(axis=0), (0, 1), "edge"))
        edges = np.square(down - np.complex64(1j) * right)
        # Around a pupil or a glint the edges run every way, and so cancel.
        along, strength = (at(blur(each, 0.6 * breadth), points) for each in (edges, np.abs(edges)))
        flow: Field = along / (strength + 1e-9)
        yield points, at(need, points), flow, at(seen, points)
        coarser = seen


def finish(view: View, settings: Settings, most: int) -> Sites:
    """Return at most about that many sites on the subject's features, for a round brush."""
    analysis = view.analysis
    middle = _ESTIMATED_MIDDLE * (not analysis.faces) if analysis.mask is None else _MASKED_MIDDLE
    wanted = np.maximum(
        analysis.features, middle * analysis.focus**4 * analysis.calm**0.5 * (1 - analysis.skin)
    )
    wanted = analysis.finely(wanted * view.share) * settings.focus
    height, width = wanted.shape
    most *= 1 if analysis.mask is None else 3
    side, groups = analysis.fine_size, []
    rows, columns = (np.flatnonzero((wanted > 0.08).any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return sites_at(np.zeros(0, complex), 1, 1)
    window = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    colors, corner = analysis.fine[:, *window], complex(columns[0], rows[0])
    # A face's features count as much in its shadows as in its lights.
    wanted = wanted[window] ** 2 / (blur(colors.mean(axis=0), 10) + 0.1)
    breadths = [max(1.0, each * side / FINE_SIZE * view.broader**0.25) for each in _BREADTHS]
    found = strokes_of_each_breadth(colors, wanted, breadths, corner)
    for breadth, (points, need, flow, own) in zip(breadths, found, strict=True):
        count = min(most // len(breadths), (need > _LEAST_NEED).sum())
        chosen = np.argsort(-need, kind="stable")[:count][::-1]
        sites = sites_at(points[chosen] + corner, width, height)
        sites[site.BREADTH], sites[site.PLAIN] = breadth / side / settings.width, _PLAIN
        sites[site.DIRECTION] = np.angle(flow[chosen]) / 2
        sites[site.LENGTH] = breadth / side * (1.05 + 1.7 * np.abs(flow[chosen]) ** 3)
        under = analysis.colors[:, *site.site_pixels(sites, analysis)]
        sites[site.OWN : site.OWN + 3] = own[:, chosen] - under
        groups.append(sites)
    return np.concatenate(groups, axis=1)
