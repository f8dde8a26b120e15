"""Reading animations and videos, one frame at a time."""

import contextlib
import importlib
import importlib.util
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from ..errors import InputError
from .files import Pixels, fitted, read_image

_VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi")
# Other formats hold pages, layers or depth maps.
_ANIMATIONS = ["GIF", "PNG", "WEBP", "AVIF"]
# As browsers play a frame that states no time.
_USUAL_MS = 100
_THUMBNAILS, _THUMBNAIL_SIZE = 32, 96


def video_library(name: object) -> Any:
    if not importlib.util.find_spec("av"):
        raise InputError(f"{name} needs the extra video: pip install '.[video]'")
    return importlib.import_module("av")


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEO_SUFFIXES


@contextlib.contextmanager
def open_video(path: Path) -> Iterator[Any]:
    # Named formats only, since a playlist under a video's name could have any file or address read.
    with (
        path.open("rb") as file,
        video_library(path).open(file, options={"format_whitelist": "mov,matroska,avi"}) as video,
    ):
        yield video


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


def _animation_frames(path: Path) -> Iterator[tuple[Any, float]]:
    with Image.open(path, formats=_ANIMATIONS) as image:
        # An animated PNG may begin with a still for viewers that cannot play it.
        for frame in itertools.islice(
            ImageSequence.Iterator(image), int(image.info.get("default_image", 0)), None
        ):
            pixels = read_image(frame)
            yield (lambda pixels=pixels: pixels), frame.info.get("duration") or _USUAL_MS


def _upright(frame: Any, squeeze: Any) -> Pixels:
    pixels = frame.to_ndarray(format="rgb24", width=round(frame.width * (squeeze or 1)))
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def _video_frames(path: Path) -> Iterator[tuple[Any, float]]:
    with open_video(path) as video:
        if not video.streams.video:
            raise OSError("it holds no video")
        stream, held, packets = video.streams.video[0], None, 0
        stream.codec_context.options = {"err_detect": "explode"}
        step = 1000 / float(stream.average_rate or 1000 / _USUAL_MS)
        for packet in video.demux(stream):
            packets += packet.size > 0
            for frame in packet.decode():
                if held is not None:
                    gap = 0 if None in (frame.time, held.time) else 1000 * (frame.time - held.time)
                    yield (
                        (lambda held=held: _upright(held, stream.sample_aspect_ratio)),
                        gap if gap > 0 else step,
                    )
                held = frame
        if packets < stream.frames and "avi" not in video.format.name:
            raise OSError("the file is truncated")
        if held is not None:
            yield (lambda: _upright(held, stream.sample_aspect_ratio)), step


def _frames(path: Path) -> Iterator[tuple[Any, float]]:
    """Yield a function that gives each frame's pixels, and the frame's milliseconds."""
    try:
        yield from (_video_frames if is_video(path) else _animation_frames)(path)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decoder fails in its own way.
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def first_frame(path: Path) -> Pixels:
    return next(Clip(path).frames()) if is_clip(path) else read_image(path)


class Clip:
    """A whole clip is decoded once as it opens, so that damage is found before any work is done.

    `overview` is a strip of small frames from all along it, and `plays` is 0 for a clip that loops.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.durations, self.plays = path, [], 0
        thumbnails: list[Image.Image] = []
        interval = 1
        for number, (pixels, duration) in enumerate(_frames(path)):
            self.durations.append(duration)
            if number % interval == 0:
                image = Image.fromarray(pixels())
                self.size: tuple[int, int] = self.size if number else image.size
                thumbnails.append(image.resize(fitted(*self.size, _THUMBNAIL_SIZE), Image.Resampling.NEAREST))
                if len(thumbnails) > _THUMBNAILS:
                    thumbnails, interval = thumbnails[::2], 2 * interval
        if not thumbnails:
            raise InputError(f"cannot read {path}: it has no frames")
        self.overview: Pixels = np.concatenate(list(map(np.asarray, thumbnails)))
        if not is_video(path):
            with Image.open(path) as image:
                loop = image.info.get("loop")
                # A GIF counts the plays after the first.
                self.plays = 1 if loop is None else loop + (image.format == "GIF" and loop > 0)

    def frames(self) -> Iterator[Pixels]:
        return (pixels() for pixels, _ in _frames(self.path))
