"""Clips as phones and editors write them, and the films that are made of them."""

import contextlib
import shutil
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import cli
from deap_cgp_npr.imaging.clips import Clip
from deap_cgp_npr.imaging.films import write_film
from deap_cgp_npr.ownership import is_own
from deap_cgp_npr.painting.output import replay

# The shares of red and blue in luma.
BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
PQ, HLG = {"color_trc": 16, "color_primaries": 9}, {"color_trc": 18, "color_primaries": 9}
RATE = 44_100


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def greys(count):
    """Return frames that can be told by their level, which is four times their number."""
    return [av.VideoFrame.from_image(Image.new("RGB", (32, 16), (4 * each,) * 3)) for each in range(count)]


def numbers(clip):
    return [round(each.mean() / 4) for each in clip.frames()]


def record(path, frames, rate=10, sound=(), beeps=(), codec="aac", layout="mono", **tags):
    """Write a video that has sound in the spans `sound`, silent but for 50 ms from each of `beeps`."""
    with av.open(path, "w") as video:
        pictures = video.add_stream("libx264", rate, {"qp": "1", "g": "10", "sc_threshold": "0"})
        first = frames[0]
        pixel_format = "yuv420p" if first.format.is_rgb else first.format.name
        for name, value in dict(width=first.width, height=first.height, pix_fmt=pixel_format, **tags).items():
            setattr(pictures.codec_context, name, value)
        track = video.add_stream(codec, RATE, layout=layout) if sound else None
        for frame in (*frames, None):
            video.mux(pictures.encode(frame))
        for start, end in sound:
            for at in range(round(start * RATE), round(end * RATE), 1024):
                times = np.arange(at, at + 1024) / RATE
                tone = (
                    np.sin(6000 * times) / 2 * sum((each <= times) & (times < each + 0.05) for each in beeps)
                )
                channels = np.tile(tone.astype(np.float32), (av.AudioLayout(layout).nb_channels, 1))
                frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
                frame.sample_rate, frame.pts, frame.time_base = RATE, at, Fraction(1, RATE)
                video.mux(track.encode(frame))
        if track:
            video.mux(track.encode(None))
    return path


def patch(path, box, offset, new, last=False):
    content = bytearray(path.read_bytes())
    at = (content.rindex if last else content.index)(box, content.index(b"moov")) + offset
    content[at : at + len(new)] = new
    path.write_bytes(content)


def rename_last_codec(path):
    patch(path, b"mp4a", 0, b"what", last=True)
    patch(path, b"esds", 0, b"free", last=True)


def trim(path, start, seconds):
    """Change only the edit lists of the picture and the sound, as a phone does."""
    content = path.read_bytes()
    movie_rate = struct.unpack_from(">I", content, content.index(b"mvhd") + 16)[0]
    for find, last in ((content.index, False), (content.rindex, True)):
        rate, skipped = (struct.unpack_from(">I", content, find(box) + 16)[0] for box in (b"mdhd", b"elst"))
        edit = struct.pack(">2I", round(seconds * movie_rate), skipped + round(start * rate))
        patch(path, b"elst", 12, edit, last)


def copied(path, suffix=".mp4"):
    """Return a film of a clip, without paint."""
    clip, film = Clip(path), path.with_name(f"film{suffix}")
    write_film(film, map(Image.fromarray, clip.frames()), clip.durations, clip)
    return film


def beeps_in(path):
    """Return when each beep starts, for a player that plays the samples one after another."""
    with av.open(path) as video:
        frames = list(video.decode(audio=0))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    loud = np.flatnonzero(np.abs(samples) > 0.1) / frames[0].rate + frames[0].time
    return loud[np.diff(loud, prepend=-1) > 0.05].tolist()


def flat(color, shares, size=(32, 16), bits=8, is_full=False):
    """Return a frame of one colour, whose channels run from 0 to 1."""
    (red, green, blue), (of_red, of_blue) = color, shares
    luma = of_red * red + (1 - of_red - of_blue) * green + of_blue * blue
    chroma = np.array([(blue - luma) / (1 - of_blue), (red - luma) / (1 - of_red)]) / 2
    levels = (255 * luma, *128 + 255 * chroma) if is_full else (16 + 219 * luma, *128 + 224 * chroma)
    frame = av.VideoFrame(*size, "yuv420p" if bits == 8 else "yuv420p10le")
    for plane, level in zip(frame.planes, levels, strict=True):
        np.frombuffer(plane, np.uint8 if bits == 8 else "<u2")[:] = round(level * 2 ** (bits - 8))
    return frame


