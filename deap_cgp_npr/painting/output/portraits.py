"""Keeping each face of a film true to its frame, at the face's own scale.

A **coat** is a face as one frame's painting has it. It is always moved straight from that painting, so it
never wears. Each part of a face shows the oldest coat that still fits there, so the brushwork stays through
a blink, and the same eyes come back after it. If no coat fits, nor the next key's, the frame is painted.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...backends.threads import spread_map
from ...imaging import motion
from ...imaging.counts import Packed
from ...imaging.cutouts import cut_out, is_within, lay_into, shift_within
from ...imaging.motion import Planes, Shift
from ..photo.faces import Face, around_each, feature_zones, from_oval
from ..photo.fields import Points, blur
from .footage import Frame, square_around

# A frame, and what returns its painting.
type Source = tuple[Frame, Callable[[], Packed]]

# A face is judged in a square of so many of its widths and so many pixels, in which an eyelid shows.
_WIDTHS, _PIXELS = 2.1, 144
# As multiples of its outline: coats must fit up to the first, and fade into the film by the second.
_HELD, _FADED = 1.2, 1.7
# How far a frame may differ from a coat's own: on the eyes, nose and mouth, on the skin, and around the face.
_ON_FEATURES, _ON_SKIN, _AROUND = 0.05, 0.075, 0.11
# A face whose lightness spreads less than this, as a dim one's does, may differ less, down to half.
_USUAL_CONTRAST = 0.12
# How far paint may be stretched, and how many times larger or smaller a face may grow.
_STRAIN, _GROWTH = 0.45, 1.3
# A frame is painted if no coat fits so many pixels, which is about half of an iris.
_LEAST_UNFIT = 8
# Later coats are tried from this share of the tolerance, so that they come in gradually.
_NEARLY_UNFIT = 0.8
# The share of its square for which a coat may be drawn out beyond its frame's edge.
_RIM = 0.015
# A face keeps so many coats. The oldest fades over so many frames once it fits less than this share.
_COATS, _FADE, _LEAST_FITTING = 4, 4, 0.55


@dataclass(eq=False)
class _Coat:
    """A face in a frame of that number, the square around it there, and what returns the frame's painting."""

    number: int
    face: Face
    scene: Planes
    painting: Callable[[], Packed]
    strength: float = 1.0


class _Fit(NamedTuple):
    """A coat, a frame's shift to it, and its error at each pixel, where 1 is as much as may be."""

    coat: _Coat
    shift: Shift
    error: Planes

    @property
    def shares(self) -> Planes:
        """1 where it fits, and 0 on and near what does not, so that an eye is replaced whole."""
        unfit = ndimage.maximum_filter((2.5 * self.error - 1.5).clip(0, 1), 7)
        return 1 - (1.3 * blur(unfit, 2)).clip(0, 1)


def _coat(frame: Frame, person: int, painting: Callable[[], Packed]) -> _Coat:
    face = frame.sightings[person].face
    scene = cut_out(frame.pixels, square_around(face, _WIDTHS, frame.pixels.shape), _PIXELS)
    return _Coat(frame.number, face, scene, painting)


def _places(face: Face, points: Points, shape: tuple[int, ...]) -> Points:
    """Return the points from the face's middle, upright and in its widths."""
    middle, width = square_around(face, 1, shape)
    return (points - middle) * complex(np.exp(-1j * face.tilt) / width)


def covered_by_faces(frame: Frame) -> NDArray[np.bool_]:
    """Return the working pixels that coats will hide."""
    covered = np.zeros(frame.colors.shape[1:], bool)
    faces = [face for face, strength in frame.sightings.values() if strength == 1]
    for window, places, _ in around_each(faces, covered.shape, max(covered.shape), _WIDTHS / 2):
        covered[window] |= from_oval(places) < _HELD
    return covered


