"""Brushes: greyscale pictures of one stroke, dark where there is paint."""

import base64
import functools
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ...errors import InputError, check_choice, check_whole
from ...imaging.files import cut_out, open_image, pictures_in, read_image

MAX_BRUSH_LENGTH = 2048
MAX_BRUSHES = 64
# Paper is rarely pure white in a scan or a JPEG. This much darker than the paper is still paper.
_PAPER_NOISE = 12


@dataclass(frozen=True, eq=False)
class Brush:
    """`opacity` is a greyscale image, lying along its width, in which 255 is full paint."""

    name: str
    opacity: Image.Image
    bundled: bool = False
    # A wash that is shaped for one photo has no other picture than these, which `Atlas` describes.
    texels: Any = None

    @property
    def aspect(self) -> float:
        return self.opacity.width / self.opacity.height

    def to_json(self) -> str | dict[str, str]:
        if self.bundled:
            return self.name
        file = io.BytesIO()
        self.opacity.save(file, "PNG")
        return {"name": self.name, "png": base64.b64encode(file.getvalue()).decode()}

    @staticmethod
    def from_json(entry: object) -> Brush:
        if isinstance(entry, str):
            return bundled_brush(entry.strip().lower())
        if not isinstance(entry, dict) or not all(isinstance(entry.get(key), str) for key in ("name", "png")):
            raise InputError("a brush must be a bundled brush's name, or have a name and a png")
        name = f"the brush {entry['name']!r}"
        opacity = open_image(io.BytesIO(base64.b64decode(entry["png"])), name, ["PNG"]).convert("L")
        check_whole(f"the length of {name}", opacity.width, opacity.height, MAX_BRUSH_LENGTH)
        return Brush(entry["name"], opacity)


def _bundled_folder() -> Path:
    """Return `brushes/`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / "brushes" if (package / "brushes").is_dir() else package.parent / "brushes"


@functools.cache
def bundled_brush(name: str) -> Brush:
    folder = _bundled_folder()
    check_choice("the brush", name, sorted(path.stem for path in folder.glob("*.png")))
    return Brush(name, ImageOps.invert(open_image(folder / f"{name}.png", name)), bundled=True)


def _opacity(path: Path) -> Image.Image:
    image = open_image(path, path)
    if shape := cut_out(image):
        return shape
    grey = np.asarray(Image.fromarray(read_image(image)).convert("L"), np.float32)
    paper = np.percentile(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]), 75)
    if paper < 128 <= grey.max() and np.median(grey[[0, 0, -1, -1], [0, -1, 0, -1]]) < 128:
        raise InputError(f"the brush {path} is light on dark; invert it, or save it with transparency")
    white = (paper if paper >= 192 else 255) - _PAPER_NOISE
    return Image.fromarray(np.rint(255 - np.minimum(grey / white, 1) * 255).astype(np.uint8))


def _read_brush(path: Path) -> Brush:
    opacity = _opacity(path)
    if not opacity.getbbox():
        raise InputError(f"the brush {path} is blank; draw the stroke dark on white, or on transparency")
    opacity = opacity.crop(opacity.getbbox())
    if opacity.height > opacity.width:
        opacity = opacity.transpose(Image.Transpose.ROTATE_90)
    opacity.thumbnail((MAX_BRUSH_LENGTH, MAX_BRUSH_LENGTH))
    return Brush(path.stem, opacity)


def _read_folder(folder: Path) -> list[Brush]:
    if not folder.is_dir():
        raise InputError(f"there is no brush folder {folder}")
    paths = pictures_in(folder)
    if not 1 <= len(paths) <= MAX_BRUSHES:
        advice = f"put 1 to {MAX_BRUSHES} in it"
        raise InputError(f"the brush folder {folder} holds {len(paths)} pictures; {advice}")
    return [_read_brush(path) for path in paths]


def load_brushes(brushes: str | os.PathLike[str] | Sequence[str | Brush]) -> tuple[Brush, ...]:
    """Return the brushes in a folder, or the bundled ones with those names."""
    if isinstance(brushes, str | os.PathLike):
        return tuple(_read_folder(Path(brushes)))
    check_whole("the number of brushes", len(brushes), 1, MAX_BRUSHES)
    return tuple(each if isinstance(each, Brush) else bundled_brush(each) for each in brushes)