def seen(path):
    return [each[8, 8].tolist() for each in Clip(path).frames()]


@pytest.mark.parametrize("suffix", [".mp4", ".mov"])
@pytest.mark.parametrize("start", [0.3, 2.3])
def test_a_trimmed_clip_gives_the_frames_and_the_sound_that_were_kept(tmp_path, suffix, start):
    path = record(
        tmp_path / f"a{suffix}", greys(50), sound=[(0, 5)], beeps=start + np.array([-0.1, 0.4, 1.1])
    )
    trim(path, start, 1)
    film = Clip(copied(path))
    assert numbers(film) == [round(10 * start) + each for each in range(10)]
    assert sum(film.durations) == pytest.approx(1000)
    assert beeps_in(film.path) == pytest.approx([0.4], abs=0.003)


def test_a_clip_that_is_cut_short_or_damaged_is_refused(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (8, 48, 64, 3), np.uint8)
    write_film(path := tmp_path / "a.mp4", map(Image.fromarray, noise), [100] * 8)
    content = path.read_bytes()
    with av.open(path) as video:
        *_, middle, _, _, last = (packet.pos for packet in video.demux() if packet.size)
    path.write_bytes(content[:last])
    with pytest.raises(cgp.InputError, match="the file is truncated"):
        Clip(path)
    for at in (middle + 200, last + 200):
        path.write_bytes(content[:at] + bytes(500) + content[at + 500 :])
        with pytest.raises(cgp.InputError, match="cannot read"):
            Clip(path)


