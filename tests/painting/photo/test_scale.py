import gc
import weakref

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import photo

from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.photo.faces import Face
from deap_cgp_npr.painting.photo.scale import views_of

SIZE = 150


def views(faces=(), mask=None, focus=1):
    analysis = Analysis(photo(300, 200), SIZE, mask, faces)
    return views_of(analysis, focus, analysis.colors)


def in_the_whole(view, plane):
    """Return a view's plane at the whole's working size, and 0 outside it."""
    whole = Image.new("F", (SIZE, 100))
    left, top, right, bottom = np.rint(
        getattr(view.analysis, "shares", (0, 0, 1, 1)) * np.array(whole.size * 2)
    ).astype(int)
    part = Image.fromarray(plane.astype(np.float32)).resize(
        (right - left, bottom - top), Image.Resampling.BOX
    )
    whole.paste(part, (left, top))
    return np.asarray(whole)


@pytest.mark.parametrize("seed", range(6))
def test_each_place_is_painted_once_at_the_scale_of_the_field(seed):
    random = np.random.RandomState(seed)
    faces = [Face(*random.uniform((0, 0, 0.06, -0.5), (1, 1, 0.2, 0.5))) for _ in range(1 + seed % 3)]
    mask = Image.new("L", (30, 20))
    ImageDraw.Draw(mask).ellipse((5, 5, 20, 15), fill=255)
    found = views(faces, mask if seed % 2 else None)
    assert len(found) == 1 + len(faces) + seed % 2
    assert np.quantile(abs(sum(in_the_whole(each, each.share) for each in found) - 1), 0.98) < 0.15
    for each in found[1:]:
        is_own = in_the_whole(each, each.share) > 0.99
        own = in_the_whole(each, each.scale / each.analysis.zoom)
        assert own[is_own] == pytest.approx(found[0].scale[is_own], rel=0.12)


def test_a_smaller_face_gets_smaller_marks_which_grow_back_smoothly():
    small, large = (views([Face(0.5, 0.5, width)])[0].scale[50] for width in (0.1, 0.2))
    assert small[75] < large[75] < 0.7 < 0.9 < small[0]
    assert np.abs(np.diff(np.log(small))).max() < 0.2


def test_a_closeup_shows_its_part_of_the_photo_with_its_face_in_place():
    whole, close = views([Face(0.3, 0.6, 0.1)])
    assert np.abs(close.analysis.cropped(whole.colors) - close.colors).mean() < 0.02
    assert close.analysis.faces[0] == pytest.approx((0.5, 0.5, 0.1 * close.analysis.zoom, 0), abs=0.03)


def test_with_no_subject_or_no_focus_there_is_only_the_whole():
    assert len(views()) == len(views([Face(0.5, 0.5, 0.5)])) == 1
    (whole,) = views([Face(0.5, 0.5, 0.1)], focus=0)
    assert (whole.scale == 1).all()


def test_closeups_do_not_keep_their_photo_alive():
    gc.disable()
    try:
        whole = weakref.ref(views([Face(0.5, 0.5, 0.1)])[0].analysis)
        assert whole() is None
    finally:
        gc.enable()
