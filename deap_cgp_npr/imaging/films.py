"""Writing frames as an animation or a video, without holding them all."""

import contextlib
import io
import itertools
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from ..errors import InputError
from ..ownership import mark_file
from ..storage import whole_file
from .clips import Clip, is_video, open_video, video_library
from .files import srgb_profile

_LONGEST_SIDES = {".gif": 20_000, ".png": 20_000, ".webp": 16_383, ".mp4": 8192}
_UNCHANGED = 255
_TICKS = 90_000
# FFmpeg's numbers for BT.709's matrix and primaries, and sRGB's curve.
_BT709, _SRGB = 1, 13

Frames = Iterator[Image.Image]


def check_film(path: Path, long_side: int) -> None:
    suffix = path.suffix.lower()
    if suffix not in _LONGEST_SIDES:
        raise InputError(f"a film cannot be named {path.name}; end it in .mp4, .gif, .webp or .png")
    if long_side > _LONGEST_SIDES[suffix]:
        raise InputError(f"a film in {suffix} holds at most {_LONGEST_SIDES[suffix]:,} px a side")
    if suffix == ".mp4":
        video_library(path)


def _in_steps(durations: Sequence[float], step: float) -> list[int]:
    """Return whole steps for each frame, whose roundings do not add up."""
    return np.diff(np.rint(np.cumsum([0, *durations]) / step)).astype(int).tolist()


def _changes(frames: Frames) -> Iterator[tuple[Image.Image, tuple[int, int], Image.Image | None]]:
    """Yield the part of each frame that has changed, its place, and what was there."""
    last = None
    for frame in frames:
        box = (ImageChops.difference(frame, last).getbbox() or (0, 0, 1, 1)) if last else (0, 0, *frame.size)
        yield frame.crop(box), box[:2], last and last.crop(box)
        last = frame


def _gif(file: BinaryIO, frames: Frames, durations: Sequence[float], plays: int) -> None:
    """Pixels that stay the same are left as they are, or each frame's new palette would make them shimmer."""
    for (part, place, before), steps in zip(_changes(frames), _in_steps(durations, 10), strict=True):
        indexed = part.quantize(_UNCHANGED, Image.Quantize.FASTOCTREE, kmeans=0)
        palette = indexed.getpalette() or []
        indexed.putpalette(palette + [0] * (768 - len(palette)))
        options = {"duration": 10 * max(2, steps), "disposal": 1, "include_color_table": True}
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


def _png(file: BinaryIO, frames: Frames, durations: Sequence[float], plays: int) -> None:
    """Pillow would keep every frame until the end, so it encodes each alone and they are joined here."""
    order = itertools.count()
    for (part, place, before), steps in zip(_changes(frames), _in_steps(durations, 1), strict=True):
        part.save(alone := io.BytesIO(), "PNG", compress_level=1, icc_profile=srgb_profile())
        content, at, data = alone.getvalue(), 8, b""
        while at < len(content):
            length, kind = struct.unpack_from(">I4s", content, at)
            if kind == b"IDAT" and not data and before is None:
                file.write(content[:at] + _chunk(b"acTL", struct.pack(">2I", len(durations), plays)))
            data += content[at + 8 : at + 8 + length] * (kind == b"IDAT")
            at += length + 12
        delay = (steps, 1000) if steps < 2**16 else (steps // 1000, 1)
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


def _webp(file: BinaryIO, frames: Frames, durations: Sequence[float], plays: int) -> None:
    # With no key frames after the first, what is still is not encoded again.
    options: dict[str, Any] = {
        "quality": 92,
        "method": 1,
        "kmin": 0,
        "kmax": 0,
        "icc_profile": srgb_profile(),
    }
    _Reel(frames, len(durations)).save(
        file, "WEBP", save_all=True, duration=_in_steps(durations, 1), loop=plays, **options
    )


def _mp4(file: BinaryIO, frames: Frames, durations: Sequence[float], sound: Path | None) -> None:
    av, first = video_library("MP4"), next(frames)
    # Players need even sides.
    size = tuple(side + side % 2 for side in first.size)
    with (
        av.open(file, "w", "mp4") as film,
        open_video(sound) if sound else contextlib.nullcontext() as source,
    ):
        rate = Fraction(1000 / float(np.median(durations))).limit_denominator(1001)
        stream = film.add_stream(
            "libx264", rate, {"crf": "18", "preset": "superfast"}, time_base=Fraction(1, _TICKS)
        )
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB
        codec.time_base = Fraction(1, _TICKS)
        add_sound = _sound(source, film)
        lengths = _in_steps(durations, 1000 / _TICKS)
        length_at = dict(zip(itertools.accumulate(lengths, initial=0), lengths, strict=False))

        def add(frame: Any) -> None:
            for packet in stream.encode(frame):
                packet.duration = length_at[packet.pts]
                film.mux(packet)

        for image, time in zip(itertools.chain([first], frames), length_at, strict=False):
            frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
            frame = frame.reformat(*size, "yuv420p", dst_colorspace="ITU709")
            frame.pts, frame.time_base = time, Fraction(1, _TICKS)
            add(frame)
            add_sound(time / _TICKS)
        add(None)
        add_sound(np.inf)


def _sound(source: Any, film: Any) -> Any:
    """Return a function that copies the source's sound, if it has any, up to a time."""
    if source is None or not source.streams.audio:
        return lambda until: None
    track = source.streams.audio[0]
    stream = film.add_stream("aac", 48_000)
    decoded = source.decode(track)

    def copy(until: float) -> None:
        for frame in decoded:
            time, frame.pts = frame.time or 0, None
            film.mux(stream.encode(frame))
            if time >= until:
                return
        if until == np.inf:
            film.mux(stream.encode(None))

    return copy


def write_film(
    path: Path, frames: Iterable[Image.Image], durations: Sequence[float], source: Clip | None = None
) -> None:
    """Give each frame its milliseconds. The film loops as its source does, and an MP4 has its sound."""
    suffix = path.suffix.lower()
    with whole_file(path) as file:
        if suffix == ".mp4":
            _mp4(file, iter(frames), durations, source.path if source and is_video(source.path) else None)
        else:
            write = {".gif": _gif, ".png": _png, ".webp": _webp}[suffix]
            write(file, iter(frames), durations, source.plays if source else 0)
        mark_file(file, suffix)
