"""The field of scale: how large marks should be at each place, and the views that paint at each size.

Marks shrink on the estimated subject, more on a mask, and on a face until it is as many marks wide as in a
portrait. The **depth** of a place is the logarithm of how much. Where they shrink far, the working picture
is too coarse to plan them, so that place is painted from a **close-up**, an enlarged part of the photo.
"""

import functools
import math
import weakref
from typing import NamedTuple

import numpy as np
from PIL import Image

from .analysis import Analysis
from .faces import Face, around_each, from_oval
from .fields import Field, blur

# A face of this share of the long side has marks of the usual size. In smaller ones they shrink by this
# power, so that a far face is painted with fewer.
_PORTRAIT, _FEWER = 0.38, 0.7
# The finest marks suit a face of this share.
_EXACT = 0.2
# The scale on a mask, and on the middle of an estimated subject.
_MASKED, _ESTIMATED = 0.45, 0.75
# From a face's outline to so many times as far, marks grow back over hair, neck and shoulders.
_REACH = 2.0
# The figure under a face has this share of its depth, within an oval of these half sides about that place.
_FIGURE, _FIGURE_OVAL, _CHEST = 0.45, (2.0, 3.6), 1.7j
# What lies at least this deep gets a close-up, which takes over between these shares of that depth.
_WORTH_A_CLOSEUP, _TAKES_OVER, _HAS_TAKEN_OVER = 0.3, 0.12, 0.55
# The share of the surface's grain that any face loses.
_BLENDED = 0.5
# Being enlarged already, a close-up needs no finer picture than this.
_FINE_SIZE = 512
# A mask may cover the photo, so for memory's sake its close-up has no longer side than this.
_LARGEST = 2400


class Closeup(Analysis):
    """The `box` of a `whole`, in its working pixels, as if the photo were `zoom` times as large.

    It keeps the whole's `size`, so a length in pixels, or as a share of that, means the same in both.
    """

    def __init__(self, whole: Analysis, box: tuple[int, int, int, int], zoom: float) -> None:
        left, top, right, bottom = box
        self.zoom, self.shares = zoom, np.divide(box, (whole.width, whole.height) * 2)
        self._sides = zoom * np.array([right - left, bottom - top]) / whole.size
        faces = [
            Face((x * whole.width - left) / (right - left), (y * whole.height - top) / (bottom - top), *rest)
            for x, y, *rest in (each._replace(width=each.width * zoom) for each in whole.faces)
        ]
        self._begin(whole.photo, whole.size, whole.mask, faces)
        self.fine_size = min(whole.fine_size, max(whole.size, _FINE_SIZE))
        # The whole's cache holds this, and a circle would keep both until Python next collects.
        self._whole = weakref.ref(whole)
        self.focus, self.is_grey = self.cropped(whole.focus), whole.is_grey

    @property
    def whole(self) -> Analysis:
        return self._whole() or self

    def _part(self, image: Image.Image, size: tuple[int, int], method: Image.Resampling) -> Image.Image:
        left, top, right, bottom = self.shares * (image.size * 2)
        return image.resize(size, method, (left, top, right, bottom), reducing_gap=3)

    def _at_side(self, side: int, gap: float | None = None) -> Image.Image:
        width, height = np.ceil(side * self._sides).astype(int).tolist()
        return self._part(self.photo, (width, height), Image.Resampling.LANCZOS)

    def cropped(self, planes: Field, shape: tuple[int, ...] | None = None) -> Field:
        if planes.ndim > 2:
            return np.array([self.cropped(each, shape) for each in planes])
        size = (shape[1], shape[0]) if shape else (self.width, self.height)
        image = Image.fromarray(planes.astype(np.float32))
        return np.asarray(self._part(image, size, Image.Resampling.BILINEAR))


class View(NamedTuple):
    """A photo or a close-up, with planes at its working size.

    `scale` is the size that marks should have, where 1 is usual for this view. `share` is 1 where this view
    paints and 0 where another does. `colors` are as a style would have them.
    """

    analysis: Analysis
    scale: Field
    share: Field
    colors: Field

    @property
    def is_closeup(self) -> bool:
        return self.analysis.zoom > 1

    @property
    def broader(self) -> float:
        """How many times as broad its finest marks are, lest a large face be as exact as the photo."""
        widest = max((each.width for each in self.analysis.faces), default=0)
        return 1 if self.is_closeup else max(1, widest / _EXACT)

    @property
    def weight(self) -> Field:
        """How many times as broad as usual its outlines are. An estimated subject's are no thinner."""
        return self.scale if self.is_closeup else np.minimum(self.scale / _ESTIMATED, 1)

    @property
    def spacing(self) -> Field:
        """How many times as far apart as usual its marks may be."""
        return np.maximum(self.scale, 1)


