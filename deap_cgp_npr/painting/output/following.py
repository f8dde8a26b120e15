"""Following faces through a clip, so that one that is found in some frames is known in all.

for each frame that is searched:
    follow the known faces up to it, and put right those that have drifted from what is found
    follow each new face back for as long as it is there
"""

import cmath
import itertools
import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from ...backends.threads import spread_map
from ...imaging import motion
from ...imaging.cutouts import cut_out, is_within
from ...imaging.motion import Shift
from ..photo import detection
from ..photo.boxes import FaceOrder
from ..photo.faces import Face, from_oval
from ..photo.fields import Field, at, blur
from .footage import Frame, Sighting, square_around

# A face is followed in a square of so many of its widths and so many pixels.
_WIDTHS, _PIXELS = 1.5, 48
_PLACES = ((motion.places((_PIXELS, _PIXELS)) - (_PIXELS - 1) / 2 * (1 + 1j)) * _WIDTHS / _PIXELS).astype(
    complex
)
_IS_FACE = from_oval(_PLACES) < 1
# It is lost when less than this share of it is in view, or when it is so unlike itself a frame before, where
# 1 is as unlike as two unrelated pictures.
_LEAST_IN_VIEW, _UNLIKE = 0.08, 0.6
# In its widths: a slower step is noise, and the detector is itself as far out as the second.
_STILL, _ROUGH = 0.002, 0.12
# Each time that a face is found, it may be missed in so many more searches, up to the second. So what was
# found once by mistake is soon dropped, while someone who looks away for a few seconds is not.
_PATIENCE, _MOST_PATIENCE = 4, 16
# The frames over which the paint changes, for a face that is found late or given up.
_FADE = 5


def _fit(steps: Shift, weights: Field) -> tuple[complex, complex]:
    """Return the pan, and the turn and zoom, that best give these steps at `_PLACES`."""
    middle, pan = np.average(_PLACES, weights=weights), np.average(steps, weights=weights)
    offsets = _PLACES - middle
    zoom = (weights * (steps - pan) * offsets.conj()).sum() / (weights * np.abs(offsets) ** 2).sum()
    return complex(pan - zoom * middle), complex(zoom)


def _stepped(face: Face, pan: complex, zoom: complex, shape: tuple[int, ...]) -> Face:
    """Return the face after a pan in its own widths, and a turn and zoom."""
    step, (growth, turn) = pan * face.width * max(shape), cmath.polar(1 + zoom)
    x, y = face.x + step.real / shape[1], face.y + step.imag / shape[0]
    return Face(x, y, face.width * growth, math.remainder(face.tilt + turn, math.tau))


def _followed(face: Face, frame: Frame, other: Frame, shift: Shift) -> Face | None:
    """Return a frame's face in the frame beside it, to which that is the shift; or None if it is lost."""
    square = square_around(face, _WIDTHS, shift.shape)
    points = square.points(_PIXELS)
    steps = at(shift, points) * _WIDTHS / square.side
    in_view = is_within(points, shift.shape) & is_within(points + at(shift, points), shift.shape)
    seen = _IS_FACE & in_view
    if seen.sum() < _LEAST_IN_VIEW * _IS_FACE.sum():
        return None
    # The whole frame's motion is a guess, since it is too coarse to see a small head turn.
    pan, zoom = complex(np.median(steps[seen].real), np.median(steps[seen].imag)), 0j
    guess = _stepped(face, pan, zoom, shift.shape)
    before, after = (
        cut_out(each.pixels, square_around(there, _WIDTHS, each.pixels.shape), _PIXELS)
        for each, there in ((frame, face), (other, guess))
    )
    # The frame's edge would seem to move with it.
    before = np.where(in_view, before, after)
    rest, sureness = motion.own_shift(motion.pyramid(before), motion.pyramid(after))
    first, second = (blur(each[1], 1)[seen] for each in (before, motion.moved(after, rest)))
    if np.var(first - second) > _UNLIKE * (first.var() + second.var()) + 1e-4:
        return None
    if seen.sum() > 0.8 * _IS_FACE.sum():
        more, zoom = _fit(rest * _WIDTHS / _PIXELS, seen * np.sqrt(sureness))
        pan += more
    return _stepped(face, pan * (abs(pan) > _STILL), zoom * (abs(zoom) > _STILL), shift.shape)


