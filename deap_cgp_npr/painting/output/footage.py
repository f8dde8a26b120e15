"""A clip's frames with their motion, a stretch at a time."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...backends.threads import spread_map
from ...imaging import motion
from ...imaging.clips import Clip
from ...imaging.cutouts import Square
from ...imaging.files import Pixels
from ...imaging.motion import Planes, Shift
from ..photo.analysis import FINE_SIZE, stretched
from ..photo.faces import Face

_KEY_EVERY = 25
# Frames are held with at least this long a side while faces are in view, which need more than `FINE_SIZE`.
_SIZE_FOR_FACES = 1280
# Paper and bristles have far more grain than a scene, and would shimmer as a held camera trembles. So paint
# may lag by this share of the long side. In a pan of as much in each frame, it keeps up exactly.
_SLACK = 0.0022


class Sighting(NamedTuple):
    """A face in one frame. Its `strength` is under 1 while its fine paint fades in or out."""

    face: Face
    strength: float = 1.0


@dataclass
class Frame:
    pixels: Pixels
    colors: Planes  # at the working size
    number: int
    to_previous: Any = None  # a shift
    # In working pixels: its picture shows at each place the paint that belongs so much further on.
    lag: complex = 0j
    # By a number that stays with the person.
    sightings: dict[int, Sighting] = field(default_factory=dict)

    @functools.cached_property
    def from_previous(self) -> Shift:
        return motion.inverse(self.to_previous)

    @property
    def faces(self) -> list[Face]:
        return [each.face for each in self.sightings.values()]

    @property
    def next_key(self) -> int:
        """The number of the frame that ends its stretch, unless the clip ends sooner."""
        return self.number + -self.number % _KEY_EVERY


def square_around(face: Face, widths: float, shape: tuple[int, ...]) -> Square:
    """Return the square that is so many of the face's widths wide, in a picture of those rows and columns."""
    return Square(complex(face.x * shape[1], face.y * shape[0]), widths * face.width * max(shape[:2]))


def shifts_to(frames: list[Frame], at: int) -> list[Shift]:
    """Return each of consecutive frames' shift to the one at that index."""
    shifts = [np.zeros_like(frames[at].to_previous)]
    for frame in frames[at:0:-1]:
        shifts.insert(0, motion.chained(frame.from_previous, shifts[0]))
    for frame in frames[at + 1 :]:
        shifts.append(motion.chained(frame.to_previous, shifts[-1]))
    return shifts


def _frame(number: int, pixels: Pixels, working: tuple[int, int], least: int) -> Frame:
    image = Image.fromarray(pixels)
    small = image.resize(working, Image.Resampling.BILINEAR, reducing_gap=1.5)
    colors = np.moveaxis(np.asarray(small), 2, 0).astype(np.float32, order="C") / 255
    # Few frames become keys but those that are meant to, so the rest are held small.
    if number % _KEY_EVERY and max(image.size) >= 2 * least:
        image = image.reduce(max(image.size) // least)
    return Frame(np.asarray(image), colors, number)


def _lag(before: complex, shift: Shift) -> complex:
    """Return the lag that keeps the paint where it was a frame before, or as near as the slack allows."""
    pan, slack = (
        complex(np.median(shift.real[::8, ::8]), np.median(shift.imag[::8, ::8])),
        _SLACK * max(shift.shape),
    )
    lag, slack = before - pan, min(slack, max(0, 3 * (slack - abs(pan))))
    return complex(*np.clip((lag.real, lag.imag), -slack, slack))


def _find_motion(frames: list[Frame]) -> None:
    pairs = list(itertools.pairwise(motion.pyramid(each.colors) for each in frames))
    shifts = spread_map(lambda pair: motion.shift_between(pair[1], pair[0]), pairs, 0.01)
    for (before, frame), shift in zip(itertools.pairwise(frames), shifts, strict=True):
        frame.to_previous, frame.lag = shift, _lag(before.lag, shift)


def stretches(
    clip: Clip, levels: tuple[float, float], working: tuple[int, int], follow: Callable[[list[Frame]], None]
) -> Iterator[list[Frame]]:
    """Yield the first frame alone, and then the frames after each key up to the next.

    `follow` fills in the sightings of a key and the frames after it, before those are yielded.
    """
    pictures = enumerate(stretched(each, *levels) for each in clip.frames())
    follow(frames := [_frame(*next(pictures), working, FINE_SIZE)])
    while True:
        key = frames[-1]
        least = _SIZE_FOR_FACES if key.sightings else FINE_SIZE
        frames = [_frame(*each, working, least) for each in itertools.islice(pictures, _KEY_EVERY)]
        if frames:
            _find_motion([key, *frames])
            follow([key, *frames])
        # Only now, since a face that was missed in it may have been found later.
        if not key.number:
            yield [key]
        if not frames:
            return
        yield frames
