"""The sites of touches and lines, whose strokes are traced along the photo's flow."""

import numpy as np
from numpy.random import RandomState

from ..photo.analysis import Analysis
from ..photo.fields import Points, at
from ..photo.scale import View
from ..settings.declarations import Settings
from .sites import DIRECTION, FINER, LENGTH, LINE, RANK, TOUCH, Group, Sites, ranks, site_points, sites_at

# Steps of its powers spread points evenly over a square.
_PLASTIC = 1.324717957244746
# Lines begin about this many pixels apart along a contour.
_LINE_SPACING = 3.5
# A close-up has places for this share of the touches, since a face heeds less of a manner.
_TOUCHES_CLOSE_UP = 0.6


def _traced_sites(analysis: Analysis, points: Points, random: RandomState) -> Sites:
    sites = sites_at(points, analysis.width, analysis.height)
    sites[LENGTH] = random.uniform(0.7, 1.3, len(points))
    sites[DIRECTION] = np.angle(at(analysis.flow, points)) / 2 + np.pi * random.randint(0, 2, len(points))
    return sites


def _touch_sites(analysis: Analysis, count: int, random: RandomState) -> Sites:
    """Any leading part of these is spread evenly. RANK is the area that each of them would have."""
    width, height = analysis.width, analysis.height
    rank, side, area = np.arange(count) + 0.5, analysis.size, width * height
    jitter = random.normal(0, 0.22, (2, count)) * np.sqrt(area / rank)
    x, y = ((rank / _PLASTIC**power + random.uniform()) % 1 for power in (1, 2))
    x, y = (x * width + jitter[0]) % width, (y * height + jitter[1]) % height
    sites = _traced_sites(analysis, x + 1j * y, random)
    sites[RANK] = rank * side**2 / area
    return sites[:, random.permutation(count)]


def _line_sites(analysis: Analysis, count: int, random: RandomState) -> Sites:
    """Spread along the clearest contours. RANK runs from 0, for the clearest, to 1."""
    # Across a face, a line would be a wrinkle or a moustache.
    crests = analysis.contours[1] * (analysis.skin < 0.7)
    y, x = np.nonzero(crests)
    chosen = random.permutation(len(y))[: min(count, round(len(y) / (_LINE_SPACING * analysis.unit)))]
    points = x[chosen] + 0.5 + 1j * (y[chosen] + 0.5)
    # On the darker side, where a line looks like a shadow.
    across = 1j * np.sqrt(at(analysis.flow, points)) * analysis.unit
    is_darker = at(analysis.forms[0], points + 2 * across) < at(analysis.forms[0], points - 2 * across)
    sites = _traced_sites(analysis, points + np.where(is_darker, 0.7, -0.7) * across, random)
    sites[RANK] = ranks(-at(crests, points) * random.uniform(0.95, 1, len(points)))
    return sites


def _own(layer: int, sites: Sites, view: View, random: RandomState) -> Group:
    """Return those that the view paints. In a close-up they grow, and so thin out, away from its middle."""
    if view.share.min() == 1 and not view.is_closeup:
        return Group(layer, sites, view)
    points = site_points(sites, view.analysis.width, view.analysis.height)
    is_kept = at(view.share, points) > random.uniform(size=len(points))
    if view.is_closeup:
        scale = at(view.scale, points)
        sites[FINER] = 1 - scale / view.analysis.zoom
        if layer == TOUCH:
            most = sites[RANK].max()
            sites[RANK] *= scale**2
            is_kept &= sites[RANK] < most
    return Group(layer, sites[:, is_kept], view)


def with_touches_and_lines(
    under: list[Group], over: list[Group], view: View, settings: Settings, random: RandomState
) -> list[Group]:
    """Return the groups with the settings' touches between them, and its lines last."""
    analysis, touches, lines = (
        view.analysis,
        settings.places(settings.touches),
        settings.places(settings.lines),
    )
    if view.is_closeup:
        touches = int(touches * _TOUCHES_CLOSE_UP * view.share.size / analysis.size**2)
    between = [_own(TOUCH, _touch_sites(analysis, touches, random), view, random)] if touches else []
    last = [_own(LINE, _line_sites(analysis, lines, random), view, random)] if lines else []
    return under + between + over + last
