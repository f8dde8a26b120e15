"""Sites: the places where strokes may go, as columns of a table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..photo.analysis import Analysis
from ..photo.fields import Field, Points, at, blur, edge_tensor
from ..photo.scale import View
from ..settings.declarations import Settings

# The rows of a table of sites. X and Y are shares of the width and the height, LENGTH of the long
# side. DIRECTION is in radians. BEND is how far the ends turn aside, as a share of half the length.
# TONE and the two rows after it lighten red, green and blue.
X, Y, LENGTH, DIRECTION, BEND, TONE = range(6)
# These are for a manner. Strokes of a higher RANK are the first to be left out. FREE is how far
# a stroke may change, and PULL how readily it leaves the edges for a swirl or a slant. SWIRL is two rows,
# the cosine and sine of twice an angle; CHANCE is three random numbers; ACCENT is a change of colour.
# PLAIN is the share of the manner that a stroke ignores.
RANK, CALM, CARE, FREE, PULL, SWIRL, CHANCE, ACCENT, PLAIN = 8, 9, 10, 11, 12, 13, 15, 18, 21
# A stroke may have a BREADTH of its own, as a share of the long side, and a SHAPE of its own, which
# counts the layout's shapes from 1. With HELD it keeps its outline. FAINT is the share of its load that it
# lacks. OWN is how its colour differs from the photo's there, and PICKED how that at its start does.
BREADTH, SHAPE, HELD, FAINT, OWN, PICKED = 22, 23, 24, 25, 26, 29
# A touch or a line is smaller than usual by the share FINER.
FINER, SITE_ROWS = 32, 33
Sites = NDArray[np.float32]
LAYERS = ("body", "detail", "touch", "line")
BODY, DETAIL, TOUCH, LINE = range(len(LAYERS))
# On the subject a stroke's colour varies this much less.
_STEADIER_ON_SUBJECT = 0.6
# No hand repeats an angle exactly: its spread in radians. Then the most that a stroke bends with the edges.
_TREMOR, _MOST_BEND = 0.1, 0.25


class Group(NamedTuple):
    """Sites of one layer, in the order of painting. Their places, sizes and colours are in that `view`."""

    layer: int
    sites: Sites
    view: View


def sites_at(points: Points, width: int, height: int) -> Sites:
    """Return sites at those pixels of a picture of that size."""
    sites = np.zeros((SITE_ROWS, len(points)), np.float32)
    sites[X], sites[Y] = (points.real / width).clip(0, 0.9999), (points.imag / height).clip(0, 0.9999)
    return sites


def site_points(sites: Sites, width: int, height: int) -> Points:
    return sites[X] * np.float64(width) + 1j * sites[Y] * np.float64(height)


def ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the share of the values that come before each."""
    return np.argsort(np.argsort(values, kind="stable")) / max(len(values), 1)


def _flow(colors: Field, scale: float) -> Points:
    """Return the direction of the edges as complex numbers of twice the angle, which can be averaged."""
    along = edge_tensor(blur(colors, max(0.6, scale / 10)))
    # Where there is no edge, wider surroundings decide, and in the end a painter's slant.
    return blur(along, max(1.0, scale / 4)) + 0.02 * blur(along, max(4.0, scale * 1.5)) + 2e-6 * np.exp(-1j)


def flow_for(analysis: Analysis, settings: Settings, length: float) -> Points:
    scale = length * settings.size / 2
    return analysis.cache.get(("flow", scale), lambda: _flow(analysis.colors, scale))


def brushed_sites(
    view: View, settings: Settings, points: Points, length: float, random: np.random.RandomState
) -> Sites:
    """Return sites at those working pixels, for strokes of that share of the long side at the usual scale."""
    analysis, sites = view.analysis, np.zeros((SITE_ROWS, len(points)), np.float32)
    subject = settings.focus * np.maximum(at(analysis.focus, points), at(analysis.skin, points))
    sites[X], sites[Y] = points.real / analysis.width, points.imag / analysis.height
    sites[LENGTH] = length * at(view.scale, points)
    # Broad strokes vary most; fine ones carry the likeness.
    freedom = (length / settings.stroke_length) ** 0.7 * (1 - _STEADIER_ON_SUBJECT * subject)
    lighter, *tints = freedom * random.uniform(-1, 1, (4, len(points)))
    sites[TONE : TONE + 3] = settings.tone * lighter + settings.tint * np.array(tints)
    if settings.rotation == "edges":
        flow = flow_for(analysis, settings, length)
        # Either end may lead.
        direction = np.angle(at(flow, points)) / 2 + np.pi * random.randint(0, 2, len(points))
        sites[DIRECTION] = direction + random.normal(0, _TREMOR, len(points))
        reach = length * settings.size / 4 * np.exp(1j * direction)
        turn = np.angle(at(flow, points + reach) * at(flow, points - reach).conj())
        sites[BEND] = (turn / 8).clip(-_MOST_BEND, _MOST_BEND)
    return sites


def site_pixels(sites: Sites, analysis: Analysis) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the row and the column of the working pixel under each site."""
    return (sites[Y] * analysis.height).astype(int), (sites[X] * analysis.width).astype(int)