def test_what_cannot_be_shown_is_refused(tmp_path):
    with pytest.raises(cgp.InputError, match="cannot read"):
        # BT.2020 with constant luminance, which FFmpeg decodes but cannot convert.
        Clip(record(tmp_path / "a.mp4", [flat((0, 0, 0), BT2020)], colorspace=10))
    with av.open(tmp_path / "song.mp4", "w") as song:
        cover = song.add_stream("png", width=32, height=16, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic.value
        song.mux(cover.encode(greys(1)[0]) + cover.encode(None))
    with pytest.raises(cgp.InputError, match="holds no video"):
        Clip(tmp_path / "song.mp4")


def test_a_track_may_be_named_in_any_encoding(tmp_path):
    patch(path := record(tmp_path / "a.mov", greys(2)), b"VideoHandler", 0, "Видео".encode("cp1251"))
    assert numbers(Clip(path)) == [0, 1]


@pytest.mark.parametrize(
    ("size", "shares", "tags"),
    [
        ((1280, 720), BT709, {}),
        ((720, 1280), BT709, {}),
        ((1280, 544), BT709, {}),
        ((720, 576), BT601, {}),
        ((480, 640), BT601, {}),
        ((1280, 720), BT601, {"colorspace": 6}),
        ((32, 16), BT709, {"colorspace": 1}),
        ((32, 16), BT709, {"colorspace": 1, "color_range": 2}),
    ],
)
def test_colours_follow_the_tags_or_else_the_size(tmp_path, size, shares, tags):
    frame = flat(np.array([40, 200, 60]) / 255, shares, size, is_full="color_range" in tags)
    path = record(tmp_path / "a.mp4", [frame], **tags)
    assert seen(path)[0] == pytest.approx([40, 200, 60], abs=2)
    assert seen(copied(path))[0] == pytest.approx([40, 200, 60], abs=4)


def hdr_signal(nits, tags):
    """Return the signal of light in BT.2020's primaries, by BT.2100's formulas."""
    if tags is PQ:
        power = (nits / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    scene = nits / 1000 * (nits @ [0.2627, 0.678, 0.0593] / 1000) ** (-1 / 6)
    return np.where(scene < 1 / 12, (3 * scene) ** 0.5, 0.17883 * np.log(abs(12 * scene - 0.28467)) + 0.55991)


@pytest.mark.parametrize("matrix", [{"colorspace": 9}, {}])
@pytest.mark.parametrize("tags", [HLG, PQ], ids=["HLG", "PQ"])
def test_hdr_keeps_its_colours_and_rolls_its_highlights_off(tmp_path, tags, matrix):
    colors = np.array([[20, 20, 20], [118, 118, 118], [170, 40, 40], [60, 150, 70], [50, 70, 170]])
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    nits = 203 * ((colors / 255 + 0.055) / 1.055) ** 2.4 @ to_bt2020.T
    whites = np.outer([203, 400, 1000], [1, 1, 1])
    frames = [flat(hdr_signal(each, tags), BT2020, bits=10) for each in (*nits, *whites)]
    *shown, white, brighter, brightest = seen(record(tmp_path / "a.mp4", frames, **tags, **matrix))
    assert np.abs(shown - colors).max() <= 3
    assert 215 < white[1] < brighter[1] - 5 < brightest[1] - 10
    assert min(brightest) > 245


def test_a_wide_gamut_is_brought_into_srgb(tmp_path):
    # sRGB's pure red, in Display P3.
    frame = flat((0.9175, 0.2003, 0.1386), BT709, bits=10)
    red, *others = seen(record(tmp_path / "a.mp4", [frame], colorspace=1, color_primaries=12))[0]
    assert red > 250
    assert max(others) < 12


@pytest.mark.parametrize(
    ("a", "b", "c", "d", "turn"),
    [
        (-1, 0, 0, 1, "FLIP_LEFT_RIGHT"),
        (1, 0, 0, -1, "FLIP_TOP_BOTTOM"),
        (-1, 0, 0, -1, "ROTATE_180"),
        (0, 1, -1, 0, "ROTATE_270"),
        (0, -1, 1, 0, "ROTATE_90"),
        (0, 1, 1, 0, "TRANSPOSE"),
        (0, -1, -1, 0, "TRANSVERSE"),
    ],
)
def test_a_clip_is_turned_and_mirrored_as_its_display_matrix_says(tmp_path, a, b, c, d, turn):
    image = Image.new("RGB", (32, 16))
    image.paste("white", (0, 0, 12, 6))
    path = record(tmp_path / "a.mov", [av.VideoFrame.from_image(image)] * 2)
    patch(path, b"tkhd", 44, struct.pack(">5i", *(each << 16 for each in (a, b, 0, c, d))))
    shown = np.array(list(Clip(path).frames()), int)
    assert np.abs(shown - image.transpose(Image.Transpose[turn])).max() < 8


def test_pixels_are_made_square(tmp_path):
    assert Clip(record(tmp_path / "a.mp4", greys(1), sample_aspect_ratio=Fraction(3, 2))).size == (48, 16)


@pytest.mark.parametrize(("suffix", "shortest"), [(".gif", 20), (".png", 11), (".webp", 11)])
@pytest.mark.parametrize("rate", [60, 120])
def test_a_fast_clip_lasts_as_long_with_no_frame_that_a_browser_would_slow(tmp_path, rate, suffix, shortest):
    with Image.open(copied(record(tmp_path / "a.mp4", greys(60), rate), suffix)) as film:
        levels, lengths = np.transpose(
            [(np.mean(each.convert("L")), each.info["duration"]) for each in ImageSequence.Iterator(film)]
        )
    assert lengths.sum() == 60_000 / rate
    assert lengths.min() >= shortest
    assert len(lengths) >= 60 / rate * 500 / shortest
    # Each frame is on view at its own time.
    assert np.abs(levels / 4 * 1000 / rate - (lengths.cumsum() - lengths / 2)).max() < 20


def test_an_mp4_keeps_every_frame_of_a_clip_whose_rate_varies(tmp_path):
    for frame, start in zip(frames := greys(5), [0, 1, 2, 30, 32], strict=True):
        frame.pts = start
    film = Clip(copied(record(tmp_path / "a.mp4", frames, 120, max_b_frames=0)))
    assert numbers(film) == [0, 1, 2, 3, 4]
    assert film.durations == pytest.approx(np.array([1, 1, 28, 2, 1]) * 1000 / 120)


def test_an_avi_whose_frames_are_stored_out_of_order_keeps_its_pace(tmp_path):
    clip = Clip(record(tmp_path / "a.avi", greys(10), max_b_frames=2))
    assert clip.durations == pytest.approx([100] * 10)


@pytest.mark.parametrize(("stated", "played"), [(0, 100), (10, 100), (20, 20)])
def test_a_gif_lasts_as_long_as_in_a_browser(tmp_path, stated, played):
    first, second = (frame.to_image() for frame in greys(2))
    first.save(tmp_path / "a.gif", save_all=True, append_images=[second], duration=stated)
    assert Clip(tmp_path / "a.gif").durations == [played] * 2


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"sound": [(0, 2)]}),
        ("a.mp4", {"sound": [(0.5, 2)]}),
        ("a.mp4", {"sound": [(0, 1), (1.4, 2)]}),
        ("a.mkv", {"sound": [(0.5, 1), (1.4, 2)], "codec": "pcm_s16le", "layout": "stereo"}),
        ("a.mov", {"sound": [(0, 2)], "layout": "5.1"}),
    ],
)
def test_sound_stays_in_step_when_it_starts_late_or_has_gaps(tmp_path, name, options):
    film = copied(record(tmp_path / name, greys(20), beeps=[0.7, 1.7], **options))
    assert beeps_in(film) == pytest.approx([0.7, 1.7], abs=0.003)
    assert Clip(film).durations == pytest.approx([100] * 20)


