"""Painting over the parts of a film's frame that no finished painting shows."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from ...imaging.counts import Packed, unpack
from ...imaging.motion import Planes
from ...programs.program import Program
from ..easel.rendering import Rendering
from ..easel.setup import Easel
from ..layout import sites as site
from ..layout.finish import strokes_of_each_breadth
from ..layout.sites import BODY, DETAIL, TOUCH, site_points
from ..marks.shape import with_spare
from ..photo.fields import at
from ..planning.terminals import PHOTO_TERMINALS

# In pixels of a picture 384 wide, for a medium whose longest stroke is as long as oil's.
_BREADTHS, _OIL_STROKE = (9.0, 4.5, 2.2), 0.45
# How much a stroke of each breadth must be needed. The broadest are laid everywhere.
_NEEDS = (-1, 0.035, 0.05)


class Retoucher:
    """Lays new strokes in the manner of a nearby frame's easel: each is like the nearest of its sites."""

    def __init__(self, easel: Easel, program: Program, size: tuple[int, int]) -> None:
        self.easel = easel
        self.rendering = Rendering(easel, program, size)
        sites, groups = easel.tables.sites, easel.tables.groups.tolist()
        self.points = site_points(sites, easel.width, easel.height)
        layers = np.repeat([layer for *_, layer in groups], [last - first for first, last, _ in groups])
        self.touches, plain = np.flatnonzero(layers == TOUCH), np.flatnonzero(layers < TOUCH)
        owners = np.full((easel.height, easel.width), -1)
        owners[site.site_pixels(sites[:, plain], easel.analysis)] = plain
        nearest = ndimage.distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
        self.nearest = owners[*nearest]
        own, styled = easel.analysis.colors, easel.terminals.colors
        photo, changed = (each.reshape(3, -1)[:, ::37] for each in (own, styled))
        self.recoloring = None if styled is own else (KDTree(photo.T), changed - photo)

    def _styled(self, colors: NDArray[np.float32]) -> NDArray[np.float32]:
        if self.recoloring is None:
            return colors
        return (colors + self.recoloring[1][:, self.recoloring[0].query(colors.T)[1]]).clip(0, 1)

    def _new_strokes(self, frame: Planes, where: NDArray[np.bool_], window: tuple[slice, ...]) -> list[tuple]:
        """Return groups: each a layer, the sites that its strokes are like, their own, and their colours."""
        easel, settings, groups = self.easel, self.easel.settings, []
        scale = easel.analysis.unit * min(1, (settings.stroke_length / _OIL_STROKE) ** 0.4)
        breadths = [max(1.2, each * scale) for each in _BREADTHS]
        corner = complex(window[1].start, window[0].start)
        found = strokes_of_each_breadth(frame[:, *window], where[window], breadths, corner, 0.85)
        for breadth, least, (points, need, flow, colors) in zip(breadths, _NEEDS, found, strict=True):
            points = points + corner
            chosen = np.flatnonzero(at(where, points) & (need > least))
            models = at(self.nearest, points[chosen])
            turns = easel.tables.sites[site.CHANCE, models] if least < 0 else need[chosen]
            order = np.argsort(turns, kind="stable")
            chosen, models = chosen[order], models[order]
            sites = easel.tables.sites[:, models]
            places = site.sites_at(points[chosen], easel.width, easel.height)
            sites[site.X], sites[site.Y] = places[site.X], places[site.Y]
            sites[site.BREADTH :], sites[[site.RANK, site.BEND, site.PLAIN]] = 0, 0
            sites[site.DIRECTION] = np.angle(flow[chosen]) / 2
            sites[site.BREADTH] = 1.25 * breadth / settings.size / settings.width
            sites[site.LENGTH] = breadth / settings.size * (1.6 + 1.6 * scale * np.abs(flow[chosen]))
            groups.append((BODY if least < 0 else DETAIL, models, sites, colors[:, chosen]))
        models = self.touches[at(where, self.points[self.touches])]
        groups.insert(2, (TOUCH, models, easel.tables.sites[:, models], at(frame, self.points[models])))
        return groups

    def painted_over(self, picture: Packed, frame: Planes, where: NDArray[np.bool_]) -> Packed:
        """Return a picture that is filled in the rows that hold `where`."""
        (window,), margin = ndimage.find_objects(where.astype(np.uint8)), 8
        window = tuple(slice(max(0, each.start - margin), each.stop + margin) for each in window)
        layers, models, sites, colors = zip(*self._new_strokes(frame, where, window), strict=True)
        counts, rendering = np.array(list(map(len, models))), self.rendering
        spare = (0, 0), (0, with_spare(counts.sum()) - counts.sum())
        values = self.easel.tables.values[:, np.concatenate(models)]
        values[PHOTO_TERMINALS] = self._styled(np.concatenate(colors, axis=1))
        tables = self.easel.tables._replace(
            sites=np.ascontiguousarray(np.pad(np.concatenate(sites, axis=1), spare)),
            values=np.ascontiguousarray(np.pad(values, spare)),
            groups=np.column_stack([np.cumsum(counts) - counts, np.cumsum(counts), layers]),
        )
        under = unpack(picture, rendering.width, rendering.height)

        def ground(canvas: Planes, top: int) -> None:
            canvas[:] = np.moveaxis(under[top : top + canvas.shape[1]], 2, 0) * np.float32(1 / 255)

        scale = rendering.height / len(where)
        rows = range(int(window[0].start * scale), min(rendering.height, int(window[0].stop * scale) + 1))
        return rendering.of(self.easel.with_sites(tables)).packed(1, ground, rows)
