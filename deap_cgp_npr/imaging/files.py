"""Reading pictures as cameras and editors save them, and writing them."""

import functools
import importlib.util
import io
import os
import warnings
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from ..errors import InputError
from ..storage import write_whole

Pixels: TypeAlias = NDArray[np.uint8]
Picture: TypeAlias = str | os.PathLike[str] | Image.Image | NDArray[Any]

_PICTURE_SUFFIXES = {
    ".png",
    ".jpg",
    ".jpeg",
    ".webp",
    ".avif",
    ".heic",
    ".heif",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
}
_LOSSY = ("JPEG", "WEBP", "AVIF")


def sample_photo() -> Path:
    """Return the path of the bundled photograph, a cup of coffee by Rachel Michetti (CC0)."""
    return Path(__file__).with_name("coffee.png")


@functools.cache
def _reads_heic() -> bool:
    if not importlib.util.find_spec("pillow_heif"):
        return False
    importlib.import_module("pillow_heif").register_heif_opener()
    return True


def open_image(source: Any, name: object, formats: list[str] | None = None) -> Image.Image:
    """Return a path's or file's picture, loaded and upright. `name` is for messages."""
    reads_heic = _reads_heic()
    try:
        with warnings.catch_warnings():
            # Pillow warns from 89 megapixels, which cameras exceed, and refuses from twice that.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(source, formats=formats) as image:
                return ImageOps.exif_transpose(image)
    except Image.UnidentifiedImageError:
        if str(name).lower().endswith((".heic", ".heif")) and not reads_heic:
            raise InputError(f"{name} needs the extra heic: pip install '.[heic]'") from None
        raise InputError(f"{name} is not a picture in a known format; save it as PNG or JPEG") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def eight_bit(image: Image.Image) -> Image.Image:
    """Scale 16-bit and floating grey, which Pillow's own conversion would clip."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    levels = np.rint(np.nan_to_num(values * np.float32(255 if image.mode == "F" else 1 / 257)))
    grey = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    grey.info["icc_profile"] = image.info.get("icc_profile")
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def cut_out(image: Image.Image) -> Image.Image | None:
    """Return the opacity of a shape on a clear ground, whatever its colour; None for any other picture."""
    alpha = image.convert("RGBA").getchannel("A")
    return alpha if np.asarray(alpha).min() < 128 else None


def _to_srgb(image: Image.Image, name: object) -> Pixels:
    image = eight_bit(image)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if profile := image.info.get("icc_profile"):
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            mode = {"GRAY": "L", "CMYK": "CMYK"}.get(source.profile.xcolor_space.strip(), "RGB")
            # Editors leave a profile behind when they change a picture's mode.
            if mode == "RGB" or image.mode.startswith(mode):
                transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
                image = transform.apply(image.convert(mode))
        except (OSError, ImageCms.PyCMSError) as error:
            raise InputError(
                f"the colour profile of {name} is damaged ({error}); save it again as sRGB"
            ) from None
    image = image if image.mode == "RGB" else image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.array(image)


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (3,), (4,)) or not array.size:
        raise InputError(
            f"the picture has shape {array.shape}; give (height, width) or (height, width, 3 or 4)"
        )
    if array.dtype != np.uint8:
        white = 65535 if array.dtype == np.uint16 else 255 if array.dtype.kind in "iu" else 1
        if not (array.min() >= 0 and array.max() <= white):
            raise InputError(f"a picture of {array.dtype} must hold values from 0 to {white}")
        array = np.rint(array * (255 / white)).astype(np.uint8)
    return Image.fromarray(array)


def load_picture(picture: Picture) -> Image.Image:
    """Return a file, Pillow image or array as an upright image, in whatever mode it has."""
    if isinstance(picture, np.ndarray):
        return _from_array(picture)
    return (
        ImageOps.exif_transpose(picture) if isinstance(picture, Image.Image) else open_image(picture, picture)
    )


def pictures_in(folder: Path) -> list[Path]:
    """Return the folder's pictures by name, passing over hidden files and those of other kinds."""
    return [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in _PICTURE_SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]


def read_image(path: Picture) -> Pixels:
    """Return a file, Pillow image or array as upright sRGB, `uint8 (height, width, 3)`.

    Transparency is laid over white.
    """
    return _to_srgb(load_picture(path), path if isinstance(path, str | os.PathLike) else "the picture")


def fitted(width: int, height: int, long_side: int) -> tuple[int, int]:
    """Return the width and height, scaled so that the longer is `long_side`."""
    scale = long_side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def check_format(path: Path) -> None:
    if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InputError(f"cannot write a picture named {path.name}; end it in .png, .jpg, .webp or .tif")


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    # Paintings barely shrink at higher levels of compression, which take several times as long.
    image.save(file, kind, **({"quality": 95} if kind in _LOSSY else {"compress_level": 2}) | options)
    return file.getvalue()


def write_image(image: Image.Image, path: Path, **options: Any) -> None:
    """Save in the format of the path's extension. A failure leaves any earlier file as it was."""
    check_format(path)
    write_whole(path, encoded(image, Image.registered_extensions()[path.suffix.lower()], **options))


def jpeg_size(pixels: Pixels) -> int:
    """Return the picture's size in bytes as a JPEG of quality 75."""
    return len(encoded(Image.fromarray(pixels), "JPEG", quality=75))
