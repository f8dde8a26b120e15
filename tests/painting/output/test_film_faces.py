import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage.data import astronaut

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.threads import thread_count
from deap_cgp_npr.imaging.clips import Clip
from deap_cgp_npr.imaging.films import write_film
from deap_cgp_npr.painting.output import following
from deap_cgp_npr.painting.output.film import painted_frames
from deap_cgp_npr.painting.output.footage import stretches
from deap_cgp_npr.painting.photo import detection
from deap_cgp_npr.painting.photo.boxes import read_faces
from deap_cgp_npr.painting.photo.faces import Face

HER = Image.fromarray(astronaut())
SIZE = 360, 240
# The box of her face in the photo, and those of her eyes.
LEFT, TOP, SIDE = 177, 66, 96
EYES = (194, 95, 214, 107), (237, 98, 257, 110)


def seen(left, photo=HER):
    return photo.transform(SIZE, Image.Transform.AFFINE, (1, 0, left, 0, 1, 0), Image.Resampling.BICUBIC)


def face(left):
    return Face((LEFT + SIDE / 2 - left) / SIZE[0], (TOP + SIDE / 2) / SIZE[1], SIDE / SIZE[0])


def clip(tmp_path, frames):
    write_film(tmp_path / "clip.png", frames, [40] * len(frames))
    return Clip(tmp_path / "clip.png")


def followed(tmp_path, frames, faces="auto"):
    follower = following.Follower(read_faces(faces))
    return [
        each
        for some in stretches(clip(tmp_path, frames), (0, 255), (120, 80), follower.follow)
        for each in some
    ]


def find_only(monkeypatch, answers):
    """Make the detector find those faces in the frames of those numbers, and none in the rest."""
    monkeypatch.setattr(following.Follower, "_search", lambda _, frame: answers.get(frame.number, ()))


def painted(tmp_path, name, frames, faces):
    style = cgp.Style.load(name).changed(size=128)
    return np.array(
        list(painted_frames(style, style.program, clip(tmp_path, frames), None, "cpu", None, faces)), int
    )


@pytest.mark.parametrize("found_in", [0, 12, 25])
def test_a_face_that_is_found_once_is_known_in_every_frame(tmp_path, monkeypatch, found_in):
    # The middle of a stretch is searched only if someone is at either end.
    find_only(monkeypatch, {number: (face(1.3 * number),) for number in {found_in, 25 * (found_in > 0)}})
    for frame in followed(tmp_path, [seen(1.3 * number) for number in range(30)]):
        ((found, strength),) = frame.sightings.values()
        assert found == pytest.approx(face(1.3 * frame.number), abs=0.012)
        assert strength == 1


def test_a_face_that_is_found_late_fades_in_and_one_that_is_never_found_again_fades_out(
    tmp_path, monkeypatch
):
    find_only(monkeypatch, {50: (face(0),)})
    strengths = [
        sum(each.strength for each in frame.sightings.values())
        for frame in followed(tmp_path, [seen(0)] * 130)
    ]
    assert strengths[25] == strengths[-1] == 0
    assert min(strengths[31:100]) == 1
    assert np.abs(np.diff(strengths)).max() < 0.2


def test_a_given_box_follows_a_small_head_that_moves_before_a_still_wall(tmp_path):
    frames, head = [], HER.crop((160, 20, 300, 200)).resize((42, 54), Image.Resampling.LANCZOS)
    for number in range(28):
        frames.append(Image.open(cgp.sample_photo()).convert("RGB").resize(SIZE))
        frames[-1].paste(head, (60 + number, 100))
    (found,) = followed(tmp_path, frames, [Face(80 / 360, 128 / 240, 0.08)])[-1].faces
    assert found[:3] == pytest.approx((107 / 360, 128 / 240, 0.08), abs=0.01)


def test_a_face_ends_at_a_cut_and_where_it_leaves_the_frame(tmp_path):
    other = Image.open(cgp.sample_photo()).convert("RGB").resize(SIZE)
    cut = followed(tmp_path, [seen(0)] * 3 + [other] * 3, [face(0)])
    assert [len(each.faces) for each in cut] == [1, 1, 1, 0, 0, 0]
    pan = followed(tmp_path, [seen(140 + 6 * number) for number in range(26)], [face(140)])
    assert pan[14].faces
    assert not pan[-1].faces


def test_a_clip_with_no_face_is_searched_only_at_its_keys(tmp_path, monkeypatch):
    searches = []
    monkeypatch.setattr(detection, "find_faces", lambda photo: searches.append(photo) or ())
    followed(tmp_path, [Image.new("RGB", SIZE, "grey")] * 51)
    assert len(searches) == 3


@pytest.mark.parametrize("name", ["oil", "watercolor"])
def test_a_blink_shows_and_changes_nothing_else(tmp_path, name):
    shut = HER.copy()
    for eye in EYES:
        ImageDraw.Draw(shut).ellipse(eye, HER.getpixel((205, 120)))
    before, _, blink, after, _ = painted(
        tmp_path, name, [seen(0, each) for each in (HER, HER, shut, HER, HER)], [face(0)]
    )
    for left, top, right, bottom in EYES:
        eye = np.s_[top + 3 : bottom - 3, left + 4 : right - 4]
        assert blink[eye].min() > before[eye].min() + 30
    assert np.abs(blink - before)[135:].mean() < 0.1
    assert np.abs(after - before)[TOP : TOP + SIDE, LEFT : LEFT + SIDE].mean() < 0.5


def test_a_face_that_comes_into_view_is_as_fine_as_in_a_still(tmp_path, monkeypatch):
    small = Image.new("RGB", (600, 240), "#908070")
    small.paste(HER.resize((256, 256), Image.Resampling.LANCZOS), (270, 0))
    frames = [seen(5.3 * number, small) for number in range(26)]

    def there(number):
        return Face((382.5 - 5.3 * number) / 360, 57 / 240, 48 / 360)

    def error(picture, number):
        left = round(there(number).x * 360) - 18
        return np.abs(np.asarray(picture, int) - frames[number])[39:79, left : left + 36].mean()

    find_only(monkeypatch, {25: (there(25),)})
    pictures = painted(tmp_path, "oil", frames, "auto")
    still = cgp.Style.load("oil").changed(size=128, levels=0).paint(frames[17], 360, faces=[there(17)])
    assert max(error(pictures[number], number) for number in range(10, 26)) < 1.25 * error(still, 17)


def test_a_film_of_a_face_is_the_same_whatever_the_threads(tmp_path):
    frames, usual, films = [seen(0.7 * number, HER.rotate(number)) for number in range(4)], thread_count(), []
    try:
        for count in (1, 3):
            cgp.set_threads(count)
            films.append(painted(tmp_path, "oil", frames, [face(0)]))
    finally:
        cgp.set_threads(usual)
    assert np.array_equal(*films)


def test_a_face_may_be_given_at_the_very_edge_or_be_tiny_or_huge(tmp_path):
    frames = [seen(2 * number) for number in range(3)]
    assert (
        len(painted(tmp_path, "oil", frames, [(-20, -20, 40, 40), (100, 100, 1, 1), (-100, -200, 600, 600)]))
        == 3
    )