@pytest.mark.parametrize("sound_start", [0, 0.5])
def test_sound_stays_in_step_with_a_picture_that_starts_late(tmp_path, sound_start):
    for number, frame in enumerate(frames := greys(10)):
        frame.pts = 5 + number
    film = copied(record(tmp_path / "a.mkv", frames, sound=[(sound_start, 1.5)], beeps=[0.8], codec="flac"))
    fourth_frame = sum(Clip(film).durations[:3]) / 1000
    assert beeps_in(film) == pytest.approx([fourth_frame], abs=0.003)
    assert fourth_frame == pytest.approx(0.8 - sound_start, abs=0.003)


def joined(path, *tracks):
    """Write the first file's pictures, and a track for each list of files. The last is the default."""
    with contextlib.ExitStack() as stack:
        video = stack.enter_context(av.open(path, "w"))
        sources = [[stack.enter_context(av.open(name)).streams.audio[0] for name in each] for each in tracks]
        sources.insert(0, [stack.enter_context(av.open(tracks[0][0])).streams.video[0]])
        streams = [video.add_stream_from_template(parts[0]) for parts in sources]
        for stream in streams:
            stream.disposition = av.stream.Disposition.default.value * (stream is streams[-1])
        for stream, parts in zip(streams, sources, strict=True):
            for packet in (each for part in parts for each in part.container.demux(part) if each.size):
                packet.stream = stream
                video.mux(packet)
    return path


def test_sound_may_change_its_format_on_the_way(tmp_path):
    first = record("first.mkv", greys(20), sound=[(0.1, 1)], beeps=[0.7], codec="ac3")
    second = record("second.mkv", greys(20), sound=[(1.2, 2)], beeps=[1.7], codec="ac3", layout="stereo")
    assert beeps_in(copied(joined(tmp_path / "a.mkv", [first, second]))) == pytest.approx(
        [0.7, 1.7], abs=0.01
    )


def test_the_sound_is_the_default_track_or_else_one_that_can_be_decoded(tmp_path):
    tracks = [[record(f"{at}.mp4", greys(10), sound=[(0, 1)], beeps=[at])] for at in (0.2, 0.6)]
    path = joined(tmp_path / "a.mp4", *tracks)
    assert beeps_in(copied(path)) == pytest.approx([0.6], abs=0.003)
    rename_last_codec(path)
    assert beeps_in(copied(path)) == pytest.approx([0.2], abs=0.003)


@pytest.mark.parametrize("fault", ["unknown", "damaged"])
def test_sound_that_cannot_be_decoded_is_reported_before_painting(tmp_path, monkeypatch, fault):
    path = record(tmp_path / "a.mp4", greys(10), sound=[(0, 1)], beeps=[0.9])
    if fault == "unknown":
        rename_last_codec(path)
    else:
        with av.open(path) as video:
            packet = bytes(max(video.demux(audio=0), key=lambda each: each.size))
        path.write_bytes(path.read_bytes().replace(packet, b"\x55" * len(packet)))
    monkeypatch.delattr("deap_cgp_npr.painting.easel.setup.Easel.__init__")
    with pytest.raises(cgp.InputError, match=r"cannot read the sound of a.mp4.*sound of b.mp4"):
        cli.main(["apply", "oil", "a.mp4", shutil.copy(path, "b.mp4"), "-o", "films"], standalone_mode=False)
    with pytest.raises(cgp.InputError, match="cannot read the sound of"):
        cgp.Style.load("oil").film("a.mp4", "film.mp4")
    assert len(Clip(copied(path, ".gif")).durations) == 10


def test_an_mp4_plays_as_it_loads_and_rests_on_its_last_frame(tmp_path):
    durations = replay.durations(2, 40)
    # A painting changes little at the end, where an encoder would store frames out of order.
    write_film(path := tmp_path / "a.mp4", [Image.new("RGB", (64, 48))] * len(durations), durations)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    assert is_own(path)
    with av.open(path) as video:
        assert video.duration == 2 * av.time_base
    assert Clip(path).durations[-1] == pytest.approx(600)
