"""The values of the terminals at each pixel, before any paint is laid."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor
from scipy import ndimage

from ..imaging.counts import LUMINANCE_WEIGHTS, padded
from ..imaging.files import Pixels, fitted
from ..language.painting import TERMINALS, WINDOWS, WITH_FOCUS
from .focus import focus_map
from .medium import graded, grading
from .settings import Settings

Planes = NDArray[np.float32]

OPACITY_TERMINAL = TERMINALS.index("opacity")
FIRST_PHOTO_TERMINAL = TERMINALS.index("photo_red")
FIRST_CANVAS_TERMINAL = TERMINALS.index("canvas_red")
PHOTO_TERMINALS = range(FIRST_PHOTO_TERMINAL, FIRST_PHOTO_TERMINAL + 3)
CANVAS_TERMINALS = range(FIRST_CANVAS_TERMINAL, FIRST_CANVAS_TERMINAL + 3)
_WASH_BLUR = 0.025


def _window_statistics(luminance: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    planes = {}
    for size in WINDOWS:
        mean = planes[f"mean{size}"] = ndimage.uniform_filter(luminance, size)
        low = planes[f"min{size}"] = ndimage.minimum_filter(luminance, size)
        high = planes[f"max{size}"] = ndimage.maximum_filter(luminance, size)
        variance = ndimage.uniform_filter(luminance**2, size) - mean**2
        # Rounding would leave noise in flat areas, which a division can turn into speckles.
        planes[f"mean{size}"] = mean.clip(low, high)
        planes[f"sd{size}"] = np.sqrt(np.maximum(variance, 0)) * (high > low)
    return planes


class Terminals:
    """A photo's terminals: `planes` at the working size, and `band` at any other."""

    def __init__(self, photo: Pixels, settings: Settings, constant: float, mask: Image.Image | None) -> None:
        self.photo, self.canvas = Image.fromarray(photo), settings.canvas
        self.width, self.height = fitted(*self.photo.size, settings.size)
        pixels = np.asarray(self.photo.resize((self.width, self.height), Image.Resampling.LANCZOS))
        self.colors = colors = np.moveaxis(pixels, 2, 0) / 255
        luminance = (pixels @ np.array(LUMINANCE_WEIGHTS)) / 255_000
        # What a faithful painting in this medium would look like.
        self.aim = np.array(graded(colors, *grading(settings)))
        self.aim_pixels = np.rint(np.moveaxis(self.aim, 0, 2) * 255).astype(np.uint8, order="C")
        # A mask is trusted more than an estimate.
        self.certainty = 1.5 if mask is None else 5.0
        self.focus = focus_map(colors, mask) if settings.focus else np.zeros_like(luminance)
        values = {
            "x": _coordinates(self.width),
            "y": _coordinates(self.height)[:, None],
            "opacity": 1.0,
            **_window_statistics(luminance),
            "luminance": luminance.mean(),
            "constant": constant,
            "focus": self.focus,
        }
        self.planes = np.zeros((len(WITH_FOCUS), *padded(self.width, self.height)), np.float32)
        self.values = self.planes[:, : self.height, : self.width]
        for name, value in values.items():
            self.values[WITH_FOCUS.index(name)] = value
        self.values[PHOTO_TERMINALS] = colors
        if self.canvas == "wash":
            colors = ndimage.gaussian_filter(colors, _WASH_BLUR * settings.size, axes=(1, 2))
        elif self.canvas != "photo":
            colors = np.reshape(ImageColor.getrgb(self.canvas), (3, 1, 1)) / 255
        self.values[CANVAS_TERMINALS] = colors

    def band(self, wanted: Iterable[int], width: int, height: int, top: int, bottom: int) -> Planes:
        """Return planes for rows top..bottom of a picture of that size, with those wanted filled in."""

        def resized(image: Image.Image, method: Image.Resampling) -> NDArray[Any]:
            box = (0, top * image.height / height, image.width, bottom * image.height / height)
            return np.asarray(image.resize((width, bottom - top), method, box))

        planes = np.zeros((len(WITH_FOCUS), *padded(width, bottom - top)), np.float32)
        values, photo = planes[:, : bottom - top, :width], None
        for terminal in {*wanted, *CANVAS_TERMINALS}:
            if WITH_FOCUS[terminal] == "x":
                values[terminal] = _coordinates(width)
            elif WITH_FOCUS[terminal] == "y":
                values[terminal] = _coordinates(height)[top:bottom, None]
            elif terminal in PHOTO_TERMINALS or (terminal in CANVAS_TERMINALS and self.canvas == "photo"):
                photo = resized(self.photo, Image.Resampling.LANCZOS) if photo is None else photo
                values[terminal] = photo[:, :, (terminal - FIRST_PHOTO_TERMINAL) % 3] / np.float32(255)
            else:
                values[terminal] = resized(Image.fromarray(self.values[terminal]), Image.Resampling.BILINEAR)
        return planes


def _coordinates(count: int) -> NDArray[np.float64]:
    return (np.arange(count) + 0.5) / count
