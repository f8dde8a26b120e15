"""Decoding a video's pictures and sound as a player would present them."""

import collections
import contextlib
import functools
import importlib
import importlib.util
import itertools
import operator
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .files import Pixels
from .hdr import HLG, PQ, needs_converting, to_srgb

SAMPLE_RATE = 48_000
# H.273's numbers for matrices.
_BT709, _UNSPECIFIED, _BT2020 = 1, 2, 9
# FFmpeg's flags for bilinear, full chroma and accurate rounding. Its quick way darkens by up to 3 levels.
_ACCURATELY = 0x2 | 0x2000 | 0x40000


class Frame(NamedTuple):
    """A function that gives a frame's pixels, and the frame's start and length in milliseconds."""

    pixels: Callable[[], Pixels]
    start: float
    length: float


def video_library(name: object) -> Any:
    if not importlib.util.find_spec("av"):
        raise InputError(f"{name} needs the extra video: pip install '.[video]'")
    return importlib.import_module("av")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    av = video_library(path)
    # Some phones name their tracks in other encodings than UTF-8, which av refuses before version 19.
    lenient = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    # Named formats only, since a playlist under a video's name could have any file or address read.
    formats = {"format_whitelist": "mov,matroska,avi"}
    with path.open("rb") as file, av.open(file, options=formats, **lenient) as video:
        yield video


class _Screen:
    """Shows each frame of a stream in sRGB, with the first one's size and orientation and square pixels."""

    def __init__(self, stream: Any, first: Any) -> None:
        self.size = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
        self.reformatter = video_library("a video").video.reformatter.VideoReformatter()
        # The display matrix takes x and y to a x + c y and b x + d y.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self.is_transposed = abs(b) > abs(a)
        self.steps = [-1 if each < 0 else 1 for each in ((b, c) if self.is_transposed else (d, a))]

    def pixels(self, frame: Any) -> Pixels:
        if frame.colorspace == _UNSPECIFIED:
            # Players go by the size, where FFmpeg takes all to be BT.601.
            short, long = sorted((frame.width, frame.height))
            if frame.color_trc in (PQ, HLG):
                frame.colorspace = _BT2020
            elif short > 576 or long >= 1280:
                frame.colorspace = _BT709
        tags = frame.color_trc, frame.color_primaries
        # Planar, since FFmpeg 8 gives rgb48le wrong colours.
        rgb = "gbrp16le" if needs_converting(*tags) else "rgb24"
        pixels = self.reformatter.reformat(frame, *self.size, rgb, interpolation=_ACCURATELY).to_ndarray()
        if needs_converting(*tags):
            pixels = to_srgb(pixels, *tags)
        pixels = pixels.swapaxes(0, 1) if self.is_transposed else pixels
        return np.ascontiguousarray(pixels[:: self.steps[0], :: self.steps[1]])


def video_frames(path: Path) -> Iterator[Frame]:
    """Yield the frames in the order shown, without those that an edit list trims away."""
    with _opened(path) as video:
        stream, screen, end, file_size = video.streams.best("video"), None, 0.0, path.stat().st_size
        if stream is None or stream.disposition.attached_pic in stream.disposition:
            raise OSError("it holds no video")
        if any(entry.pos + entry.size > file_size for entry in stream.index_entries):
            raise OSError("the file is truncated")
        if stream.codec_context is None:
            raise OSError("FFmpeg has no decoder for it")
        stream.codec_context.thread_type = "AUTO"
        for frame in video.decode(stream):
            # Only frames that are shown count: those before a trim may refer to what was cut off.
            if frame.is_corrupt:
                raise OSError("a frame is damaged")
            screen = screen or _Screen(stream, frame)
            start = end if frame.time is None else 1000 * frame.time
            length = 1000 * float(frame.duration * stream.time_base or 1 / (stream.guessed_rate or 25))
            end = start + length
            yield Frame(functools.partial(screen.pixels, frame), start, length)


def _filtered(frames: Iterator[Any], *filters: tuple[str, str]) -> Iterator[Any]:
    """Yield frames of sound as they come out of FFmpeg's filters, each of which is a name and its options."""
    graph, first = video_library("sound").filter.Graph(), next(frames)
    source = graph.add_abuffer(
        sample_rate=first.rate, format=first.format.name, layout=first.layout.name, time_base=first.time_base
    )
    graph.link_nodes(source, *itertools.starmap(graph.add, filters), graph.add("abuffersink")).configure()
    for frame in itertools.chain([first], frames, [None]):
        graph.push(frame)
        with contextlib.suppress(BlockingIOError, EOFError):
            while True:
                yield graph.pull()


def _decoded_sound(path: Path) -> Iterator[Any]:
    with _opened(path) as video:
        # A phone may add a track of spatial sound, for which FFmpeg has no decoder.
        if tracks := [track for track in video.streams.audio if track.codec_context]:
            usual = max(tracks, key=lambda each: each.disposition.default in each.disposition)
            yield from video.decode(usual)
        elif video.streams.audio:
            raise OSError("FFmpeg has no decoder for it")


class Sound(NamedTuple):
    """A video's sound. It is heard for `lead` milliseconds before the first picture, at `picture_start`."""

    path: Path
    layout: str
    picture_start: float
    lead: float

    def frames(self) -> Iterator[Any]:
        """Yield it at `SAMPLE_RATE` from the film's start, with silence wherever the video has none."""
        position = 0
        # Filters take one format, and clips that were joined may have several.
        format_of = operator.attrgetter("rate", "format.name", "layout.name")
        for (rate, *_), frames in itertools.groupby(_decoded_sound(self.path), format_of):
            # Samples are added or dropped where they are 20 ms from their timestamps.
            in_step = f"async=1:min_hard_comp=0.02:first_pts={position * rate // SAMPLE_RATE}"
            for frame in _filtered(
                frames,
                ("asetpts", f"PTS-({self.picture_start - self.lead})/1000/TB"),
                ("aresample", f"{SAMPLE_RATE}:{in_step}"),
                ("aformat", f"fltp:channel_layouts={self.layout}"),
            ):
                frame.pts, position = position, position + frame.samples
                yield frame


def read_sound(path: Path, picture_start: float) -> Sound | None:
    """Return a video's sound, if it has any. All of it is decoded, so that damage is found now."""
    if (first := next(_decoded_sound(path), None)) is None:
        return None
    layout = "mono" if first.layout.nb_channels == 1 else "stereo"
    sound = Sound(path, layout, picture_start, max(0, picture_start - 1000 * first.time))
    collections.deque(sound.frames(), maxlen=0)
    return sound
