"""Bakurov's placements, which try the cells of a grid in turn and track those that are painted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...imaging.files import fitted
from ..photo.scale import View
from ..settings.declarations import MAX_STROKES, Settings
from .placement import Arrangement, Coverage, Placement
from .sites import BODY, Group, brushed_sites

# The grid has at most this many cells on its long side.
_CELLS = 320


@dataclass
class ByCoverage(Placement):
    """At a painted cell it `moves_on` to the next bare one, or `skips` the stroke."""

    shuffled: bool
    moves_on: bool = False
    skips: bool = False

    def arrange(self, views: list[View], settings: Settings, random: np.random.RandomState) -> Arrangement:
        # One grid tracks what is painted, so the whole view's scale alone makes strokes smaller.
        whole, analysis = views[0], views[0].analysis
        columns, rows = cells = fitted(analysis.width, analysis.height, min(settings.size, _CELLS))
        y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
        points = x * analysis.width / columns + 1j * y * analysis.height / rows
        sites = brushed_sites(whole, settings, points, settings.stroke_length, random)
        order = random.permutation(len(points)) if self.shuffled else np.arange(len(points))
        return Arrangement([Group(BODY, sites, whole)], (), Coverage(cells, order, self.moves_on, self.skips))

    def check(self, settings: Settings) -> None:
        """It follows any coverage."""

    def implied(self, changes: Mapping[str, object]) -> dict[str, object]:
        # The usual number of strokes would stop it long before it means to.
        is_meant_to_fill = "coverage" in changes or ("placement" in changes and not self.shuffled)
        return {"strokes": MAX_STROKES} if is_meant_to_fill else {}
