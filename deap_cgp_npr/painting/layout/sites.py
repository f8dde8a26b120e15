"""The sites of a medium's plain painting, and how strokes lie there."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...language.painting import LAYERS
from ..colors.ground import ground
from ..marks.medium import graded, planned_grading
from ..photo.analysis import Analysis
from ..photo.fields import Field, Points, at, blur, edge_tensor
from ..settings.declarations import Settings
from .sketch import sketch_best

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
BREADTH, SHAPE, HELD, FAINT, OWN, PICKED, SITE_ROWS = 22, 23, 24, 25, 26, 29, 32
Sites = NDArray[np.float32]
BODY, DETAIL, TOUCH, LINE = range(len(LAYERS))


class Group(NamedTuple):
    """Sites of one layer, in the order of painting."""

    layer: int
    sites: Sites


# Coverage is tracked on a grid with at most this many cells on its long side.
COVERAGE_CELLS = 320

_CANDIDATES = 8
_FLOWS_KEPT = 16


def sites_at(points: Points, width: int, height: int) -> Sites:
    """Return sites at those pixels of a picture of that size."""
    sites = np.zeros((SITE_ROWS, len(points)), np.float32)
    sites[X], sites[Y] = (points.real / width).clip(0, 0.9999), (points.imag / height).clip(0, 0.9999)
    return sites


def site_points(sites: Sites, width: int, height: int) -> Points:
    return sites[X] * np.float64(width) + 1j * sites[Y] * np.float64(height)


def ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.argsort(np.argsort(values, kind="stable")) / max(len(values), 1)


def _flow(colors: Field, scale: float) -> Points:
    """Return the direction of the edges as complex numbers of twice the angle, which can be averaged."""
    along = edge_tensor(blur(colors, max(0.6, scale / 10)))
    # Where there is no edge, wider surroundings decide, and in the end a painter's slant.
    return blur(along, max(1.0, scale / 4)) + 0.02 * blur(along, max(4.0, scale * 1.5)) + 2e-6 * np.exp(-1j)


def _flow_for(analysis: Analysis, settings: Settings, length: float) -> Points:
    scale = length * settings.size / 2
    return analysis.kept("flow", scale, lambda: _flow(analysis.colors, scale), _FLOWS_KEPT)


def find_flows(analysis: Analysis, settings: Settings) -> None:
    """Find what `pass_sites` will need, the last first, so that another thread can share its work."""
    for each in settings.passes[:0:-1] if settings.rotation == "edges" else ():
        _flow_for(analysis, settings, each.length * settings.stroke_length)


def _need(sketch: Field, colors: Field, length: float) -> Field:
    """Return how badly each pixel needs strokes of that many pixels."""
    error = blur(np.sqrt(((sketch - colors) ** 2).sum(axis=0)), length / 16) + 0.003
    # Against its surroundings, so that a soft face holds its own beside a busy pattern.
    return error / np.sqrt(blur(error, 0.04 * max(error.shape)))


@functools.lru_cache(maxsize=4)
def _z_order(height: int, width: int) -> NDArray[np.intp]:
    """Return the pixels in an order that keeps neighbours close."""
    y, x = np.indices((height, width)).reshape(2, -1)
    bits = range(max(height, width).bit_length())
    return np.argsort(sum((x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1 for bit in bits))


def _sites(
    analysis: Analysis, settings: Settings, points: Points, length: float, random: np.random.RandomState
) -> Sites:
    """Return sites at those working pixels, for strokes of that share of the long side."""
    sites = np.zeros((SITE_ROWS, len(points)), np.float32)
    subject = settings.focus * at(analysis.focus, points)
    sites[X], sites[Y] = points.real / analysis.width, points.imag / analysis.height
    sites[LENGTH] = length * (1 - 0.25 * subject)
    # Broad strokes vary most; fine ones carry the likeness.
    freedom = (length / settings.stroke_length) ** 0.7 * (1 - 0.6 * subject)
    lighter, *tints = freedom * random.uniform(-1, 1, (4, len(points)))
    sites[TONE : TONE + 3] = settings.tone * lighter + settings.tint * np.array(tints)
    if settings.rotation == "edges":
        flow = _flow_for(analysis, settings, length)
        # Either end may lead, and no hand repeats an angle exactly.
        direction = np.angle(at(flow, points)) / 2 + np.pi * random.randint(0, 2, len(points))
        sites[DIRECTION] = direction + random.normal(0, 0.1, len(points))
        reach = length * settings.size / 4 * np.exp(1j * direction)
        sites[BEND] = (np.angle(at(flow, points + reach) * at(flow, points - reach).conj()) / 8).clip(
            -0.25, 0.25
        )
    return sites


def pass_sites(analysis: Analysis, settings: Settings, random: np.random.RandomState) -> list[Sites]:
    """Return the sites of each pass, from coarse to fine, each mending the passes before it."""
    order = _z_order(analysis.height, analysis.width)
    shares = np.cumsum([0, *(each.share for each in settings.passes)])
    counts = np.diff(np.rint(shares / shares[-1] * settings.strokes).astype(int))
    colors = np.array(graded(analysis.colors, *planned_grading(settings)))
    canvas = ground(analysis, analysis.colors, settings)
    canvas = canvas.astype(np.float32).mean(axis=(1, 2), keepdims=True, dtype=float)
    # A mask is trusted more than an estimate.
    certainty = 1.5 if analysis.mask is None else 5.0
    sketch, attention = np.zeros_like(colors) + canvas, 1 + certainty * settings.focus * analysis.focus
    glaze = settings.load if settings.paint in ("glaze", "wash") else 0
    passes: list[Any] = []
    for count, (_, length, power) in zip(counts, settings.passes, strict=True):
        length *= settings.stroke_length
        reachable = np.minimum(sketch, colors) if glaze else colors
        # Candidates for one stroke come from one equal share of the need, so strokes do not clump.
        need = np.cumsum(
            (attention * _need(sketch, reachable, length * settings.size)).ravel()[order] ** power
        )
        total = count * _CANDIDATES
        picks = (np.arange(total) + random.uniform(size=total)) / max(total, 1) * need[-1]
        pixels = np.divmod(order[np.searchsorted(need, picks)], analysis.width)
        y, x = pixels + random.uniform(0.2, 0.8, (2, total))
        sites = _sites(analysis, settings, x + 1j * y, length, random)
        sites[LENGTH] *= random.uniform(0.6, 1, total)
        strokes = np.column_stack([x, y, sites[LENGTH] * settings.size, sites[DIRECTION], sites[BEND]])
        groups = np.arange(total).reshape(count, _CANDIDATES)[random.permutation(count)]
        passes.append(
            sites.take(
                sketch_best(sketch, colors, strokes, groups, float(settings.width), float(glaze)), axis=1
            )
        )
    return passes


def cell_sites(
    analysis: Analysis, settings: Settings, columns: int, rows: int, random: np.random.RandomState
) -> Sites:
    """Return a site for each cell of the coverage grid, row by row."""
    y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
    points = x * analysis.width / columns + 1j * y * analysis.height / rows
    return _sites(analysis, settings, points, settings.stroke_length, random)


def site_pixels(sites: Sites, analysis: Analysis) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the row and the column of the working pixel under each site."""
    return (sites[Y] * analysis.height).astype(int), (sites[X] * analysis.width).astype(int)