class _Sitting:
    """One face in one frame, with the `fits` of the coats that it needs, the oldest first."""

    def __init__(self, frame: Frame, person: int, coats: list[_Coat], key: Source, under: Packed) -> None:
        self.coats, self.shape, self.strength = coats, under.shape, frame.sightings[person].strength
        self.own = _coat(frame, person, lambda: under)
        self.square = square_around(self.own.face, _WIDTHS, self.shape)
        self.lag = frame.lag * len(under) / frame.colors.shape[1]
        points = self.square.points(_PIXELS)
        places, self.is_seen = _places(self.own.face, points, self.shape), is_within(points, self.shape)
        distance = from_oval(places)
        self.zone = ((_FADED - distance) / (_FADED - _HELD)).clip(0, 1)
        for other in (each for each in frame.faces if each is not self.own.face):
            # Where two meet, each keeps what is nearer to it.
            self.zone *= (1 + 4 * (from_oval(_places(other, points, self.shape)) - distance)).clip(0, 1)
        self.is_held = (self.zone == 1) & is_within(points, self.shape, -_RIM * self.square.side)
        contrast = np.clip(self.own.scene.mean(axis=0)[distance < 1].std() / _USUAL_CONTRAST, 0.5, 1)
        on_face = _ON_SKIN + (_ON_FEATURES - _ON_SKIN) * feature_zones(places)
        self.tolerance = contrast * on_face + (_AROUND - contrast * on_face) * (4 * distance - 3).clip(0, 1)
        self.fits: list[_Fit] = []
        for coat in coats:
            self._try(coat)
        if person in key[0].sightings and all(each.number != key[0].number for each in coats):
            self._try(_coat(key[0], person, key[1]))

    def _try(self, coat: _Coat) -> None:
        if not self._unfit(_NEARLY_UNFIT):
            return
        is_shared = self.is_seen & is_within(self._sources(coat, 0), self.shape)
        shift = shift_within(self.own.scene, coat.scene, is_shared)
        change = blur(np.abs(motion.moved(coat.scene, shift) - self.own.scene).max(axis=0), 1)
        error = np.maximum(change / self.tolerance, motion.strain(shift) / _STRAIN)
        error[~is_within(self._sources(coat, shift), self.shape, _RIM * self.square.side)] = 2
        self.fits.append(_Fit(coat, shift, error * self.is_seen))

    def _sources(self, coat: _Coat, shift: Shift | complex) -> Points:
        return square_around(coat.face, _WIDTHS, self.shape).points(_PIXELS, shift)

    def _unfit(self, error: float) -> int:
        """Return how many pixels no lasting coat fits with less than that error."""
        lasting = (each for each in self.fits if each.coat.strength == 1 and not self._is_outgrown(each.coat))
        return int(np.logical_and.reduce([self.is_held, *(each.error > error for each in lasting)]).sum())

    def _is_outgrown(self, coat: _Coat) -> bool:
        return not 1 / _GROWTH < coat.face.width / self.own.face.width < _GROWTH

    @property
    def needs_paint(self) -> bool:
        return self._unfit(1) >= _LEAST_UNFIT

    def add(self, painting: Packed) -> None:
        """Take a coat from this frame's own painting."""
        self.own.painting, still = lambda: painting, np.zeros((_PIXELS, _PIXELS), np.complex64)
        self.fits.append(_Fit(self.own, still, still.real))

    def _weights(self) -> list[Planes]:
        """Return how much of each pixel each fit takes."""
        left, weights = self.zone * self.strength, []
        for fit in self.fits:
            weights.append(left * fit.shares * fit.coat.strength)
            left = left - weights[-1]
        # What fits nowhere goes to the nearest on the face, and to the film beneath around it.
        nearness = [each.coat.strength / (blur(each.error, 2) + 0.1) ** 6 for each in self.fits]
        left *= (4 * self.zone - 3).clip(0, 1) / (sum(nearness) + 1e-9)
        return [weight + left * near for weight, near in zip(weights, nearness, strict=True)]

    def lay(self, picture: Packed) -> list[_Coat]:
        """Lay the face on the picture, and return the coats to keep."""
        weights = self._weights()
        total, uses = np.ones_like(self.zone) - sum(weights), dict.fromkeys(self.coats, 0.0)
        for fit, weight in zip(self.fits, weights, strict=True):
            total = total + weight
            if (weight > 0.01).any():
                sources, shares = self._sources(fit.coat, fit.shift), weight / np.maximum(total, 1e-4)
                lay_into(picture, self.square, fit.coat.painting(), sources + self.lag, shares)
                # Only the painting is kept, and not the easel that made it.
                fit.coat.painting = functools.partial(np.asarray, fit.coat.painting())
                uses[fit.coat] = (weight * self.is_held).sum() / max(1, self.is_held.sum()) / self.strength
        while len(uses) > _COATS:
            del uses[min(list(uses)[:-1], key=uses.__getitem__)]
        for at, (coat, use) in enumerate(uses.items()):
            if coat.strength < 1 or self._is_outgrown(coat) or (at == 0 and use < _LEAST_FITTING):
                coat.strength -= 1 / _FADE
        return [each for each in uses if each.strength > 0]


class Portraits:
    """The coats of each person in a film, which is given its frames in order."""

    def __init__(self) -> None:
        self.coats: dict[int, list[_Coat]] = {}

    def laid_over(
        self, picture: Packed, frame: Frame, key: Source, paint: Callable[[list[Face]], Packed]
    ) -> Packed:
        """Return the frame's picture with its faces. `paint` paints the frame, with care for those faces."""
        people = list(frame.sightings)
        sittings = spread_map(
            lambda each: _Sitting(frame, each, self.coats.get(each, []), key, picture), people, 0.01
        )
        if needy := [each for each in sittings if each.needs_paint]:
            # Each face costs time, so only those are painted finely that the new coats will show.
            near = [
                each.own.face
                for each in sittings
                if any(
                    abs(each.square.middle - one.square.middle) < (each.square.side + one.square.side) / 2
                    for one in needy
                )
            ]
            painting = paint(near)
            for each in needy:
                each.add(painting)
        result = picture.copy() if people else picture
        self.coats = {person: each.lay(result) for person, each in zip(people, sittings, strict=True)}
        return result