def _course(face: Face, frames: list[Frame]) -> Iterator[tuple[Frame, Face]]:
    """Yield the frames after the first, each with the first's face, until it is lost. They may run back."""
    for frame, other in itertools.pairwise(frames):
        shift = frame.to_previous if other.number < frame.number else other.from_previous
        if (found := _followed(face, frame, other, shift)) is None:
            return
        yield other, (face := found)


def _gap(first: Face, second: Face, frame: Frame) -> float:
    """Return how far apart their middles are, in widths of the wider."""
    one, other = (square_around(each, 1, frame.pixels.shape) for each in (first, second))
    return abs(one.middle - other.middle) / max(one.side, other.side)


def _nearest(face: Face, frame: Frame) -> int | None:
    """Return the number of the person who is in that place already, if anyone is."""
    gaps = [(_gap(face, each.face, frame), person) for person, each in frame.sightings.items()]
    return min(gaps)[1] if gaps and min(gaps)[0] < 0.5 else None


def _fade(person: int, frames: list[Frame]) -> None:
    """Weaken the person's sightings toward the first of the frames."""
    for number, frame in enumerate(frames[:_FADE], 1):
        if person in frame.sightings:
            frame.sightings[person] = frame.sightings[person]._replace(strength=number / (_FADE + 1))


def _put_right(person: int, found: Face, frames: list[Frame]) -> None:
    """Bring the person to where they were found in the last frame, a little in each."""
    known = frames[-1].sightings[person].face
    if max(_gap(known, found, frames[-1]), abs(math.log(known.width / found.width))) > _ROUGH:
        for number, frame in enumerate(frames, 1):
            face, strength = frame.sightings[person]
            x, y, _, tilt = (np.add(face, np.subtract(found, known) * number / len(frames))).tolist()
            width = face.width * (found.width / known.width) ** (number / len(frames))
            frame.sightings[person] = Sighting(Face(x, y, width, tilt), strength)


class Follower:
    """Finds the faces of one clip. Those that the order gives are in its first frame."""

    def __init__(self, order: FaceOrder) -> None:
        self.order, self.people = order, itertools.count(len(order.known))
        # How many more searches may miss each person who was found. Those who were given are not here.
        self.patience: dict[int, int] = {}

    def follow(self, frames: list[Frame]) -> None:
        """Fill in the sightings of the first frame alone, or of frames after one that has had this."""
        last = len(frames) - 1
        if not last:
            frames[0].sightings = dict(enumerate(map(Sighting, self.order.known)))
        found = self._search(frames[last])
        # A clip with no one in it pays for one search in a stretch.
        middle = last // 2 if found or frames[0].sightings else 0
        if middle:
            self._reach(frames[: middle + 1], 0, self._search(frames[middle]))
        self._reach(frames, middle, found)

    def _search(self, frame: Frame) -> tuple[Face, ...]:
        return detection.find_faces(Image.fromarray(frame.pixels)) if self.order.auto else ()

    def _reach(self, frames: list[Frame], start: int, found: tuple[Face, ...]) -> None:
        """Fill in the frames after `start`, given the faces that were found in the last."""
        known = {person: each.face for person, each in frames[start].sightings.items()}
        known = {person: face for person, face in known.items() if self.patience.get(person, 0) >= 0}
        courses = spread_map(lambda face: list(_course(face, frames[start:])), list(known.values()), 0.01)
        for person, course in zip(known, courses, strict=True):
            for frame, face in course:
                frame.sightings[person] = Sighting(face)
        for face, match in [(face, _nearest(face, frames[-1])) for face in found]:
            if match is None:
                self._meet(face, frames)
            elif match in self.patience:
                self.patience[match] = min(self.patience[match] + _PATIENCE + 1, _MOST_PATIENCE)
                _put_right(match, face, frames[start + 1 :])
        self.patience = {
            each: left - 1 for each, left in self.patience.items() if each in frames[-1].sightings
        }
        for person in (each for each, left in self.patience.items() if left < 0):
            _fade(person, frames[:start:-1])

    def _meet(self, face: Face, frames: list[Frame]) -> None:
        """Add a face that is new in the last frame, there and in those before it."""
        self.patience[person := next(self.people)] = _PATIENCE + 1
        frames[-1].sightings[person] = Sighting(face)
        # Every key but the first has been painted by now.
        is_painted = frames[0].number > 0
        for frame, earlier in _course(face, frames[is_painted:][::-1]):
            if _nearest(earlier, frame) is not None:
                return
            frame.sightings[person] = Sighting(earlier)
        if is_painted and person in frames[1].sightings:
            _fade(person, frames[1:])
