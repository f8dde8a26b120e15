"""Painting a clip so that its paint stays on the scene.

Only **key** frames are painted whole. The paint already laid moves with the scene, and is kept for as
long as it shows what is there. Where it no longer does, the next key's paint is brought back in its
place, and what neither shows is painted over.

    paint = the first frame, painted
    for each stretch of frames up to the next key:
        for each frame: move the paint with the scene, and replace what is stale from the key
        retouch what is still missing or, if the medium cannot, patch it from more keys in between
        lay each face over that, from paint that is kept at the face's own scale
"""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ...backends.threads import spread_map, thread_count
from ...imaging import motion
from ...imaging.clips import Clip
from ...imaging.counts import Packed
from ...imaging.files import Picture, fitted
from ...imaging.motion import Planes, Shift
from ...programs.program import Program
from ..easel.rendering import Rendering, check_output_size
from ..easel.setup import Easel, Recipe
from ..layout.placement import placement_of
from ..marks.paint import paint_named
from ..photo.analysis import Analysis
from ..photo.boxes import NO_FACES, FaceOrder, Faces, read_faces
from ..photo.faces import Face
from ..photo.fields import blur, noise
from ..photo.subject import check_boxes_count, read_mask
from .following import Follower
from .footage import Frame, shifts_to, stretches
from .portraits import Portraits, covered_by_faces
from .retouching import Retoucher

type Mask = NDArray[np.bool_]

# Paint is stale where the scene differs this much from what it shows, or where it is stretched this much.
_CHANGE, _STRAIN = 0.055, 0.3
# In a medium that cannot be painted over, a new key is made if this share of a frame would need it.
_LEAST_REPAINTED = 0.001
# How ragged the edge of replaced paint is, as a share of its strength.
_RAGGEDNESS = 0.4
# In working pixels. A shaking camera uncovers this much at the frame's edge, which is not worth new paint.
_RIM = 2


class _Paint(NamedTuple):
    """A picture, the scene that it shows, how far each part of it has been stretched, and its frame's lag."""

    picture: Packed
    scene: Planes
    strain: Planes
    lag: complex = 0j

    def strain_after(self, shift: Shift) -> Planes:
        return motion.strain(shift) + motion.moved(self.strain[None], shift)[0]


class _Patch(NamedTuple):
    """A picture, a frame's shift to it, and how much of it each pixel takes."""

    picture: Packed
    shift: Shift
    shares: Planes


class _Draft(NamedTuple):
    """A frame, the patches that make its picture, from the lowest, and what none of them shows."""

    frame: Frame
    patches: list[_Patch]
    missing: Mask


class _Key:
    """A frame that is painted whole, when its paint is first needed."""

    def __init__(self, film: _Film, frame: Frame) -> None:
        self.film, self.frame = film, frame

    @functools.cached_property
    def easel(self) -> Easel:
        return self.film.easel(self.frame, self.frame.faces)

    @functools.cached_property
    def picture(self) -> Packed:
        return self.film.rendered(self.easel)

    @functools.cached_property
    def retoucher(self) -> Retoucher:
        return Retoucher(self.easel, self.film.program, self.film.size)


def _is_stale(scene: Planes, strain: Planes, shift: Shift, frame: Frame) -> Mask:
    change = np.abs(motion.moved(scene, shift) - frame.colors).max(axis=0)
    # Paint is looser than a photo, so an edge may be a little out.
    return (ndimage.uniform_filter(change, 5) > _CHANGE) | (strain > _STRAIN) | motion.leaves(shift)


def _is_unfit(key: Frame, shift: Shift, frame: Frame) -> Mask:
    return _is_stale(key.colors, motion.strain(shift), shift, frame)


