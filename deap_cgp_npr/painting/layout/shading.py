"""A drawing's tone that is not hatching: smudges under the darks, and the shading of faces."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..photo.analysis import FINE_SIZE
from ..photo.fields import Field, Points, at, blur, edge_tensor
from ..photo.scale import View
from ..photo.tones import darkness
from ..settings.declarations import Settings
from . import sites as site
from .sites import Sites, sites_at

# The direction in which a right hand shades.
SLANT = np.radians(-52.0)
# A face is smudged at most this much, which would blur its features.
_SMUDGED_ON_SKIN = 0.45
# It is shaded with strokes so many pixels apart, where it lacks so much: first its planes, then its features.
_SHADINGS = (4.0, 0.04), (1.7, 0.07)
# Strokes that overlap darken less than their sum, so it aims so many times as dark.
_OVERLAP = 1.25
# The share of its rectangle that a pen's or a pencil's stroke covers, and the most load that still adds.
_BRUSHED, _FULL = 0.6, 1.3
# The pull of the slant on a stroke that follows a face's forms, and the share of the manner that it ignores.
_SLANTING, _PLAIN = 0.25, 0.9


class Drawing(NamedTuple):
    """A view's planes at its fine size, in which the long side is `side` pixels."""

    side: int
    dark: Field
    skin: Field
    features: Field
    share: Field
    spacing: Field

    @staticmethod
    def of(view: View, focus: float) -> Drawing:
        analysis = view.analysis
        planes = np.array([focus * analysis.skin, focus * analysis.features, view.share, view.spacing])
        return Drawing(analysis.fine_size, darkness(analysis), *analysis.finely(planes))

    def strokes(self, centers: Points, halves: Points, breadth: Field | float) -> Sites:
        sites = sites_at(centers, self.dark.shape[1], len(self.dark))
        sites[site.LENGTH], sites[site.DIRECTION] = 2 * np.abs(halves) / self.side, np.angle(halves)
        sites[site.BREADTH] = breadth
        return sites


def _dabs(wanted: Field, spacing: float, least: float, random: np.random.RandomState) -> Points:
    """Return the points of a loose grid at which `wanted` is more than `least`."""
    y, x = np.mgrid[spacing / 2 : len(wanted) : 0.87 * spacing, 0 : wanted.shape[1] : spacing]
    x[::2] += spacing / 2
    jitter = random.normal(size=x.size) + 1j * random.normal(size=x.size)
    points = (x + 1j * y).ravel() + spacing * 0.1 * jitter
    return points[at(wanted, points) > least]


def smudges(drawing: Drawing, settings: Settings, random: np.random.RandomState) -> tuple[Sites, Field]:
    """Return soft strokes from broad to fine, each adding what the broader ones left, and their density."""
    side, laid, groups = drawing.side, np.zeros_like(drawing.dark), []
    smudge = settings.smudge + (min(_SMUDGED_ON_SKIN, settings.smudge) - settings.smudge) * drawing.skin
    wanted = -np.log(1 - 0.92 * smudge * drawing.dark) * drawing.share
    for share in (0.02, 0.007):
        spacing = max(1.0, share * side)
        left = wanted - laid
        # A broad stroke keeps clear of the lights beside it.
        unevenness = blur(np.abs(left - blur(left, spacing)), spacing / 2)
        own = np.maximum(blur(left, spacing / 2) - (share > 0.01) * 1.2 * unevenness, 0)
        points = _dabs(own, spacing, 0.015, random)
        halves = 2.3 * spacing * np.exp(1j * (SLANT + random.normal(0, 0.15, len(points))))
        groups.append(drawing.strokes(points, halves, 2.1 * spacing / side / settings.width))
        groups[-1][site.FAINT] = 1 - at(own, points) * random.uniform(0.3, 0.55, len(points)) / settings.load
        laid += blur(own, spacing / 2)
    sites = np.concatenate(groups, axis=1)
    sites[site.SHAPE], sites[site.PLAIN] = 1, 0.5
    return sites, blur(laid, 0.004 * side)


def _density(drawing: Drawing, sites: Sites, settings: Settings) -> Field:
    """Return about how much those strokes darken each pixel, as the logarithm of the light."""
    height, width = drawing.dark.shape
    lengths, breadths = sites[site.LENGTH] * drawing.side, sites[site.BREADTH] * settings.width * drawing.side
    opacities = _BRUSHED * (settings.load * (1 - sites[site.FAINT])).clip(0, _FULL)
    steps = np.ceil(lengths).astype(int).clip(1)
    stroke = np.repeat(np.arange(len(steps)), steps)
    u = (np.arange(len(stroke)) + 0.5 - (np.cumsum(steps) - steps)[stroke]) / steps[stroke] * 2 - 1
    centers, halves = site.site_points(sites, width, height), lengths / 2 * np.exp(1j * sites[site.DIRECTION])
    points = centers[stroke] + halves[stroke] * u * (1 + 1j * sites[site.BEND, stroke] * u)
    pixels = at(np.arange(height * width).reshape(height, width), points)
    amounts = (opacities * breadths * lengths / steps)[stroke]
    return np.bincount(pixels, amounts, height * width).reshape(height, width)


def shading(
    drawing: Drawing, smudged: Field | float, lines: Sites, settings: Settings, random: np.random.RandomState
) -> Iterator[Sites]:
    """Yield small strokes that give each face the tone that the smudges and those lines leave lacking."""
    # With no face, there may still be a pupil that is too small to hatch.
    on_face = (2 * np.maximum(drawing.skin, drawing.features * (2 * drawing.dark - 0.7))).clip(
        0, 1
    ) * drawing.share
    if not on_face.any():
        return
    lack = -np.log(1 - 0.95 * drawing.dark) * _OVERLAP - smudged
    lack -= blur(_density(drawing, lines, settings), 0.002 * drawing.side)
    for (spacing, least), most in zip(_SHADINGS, (None, settings.places(settings.finish)), strict=True):
        if most is None and not drawing.skin.any():
            continue
        spacing = max(1.0, spacing * drawing.side / FINE_SIZE)
        own, length = blur(lack, 0.45 * spacing).clip(0) * on_face, 3.2 * spacing
        points = _dabs(own, spacing, least, random)
        points = points[np.argsort(-at(own, points), kind="stable")[:most]]
        edges = edge_tensor(blur(drawing.dark, 0.4 * spacing)[None]) * spacing**2
        flow = at(blur(edges, 0.7 * spacing), points) + _SLANTING * np.exp(2j * SLANT)
        # The ink that each must lay, as its breadth if it were opaque. What does not smudge is never faint.
        amount = at(own, points) * 0.87 * spacing**2 / length / _BRUSHED
        opacity = (amount / (0.75 * spacing)).clip(max(0.1, 1 - 1.4 * settings.smudge), _FULL)
        halves = length / 2 * np.exp(0.5j * np.angle(flow))
        sites = drawing.strokes(points, halves, amount / opacity / drawing.side / settings.width)
        sites[site.FAINT], sites[site.PLAIN] = 1 - opacity / settings.load, _PLAIN
        yield sites
        if most is None:
            lack -= blur(_density(drawing, sites, settings), 0.25 * spacing)
