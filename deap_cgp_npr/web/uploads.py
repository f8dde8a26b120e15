"""Reading the files that the page sends."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from werkzeug.datastructures import FileStorage

from ..errors import InputError
from ..imaging.clips import first_frame, is_clip
from ..imaging.files import Pixels, open_image, read_image
from ..painting.photo.subject import read_mask
from ..painting.styles.style import FORMAT, Style

# Plenty for a print, since strokes are drawn at the output's size whatever the photo's.
_PHOTO_SIZE, _MASK_SIZE = 2560, 1280


def title(file: FileStorage) -> str:
    return Path(file.filename or "").stem or "photo"


@contextlib.contextmanager
def saved(file: FileStorage) -> Iterator[Path]:
    """Yield a path that holds the file. Errors give the user's name for it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + re.sub(r"[^.\w]", "", Path(file.filename or "").suffix)[:10])
        file.save(path)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), file.filename or "the file")) from None


def picture(file: FileStorage) -> tuple[Pixels, bool]:
    """Return the picture, and whether it is the first frame of a clip."""
    with saved(file) as path:
        is_frame = is_clip(path)
        image = Image.fromarray(first_frame(path)) if is_frame else open_image(path, path, enough=_PHOTO_SIZE)
    # Any other is shrunk first, since a phone's colour profile takes longer to apply than all the rest.
    if image.mode not in ("RGB", "L", "CMYK") or image.has_transparency_data:
        image = Image.fromarray(read_image(image))
    image.thumbnail((_PHOTO_SIZE, _PHOTO_SIZE))
    return read_image(image), is_frame


def mask(file: FileStorage) -> Image.Image:
    grey = read_mask(open_image(file.stream, file.filename))
    grey.thumbnail((_MASK_SIZE, _MASK_SIZE))
    return grey


def style(file: FileStorage) -> Style:
    return Style.from_document(FORMAT.decode(file.read(), file.filename), file.filename)
