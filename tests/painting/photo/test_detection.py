"""The faces' places here are model-labelled."""

import math

import numpy as np
import pytest
from PIL import Image
from skimage import data
from support import photo

from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.detection import find_faces
from deap_cgp_npr.painting.photo.heads import complexion, heads

MIDDLE, WIDTH = 225 + 117j, 96


def astronaut():
    return Image.fromarray(data.astronaut())


def places(picture):
    return [
        (complex(x * picture.width, y * picture.height), width * max(picture.size))
        for x, y, width, _ in find_faces(picture)
    ]


def on_a_wall(picture, side):
    wall = Image.new("RGB", (side, side), "slategrey")
    wall.paste(picture)
    return wall


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: picture,
        lambda picture: picture.convert("L").convert("RGB"),
        lambda picture: picture.point(lambda level: 110 * (level / 255) ** 1.7),
        lambda picture: on_a_wall(picture, 1900),
    ],
    ids=["plain", "grey", "dark", "small"],
)
def test_the_one_face_is_found(change):
    ((middle, width),) = places(change(astronaut()))
    assert abs(middle - MIDDLE) < 12
    assert width == pytest.approx(WIDTH, rel=0.2)


@pytest.mark.parametrize("degrees", [-25, 25])
def test_a_tilted_face_is_found_with_its_tilt(degrees):
    (upright,) = find_faces(astronaut())
    (face,) = find_faces(astronaut().rotate(-degrees, Image.Resampling.BICUBIC, center=(225, 117)))
    assert math.degrees(face.tilt - upright.tilt) == pytest.approx(degrees, abs=9)


@pytest.mark.parametrize(
    "picture", [data.chelsea(), data.coffee(), data.rocket(), photo(1, 1), photo(900, 2)]
)
def test_fur_and_crockery_are_neither_faces_nor_skin(picture):
    analysis = Analysis(picture, 96)
    assert analysis.faces == ()
    assert not analysis.skin.any()


@pytest.mark.parametrize(
    ("name", "middles"),
    [
        ("photos/child.jpg", [535 + 235j]),
        ("photos/red-hat.jpg", [255 + 385j]),
        (
            "people/family.jpg",
            [111 + 211j, 212 + 109j, 174 + 134j, 194 + 232j, 311 + 104j, 412 + 105j, 329 + 255j],
        ),
        ("photos/lighthouse.jpg", []),
        ("photos/street.jpg", []),
    ],
)
def test_everyone_in_a_snapshot_is_found_and_no_one_else(shared, name, middles):
    found = places(Image.open(shared / name))
    assert len(found) == len(middles)
    assert all(any(abs(each - middle) < 0.4 * width for middle, width in found) for each in middles)


def test_a_head_is_round_and_of_a_known_complexion():
    y, x = np.indices((200, 400))
    pixels = np.full((200, 400, 3), (60, 80, 90), np.uint8)
    pixels[(np.hypot(x - 80, y - 100) < 22) | (abs(x - 200) < 15)] = 190, 130, 105
    pixels[np.hypot(x - 320, y - 100) < 22] = 190, 190, 60
    picture = Image.fromarray(pixels)
    (head,) = heads(picture, [complexion(picture, 80 + 100j, 40)], 44)
    assert abs(head - (80 + 100j)) < 4


def test_with_no_face_the_features_are_what_stands_out_on_the_subject():
    features = Analysis(data.chelsea(), 451).features
    assert features[112, 170] > 0.8
    assert features.mean() < 0.1


def test_skin_and_features_lie_on_the_face():
    analysis = Analysis(data.astronaut(), 512)
    cheek, eye, mouth, suit, wall = (128, 200), (101, 204), (146, 210), (350, 150), (100, 330)
    assert min(analysis.skin[each] for each in (cheek, eye, mouth)) > 0.9
    assert analysis.skin[suit] == analysis.skin[wall] == 0
    assert min(analysis.features[eye], analysis.features[mouth]) > 0.5 > analysis.features[122, 250]