def _sparing(shares: Planes, kept: Mask) -> Planes:
    return shares * (1 - blur(kept.astype(np.float32), 1)) if kept.any() else shares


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
        self.faces = order.placed(clip.size) if recipe.needs_faces else NO_FACES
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
        self.inside = np.zeros(self.working[::-1], bool)
        self.inside[_RIM:-_RIM, _RIM:-_RIM] = True
        # By their frames' numbers, until those are shown, so that a face need not have one painted again.
        self.patch_keys: dict[int, Packed] = {}

    def easel(self, frame: Frame, faces: list[Face]) -> Easel:
        # With one seed, a pan would show the same strokes again and again. The frames of a stretch do share
        # one, so that their washes pool and bloom alike.
        recipe = dataclasses.replace(self.recipe, seed=(self.recipe.seed + frame.next_key) % 2**32)
        return recipe.easel(frame.pixels, self.backend, self.mask, FaceOrder(known=tuple(faces)))

    def rendered(self, easel: Easel) -> Packed:
        width, height = self.size
        return np.ascontiguousarray(Rendering(easel, self.program, self.size).packed()[:height, :width])

    def _around(self, where: Mask, reach: int) -> Planes:
        """Return 1 on and near it, since strokes overrun the things that they show, with a ragged edge."""
        near = blur(ndimage.maximum_filter(where, 2 * reach + 1).astype(np.float32), 0.6 * reach + 0.5)
        return np.maximum((5 * near * (1 + _RAGGEDNESS * self.ragged.clip(-2, 2)) - 1).clip(0, 1), where)

    def _carried(self, paint: _Paint, frames: list[Frame]) -> Iterator[tuple[Shift, Mask, Planes]]:
        """Yield each frame's shift to the paint, where that is stale, and how much must be replaced."""
        shift, replaced = np.zeros_like(frames[0].to_previous), np.zeros_like(paint.strain)
        has_entered = False
        for frame in frames:
            shift = motion.chained(frame.to_previous, shift)
            replaced = motion.moved(replaced[None], frame.to_previous)[0]
            stale = _is_stale(paint.scene, paint.strain_after(shift), shift, frame)
            new = stale & (replaced < 0.99)
            if not has_entered and (entering := motion.leaves(shift) & self.inside).any():
                # Or the frame's edge would leave a straight seam behind it.
                new |= entering | ndimage.maximum_filter(entering, 6 * self.reach + 1) & (self.ragged > 0.4)
                has_entered = True
            replaced = np.maximum(replaced, new)
            if (new := new & self.inside).any():
                replaced = np.maximum(replaced, self._around(new, self.reach))
            yield shift, stale, replaced

    def _drafts(self, paint: _Paint, frames: list[Frame], key: _Key) -> tuple[list[_Draft], Planes, Planes]:
        """Return the drafts of frames that end with a key's, and the scene and strain of the last's paint."""
        drafts, to_key = [], shifts_to(frames, len(frames) - 1)
        for frame, back, (shift, stale, replaced) in zip(
            frames, to_key, self._carried(paint, frames), strict=True
        ):
            shares, patches, missing = replaced, [], np.zeros_like(stale)
            if replaced.any():
                unfit = (replaced > 0) & _is_unfit(key.frame, back, frame)
                shares, missing = _sparing(replaced, unfit & ~stale), unfit & stale & self.inside
                patches.append(_Patch(key.picture, back + frame.lag, shares))
            if self.recipe.settings.focus:
                missing &= ~covered_by_faces(frame)
            step = shift + (frame.lag - paint.lag)
            patches.insert(0, _Patch(paint.picture, step, ((step != 0) & (shares < 1)).astype(np.float32)))
            drafts.append(_Draft(frame, patches, missing))
        # Old paint is still compared with the scene that it was painted from, so no drift goes unseen.
        scene = np.where(replaced > 0.5, key.frame.colors, motion.moved(paint.scene, shift))
        return drafts, scene, paint.strain_after(shift) * (1 - replaced)

    def _patched(self, drafts: list[_Draft]) -> Iterator[_Draft]:
        """Yield the drafts with what they miss taken from a key amid them, and so on for either side."""
        needy = [at for at, each in enumerate(drafts) if each.missing.mean() > _LEAST_REPAINTED]
        if not needy:
            yield from drafts
            return
        key = drafts[middle := needy[len(needy) // 2]].frame
        picture = self.patch_keys[key.number] = self.rendered(self.easel(key, key.faces))

        def patched(draft: _Draft, shift: Shift) -> _Draft:
            frame, patches, missing = draft
            if not missing.any():
                return draft
            unfit = _is_unfit(key, shift, frame)
            shares = _sparing(self._around(missing, self.reach // 2), unfit & ~missing)
            return _Draft(frame, [*patches, _Patch(picture, shift + frame.lag, shares)], missing & unfit)

        drafts = list(map(patched, drafts, shifts_to([each.frame for each in drafts], middle), strict=True))
        yield from self._patched(drafts[:middle])
        yield drafts[middle]
        yield from self._patched(drafts[middle + 1 :])

    def _put_together(self, key: _Key, draft: _Draft) -> Packed:
        picture = draft.patches[0].picture.copy()
        for patch in draft.patches:
            _lay(*patch, picture)
        if self.covers and draft.missing.any():
            shares = self._around(draft.missing, self.reach // 2)
            retouched = key.retoucher.painted_over(picture, draft.frame.colors, shares > 0.6)
            _lay(retouched, 0 * patch.shift, shares, picture)
        return picture

    def _keys(self) -> Iterator[tuple[list[Frame], _Key]]:
        """Yield each stretch with its key, which is painted already unless nothing has changed."""
        before, follower = None, Follower(self.faces)
        for frames in stretches(self.clip, self.levels, self.working, follower.follow):
            key = _Key(self, frames[-1])
            if before and any(np.abs(each.colors - before.colors).max() > _CHANGE for each in frames):
                key.picture  # noqa: B018
            yield frames, key
            before = key.frame

    def _with_faces(self, portraits: Portraits, key: _Key, frame: Frame, picture: Packed) -> Packed:
        painted = self.patch_keys.pop(frame.number, None)

        def sit(faces: list[Face]) -> Packed:
            return self.rendered(self.easel(frame, faces)) if painted is None else painted

        if not self.recipe.settings.focus:
            return picture
        return portraits.laid_over(picture, frame, (key.frame, lambda: key.picture), sit)

    def pictures(self) -> Iterator[Packed]:
        keys, portraits = self._keys(), Portraits()
        _, key = next(keys)
        # The next stretch is read, and its key painted, while this one is put together.
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(next, keys, None)
            paint = _Paint(key.picture, key.frame.colors, np.zeros_like(key.frame.colors[0]))
            yield self._with_faces(portraits, key, key.frame, paint.picture)
            while found := coming.result():
                frames, key = found
                coming = ahead.submit(next, keys, None)
                drafts, scene, strain = self._drafts(paint, frames, key)
                ready = drafts if self.covers else self._patched(drafts)
                for some in itertools.batched(ready, 2 * thread_count(), strict=False):
                    pictures = spread_map(functools.partial(self._put_together, key), some, 0.01)
                    for draft, picture in zip(some, pictures, strict=True):
                        yield self._with_faces(portraits, key, draft.frame, picture)
                paint = _Paint(pictures[-1], scene, strain, key.frame.lag)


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
