"""Writing frames as an animation or a video, without holding them all."""

import functools
import heapq
import io
import itertools
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import median_low
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from ..errors import InputError
from ..ownership import mark_file
from ..storage import whole_file
from .clips import Clip
from .files import srgb_profile
from .videos import SAMPLE_RATE, Sound, video_library

_LONGEST_SIDES = {".gif": 20_000, ".png": 20_000, ".webp": 16_383, ".mp4": 8192}
_UNCHANGED = 255
_TICKS = 90_000
# The ticks in each format's second, and the fewest for a frame: browsers show one of 10 ms for 100.
_CLOCKS = {".gif": (100, 2), ".png": (1000, 11), ".webp": (1000, 11), ".mp4": (_TICKS, 1)}
# FFmpeg's numbers for BT.709's matrix and primaries, sRGB's curve, and the range 16 to 235.
_BT709, _SRGB, _LIMITED = 1, 13, 1

Frames = Iterator[Image.Image]


def check_film(path: Path, long_side: int) -> None:
    """Raise `InputError` unless a film of that name and size can be made."""
    suffix = path.suffix.lower()
    if suffix not in _LONGEST_SIDES:
        raise InputError(f"a film cannot be named {path.name}; end it in .mp4, .gif, .webp or .png")
    if long_side > _LONGEST_SIDES[suffix]:
        raise InputError(f"a film in {suffix} holds at most {_LONGEST_SIDES[suffix]:,} px a side")
    if suffix == ".mp4":
        video_library(path)


def clip_for_film(source: Path, path: Path, long_side: int | None) -> Clip:
    """Open the clip, and raise `InputError` unless the film at `path` can be made of it, with its sound."""
    check_film(path, long_side or 1)
    clip = Clip(source)
    check_film(path, long_side or max(clip.size))
    if path.suffix.lower() == ".mp4":
        clip.sound  # noqa: B018
    return clip


def _in_ticks(durations: Sequence[float], rate: int, fewest: int) -> dict[int, int]:
    """Return the ticks of each frame that is shown, by its number. Roundings do not add up.

    A frame that would have fewer than `fewest` is dropped, and its time goes to the next.
    """
    lengths, shown = {}, 0
    for number, end in enumerate(np.rint(np.cumsum(durations) * rate / 1000).astype(int).tolist()):
        if end - shown >= fewest:
            lengths[number], shown = end - shown, end
    if not lengths:
        return {0: fewest}
    lengths[max(lengths)] += end - shown
    return lengths


def _changes(frames: Frames) -> Iterator[tuple[Image.Image, tuple[int, int], Image.Image | None]]:
    """Yield the part of each frame that has changed, its place, and what was there."""
    last = None
    for frame in frames:
        box = (ImageChops.difference(frame, last).getbbox() or (0, 0, 1, 1)) if last else (0, 0, *frame.size)
        yield frame.crop(box), box[:2], last and last.crop(box)
        last = frame


