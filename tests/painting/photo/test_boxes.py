import copy
import json
import pickle

import numpy as np
import pytest
from PIL import Image
from support import astronaut, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.boxes import as_boxes, read_faces
from deap_cgp_npr.painting.photo.faces import Face

SMALL = {"size": 48, "strokes": 150}


def faces_in(pixels, faces):
    return read_faces(faces).faces_in(Image.fromarray(pixels))


@pytest.mark.parametrize(
    "faces",
    [
        "10,5,18,22;40,20,10,10",
        " 40, 20, 10, 10.0 ; 10,5,18,22; ",
        [(10, 5, 18, 22), [40, 20, 10, 10], (10, 5, 18, 22)],
        np.array([(10, 5, 18, 22), (40, 20, 10, 10)]),
    ],
)
def test_boxes_are_in_pixels_however_they_are_written(faces, searches):
    assert faces_in(photo(100, 50), faces) == (Face(0.19, 0.32, 0.2), Face(0.45, 0.5, 0.1))
    assert not searches


@pytest.mark.parametrize("faces", ["none", " None ", [], ["none"]])
def test_none_is_no_faces_and_no_search(faces, searches):
    assert (faces_in(astronaut(), faces), searches) == ((), [])


def test_a_box_adds_to_the_found_faces_or_replaces_the_one_that_it_overlaps():
    (found,) = faces_in(astronaut(), "auto")
    assert faces_in(astronaut(), "AUTO;176,160,32,32") == (found, Face(0.75, 0.6875, 0.125))
    assert faces_in(astronaut(), [(96, 32, 32, 64), "auto"]) == (Face(0.4375, 0.25, 0.1875),)


@pytest.mark.parametrize("face", [Face(0.3, 0.6, 0.2), Face(0.01, 0.99, 0.5), Face(0.5, 0.5, 0.001)])
def test_the_boxes_that_are_printed_read_back_even_at_the_edge(face):
    (again,) = faces_in(photo(200, 100), as_boxes([face], (200, 100)))
    assert again == pytest.approx(face, abs=0.006)


@pytest.mark.parametrize(
    ("faces", "message"),
    [
        ("", "not a box"),
        ("all", "'all', which is not a box"),
        ("1,2,3", "not a box"),
        ("1,2,3,4,5,6,7,8", "not a box"),
        ("1,2,3,4;;5,6,7,8", "not a box"),
        ("nan,2,3,4", "not a box"),
        ([(1, 2, float("inf"), 4)], "not a box"),
        ([(1, 2, 10**400, 4)], "not a box"),
        ([np.eye(4)], "not a box"),
        ((1, 2, 3, 4), "not a box"),
        (None, "type NoneType"),
        ("10,10,0,5", "empty"),
        ("10,10,5,-5", "empty"),
        ("0.1,0.1,0.3,0.3", "in pixels"),
        ("58,10,10,10", "outside the photo, which is 60 by 44"),
        ("10,-30,10,10", "outside"),
        ("-500,-500,1050,1050", "outside"),
        ("none;auto", "none alone"),
        ("1,2,3,4;none", "none alone"),
        ([{"x": 0.5, "y": 0.5, "width": 0, "tilt": 0}], "width is 0"),
        ([{"x": 0.5}], "y is None"),
    ],
)
def test_bad_faces_are_refused_in_one_line(faces, message):
    with pytest.raises(cgp.InputError, match=message) as refusal:
        cgp.Style.load("oil").paint(photo(), faces=faces)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["oil", "watercolor", "pencil"])
@pytest.mark.parametrize("box", [(30, 20, 1, 1), (-60, -60, 120, 120), (55, 39, 10, 10)])
def test_the_least_and_the_greatest_boxes_paint(name, box):
    picture = cgp.Style.load(name).changed(**SMALL).paint(photo(), faces=[box])
    assert np.asarray(picture).std() > 5


def test_faces_belong_to_the_photo_and_not_to_the_style():
    boxes = [(10, 5, 25, 30)]
    painter = cgp.Painter(photo(), faces=boxes, **SMALL)
    style = painter.style(genome := painter.initGenome(cgp.Genome))
    assert style.paint(photo(), faces=boxes) == painter.render(genome) != style.paint(photo())
    assert style.svg(photo(), 60, faces=boxes) != style.svg(photo(), 60)
    assert style.to_json() == cgp.Painter(photo(), **SMALL).style(genome).to_json()


def test_with_no_focus_faces_are_sought_only_for_new_colours(searches):
    style = cgp.Style.load("oil").changed(focus=0, **SMALL)
    assert cgp.Painter(astronaut(), "thesis", 48).analysis.faces == ()
    assert style.easel(Analysis(astronaut(), 48)).analysis.faces == ()
    assert style.paint(astronaut()) == style.paint(astronaut(), faces="none")
    assert not searches
    assert len(style.changed(palette="navy,ivory").easel(astronaut()).analysis.faces) == 1
    with pytest.raises(cgp.InputError, match="focus is 0"):
        cgp.Painter(photo(), "thesis", faces=[(1, 2, 30, 30)])


@pytest.mark.parametrize("options", [{}, {"focus": 0, "palette": "navy,ivory"}])
def test_a_painters_copies_have_its_faces_with_their_tilt_and_do_not_search(options, searches):
    painter = cgp.Painter(Image.fromarray(astronaut()).rotate(20), **SMALL, **options)
    ((*_, tilt),) = faces = painter.analysis.faces
    assert tilt < -0.1
    for other in (copy.deepcopy(painter), pickle.loads(pickle.dumps(painter))):
        assert other.analysis.faces == faces
    assert read_faces(json.loads(json.dumps(painter.description()["faces"]))).known == faces
    assert len(searches) == 1


def test_a_program_reads_where_the_faces_are():
    document = cgp.Style.load("oil").changed(size=64, relief=0, streaks=0, grain=0).document()
    formulas = [f"{name} = max(face, 0.0)" for name in ("red", "green", "blue")]
    style = cgp.Style.from_document(document | {"formulas": formulas}, "faces")
    shown = np.asarray(style.paint(astronaut()))
    assert shown[12:18, 26:31].mean() > 150 > 50 > shown[40:].mean()
    assert np.asarray(style.paint(astronaut(), faces="none"))[12:18, 26:31].mean() < 50
