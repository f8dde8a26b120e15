"""Where strokes may go, layer by layer, and all about each place that no program changes."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...compiling.memory import row_numbers
from ..marks.paint import paint_named
from ..photo.analysis import Analysis
from ..photo.fields import Field, Points, at, blur, centered, edge_tensor, noise
from ..photo.scale import Closeup, View, views_of
from ..settings.declarations import Settings
from . import sites as site
from .placement import placement_of
from .sites import (
    CALM,
    CARE,
    CHANCE,
    FREE,
    LENGTH,
    PICKED,
    PULL,
    SWIRL,
    Group,
    Sites,
    site_pixels,
    site_points,
)

# The size of the eddies and of the terminals `ripples` and `clouds`, in pixels at the usual size.
_EDDY, _RIPPLE, _CLOUD = 40, 12, 50
# Strokes are free where the photo is calm. They lose these shares of that on outlines, subject and skin.
_HELD_BY_OUTLINES, _HELD_BY_CARE, _HELD_BY_SKIN = 0.85, 0.45, 0.2
# Strokes on a face ignore this share of the manner, and on its features this much more.
_PLAIN_SKIN, _PLAIN_FEATURES = 0.25, 0.45


def _noise(analysis: Analysis, cell: float, random: np.random.RandomState) -> Field:
    return noise((analysis.height, analysis.width), cell * analysis.unit, random).astype(float)


def _swirl(analysis: Analysis, random: np.random.RandomState) -> Points:
    """Return a stream that winds across the picture and around eddies, as numbers of twice its angle."""
    rows = np.arange(analysis.height)[:, None] / analysis.unit
    stream = edge_tensor((_noise(analysis, _EDDY, random) + rows / 130)[None]) + 1e-12
    return stream / np.abs(stream)


# A manner's terminals, which describe one site, each in -1..1.
_FROM_PHOTO = ("lightness", "redness", "yellowness", "calm", "subject", "ridge")
STROKE_TERMINALS = (*_FROM_PHOTO, "height", "layer", "ripples", "clouds", "patch", "chance", "face")
# What a long stroke reads at each pixel on its way.
Guide = row_numbers("FLOW*2 SWIRL*2 PULL FORMS*3 CONTOUR")


def _freedom(analysis: Analysis, focus: float) -> Field:
    """Return planes for the rows CALM, CARE, FREE and PULL, and the least PLAIN."""
    calm, care = analysis.calm, analysis.care * focus
    skin, features = (
        (analysis.skin * focus, analysis.features * focus) if analysis.faces else (0 * calm, 0 * calm)
    )
    loose = 1 - _HELD_BY_OUTLINES * analysis.outlines
    free = (0.9 + 0.1 * calm) * (1 - _HELD_BY_CARE * care) * (1 - _HELD_BY_SKIN * skin)
    free = free * (0.35 + 0.65 * loose)
    pull = np.square((0.65 + 0.35 * calm) * (1 - 0.4 * care) * (1 - 0.6 * skin) * loose)
    return np.array([calm, care, free, pull, _PLAIN_SKIN * skin + _PLAIN_FEATURES * features])


def _fill(group: Group, freedom: Field, size: int) -> None:
    """Fill in how free each site is, and the colour that its stroke picks up, from its own view."""
    layer, sites, (analysis, _, _, colors) = group
    points = site_points(sites, analysis.width, analysis.height)
    *rows, plain = at(freedom, points)
    sites[[CALM, CARE, FREE, PULL]] = rows
    sites[[FREE, PULL]] *= 1 - sites[site.PLAIN]
    sites[site.PLAIN] = np.maximum(sites[site.PLAIN], plain)
    # No manner may leave a hole in a face.
    sites[site.RANK] *= 1 - plain * (layer < site.TOUCH)
    if layer < site.TOUCH:
        # Unlike a touch, this stroke does not stop at an edge, so it needs room to turn or grow.
        room = (at(analysis.room, points) / (0.25 * sites[LENGTH] * size)).clip(0, 1)
        sites[FREE] *= 0.4 + 0.6 * room
        sites[PULL] *= room**3
        back = 0.3 * sites[LENGTH] * size * np.exp(1j * sites[site.DIRECTION])
        picked = at(colors, points - back) - at(colors, points)
        sites[PICKED : PICKED + 3] = picked / (1 + np.linalg.norm(picked, axis=0) / 0.2)


def _bring_into(whole: View, group: Group) -> None:
    """Turn a close-up's sites into the whole picture's."""
    layer, sites, view = group
    if isinstance(closeup := view.analysis, Closeup):
        own, (left, top, right, bottom) = view.colors[:, *site_pixels(sites, closeup)], closeup.shares
        sites[site.X] = left + sites[site.X] * (right - left)
        sites[site.Y] = top + sites[site.Y] * (bottom - top)
        sites[[LENGTH, site.BREADTH]] /= closeup.zoom if layer < site.TOUCH else 1
        sites[site.OWN : site.OWN + 3] += own - whole.colors[:, *site_pixels(sites, whole.analysis)]


class Layout:
    """A placement's sites, as `groups` of a layer and filled rows, and a `guide` for long strokes."""

    def __init__(self, analysis: Analysis, settings: Settings, seed: int, colors: Field) -> None:
        # NumPy promises that RandomState's numbers never change, and stored styles depend on them.
        random = np.random.RandomState(seed)
        # The first is the terminal `constant`.
        random.uniform()
        views = views_of(analysis, settings.focus, colors)
        groups, self.shapes, self.coverage = placement_of(settings).arrange(views, settings, random)
        self.groups = [(layer, sites) for layer, sites, _ in groups]
        if (faintness := paint_named(settings.paint).faintness) and not self.coverage:
            for layer, sites in self.groups:
                sites[site.FAINT, sites[site.HELD] == 0] = faintness[layer == site.LINE]
        # A stream of its own, so that the number of strokes does not move the eddies.
        fields = np.random.RandomState([seed, 1])
        swirl = _swirl(analysis, fields)
        self._ripples, self._clouds = (centered(_noise(analysis, each, fields)) for each in (_RIPPLE, _CLOUD))
        seeds = fields.uniform(0, settings.size, (220, 2))
        self._patches = KDTree(seeds), fields.uniform(-1, 1, len(seeds))
        freedom = {each.analysis: _freedom(each.analysis, settings.focus) for each in views}
        *_, pull, plain = freedom[analysis]
        guide = [analysis.flow.real, analysis.flow.imag, swirl.real, swirl.imag, pull, *analysis.forms]
        self.guide = np.stack([*guide, analysis.contours[0]], axis=2).astype(np.float32)
        # Long strokes from outside end before they reach a close-up's middle, and lines before any face.
        self.guide[:, :, Guide.FORMS] += views[0].share == 0
        self.guide[:, :, Guide.CONTOUR] *= (plain < 0.7 * _PLAIN_SKIN) & (views[0].share > 0)
        for group in groups:
            _fill(group, freedom[group.view.analysis], settings.size)
            _bring_into(views[0], group)
            points = site_points(sites := group.sites, analysis.width, analysis.height)
            sites[SWIRL], sites[SWIRL + 1] = at(swirl.real, points), at(swirl.imag, points)
            sites[CHANCE : CHANCE + 3] = random.uniform(-1, 1, (3, len(points)))

    def terminals(
        self, analysis: Analysis, lab: Field, sites: Sites, layers: NDArray[np.int64]
    ) -> dict[str, Field]:
        """Return the stroke terminals at these sites, for a picture of those colours."""
        points, lab = site_points(sites, analysis.width, analysis.height), blur(lab, 3 * analysis.unit)
        planes = {
            "lightness": centered(lab[0], 0.03),
            "redness": centered(lab[1], 0.01),
            "yellowness": centered(lab[2], 0.01),
            "calm": centered(blur(analysis.calm, 3 * analysis.unit), 0.1),
            "subject": centered(analysis.care, 0.1),
            "ridge": centered(analysis.forms[0] - blur(analysis.forms[0], 5 * analysis.unit), 0.01),
            "face": 2 * analysis.skin - 1,
            "ripples": self._ripples,
            "clouds": self._clouds,
        }
        cells, values = self._patches
        return {name: at(plane, points) for name, plane in planes.items()} | {
            "height": 1 - 2 * sites[site.Y],
            "layer": layers / 1.5 - 1,
            "patch": values[cells.query(np.column_stack([points.real, points.imag]))[1]],
            "chance": sites[CHANCE],
        }