def _depths(analysis: Analysis, focus: float) -> tuple[list[float], Field]:
    """Return the depth in the middle of the mask and of each face, and a plane of depths for each."""
    masked = max(_MASKED, analysis.size / _LARGEST)
    deepest = [0 if analysis.mask is None else -math.log(masked) * focus]
    deepest += [max(0, _FEWER * math.log(_PORTRAIT / each.width)) * focus for each in analysis.faces]
    depths = np.zeros((len(deepest), analysis.height, analysis.width))
    if analysis.mask is not None:
        # A little beyond the mask, which may be rough, so that the subject's outline is fine too.
        depths[0] = deepest[0] * (1.6 * blur(analysis.focus, 3 * analysis.unit)).clip(0, 1)
    for plane, depth, face in zip(depths[1:], deepest[1:], analysis.faces, strict=True):
        for window, places, _ in around_each([face], plane.shape, analysis.size, 0.6 * _REACH):
            plane[window] = depth * ((_REACH - from_oval(places)) / (_REACH - 1)).clip(0, 1)
    return deepest, depths


def _figures(analysis: Analysis, deepest: list[float]) -> Field:
    """Return the depth of people's bodies, which must not look crude beside their faces."""
    figures = np.zeros((analysis.height, analysis.width))
    for depth, face in zip(deepest, analysis.faces, strict=True):
        for window, places, _ in around_each([face._replace(tilt=0)], figures.shape, analysis.size, 5.5):
            out = np.hypot(places.real / _FIGURE_OVAL[0], (places - _CHEST).imag / _FIGURE_OVAL[1])
            figures[window] = np.maximum(figures[window], _FIGURE * depth * (2 - 2 * out).clip(0, 1))
    return figures


def has_subjects(analysis: Analysis, focus: float) -> bool:
    return bool(focus and (analysis.mask is not None or analysis.faces))


def smoothness(analysis: Analysis, focus: float) -> Field:
    """Return the share of the surface's grain that is blended away, lest it be as large as the marks."""
    depth = _depths(analysis, focus)[1].max(axis=0)
    return 1 - np.exp(-0.7 * depth) * (1 - _BLENDED * focus * analysis.skin)


def _views(analysis: Analysis, focus: float) -> list[View]:
    estimated = 1 - (1 - _ESTIMATED) * (focus * analysis.focus)
    whole = View(analysis, estimated, np.ones_like(estimated), analysis.colors)
    if not has_subjects(analysis, focus):
        return [whole]
    (deepest, depths), closeups = _depths(analysis, focus), []
    figures = _figures(analysis, deepest[1:])
    close = [number for number, depth in enumerate(deepest) if depth >= _WORTH_A_CLOSEUP]
    inward = np.max([0 * depths[0], *(depths[each] / deepest[each] for each in close)], axis=0)
    taken = ((inward - _TAKES_OVER) / (_HAS_TAKEN_OVER - _TAKES_OVER)).clip(0, 1)
    for number in sorted(close, key=deepest.__getitem__):
        is_near = depths[number] > deepest[number] * _TAKES_OVER / 3
        rows, columns = (np.flatnonzero(is_near.any(axis)) for axis in (1, 0))
        if len(rows):
            part = (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1), math.exp(deepest[number])
            closeup = analysis.cache.get(("closeup", part), functools.partial(Closeup, analysis, *part))
            window = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
            others = depths[:, *window][[each for each in close if each != number]].max(axis=0, initial=0)
            # Where two meet, the deeper paints.
            lead = np.zeros_like(taken)
            lead[window] = np.where(others > 0, 0.5 + 4 * (depths[number][window] - others), 1).clip(0, 1)
            depth, share = closeup.cropped(
                np.array([np.maximum(depths[number], figures), lead * is_near * taken])
            )
            # In float32, processors round exp differently enough to move strokes.
            scale = closeup.zoom * np.exp(-depth, dtype=float)
            closeups.append(View(closeup, scale, share, closeup.colors))
    scale = np.minimum(estimated, np.exp(-np.maximum(depths.max(axis=0), figures)))
    return [whole._replace(scale=scale, share=1 - taken), *closeups]


def views_of(analysis: Analysis, focus: float, colors: Field) -> list[View]:
    """Return the whole photo and then its close-ups, the finest last, for a picture of those colours."""
    whole, *closeups = _views(analysis, focus)
    change = colors - analysis.colors
    return [whole._replace(colors=colors)] + [
        each._replace(colors=(each.colors + each.analysis.cropped(change)).clip(0, 1)) for each in closeups
    ]
