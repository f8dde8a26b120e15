"""Grey pictures of more than 8 bits, which Pillow's own conversion would clip."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, TiffImagePlugin

from ..errors import InputError


def _white(values: NDArray[Any], bits: int | None) -> float | None:
    """Return the value of white. Floats and 32-bit integers do not state it, so their range must tell."""
    low, high = values.min(), values.max()
    if values.dtype.kind == "f":
        white = 1 if high <= 1.5 else 255 if 32 < high <= 280 else None
        return white if white and low >= -0.1 * white else None
    if low < 0:
        return None
    if bits is not None and bits < 32:
        return 2 ** (bits - (values.dtype.kind == "i")) - 1
    if high <= 65_535:
        return 255 if high <= 255 and values.itemsize == 4 and bits else 65_535
    return np.iinfo(values.dtype).max if high >= 2**27 else None


def eight_bit(image: Image.Image, name: object) -> Image.Image:
    tags, stored = getattr(image, "tag_v2", {}), np.asarray(image)
    bits = np.ravel(tags.get(TiffImagePlugin.BITSPERSAMPLE, [None]))[0]
    is_unsigned = tags and np.ravel(tags.get(TiffImagePlugin.SAMPLEFORMAT, 1))[0] == 1
    values = stored.view(np.uint32) if image.mode == "I" and is_unsigned else np.nan_to_num(stored)
    if (white := _white(values, bits and int(bits))) is None:
        span = f"values from {values.min():g} to {values.max():g}"
        raise InputError(f"{name} holds {span}, and does not say which is white; save it with 8 or 16 bits")
    levels = np.rint(values * np.float32(255 / white)).clip(0, 255).astype(np.uint8)
    is_negative = tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0
    grey = Image.fromarray(255 - levels if is_negative else levels)
    grey.info["icc_profile"] = image.info.get("icc_profile")
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(stored != image.info["transparency"]))
    return grey
