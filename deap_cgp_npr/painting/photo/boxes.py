"""Faces as a user names them: `auto`, `none`, or boxes in the photo's pixels."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ...errors import InputError, check_number
from . import detection
from .faces import Face

type Box = tuple[float, ...]
type Faces = str | Sequence[str | Sequence[float] | Mapping[str, float]] | FaceOrder

_FORM = "give auto, none, or left,top,width,height in pixels for each face"
# A box may overhang, as a face that the edge cuts does. It is at most so many of the photo's long side.
_LARGEST = 2


@dataclasses.dataclass(frozen=True)
class FaceOrder:
    """Whether to search for faces, and those that are given: as `boxes` in pixels, or as `known` ones."""

    auto: bool = False
    boxes: tuple[Box, ...] = ()
    known: tuple[Face, ...] = ()

    def placed(self, size: tuple[int, int]) -> FaceOrder:
        """Return it with its boxes as faces in a photo of that size, so that it suits any scale of it."""
        return FaceOrder(self.auto, (), (*self.known, *(_face_in(box, size) for box in self.boxes)))

    def faces_in(self, photo: Image.Image) -> tuple[Face, ...]:
        """Return the given faces and, with `auto`, the others that are found; from left to right."""
        given = self.placed(photo.size).known
        found = detection.find_faces(photo) if self.auto else ()
        others = [each for each in found if not any(_overlap(each, own, photo.size) for own in given)]
        return tuple(sorted({*given, *others}))

    def to_json(self) -> list[Any]:
        """Return what `read_faces` reads as this."""
        return [*["auto"] * self.auto, *self.boxes, *(each._asdict() for each in self.known)]


NO_FACES = FaceOrder()


def _text(box: Box) -> str:
    return ",".join(f"{each:g}" for each in box)


def _face_in(box: Box, size: tuple[int, int]) -> Face:
    left, top, width, height = box
    x, y = (left + width / 2) / size[0], (top + height / 2) / size[1]
    if not (0 <= x <= 1 and 0 <= y <= 1 and max(width, height) <= _LARGEST * max(size)):
        raise InputError(
            f"the face {_text(box)} lies outside the photo, which is {size[0]} by {size[1]} pixels; "
            "give left,top,width,height"
        )
    return Face(x, y, (width + height) / 2 / max(size))


def _overlap(first: Face, second: Face, size: tuple[int, int]) -> bool:
    """Say whether either holds the other's middle. Two people cheek to cheek overlap less than that."""
    gap = max(abs(first.x - second.x) * size[0], abs(first.y - second.y) * size[1])
    return gap < max(first.width, second.width) * max(size) / 2


def _read_box(item: Any) -> Box:
    try:
        box = tuple(map(float, item.split(",") if isinstance(item, str) else item))
    except TypeError, ValueError, OverflowError:
        box = ()
    if len(box) != 4 or not all(map(math.isfinite, box)):
        raise InputError(f"faces has {' '.join(repr(item).split())}, which is not a box; {_FORM}")
    if min(box[2:]) < 1:
        raise InputError(f"the face {_text(box)} is empty; its width and height are in pixels")
    return box


def _read_known(item: Mapping[str, Any]) -> Face:
    limits = {"x": (-1, 2), "y": (-1, 2), "width": (1e-6, _LARGEST), "tilt": (-math.tau, math.tau)}
    for name, (low, high) in limits.items():
        check_number(f"a face's {name}", item.get(name), low, high)
    return Face(*(float(item[name]) for name in Face._fields))


def read_faces(faces: Faces) -> FaceOrder:
    """Read text with semicolons between its items, or a list of them. A mapping has a `Face`'s fields."""
    if isinstance(faces, FaceOrder):
        return faces
    items: Any = faces.tolist() if isinstance(faces, np.ndarray) else faces
    if isinstance(items, str):
        items = items.strip().removesuffix(";").split(";")
    if not isinstance(items, list | tuple):
        raise InputError(f"faces is of the type {type(faces).__name__}; {_FORM}")
    words, boxes, known = set(), [], []
    for item in items:
        if isinstance(item, str) and (word := item.strip().lower()) in ("auto", "none"):
            words.add(word)
        elif isinstance(item, Face | Mapping):
            known.append(_read_known(item._asdict() if isinstance(item, Face) else item))
        else:
            boxes.append(_read_box(item))
    if "none" in words and len(items) > 1:
        raise InputError("faces has none beside other items; give none alone, or leave it out")
    return FaceOrder("auto" in words, tuple(boxes), tuple(known))


def as_boxes(faces: Sequence[Face], size: tuple[int, int]) -> str:
    """Return the text that `read_faces` takes for those faces, but for their tilt, in a photo of `size`."""

    def box(face: Face) -> Box:
        side = max(1, round(face.width * max(size)))
        return round(face.x * size[0] - side / 2), round(face.y * size[1] - side / 2), side, side

    return ";".join(_text(box(each)) for each in faces)
