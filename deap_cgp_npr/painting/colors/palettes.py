"""The colours that a style brings to any photo: a picture's, or a few paints."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from ...errors import InputError, check_whole
from ...imaging.files import Picture, Pixels, read_image
from ...imaging.oklab import to_oklab
from ..photo.fields import blur
from ..settings.declarations import hex_color

type Palette = Picture | Sequence[Any]

MAX_PAINTS, _SAMPLES, _MAX_SAMPLES = 64, 384, 4096
_SAMPLED_PIXELS = 400 * 400
# A scan's outermost share is often a frame.
_FRAME = 0.03
# In a picture of swatches: the least share of it that one covers, and the least distance between two.
_LEAST_SWATCH, _SAME_SWATCH = 0.004, 0.025
# Letters that are no code, and do not begin one such as `rgb(…)`.
_WORD = r"(?![a-fA-F]{6}\b)[a-zA-Z]+(?![^,;\s])"


@dataclass(frozen=True)
class Colors:
    """Each of `samples` is a place in a picture: the colour around it, and the colour of the mark on it.

    A photo moves toward them by the share `strength`, which a style stores among its settings.
    """

    paints: tuple[str, ...] = ()
    samples: tuple[tuple[str, str], ...] = ()
    strength: float = 1

    def at_strength(self, strength: float) -> Colors:
        return (
            Colors(self.paints, self.samples, strength) if self.samples and strength else Colors(self.paints)
        )

    def to_json(self) -> dict[str, Any]:
        return {"paints": list(self.paints), "samples": [" ".join(each) for each in self.samples]}

    @staticmethod
    def from_json(stored: Any) -> Colors:
        try:
            paints, samples = stored.get("paints", ()), [each.split() for each in stored.get("samples", ())]
            pairs = tuple((hex_color(around), hex_color(mark)) for around, mark in samples)
        except AttributeError, TypeError, ValueError:
            wanted = "a list of paints, and a list of samples of two colours each"
            raise InputError(f"colors must hold {wanted}") from None
        check_whole("the number of colour samples", len(pairs), 0, _MAX_SAMPLES)
        return Colors(listed_paints(paints) if paints else (), pairs)


def without_frame(picture: Pixels, pixels: float) -> Pixels:
    """Return the picture less its outermost rim, at a scale at which the whole has that many pixels."""
    height, width, _ = picture.shape
    scale = math.sqrt(pixels / (width * height)) * (1 - 2 * _FRAME)
    box = (width * _FRAME, height * _FRAME, width * (1 - _FRAME), height * (1 - _FRAME))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.LANCZOS, box))


def sampled(picture: Pixels) -> tuple[tuple[str, str], ...]:
    """Return a picture's `Colors.samples`."""
    marks = np.moveaxis(without_frame(picture, _SAMPLED_PIXELS), 2, 0)
    around = np.rint(blur(marks.astype(float), 5)).astype(np.uint8).reshape(3, -1)
    # Evenly through the colours, so that a small, strong one gets its share.
    lab = to_oklab(around / 255)
    order = np.lexsort((lab[0], np.rint(lab[1] * 25), np.rint(lab[2] * 25)))
    places = order[((np.arange(_SAMPLES) + 0.5) * len(order) / _SAMPLES).astype(int)]
    arounds, own = (map(hex_color, each.reshape(3, -1)[:, places].T.tolist()) for each in (around, marks))
    return tuple(zip(arounds, own, strict=True))


def _items(text: str) -> list[str]:
    """Where commas or lines part the colours, words in a row are one name, such as `light blue`."""
    has_commas = re.search(r"[,;\n]", re.sub(r"\([^)]*\)", "", text.strip()))
    name = rf"|{_WORD}(?:[^\S\r\n]+{_WORD})+" if has_commas else ""
    return re.findall(rf"\w+\([^)]*\){name}|[^,;\s]+", text)


def _paint(color: object) -> str:
    try:
        return hex_color(color)
    except ValueError:
        words = color.split() if isinstance(color, str) else []
    if len(words) > 1 and all(word.lower() in ImageColor.colormap for word in words):
        meant = " or ".join(words)
        raise InputError(f"the palette has {color!r}; do you mean {meant}? Give one, or put a comma between")
    advice = "give colours such as '#20303a,ivory,sienna', or a picture of swatches"
    raise InputError(f"the palette has {color!r}, which is no opaque colour and no picture; {advice}")


def listed_paints(colors: object) -> tuple[str, ...]:
    colors = _items(colors) if isinstance(colors, str) else colors
    paints = list(map(_paint, colors if isinstance(colors, Sequence) else [colors]))
    check_whole("the number of different paints", len(set(paints)), 2, MAX_PAINTS)
    return tuple(dict.fromkeys(paints))


def _swatches(picture: Pixels) -> tuple[str, ...]:
    """Return the colours of the picture's flat areas, but for a ground that surrounds them."""
    image = Image.fromarray(picture)
    image.thumbnail((256, 256), Image.Resampling.NEAREST, reducing_gap=None)
    pixels = np.asarray(image)
    lab, left = to_oklab(np.moveaxis(pixels, 2, 0) / 255), np.ones(pixels.shape[:2], bool)
    is_rim = left.copy()
    is_rim[1:-1, 1:-1] = False
    cells = (pixels >> 3).astype(int) @ [1024, 32, 1]
    # Edges between swatches, and lettering, are no paint. In a tiny picture each pixel is a swatch.
    flat = np.abs(lab - blur(lab, 1)).sum(axis=0) < 0.012 if min(left.shape) > 16 else left.copy()
    paints: list[str] = []
    ground = None
    while (left & flat).any() and len(paints) < MAX_PAINTS:
        seed = left & flat & (cells == np.bincount(cells[left & flat]).argmax())
        alike = left & (np.linalg.norm(lab - lab[:, seed].mean(axis=1)[:, None, None], axis=0) < _SAME_SWATCH)
        if (alike & flat).mean() >= _LEAST_SWATCH:
            paints.append(hex_color(np.median(pixels[alike & flat], axis=0).astype(int).tolist()))
            ground = paints[-1] if alike[is_rim].mean() > 0.9 else ground
        left &= ~(alike | seed)
    if flat.mean() < 0.5 or len(paints) < 2:
        advice = "for the colours of a photo or a painting, use it as the colour target"
        raise InputError(f"the palette's picture shows no flat swatches; {advice}")
    return tuple(each for each in paints if each != ground or len(paints) == 2)


def read_palette(palette: Palette) -> tuple[str, ...]:
    """Return the paints in a list of colours, in text that lists them, or in a picture of swatches."""
    is_file = isinstance(palette, os.PathLike) or (isinstance(palette, str) and os.path.isfile(palette))
    if isinstance(palette, np.ndarray) and palette.ndim == 2 and palette.shape[1] == 3:
        return _swatches(read_image(palette[None]))
    if is_file or isinstance(palette, Image.Image | np.ndarray):
        return _swatches(read_image(palette))  # type: ignore[arg-type]
    return listed_paints(palette)