def _gif(file: BinaryIO, frames: Frames, lengths: list[int], plays: int) -> None:
    """Pixels that stay the same are left as they are, or each frame's new palette would make them shimmer."""
    for (part, place, before), ticks in zip(_changes(frames), lengths, strict=True):
        indexed = part.quantize(_UNCHANGED, Image.Quantize.FASTOCTREE, kmeans=0)
        palette = indexed.getpalette() or []
        indexed.putpalette(palette + [0] * (768 - len(palette)))
        options = {"duration": 10 * min(ticks, 2**16 - 1), "disposal": 1, "include_color_table": True}
        if before is None:
            looping = {} if plays == 1 else {"loop": max(0, plays - 1)}
            file.writelines(GifImagePlugin.getheader(indexed, info=options | looping)[0])
        else:
            indexed.paste(_UNCHANGED, mask=Image.fromarray((np.asarray(part) == before).all(axis=2)))
            options["transparency"] = _UNCHANGED
        file.writelines(GifImagePlugin.getdata(indexed, place, **options))
    file.write(b";")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def _png(file: BinaryIO, frames: Frames, lengths: list[int], plays: int) -> None:
    """Pillow would keep every frame until the end, so it encodes each alone and they are joined here."""
    order = itertools.count()
    for (part, place, before), ticks in zip(_changes(frames), lengths, strict=True):
        part.save(alone := io.BytesIO(), "PNG", compress_level=1, icc_profile=srgb_profile())
        content, at, data = alone.getvalue(), 8, b""
        while at < len(content):
            length, kind = struct.unpack_from(">I4s", content, at)
            if kind == b"IDAT" and not data and before is None:
                file.write(content[:at] + _chunk(b"acTL", struct.pack(">2I", len(lengths), plays)))
            data += content[at + 8 : at + 8 + length] * (kind == b"IDAT")
            at += length + 12
        delay = (ticks, 1000) if ticks < 2**16 else (ticks // 1000, 1)
        file.write(_chunk(b"fcTL", struct.pack(">5I2H2B", next(order), *part.size, *place, *delay, 0, 0)))
        file.write(
            _chunk(b"fdAT", struct.pack(">I", next(order)) + data) if before else _chunk(b"IDAT", data)
        )
    file.write(_chunk(b"IEND", b""))


class _Reel(Image.Image):
    """An animation whose frames are made as Pillow asks for them."""

    def __init__(self, frames: Frames, count: int) -> None:
        super().__init__()
        self.frames, self.n_frames, self.position = frames, count, -1
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame > self.position:
            image, self.position = next(self.frames), frame
            self.im, self._mode, self._size = image.im, image.mode, image.size


def _webp(file: BinaryIO, frames: Frames, lengths: list[int], plays: int) -> None:
    # With no key frames after the first, what is still is not encoded again.
    save = functools.partial(_Reel(frames, len(lengths)).save, quality=92, method=1, kmin=0, kmax=0)
    save(file, "WEBP", save_all=True, duration=lengths, loop=plays, icc_profile=srgb_profile())


def _mp4(file: BinaryIO, frames: Frames, lengths: list[int], sound: Sound | None) -> None:
    av, first, tick = video_library("MP4"), next(frames), Fraction(1, _TICKS)
    # Players need even sides.
    size = tuple(side + side % 2 for side in first.size)
    length_at = dict(zip(itertools.accumulate(lengths, initial=0), lengths, strict=False))

    def pictures() -> Iterator[Any]:
        for image, time in zip(itertools.chain([first], frames), length_at, strict=True):
            frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
            frame = frame.reformat(*size, "yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
            frame.pts, frame.time_base = time, tick
            yield frame

    # By name, since FFmpeg reads the file back to put its index first.
    with av.open(f"file:{file.name}", "w", "mp4", container_options={"movflags": "faststart"}) as film:
        # With B-frames the file's length would not count a long last frame.
        options = {"crf": "18", "preset": "superfast", "bf": "0"}
        video = film.add_stream("libx264", Fraction(_TICKS, median_low(lengths)), options, time_base=tick)
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.time_base = *size, "yuv420p", tick
        codec.colorspace = codec.color_primaries = _BT709
        codec.color_trc, codec.color_range = _SRGB, _LIMITED
        audio = sound and film.add_stream("aac", SAMPLE_RATE, layout=sound.layout)

        def add(stream: Any, frame: Any) -> None:
            for packet in stream.encode(frame):
                if stream is video:
                    packet.duration = length_at[packet.pts]
                film.mux(packet)

        for frame in heapq.merge(pictures(), sound.frames() if sound else (), key=lambda each: each.time):
            add(video if isinstance(frame, av.VideoFrame) else audio, frame)
        for stream in film.streams:
            add(stream, None)


def write_film(
    path: Path, frames: Iterable[Image.Image], durations: Sequence[float], source: Clip | None = None
) -> None:
    """Give each frame its milliseconds, dropping those that come too fast for the format.

    The film loops as its source does. An MP4 has its sound, and shows the first frame from the sound's start.
    """
    suffix = path.suffix.lower()
    sound = source.sound if source and suffix == ".mp4" else None
    lengths = _in_ticks([durations[0] + (sound.lead if sound else 0), *durations[1:]], *_CLOCKS[suffix])
    shown = (frame for number, frame in enumerate(frames) if number in lengths)
    with whole_file(path) as file:
        if suffix == ".mp4":
            _mp4(file, shown, list(lengths.values()), sound)
        else:
            write = {".gif": _gif, ".png": _png, ".webp": _webp}[suffix]
            write(file, shown, list(lengths.values()), source.plays if source else 0)
        mark_file(file, suffix)
