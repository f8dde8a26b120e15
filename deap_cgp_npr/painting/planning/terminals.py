"""The values of the terminals at each pixel, before any paint is laid."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...imaging.counts import padded
from ...imaging.oklab import to_oklab
from ...language.painting import TERMINALS, WITH_FOCUS
from ..colors.grading import graded, grading
from ..colors.ground import ground
from ..colors.palettes import Colors
from ..colors.recoloring import accents, in_paints, recolored
from ..colors.thinning import pens
from ..layout.layers import Layout
from ..layout.placement import placement_of
from ..layout.sites import ACCENT, OWN, TOUCH, Sites, site_pixels
from ..marks.shape import with_spare
from ..marks.surface import grain
from ..photo.analysis import Analysis
from ..photo.scale import has_subjects, smoothness
from ..settings.declarations import Settings
from .vocabulary import ALL_TERMINALS

Planes = NDArray[np.float32]

OPACITY_TERMINAL = TERMINALS.index("opacity")
FIRST_PHOTO_TERMINAL = TERMINALS.index("photo_red")
FIRST_CANVAS_TERMINAL = TERMINALS.index("canvas_red")
PHOTO_TERMINALS = range(FIRST_PHOTO_TERMINAL, FIRST_PHOTO_TERMINAL + 3)
CANVAS_TERMINALS = range(FIRST_CANVAS_TERMINAL, FIRST_CANVAS_TERMINAL + 3)
# After the terminals comes the surface's grain, which is 0 at the working size.
GRAIN_PLANE = len(WITH_FOCUS)


class Terminals:
    """A photo's terminals in a style's colours: `planes` at the working size, and `band` at any other."""

    def __init__(self, analysis: Analysis, settings: Settings, colors: Colors, seed: int) -> None:
        self.width, self.height, self.surface = analysis.width, analysis.height, settings.surface
        # Not the analysis, whose cache holds this. A circle would keep both until Python next collects.
        self._photo, self._photo_colors = analysis.photo, analysis.colors
        own = analysis.cache.get(("colors", colors), lambda: recolored(analysis, colors))
        self.colors = placement_of(settings).toned(own, analysis)
        has_pens = colors.paints and placement_of(settings).is_drawing
        self.pens = pens(own, colors.paints, analysis.unit) if has_pens else None
        self._shows_photo = settings.canvas == "photo" and not colors.paints
        # What a faithful painting in this medium would look like.
        aim = np.array(graded(self.colors, *grading(settings)))
        self.aim_pixels = np.rint(np.moveaxis(aim, 0, 2) * 255).astype(np.uint8, order="C")
        self.focus = analysis.focus if settings.focus else np.zeros(self.colors.shape[1:])
        is_blended = has_subjects(analysis, settings.focus)
        self._tooth = 1 - smoothness(analysis, settings.focus) if is_blended else None
        values = {
            "x": _coordinates(self.width),
            "y": _coordinates(self.height)[:, None],
            "opacity": 1.0,
            **analysis.statistics,
            "constant": np.random.RandomState(seed).uniform(),
            "focus": self.focus,
        }
        self.planes = np.zeros((GRAIN_PLANE + 1, *padded(self.width, self.height)), np.float32)
        self.values = self.planes[:GRAIN_PLANE, : self.height, : self.width]
        for name, value in values.items():
            self.values[WITH_FOCUS.index(name)] = value
        self.values[PHOTO_TERMINALS] = self.colors
        canvas = ground(analysis, self.colors, settings)
        if settings.canvas == "wash" and settings.vividness != 1:
            canvas = np.array(graded(canvas, settings.vividness, 1, 0))
        is_painted = colors.paints and settings.canvas in ("wash", "photo")
        self.values[CANVAS_TERMINALS] = in_paints(canvas, colors, settings) if is_painted else canvas

    @property
    def nbytes(self) -> int:
        return self.planes.nbytes + self.colors.nbytes

    def band(self, wanted: Iterable[int], width: int, height: int, top: int, bottom: int) -> Planes:
        """Return planes for rows top..bottom of a picture of that size, with those wanted filled in."""

        def resized(image: Image.Image, method: Image.Resampling) -> NDArray[Any]:
            box = (0, top * image.height / height, image.width, bottom * image.height / height)
            return np.asarray(image.resize((width, bottom - top), method, box))

        def smoothly(plane: NDArray[Any]) -> NDArray[Any]:
            return resized(Image.fromarray(plane.astype(np.float32)), Image.Resampling.BILINEAR)

        planes = np.zeros((GRAIN_PLANE + 1, *padded(width, bottom - top)), np.float32)
        values, photo = planes[:, : bottom - top, :width], None
        for terminal in {*wanted, *CANVAS_TERMINALS}:
            if WITH_FOCUS[terminal] == "x":
                values[terminal] = _coordinates(width)
            elif WITH_FOCUS[terminal] == "y":
                values[terminal] = _coordinates(height)[top:bottom, None]
            elif terminal in PHOTO_TERMINALS or (terminal in CANVAS_TERMINALS and self._shows_photo):
                photo = resized(self._photo, Image.Resampling.LANCZOS) if photo is None else photo
                channel = (terminal - FIRST_PHOTO_TERMINAL) % 3
                values[terminal] = photo[:, :, channel] / np.float32(255)
                if self.colors is not self._photo_colors:
                    change = smoothly(self.colors[channel] - self._photo_colors[channel])
                    values[terminal] = (values[terminal] + change).clip(0, 1)
            else:
                values[terminal] = smoothly(self.values[terminal])
        if self.surface != "none":
            values[GRAIN_PLANE] = grain(self.surface, width, height, top, bottom)
            if self._tooth is not None:
                values[GRAIN_PLANE] *= smoothly(self._tooth)
        return planes


def _coordinates(count: int) -> NDArray[np.float64]:
    return (np.arange(count) + 0.5) / count


def site_terminals(
    analysis: Analysis, terminals: Terminals, layout: Layout, colors: Colors, seed: int
) -> tuple[Sites, NDArray[np.float32], NDArray[np.int64]]:
    """Return the first three of `SiteTables`: all the sites, the terminals there, and their groups."""
    layers, counts = np.array([(layer, sites.shape[1]) for layer, sites in layout.groups]).T
    ends = np.cumsum(counts)
    spare = (0, with_spare(ends[-1]) - ends[-1])
    sites = np.concatenate([sites for _, sites in layout.groups], axis=1)
    # A drawing of a white picture may have no sites.
    sites = np.pad(sites, ((0, 0), spare), "edge" if ends[-1] else "constant")
    values = np.empty((len(ALL_TERMINALS), sites.shape[1]), np.float32)
    values[: len(WITH_FOCUS)] = terminals.values[:, *site_pixels(sites, analysis)]
    values[PHOTO_TERMINALS] += sites[OWN : OWN + 3]
    if terminals.pens is not None:
        drawn = np.flatnonzero(np.repeat(layers, counts) < TOUCH)
        values[np.c_[PHOTO_TERMINALS], drawn] = terminals.pens[:, *site_pixels(sites[:, drawn], analysis)]
    lab = to_oklab(terminals.colors) if colors != Colors() else analysis.lab
    for name, value in layout.terminals(
        analysis, lab, sites, np.pad(np.repeat(layers, counts), spare)
    ).items():
        values[ALL_TERMINALS.index(name)] = value
    sites[ACCENT : ACCENT + 3] = accents(values[PHOTO_TERMINALS], colors, np.random.RandomState([seed, 2]))
    return sites, values, np.column_stack([ends - counts, ends, layers])
