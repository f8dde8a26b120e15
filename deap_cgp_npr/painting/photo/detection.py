"""Finding faces with the cascades of Viola and Jones that OpenCV's wheel holds.

sweep the photo quickly, upright and tilted, and take every hit for a candidate
turn each candidate's crop this way and that, and count the windows that see a face in it
if that finds anyone for sure, sweep again more closely, and believe others of about that size sooner
in a group, add the heads that no cascade sees
"""

import cmath
import functools
import math
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from ...errors import InputError
from ...imaging.files import fitted
from .faces import Face
from .heads import complexion, heads

_FRONT, _PROFILE = "frontalface_alt2", "profileface"
# Lengths are in pixels of the photo with this long side. A cascade's own window is so many wide.
_SIDE, _CASCADE = 700, 20
# Each sweep is a cascade, the narrowest face that it looks for, and the degrees by which it is turned.
_QUICK = (_FRONT, 32, 0), (_FRONT, 64, -22), (_FRONT, 64, 22), (_PROFILE, 115, 0)
# These look for faces between such shares of the narrowest sure one and of the widest.
_CLOSE = (_FRONT, 0.55, 0), (_FRONT, 0.75, -22), (_FRONT, 0.75, 22), (_PROFILE, 1, 0)
_WIDEST = 1.5
# A candidate is checked at this width, in a crop of that side, by windows between those sides. At over
# twice its own size, a cascade tries every place and not every other.
_WIDTH, _CROP, _WINDOWS = 50, 80, (41, 66)
_TURNS = (0, -15, 15, -30, 30)
# The votes that make a face of these widths sure: there are fewer places for a large one to be by chance.
_SURE = (45, 90, 200), (45, 28, 14)
# The votes that suffice beside a sure face of about that size, and beside one of that complexion too.
_LIKELY, _AKIN = 14, 4
# A cascade keeps the picture that it is reading.
_lock = threading.Lock()


class _Hit(NamedTuple):
    center: complex
    width: float
    degrees: float = 0
    votes: float = 1

    @property
    def is_sure(self) -> bool:
        return bool(self.votes >= np.interp(self.width, *_SURE))

    def is_apart(self, others: list[_Hit], gap: float = 0.65) -> bool:
        return all(abs(self.center - each.center) > gap * max(self.width, each.width) for each in others)

    def is_near(self, other: _Hit, reach: float) -> bool:
        gap = abs(self.center - other.center) / max(self.width, other.width)
        return gap < reach and abs(math.log(self.width / other.width)) < 2 * reach


@functools.cache
def _cascade(name: str) -> Any:
    try:
        import cv2

        from .cascade import Cascade

        path = Path(cv2.data.haarcascades, f"haarcascade_{name}.xml").resolve(strict=True)  # type: ignore[attr-defined]
        return Cascade(path)
    except ImportError, AttributeError, FileNotFoundError:
        raise InputError(
            "another OpenCV package has replaced the one that finds faces; run `pip install "
            "--force-reinstall --no-deps opencv-contrib-python-headless`, or set faces to none"
        ) from None


def _view(grey: Image.Image, center: complex, step: complex, size: tuple[int, int]) -> Image.Image:
    """Return a picture of that size about `center`, in which one pixel to the right is that `step`."""
    # Pillow turns a picture without smoothing it first.
    factor = max(1, round(abs(step)))
    corner, step = (center - step * complex(*size) / 2) / factor, step / factor
    matrix = step.real, -step.imag, corner.real, step.imag, step.real, corner.imag
    return grey.reduce(factor).transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)


def _hits(
    name: str, grey: Image.Image, about: _Hit, scale: float, size: tuple[int, int], windows: tuple[int, int]
) -> Iterator[_Hit]:
    """Yield a cascade's hits in a view of `size`, each of whose pixels is `scale` of the photo's."""
    step, limits = cmath.rect(scale, math.radians(about.degrees)), [(each, each) for each in windows]
    pixels = np.asarray(ImageOps.autocontrast(_view(grey, about.center, step, size), 1))
    for side in (1, -1) if windows == _WINDOWS or name == _PROFILE else (1,):
        with _lock:
            boxes = _cascade(name).detectMultiScale(pixels[:, ::side], 1.17, 0, 0, *limits)
        # Its threads return them in any order.
        for left, top, width, _ in sorted(np.reshape(boxes, (-1, 4)).tolist()):
            place = complex(side * (left + (width - size[0]) / 2), top + (width - size[1]) / 2)
            yield _Hit(about.center + step * place, width * scale, about.degrees)


