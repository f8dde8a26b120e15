"""Reading animations and videos, one frame at a time."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from ..errors import InputError
from .files import Pixels, fitted, read_image
from .videos import Frame, Sound, read_sound, video_frames

_VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi")
# Other formats hold pages, layers or depth maps.
_ANIMATIONS = ["GIF", "PNG", "WEBP", "AVIF"]
# As browsers play a frame that states no time, or a GIF's shortest.
_USUAL_MS, _SHORTEST_GIF_MS = 100, 10
_THUMBNAILS, _THUMBNAIL_SIZE = 32, 96


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEO_SUFFIXES


def is_clip(path: Path) -> bool:
    if is_video(path):
        return True
    try:
        image = Image.open(path, formats=_ANIMATIONS)
    except Exception:  # Reading it as a picture will say what is wrong.
        return False
    with image:
        try:
            return getattr(image, "is_animated", False)
        except Exception:  # Something follows the first frame, and is damaged.
            return True


def _animation_frames(path: Path) -> Iterator[Frame]:
    with Image.open(path, formats=_ANIMATIONS) as image:
        start, too_short = 0.0, _SHORTEST_GIF_MS if image.format == "GIF" else 0
        # An animated PNG may begin with a still for viewers that cannot play it.
        for frame in itertools.islice(
            ImageSequence.Iterator(image), int(image.info.get("default_image", 0)), None
        ):
            pixels, stated = read_image(frame), frame.info.get("duration", 0)
            length = stated if stated > too_short else _USUAL_MS
            yield Frame(pixels.view, start, length)
            start += length


@contextlib.contextmanager
def _reading(name: object, advice: str = "") -> Iterator[None]:
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:  # Each decoder fails in its own way.
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}{advice}") from None


def _frames(path: Path) -> Iterator[Frame]:
    with _reading(path):
        for frame in (video_frames if is_video(path) else _animation_frames)(path):
            yield frame._replace(pixels=_reading(path)(frame.pixels))


def first_frame(path: Path) -> Pixels:
    return next(Clip(path).frames()) if is_clip(path) else read_image(path)


class Clip:
    """A whole clip is decoded once as it opens, so that damage is found before any work is done.

    `durations` are its frames' milliseconds, `overview` is a strip of small frames from all along it, and
    `plays` is 0 for a clip that loops.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.plays, starts = path, 0, []
        thumbnails: list[Image.Image] = []
        interval = 1
        for number, frame in enumerate(_frames(path)):
            starts.append(frame.start)
            if number % interval == 0:
                image = Image.fromarray(frame.pixels())
                self.size: tuple[int, int] = self.size if number else image.size
                thumbnails.append(image.resize(fitted(*self.size, _THUMBNAIL_SIZE), Image.Resampling.NEAREST))
                if len(thumbnails) > _THUMBNAILS:
                    thumbnails, interval = thumbnails[::2], 2 * interval
        if not thumbnails:
            raise InputError(f"cannot read {path}: it has no frames")
        # An AVI has its times in the order of decoding.
        self._start = min(starts)
        self.durations: list[float] = [*np.diff(sorted(starts)).tolist(), frame.length]
        self.overview: Pixels = np.concatenate(list(map(np.asarray, thumbnails)))
        if not is_video(path):
            with Image.open(path) as image:
                loop = image.info.get("loop")
                # A GIF counts the plays after the first.
                self.plays = 1 if loop is None else loop + (image.format == "GIF" and loop > 0)

    def frames(self) -> Iterator[Pixels]:
        return (frame.pixels() for frame in _frames(self.path))

    @functools.cached_property
    def sound(self) -> Sound | None:
        with _reading(f"the sound of {self.path}", "; a .gif, .webp or .png film needs none"):
            return read_sound(self.path, self._start) if is_video(self.path) else None
