import itertools
import weakref

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging import motion
from deap_cgp_npr.imaging.clips import Clip
from deap_cgp_npr.imaging.films import write_film

SCENE = Image.open(cgp.sample_photo()).convert("RGB")


def ball(number):
    frame = SCENE.resize((360, 240))
    ImageDraw.Draw(frame).ellipse((10 + 4 * number, 20, 34 + 4 * number, 44), "#2060ff")
    return frame


def film(tmp_path, name, frames, suffix=".png"):
    write_film(tmp_path / "clip.png", frames, [40] * len(frames))
    cgp.Style.load(name).changed(size=160).film(tmp_path / "clip.png", tmp_path / f"film{suffix}")
    return np.array(list(Clip(tmp_path / f"film{suffix}").frames()), int)


@pytest.mark.parametrize(
    ("name", "suffix", "count"), [("oil", ".gif", 28), ("oil", ".webp", 6), ("watercolor", ".png", 4)]
)
def test_paint_stays_put_far_from_what_moves_and_shows_it_where_it_is(tmp_path, name, suffix, count):
    painted = film(tmp_path, name, list(map(ball, range(count))), suffix)
    assert len(painted) == count
    y, x = np.indices((240, 360))
    for number in range(1, count):
        distance = np.hypot(x - 22 - 4 * number, y - 32)
        assert (painted[number] != painted[number - 1]).any(axis=2)[distance > 55].mean() < 0.02
        is_blue = painted[number, :, :, 2] > painted[number, :, :, 0] + 60
        assert is_blue[distance < 8].mean() > 0.8
        assert is_blue[distance > 22].sum() < 20


def test_paint_travels_with_a_pan(tmp_path):
    painted = film(tmp_path, "oil", [SCENE.crop((2 * n, 80, 2 * n + 360, 320)) for n in range(29)])
    assert np.abs(painted[-1][:, :230] - painted[0][:, 56:286]).mean() < 1
    for earlier, later in itertools.pairwise(painted):
        assert np.abs(later[:, 20:280] - earlier[:, 22:282]).mean() < 0.2 * np.abs(later - earlier).mean()
    # What has come into view is painted too.
    assert np.abs(painted[-1][:, -40:] - np.asarray(SCENE)[80:320, 376:416]).mean() < 16


@pytest.mark.parametrize("name", ["watercolor", "pencil"])
def test_paint_does_not_boil_under_a_trembling_camera(tmp_path, name):
    random, frames = np.random.RandomState(0), []
    for number in range(6):
        x, y = 100 + random.uniform(-0.2, 0.2, 2)
        frame = SCENE.resize((360, 240), Image.Resampling.BICUBIC, (x, y, x + 360, y + 240))
        ImageDraw.Draw(frame).ellipse((10 + 9 * number, 20, 34 + 9 * number, 44), "#2060ff")
        noisy = np.asarray(frame) + random.normal(0, 1, (240, 360, 1))
        frames.append(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))
    steps = [
        np.abs(np.diff(each, axis=0))[:, 100:].mean()
        for each in (film(tmp_path, name, frames), np.array(frames, int))
    ]
    assert steps[0] < 0.5 * steps[1]


def test_a_plain_wall_does_not_move_with_the_subject_before_it():
    wall = 0.4 + 0.01 * np.sin(np.indices((3, 120, 200), np.float32)[1:].prod(axis=0) / 150)
    frames = np.array([wall, wall])
    for at, frame in enumerate(frames):
        frame[:, :, 110 + at : 180 + at] = np.moveaxis(np.asarray(SCENE.resize((70, 120))), 2, 0) / 255
    shift = motion.shift_between(*map(motion.pyramid, frames))
    assert not shift[:, :90].any()
    assert np.median(shift[:, 120:170].real) == pytest.approx(1, abs=0.1)


def test_a_cut_leaves_nothing_of_the_shot_before(tmp_path):
    after = ball(0).rotate(180).point(lambda level: 255 - level)
    painted = film(tmp_path, "oil", [ball(0)] * 3 + [after] * 3)
    for picture, frame in zip(painted, [ball(0)] * 3 + [after] * 3, strict=True):
        assert np.abs(picture - frame).mean() < 16


@pytest.mark.parametrize("step", [0.4 + 0j, -3 + 2j, 9 - 5j])
def test_motion_is_found_to_a_fiftieth_of_a_pixel(step):
    def seen(corner):
        box = corner.real, corner.imag, corner.real + 300, corner.imag + 200
        return motion.pyramid(
            np.moveaxis(np.asarray(SCENE.resize((300, 200), box=box), np.float32) / 255, 2, 0)
        )

    assert np.median(np.abs(motion.shift_between(seen(90 + 90j + step), seen(90 + 90j)) - step)) < 0.02


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".mp4"])
def test_a_film_keeps_its_frames_and_their_times_and_is_never_held_whole(tmp_path, suffix):
    durations, held, most = [40, 40, 200, 40] * 4, weakref.WeakValueDictionary(), []

    def frames():
        for number in range(len(durations)):
            held[number] = frame = ball(4 * number)
            most.append(len(held))
            yield frame

    write_film(tmp_path / f"a{suffix}", frames(), durations)
    clip = Clip(tmp_path / f"a{suffix}")
    assert max(most) <= 4
    assert clip.durations[:-1] == pytest.approx(durations[:-1])
    for number, pixels in enumerate(clip.frames()):
        assert np.abs(pixels.astype(int) - ball(4 * number)).mean() < (0.001 if suffix == ".png" else 6)
    assert number == len(durations) - 1


def test_a_phones_video_is_turned_upright_and_keeps_its_sound(tmp_path):
    with av.open(tmp_path / "phone.mov", "w") as video:
        pictures, sound = video.add_stream("libx264", 10), video.add_stream("aac", 44_100, layout="mono")
        pictures.codec_context.width, pictures.codec_context.height = 360, 240
        tone = np.sin(np.arange(22_050, dtype=np.float32)[None] / 8) / 2
        audio = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        audio.sample_rate = 44_100
        for stream, frames in ((pictures, [av.VideoFrame.from_image(ball(0))] * 5), (sound, [audio])):
            for frame in (*frames, None):
                video.mux(stream.encode(frame))
    # A quarter turn clockwise, in the matrix of the first track's header.
    content = bytearray((tmp_path / "phone.mov").read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (tmp_path / "phone.mov").write_bytes(content)

    cgp.Style.load("oil").changed(size=96).film(tmp_path / "phone.mov", tmp_path / "film.mp4")
    first = next(Clip(tmp_path / "film.mp4").frames())
    assert np.abs(first.astype(int) - ball(0).transpose(Image.Transpose.ROTATE_270)).mean() < 20
    with av.open(tmp_path / "film.mp4") as video:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in video.decode(audio=0)])
    assert len(samples) == pytest.approx(24_000, abs=4800)
    assert samples.std() > 0.15