def _mean(hits: list[_Hit]) -> _Hit:
    center, width, degrees, _ = (sum(each) / len(hits) for each in zip(*hits, strict=True))
    return _Hit(center, width, degrees, len(hits))


def _candidates(grey: Image.Image, sweeps: Iterable[tuple[str, float, int]], widest: float) -> list[_Hit]:
    groups: list[list[_Hit]] = []
    for name, narrowest, degrees in sweeps:
        scale, more = max(1, narrowest / _CASCADE), abs(math.radians(degrees)) / 2
        width, height = grey.width / scale, grey.height / scale
        size = math.ceil(width + more * height), math.ceil(height + more * width)
        middle = _Hit(complex(*grey.size) / 2, 0, degrees)
        for hit in _hits(name, grey, middle, scale, size, (_CASCADE, round(widest / scale))):
            group = next((each for each in groups if hit.is_near(each[0], 0.2)), [])
            groups += [] if group else [group]
            group.append(hit)
    return sorted(map(_mean, groups), key=lambda each: -each.votes)


def _checked(grey: Image.Image, candidate: _Hit) -> _Hit:
    """Return the mean of the windows that see a face there, with their number as its votes."""

    def seen(name: str, degrees: float) -> list[_Hit]:
        about = candidate._replace(degrees=degrees)
        return list(_hits(name, grey, about, candidate.width / _WIDTH, (_CROP, _CROP), _WINDOWS))

    # Most candidates are chance, and are gone at a second look.
    if not (seen(_FRONT, candidate.degrees) or seen(_PROFILE, candidate.degrees)):
        return candidate._replace(votes=0)
    front = [hit for degrees in _TURNS for hit in seen(_FRONT, degrees)]
    is_sure = candidate._replace(votes=len(front)).is_sure
    profile = [hit for degrees in _TURNS[:3] if not is_sure for hit in seen(_PROFILE, degrees)]
    found = _mean(max(front, profile, key=len) or [candidate])
    return found._replace(votes=len(front) + len(profile))


def _check_new(photo: Image.Image, grey: Image.Image, candidates: list[_Hit], checked: list[_Hit]) -> None:
    for candidate in candidates:
        if not any(candidate.is_near(each, 0.5 if each.is_sure else 0.1) for each in checked):
            hit = _checked(grey, candidate)
            if not hit.is_sure and hit._replace(votes=3 * hit.votes).is_sure:
                # The first look may have been off its middle.
                hit = max(hit, _checked(grey, hit), key=lambda each: each.votes)
            redness, yellowness, _ = complexion(photo, *hit[:2])
            # Skin of every shade is redder than it is yellow, unless the photo is grey or the light is odd.
            checked.append(hit if redness >= max(0, yellowness / 3) else hit._replace(votes=hit.votes / 2))


def find_faces(photo: Image.Image) -> tuple[Face, ...]:
    """Return the faces in an RGB picture, from left to right."""
    photo = photo.resize(fitted(*photo.size, _SIDE), Image.Resampling.BILINEAR, reducing_gap=2)
    grey, checked, found = photo.convert("L"), list[_Hit](), list[_Hit]()
    _check_new(photo, grey, _candidates(grey, _QUICK, _SIDE), checked)
    if not (sure := [each for each in checked if each.is_sure]):
        return ()
    narrowest, widest = min(each.width for each in sure), _WIDEST * max(each.width for each in sure)
    sweeps = [(name, share * narrowest, degrees) for name, share, degrees in _CLOSE]
    _check_new(photo, grey, _candidates(grey, sweeps, widest), checked)
    complexions = np.array([complexion(photo, *each[:2]) for each in sure])
    for hit in sorted(checked, key=lambda each: -each.votes):
        is_akin = np.linalg.norm(complexions - complexion(photo, *hit[:2]), axis=1).min() < 0.07
        is_likely = 0.65 * narrowest < hit.width < widest and hit.votes >= (_AKIN if is_akin else _LIKELY)
        found += [hit] * ((hit.is_sure or is_likely) and hit.is_apart(found))
    if len(found) > 1:
        level, width = np.median([(each.center.imag, each.width) for each in found], axis=0).tolist()
        # Lower down, such a patch is a hand.
        others = [_Hit(each, 1.3 * width) for each in heads(photo, list(complexions), 1.15 * width)]
        found += [
            each for each in others if each.center.imag < level + width / 2 and each.is_apart(found, 0.8)
        ]
    faces = [
        (center.real / photo.width, center.imag / photo.height, width / _SIDE, math.radians(degrees))
        for center, width, degrees, _ in found
    ]
    return tuple(sorted(Face(*(round(each, 4) for each in face)) for face in faces))
