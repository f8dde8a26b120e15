"""Painting a clip so that its paint stays on the scene.

Only **key** frames are painted whole. The paint already laid moves with the scene, and is kept for as
long as it shows what is there. Where it no longer does, the next key's paint is brought back in its
place, and what neither shows is painted over.

    paint = the first frame, painted
    for each stretch of frames up to the next key:
        for each frame: move the paint with the scene, and replace what is stale from the key
        retouch what is still missing or, if the medium cannot, halve the stretch with another key
"""

import dataclasses
import functools
import itertools
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ...backends.threads import spread_map, thread_count
from ...imaging import motion
from ...imaging.clips import Clip
from ...imaging.counts import Packed
from ...imaging.files import Picture, Pixels, fitted
from ...imaging.motion import Planes, Shift
from ...programs.program import Program
from ..easel.rendering import Rendering, check_output_size
from ..easel.setup import Easel, Recipe
from ..layout.placement import placement_of
from ..marks.paint import paint_named
from ..photo.analysis import FINE_SIZE, Analysis, stretched
from ..photo.boxes import Faces, read_faces
from ..photo.fields import blur, noise
from ..photo.subject import check_boxes_count, read_mask
from .retouching import Retoucher

_KEY_EVERY = 25
# Paint is stale where the scene differs this much from what it shows, or where it is stretched this much.
_CHANGE, _STRAIN = 0.055, 0.3
# In a medium that cannot be painted over, a new key is made if this share of a frame would need it.
_LEAST_REPAINTED = 0.001
# How ragged the edge of replaced paint is, as a share of its strength.
_RAGGEDNESS = 0.4


class _Frame(NamedTuple):
    pixels: Pixels
    colors: Planes  # at the working size
    number: int
    to_previous: Any = None  # a shift


class _Paint(NamedTuple):
    """A picture, the scene that it shows, and how far each part of it has been stretched."""

    picture: Packed
    scene: Planes
    strain: Planes

    def strain_after(self, shift: Shift) -> Planes:
        return _strain(shift) + motion.moved(self.strain[None], shift)[0]


class _Key:
    """A frame that is painted whole, when its paint is first needed."""

    def __init__(self, film: _Film, frame: _Frame) -> None:
        self.film, self.frame = film, frame

    @functools.cached_property
    def easel(self) -> Easel:
        film = self.film
        # With one seed, a pan would show the same strokes again and again.
        recipe = dataclasses.replace(film.recipe, seed=(film.recipe.seed + self.frame.number) % 2**32)
        return recipe.easel(self.frame.pixels, film.backend, film.mask, film.faces)

    @functools.cached_property
    def paint(self) -> _Paint:
        width, height = self.film.size
        picture = Rendering(self.easel, self.film.program, self.film.size).packed()[:height, :width]
        return _Paint(np.ascontiguousarray(picture), self.frame.colors, np.zeros_like(self.frame.colors[0]))

    @functools.cached_property
    def retoucher(self) -> Retoucher:
        return Retoucher(self.easel, self.film.program, self.film.size)


def _with_motion(before: _Frame, frames: list[_Frame]) -> list[_Frame]:
    pairs = list(itertools.pairwise(motion.pyramid(each.colors) for each in (before, *frames)))
    shifts = spread_map(lambda pair: motion.shift_between(pair[1], pair[0]), pairs, 0.01)
    return [frame._replace(to_previous=shift) for frame, shift in zip(frames, shifts, strict=True)]


def _strain(shift: Shift) -> Planes:
    steps = [np.abs(np.diff(shift, axis=axis, append=shift.take([-1], axis))) for axis in (0, 1)]
    return np.maximum(*steps)


def _is_stale(scene: Planes, strain: Planes, shift: Shift, frame: _Frame) -> NDArray[np.bool_]:
    change = np.abs(motion.moved(scene, shift) - frame.colors).max(axis=0)
    # Paint is looser than a photo, so an edge may be a little out.
    return (ndimage.uniform_filter(change, 5) > _CHANGE) | (strain > _STRAIN) | motion.leaves(shift)


def _lay(picture: Packed, shift: Shift, shares: Planes, result: Packed) -> None:
    rows = np.flatnonzero(shares.any(axis=1))
    if len(rows):
        scale = len(result) / len(shares)
        top, bottom = max(0, int((rows[0] - 1) * scale)), min(len(result), int((rows[-1] + 2) * scale))
        motion.lay_moved(picture, shift, shares, result, top, bottom)


