"""What a photo holds, whatever the style: its colours, its subject, its edges and its calm."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from ...backends.threads import side_by_side
from ...errors import check_whole
from ...imaging.counts import LUMINANCE_WEIGHTS
from ...imaging.files import Picture, Pixels, fitted, read_image
from ...imaging.oklab import to_oklab
from ...language.painting import WINDOWS
from ..settings.declarations import MAX_WORKING_SIZE
from .boxes import NO_FACES, Faces, read_faces
from .cache import Cache, bytes_in
from .detection import find_faces
from .faces import Face, features_of, skin_of
from .fields import Field, Points, blur, edge_tensor, on_crest, resized
from .subject import focus_map, read_mask

# Lengths here are in pixels of a working picture with this long side.
USUAL_SIZE = 384
FINE_SIZE = 2 * USUAL_SIZE
# The slope at which a pixel is half calm, that from which it fully steers the flow, and that of a contour.
_HALF_CALM, _FLOW_SLOPE, _CONTOUR_SLOPE = 0.018, 0.006, 0.011
# A contour counts from this length. At most about this share of the pixels lie on the full outlines.
_SHORTEST_CONTOUR, _OUTLINED = 14, 0.012
# With no face, about this share of the pixels are features, such as a cat's eyes, if they have this contrast.
_FEATURED, _FAINTEST = 0.008, 0.08
# The care for the subject, as estimated and as masked. Skin gets the third, and its features the fourth too.
_ESTIMATED_CARE, _MASKED_CARE, _SKIN_CARE, _FEATURE_CARE = 0.55, 0.9, 0.6, 0.4


def stretched(pixels: Pixels, black: float, white: float) -> Pixels:
    table = np.rint(np.interp(np.arange(256), (black, white), (0, 255))).astype(np.uint8)
    return pixels if (black, white) == (0, 255) else table[pixels]


class Analysis:
    """A photo at a working long side of `size`. Each part is computed when it is first needed.

    `faces` are found if they are not given.
    """

    # How many times a close-up enlarges the photo.
    zoom = 1.0

    def __init__(
        self, photo: Pixels, size: int, mask: Image.Image | None = None, faces: Sequence[Face] | None = None
    ) -> None:
        check_whole("size", size, 1, MAX_WORKING_SIZE)
        self._begin(Image.fromarray(photo), size, mask, faces)

    def _begin(
        self, photo: Image.Image, size: int, mask: Image.Image | None, faces: Sequence[Face] | None
    ) -> None:
        self.photo, self.size, self.mask = photo, size, mask
        self.pixels = np.asarray(self._at_side(size))
        self.height, self.width = self.pixels.shape[:2]
        self.colors: Field = np.moveaxis(self.pixels, 2, 0) / 255
        self.unit, self.fine_size = size / USUAL_SIZE, min(2 * size, max(size, FINE_SIZE))
        self.cache = Cache()
        # Its leveled copies share this, so that the search is made once.
        self._find = functools.cache(functools.partial(find_faces, photo))
        if faces is not None:
            self.faces = tuple(faces)

    @property
    def whole(self) -> Analysis:
        """The photo of which this is a part, if it is a close-up."""
        return self

    def cropped(self, planes: Field, shape: tuple[int, ...] | None = None) -> Field:
        """Return its part of planes over the `whole`, with those rows and columns or at its working size."""
        return planes

    def _at_side(self, side: int, gap: float | None = None) -> Image.Image:
        return self.photo.resize(fitted(*self.photo.size, side), Image.Resampling.LANCZOS, reducing_gap=gap)

    @functools.cached_property
    def faces(self) -> tuple[Face, ...]:
        return self._find()

    def find_faces_meanwhile(self) -> None:
        """Find the faces on one thread, while another computes the parts that do not depend on them."""
        if "faces" not in vars(self):
            side_by_side(lambda: (self.statistics, self.flow, self.contours), lambda: self.faces)

    @property
    def nbytes(self) -> int:
        """The memory of the parts that are computed so far. Its `cache` counts by itself."""
        own = [self.photo, self.mask] if self.zoom == 1 else []
        parts = (part for part in list(vars(self).values()) if isinstance(part, np.ndarray | dict))
        return bytes_in([*own, *parts, *vars(self).get("contours", ())])

    def levels(self, amount: float) -> tuple[float, float]:
        """Return the levels that should become black and white. A well exposed photo keeps its own."""
        low, high = np.percentile(self.pixels.min(axis=2), 0.5), np.percentile(self.pixels.max(axis=2), 99.5)
        # A picture of about one tone is meant that way.
        if np.ptp(np.percentile(self.pixels.mean(axis=2), [0.5, 99.5])) < 20:
            return 0.0, 255.0
        fade, gloom = np.interp(low, (20, 70), (0, 0.95)), np.interp(high, (140, 220), (0.97, 0))
        return float(amount * fade * low), float(255 - amount * gloom * (255 - high))

    def leveled(self, black: float, white: float) -> Analysis:
        """Return the analysis of the photo with those levels stretched to 0 and 255."""
        if (black, white) == (0, 255):
            return self

        def make() -> Analysis:
            pixels = stretched(np.asarray(self.photo), black, white)
            other = Analysis(pixels, self.size, self.mask, vars(self).get("faces"))
            other._find = self._find
            return other

        return self.cache.get(("leveled", black, white), make)

    @functools.cached_property
    def is_grey(self) -> bool:
        # Compression leaves a little colour.
        return bool(np.percentile(np.ptp(self.pixels, axis=2), 99.8) <= 4)

    @functools.cached_property
    def fine(self) -> Field:
        """The colours at the size at which lines, washes and eyes are planned."""
        pixels = np.asarray(self._at_side(self.fine_size, 3))
        return np.moveaxis(pixels, 2, 0).astype(np.float32, order="C") / 255

    @functools.cached_property
    def fine_lab(self) -> Field:
        return (self.lab if self.fine_size == self.size else to_oklab(self.fine)).astype(np.float32)

    def finely(self, planes: Field) -> Field:
        """Return working planes at the size of `fine`."""
        return resized(planes, self.fine.shape[1:])

    @functools.cached_property
    def focus(self) -> Field:
        return focus_map(self.colors, self.mask)

    @functools.cached_property
    def statistics(self) -> dict[str, Any]:
        """The terminals that are made from the luminance."""
        luminance = (self.pixels @ np.array(LUMINANCE_WEIGHTS)) / 255_000
        planes: dict[str, Any] = {"luminance": luminance.mean()}
        for size in WINDOWS:
            mean = ndimage.uniform_filter(luminance, size)
            low = planes[f"min{size}"] = ndimage.minimum_filter(luminance, size)
            high = planes[f"max{size}"] = ndimage.maximum_filter(luminance, size)
            variance = ndimage.uniform_filter(luminance**2, size) - mean**2
            # Rounding would leave noise in flat areas, which a division can turn into speckles.
            planes[f"mean{size}"] = mean.clip(low, high)
            planes[f"sd{size}"] = np.sqrt(np.maximum(variance, 0)) * (high > low)
        return planes

    @functools.cached_property
    def lab(self) -> Field:
        return to_oklab(self.colors)

    @functools.cached_property
    def forms(self) -> Field:
        """The colours without their grain, at a contrast that does not depend on the exposure."""
        lab = blur(self.lab, 0.8 * self.unit) * np.array([1, 1.5, 1.5])[:, None, None]
        lab *= (0.17 / max(lab[0].std(), 0.04)) ** 0.8
        return lab

    @functools.cached_property
    def skin(self) -> Field:
        """How surely a pixel belongs to a face, or to the skin of its neck."""
        return skin_of(self.faces, self.lab, self.size)

    @functools.cached_property
    def features(self) -> Field:
        """Near 1 on a face's eyes, nostrils and lips; with no face, on what stands out on the subject."""
        if self.faces:
            return features_of(self.faces, self.lab, self.size)
        details = np.abs(self.forms[0] - blur(self.forms[0], 5 * self.unit)) * np.sqrt(self.focus)
        strong = (2 * details / max(np.quantile(details[::2, ::2], 1 - _FEATURED), _FAINTEST) - 1).clip(0, 1)
        return blur(ndimage.maximum_filter(strong**2, 1 + 2 * round(2 * self.unit)), 1.5 * self.unit)

    @functools.cached_property
    def care(self) -> Field:
        """How much a pixel's details matter, from 0 to 1. A face's features matter most."""
        subject = self.focus**2 * (_ESTIMATED_CARE if self.mask is None else _MASKED_CARE)
        return np.maximum(subject, _SKIN_CARE * self.skin + _FEATURE_CARE * self.features)

    @functools.cached_property
    def _edges(self) -> Points:
        return edge_tensor(self.forms) * (self.unit / 8) ** 2

    @functools.cached_property
    def slope(self) -> Field:
        """How much the colour changes in a pixel."""
        return np.sqrt(np.abs(self._edges))

    @functools.cached_property
    def calm(self) -> Field:
        """Near 1 where nothing happens, and near 0 on an edge."""
        return 1 / (1 + (blur(self.slope, 1.5 * self.unit) * (1 + self.care) / _HALF_CALM) ** 2)

    @functools.cached_property
    def flow(self) -> Points:
        """Unit numbers of twice the angle of the edges, which spread out over calm areas."""
        edges, unit = self._edges * np.minimum(self.slope / _FLOW_SLOPE, 1) ** 2, self.unit
        flow = blur(edges, 2 * unit) + 0.25 * blur(edges, 7 * unit) + 0.06 * blur(edges, 24 * unit) + 2e-8
        return np.asarray(flow / np.abs(flow), complex)

    @functools.cached_property
    def contours(self) -> tuple[Field, Field]:
        """The strength of the larger forms' edges; and along their crests, what each whole curve is worth."""
        edges = edge_tensor(blur(self.forms, 1.3 * self.unit)) * (self.unit / 8) ** 2
        strength = np.sqrt(np.abs(edges))
        y, x = np.nonzero(is_crest := strength > _CONTOUR_SLOPE)
        is_crest[y, x] = on_crest(strength, y, x, np.exp(1j * (np.angle(edges[y, x]) + np.pi) / 2), "nearest")
        curves = ndimage.label(is_crest, np.ones((3, 3)))[0]
        lengths = np.bincount(curves.ravel())[curves] / self.unit
        # An edge among many others is texture.
        alone = strength / (blur(strength, 8 * self.unit) + 0.008)
        worth = (np.sqrt(strength * np.minimum(lengths, 90)) * alone * (0.6 + self.focus)).ravel()
        means = np.bincount(curves.ravel(), worth) / np.bincount(curves.ravel()).clip(1)
        return strength, is_crest * (lengths > _SHORTEST_CONTOUR) * means[curves]

    @functools.cached_property
    def room(self) -> Field:
        """The distance in pixels to the nearest of the `outlines`."""
        is_edge = self.outlines > 0.6
        if not is_edge.any():
            return np.full(is_edge.shape, float(self.size))
        return ndimage.distance_transform_edt(~is_edge)

    @functools.cached_property
    def outlines(self) -> Field:
        """Near 1 beside the contours that carry the picture, and on a face's features."""
        crests = self.contours[1]
        level = max(np.quantile(crests, 1 - _OUTLINED / self.unit), 0.5)
        beside = ndimage.maximum_filter((crests / level).clip(0, 1) ** 2, 1 + 2 * round(1.5 * self.unit))
        return np.maximum(blur(beside, self.unit), self.features)


def analyzed(
    photo: Picture | Analysis, size: int, mask: Picture | None = None, faces: Faces = "auto"
) -> Analysis:
    """Return a picture's analysis.

    One that is given must be of that size. It brings its own mask, and its own faces unless `faces` is none.
    """
    order = read_faces(faces)
    if isinstance(photo, Analysis):
        if order != NO_FACES or vars(photo).get("faces") == ():
            return photo
        return photo.cache.get("faceless", lambda: Analysis(np.asarray(photo.photo), size, photo.mask, ()))
    analysis = Analysis(read_image(photo), size, None if mask is None else read_mask(mask))
    analysis._find = functools.cache(
        functools.partial(order.placed(analysis.photo.size).faces_in, analysis.photo)
    )
    if not order.auto:
        analysis.faces = analysis._find()
    return analysis
