"""Reading a photo whose painting is to be as clear as it is."""

import numpy as np
from PIL import Image, ImageChops
from scipy import ndimage

from ...imaging.files import Picture, Pixels, fitted, load_picture, read_image

# The formats that hold every degree of it.
WITH_OPACITY = ("PNG", "WEBP", "TIFF", "AVIF", "ICO")
_GROUND_SIZE = 256


def read_with_opacity(photo: Picture) -> tuple[Pixels, Image.Image | None]:
    """Return a photo's pixels and its opacity, which is None if it has no clear part.

    Clear parts take the nearest colours. Were they white, strokes would carry that over the subject's edge.
    """
    image = load_picture(photo)
    pixels = read_image(photo)
    opacity = image.convert("RGBA").getchannel("A")
    if np.asarray(opacity).min() == 255:
        return pixels, None
    over_white, clearness = Image.fromarray(pixels), ImageChops.invert(opacity).convert("RGB")
    over_black, size = ImageChops.subtract(over_white, clearness), fitted(*image.size, _GROUND_SIZE)
    colors, weights = (np.asarray(each.resize(size, Image.Resampling.BOX)) for each in (over_black, opacity))
    if not weights.any():
        return pixels, opacity
    nearest = tuple(ndimage.distance_transform_edt(weights < weights.max() / 4, None, False, True))
    ground = (255.0 * colors[nearest] / weights[nearest][:, :, None]).clip(0, 255).astype(np.uint8)
    behind = ImageChops.multiply(Image.fromarray(ground).resize(image.size), clearness)
    return np.array(ImageChops.add(over_black, behind)), opacity