class _Film:
    def __init__(
        self,
        recipe: Recipe,
        program: Program,
        clip: Clip,
        size: int,
        backend: str,
        mask: Picture | None,
        faces: Faces,
    ) -> None:
        check_output_size(size)
        self.clip, self.size, self.backend = clip, fitted(*clip.size, size), backend
        self.mask = None if mask is None else read_mask(mask)
        check_boxes_count(order := read_faces(faces), recipe.settings)
        self.faces = order.placed(clip.size)
        # Judged once for the whole clip, or they would change from key to key.
        settings, overview = recipe.settings, Analysis(clip.overview, min(2048, max(clip.overview.shape)))
        self.levels = overview.levels(settings.levels)
        changes = {"levels": 0, "margin": 0, "keep_grey": int(settings.keep_grey and overview.is_grey)}
        self.recipe, self.program = dataclasses.replace(recipe, settings=settings.changed(changes)), program
        paint = paint_named(settings.paint)
        self.covers = placement_of(settings).can_retouch and not paint.only_darkens
        self.working = fitted(*clip.size, settings.size)
        self.reach = max(1, round(settings.size / paint.overrun_parts))
        self.ragged = noise(self.working[::-1], 2 * self.reach, np.random.RandomState(recipe.seed))

    def _frames(self) -> Iterator[_Frame]:
        for number, pixels in enumerate(self.clip.frames()):
            image = Image.fromarray(stretched(pixels, *self.levels))
            small = image.resize(self.working, Image.Resampling.BILINEAR, reducing_gap=1.5)
            colors = np.moveaxis(np.asarray(small), 2, 0).astype(np.float32, order="C") / 255
            # Few frames become keys but those that are meant to, so the rest are held small.
            if number % _KEY_EVERY and max(image.size) >= 2 * FINE_SIZE:
                image = image.reduce(max(image.size) // FINE_SIZE)
            yield _Frame(np.asarray(image), colors, number)

    def _around(self, where: NDArray[np.bool_], reach: int) -> Planes:
        """Return 1 on and near it, since strokes overrun the things that they show, with a ragged edge."""
        near = blur(ndimage.maximum_filter(where, 2 * reach + 1).astype(np.float32), 0.6 * reach + 0.5)
        return np.maximum((5 * near * (1 + _RAGGEDNESS * self.ragged.clip(-2, 2)) - 1).clip(0, 1), where)

    def _carried(self, paint: _Paint, frames: list[_Frame]) -> Iterator[tuple[Shift, Any, Planes]]:
        """Yield each frame's shift to the paint, where that is stale, and how much must be replaced."""
        shift, replaced = np.zeros_like(frames[0].to_previous), np.zeros_like(paint.strain)
        has_entered: Any = False
        for frame in frames:
            shift = motion.chained(frame.to_previous, shift)
            replaced = motion.moved(replaced[None], frame.to_previous)[0]
            stale = _is_stale(paint.scene, paint.strain_after(shift), shift, frame)
            if (new := stale & (replaced < 0.99)).any():
                if not has_entered and (has_entered := (entering := motion.leaves(shift)).any()):
                    # Or the frame's edge would leave a straight seam behind it.
                    new |= ndimage.maximum_filter(entering, 6 * self.reach + 1) & (self.ragged > 0.4)
                replaced = np.maximum(replaced, self._around(new, self.reach))
            yield shift, stale, replaced

    def _between(self, paint: _Paint, frames: list[_Frame], key: _Key) -> Generator[Packed, None, _Paint]:
        """Yield the pictures of frames that end with a key's, and return the paint that the last one has."""
        carried, to_key = list(self._carried(paint, frames)), [np.zeros_like(frames[0].to_previous)]
        for frame in frames[:0:-1]:
            to_key.insert(0, motion.chained(motion.inverse(frame.to_previous), to_key[0]))
        unfit = [
            (replaced > 0) & (replaced.any() and _is_stale(key.frame.colors, _strain(shift), shift, frame))
            for frame, shift, (*_, replaced) in zip(frames, to_key, carried, strict=True)
        ]
        missing = [each & stale for each, (_, stale, _) in zip(unfit, carried, strict=True)]
        if not self.covers and max(each.mean() for each in missing) > _LEAST_REPAINTED:
            middle = len(frames) // 2
            halfway = yield from self._between(paint, frames[:middle], _Key(self, frames[middle - 1]))
            return (yield from self._between(halfway, frames[middle:], key))

        def put_together(number: int) -> Packed:
            (shift, stale, replaced), picture = carried[number], paint.picture.copy()
            if (is_kept := unfit[number] & ~stale).any():
                replaced = replaced * (1 - blur(is_kept.astype(np.float32), 1))
            _lay(paint.picture, shift, ((shift != 0) & (replaced < 1)).astype(np.float32), picture)
            if replaced.any():
                _lay(key.paint.picture, to_key[number], replaced, picture)
            if self.covers and missing[number].any():
                shares = self._around(missing[number], self.reach // 2) * (replaced > 0)
                retouched = key.retoucher.painted_over(picture, frames[number].colors, shares > 0.6)
                _lay(retouched, 0 * shift, shares, picture)
            return picture

        for first in range(0, len(frames), 2 * thread_count()):
            pictures = spread_map(put_together, range(len(frames))[first : first + 2 * thread_count()], 0.01)
            yield from pictures
        shift, _, replaced = carried[-1]
        # Old paint is still compared with the scene that it was painted from, so no drift goes unseen.
        scene = np.where(replaced > 0.5, key.frame.colors, motion.moved(paint.scene, shift))
        return _Paint(pictures[-1], scene, paint.strain_after(shift) * (1 - replaced))

    def pictures(self) -> Iterator[Packed]:
        frames = self._frames()
        first = _Key(self, next(frames))

        def next_stretch(before: _Frame) -> tuple[list[_Frame], _Key] | None:
            stretch = list(itertools.islice(frames, _KEY_EVERY))
            if not stretch:
                return None
            key = _Key(self, stretch[-1])
            if any(np.abs(each.colors - before.colors).max() > _CHANGE for each in stretch):
                key.paint  # noqa: B018
            return stretch, key

        # The next stretch is read, and its key painted, while this one is put together.
        with ThreadPoolExecutor(1) as ahead:
            before = first.frame
            coming, paint = ahead.submit(next_stretch, before), first.paint
            yield paint.picture
            while found := coming.result():
                stretch, key = found
                coming = ahead.submit(next_stretch, key.frame)
                paint = yield from self._between(paint, _with_motion(before, stretch), key)
                before = key.frame


def painted_frames(
    recipe: Recipe,
    program: Program,
    clip: Clip,
    size: int | None,
    backend: str,
    mask: Picture | None,
    faces: Faces = "auto",
) -> Iterator[Image.Image]:
    film = _Film(recipe, program, clip, max(clip.size) if size is None else size, backend, mask, faces)
    return (Image.frombytes("RGB", film.size, each.data.cast("B"), "raw", "RGBX") for each in film.pictures())
