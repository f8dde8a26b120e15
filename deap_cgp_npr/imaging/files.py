"""Reading pictures as cameras and editors save them, and writing them."""

import contextlib
import functools
import importlib.util
import io
import os
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from ..errors import InputError
from ..ownership import marked
from ..storage import write_whole
from .depth import eight_bit

type Pixels = NDArray[np.uint8]
type Picture = str | os.PathLike[str] | Image.Image | NDArray[Any]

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
_LONGEST_SIDES = {"WEBP": 16_383, "AVIF": 16_384, "HEIF": 16_384, "ICO": 256}
WITH_RESOLUTION = ("PNG", "JPEG", "MPO", "TIFF", "BMP", "DIB", "PCX", "PDF", "EPS")
# By EXIF's orientation.
_TURNS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_270"}
_TURNS |= {7: "TRANSVERSE", 8: "ROTATE_90"}


@functools.cache
def srgb_profile() -> bytes:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # It is dated as it is made, which would make two files of one picture differ.
    return profile[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + profile[36:]


def sample_photo() -> Path:
    """Return the path of the bundled photograph, a cup of coffee by Rachel Michetti (CC0)."""
    return Path(__file__).with_name("coffee.png")


@functools.cache
def _reads_heic() -> bool:
    if not importlib.util.find_spec("pillow_heif"):
        return False
    importlib.import_module("pillow_heif").register_heif_opener()
    return True


def _check_complete(file: Any) -> None:
    """HEIC and AVIF are boxes that state their lengths. Their decoders fill what is missing with green."""
    size, at = file.seek(0, os.SEEK_END), 0
    while at + 16 <= size:
        file.seek(at)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        if length < 8 or (kind != b"ftyp" and not at):
            break
        if (at := at + length) > size and kind in (b"mdat", b"meta"):
            raise OSError("the file is truncated")
    file.seek(0)


def open_image(
    source: Any, name: object, formats: list[str] | None = None, enough: int | None = None
) -> Image.Image:
    """Return a path's or file's picture, loaded, upright and of 8 bits. `name` is for messages.

    A JPEG may come smaller, which is much faster, if a long side of `enough` will do.
    """
    reads_heic = _reads_heic()
    try:
        with contextlib.nullcontext(source) if hasattr(source, "read") else open(source, "rb") as file:
            _check_complete(file)
            return _plain(file, name, formats, enough)
    except Image.UnidentifiedImageError:
        if str(name).lower().endswith((".heic", ".heif")) and not reads_heic:
            raise InputError(f"{name} needs the extra heic: pip install '.[heic]'") from None
        raise InputError(f"{name} is not a picture in a known format; save it as PNG or JPEG") from None
    except InputError, MemoryError:
        raise
    except Exception as error:  # Each decoder fails in its own way.
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _plain(
    source: Any, name: object, formats: list[str] | None = None, enough: int | None = None
) -> Image.Image:
    with warnings.catch_warnings():
        # Pillow warns of odd metadata, and from 89 megapixels, which cameras exceed.
        warnings.filterwarnings("ignore", module="PIL")
        image = source if isinstance(source, Image.Image) else Image.open(source, formats=formats)
        if enough and image.format in ("JPEG", "MPO"):
            image.draft(None, fitted(*image.size, enough))
        image.load()
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation))  # type: ignore[arg-type]
    if image.mode.startswith(("I", "F")):
        plain = eight_bit(image, name)
    elif image.mode == "LAB":
        plain = image.convert("RGB")
        plain.info.pop("icc_profile", None)
    else:
        plain = image.convert("RGBA" if image.mode[0] == "P" and image.has_transparency_data else image.mode)
    plain = plain if turn is None else plain.transpose(Image.Transpose[turn])
    plain.info = {key: plain.info[key] for key in ("icc_profile", "transparency") if key in plain.info}
    return plain


def cut_out(image: Image.Image) -> Image.Image | None:
    """Return the opacity of a shape on a clear ground, whatever its colour; None for any other picture."""
    alpha = image.convert("RGBA").getchannel("A")
    return alpha if np.asarray(alpha).min() < 128 else None


def _to_srgb(image: Image.Image, name: object) -> Pixels:
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if (profile := image.info.get("icc_profile")) and profile != srgb_profile():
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
    """Return a file, Pillow image or array as an upright image, of 8 bits, in whatever mode it has."""
    if isinstance(picture, np.ndarray):
        return _from_array(picture)
    return (
        _plain(picture, "the picture") if isinstance(picture, Image.Image) else open_image(picture, picture)
    )


def pictures_in(folder: Path) -> list[Path]:
    """Return the folder's pictures by name, passing over hidden files and those of other kinds."""
    return [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in _PICTURE_SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]


def read_image(path: Picture) -> Pixels:
    """Return the file at `path`, or a Pillow image or array, as upright sRGB, `uint8 (height, width, 3)`.

    Transparency is laid over white.
    """
    return _to_srgb(load_picture(path), path if isinstance(path, str | os.PathLike) else "the picture")


def fitted(width: int, height: int, long_side: int) -> tuple[int, int]:
    """Return the width and height, scaled so that the longer is `long_side`."""
    scale = long_side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def check_format(path: Path, long_side: int = 1) -> str:
    """Return the format that the name asks for, if it can hold a picture of that size."""
    kind = Image.registered_extensions().get(path.suffix.lower(), "")
    try:
        Image.new("RGB", (16, 16)).save(io.BytesIO(), kind)
    except KeyError, OSError, ValueError:
        raise InputError(
            f"cannot write a picture named {path.name}; end it in .png, .jpg, .webp or .tif"
        ) from None
    if kind == "ICNS":
        raise InputError("ICNS holds only squares of fixed sizes; end the name in .png or .ico")
    if long_side > _LONGEST_SIDES.get(kind, long_side):
        raise InputError(
            f"{kind} holds at most {_LONGEST_SIDES[kind]:,} px a side; choose that size, or .png"
        )
    return kind


def _eps_on_paper(content: bytes, size: tuple[int, int], dpi: float) -> bytes:
    """Pillow makes each pixel a point, whatever the resolution."""
    width, height = (72 * side / dpi for side in size)
    exact, whole = b"%.3f %.3f" % (width, height), b"%d %d" % (max(1, round(width)), max(1, round(height)))
    boxes = b"BoundingBox: 0 0 " + whole + b"\n%%HiResBoundingBox: 0 0 " + exact
    content = content.replace(b"BoundingBox: 0 0 %d %d" % size, boxes, 1)
    return content.replace(b"%d %d scale" % size, exact + b" scale", 1)


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    # Paintings barely shrink at higher levels of compression, which take several times as long.
    usual = {"quality": 95} if kind in _LOSSY else {"compress_level": 1}
    # An icon would otherwise shrink to the usual sizes.
    image.save(file, kind, **usual | {"icc_profile": srgb_profile(), "sizes": [image.size]} | options)
    if kind == "EPS" and "dpi" in options:
        return _eps_on_paper(file.getvalue(), image.size, options["dpi"][0])
    return marked(file.getvalue(), f".{kind}")


def write_image(image: Image.Image, path: Path, **options: Any) -> None:
    """Save in the format of the path's extension. A failure leaves any earlier file as it was."""
    write_whole(path, encoded(image, check_format(path, max(image.size)), **options))


def jpeg_size(pixels: Pixels) -> int:
    """Return the picture's size in bytes as a JPEG of quality 75."""
    return len(encoded(Image.fromarray(pixels), "JPEG", quality=75, icc_profile=None))
