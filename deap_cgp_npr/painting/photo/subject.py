"""Where the subject is, from 0 to 1: from the user's mask, or else estimated."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import InputError
from ...imaging.files import Picture, cut_out, load_picture
from ...imaging.filters import mirrored_bell
from ..settings.declarations import Settings
from .boxes import FaceOrder

_BORDER_PATCHES = 6
# Heads are more often above the middle than below: by this share of half the height.
_HEAD_HEIGHT = 0.3


def check_mask_counts(settings: Settings) -> None:
    if not settings.focus:
        raise InputError("a mask does nothing where focus is 0; set focus, or choose another preset")


def check_boxes_count(faces: FaceOrder, settings: Settings) -> None:
    if faces.boxes and not settings.focus:
        raise InputError("boxes for faces do nothing where focus is 0; set focus, or choose another preset")


def read_mask(mask: Picture) -> Image.Image:
    """Return a greyscale image. The subject is what is white or, with transparency, what is opaque."""
    image = load_picture(mask)
    grey = cut_out(image) or image.convert("L")
    if np.asarray(grey).max() < 16:
        raise InputError("the mask marks nothing; paint the subject white, or cut it out on transparency")
    return grey


def _saliency(colors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Take the subject to be near the middle, rich in detail, and unlike the picture's border."""
    _, height, width = colors.shape
    side = max(height, width)
    smooth = mirrored_bell(colors, side / 100)
    border = np.concatenate([smooth[:, 0], smooth[:, :, 0], smooth[:, :, -1]], axis=1)
    patches = np.array_split(border, min(border.shape[1], 3 * _BORDER_PATCHES), axis=1)
    gaps = [np.abs(smooth - patch.mean(axis=1)[:, None, None]).sum(axis=0) for patch in patches]
    cues = mirrored_bell(np.sqrt([np.min(gaps, axis=0), np.abs(colors - smooth).sum(axis=0)]), side / 30)
    evidence = (cues / (cues.max(axis=(1, 2), keepdims=True) + 1e-3)).mean(axis=0)
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    estimate = (0.4 + evidence) * np.exp(-1.6 * x**2 - (y + _HEAD_HEIGHT) ** 2)
    return estimate / estimate.max()


def focus_map(colors: NDArray[np.float64], mask: Image.Image | None) -> NDArray[np.float64]:
    """Return `(height, width)` for `(3, height, width)` colours. A mask is stretched to fit."""
    if mask is None:
        return _saliency(colors)
    values = np.asarray(mask.resize(colors.shape[:0:-1], Image.Resampling.BILINEAR), float)
    return values / max(values.max(), 1)
