"""Living beside the user's own OpenCV: its module, its threads and its forks."""

import sys
from types import SimpleNamespace

import cv2
import pytest
from PIL import Image
from support import astronaut, command, python, refusal

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.photo import detection


@pytest.fixture
def _with_no_cascades_loaded():
    detection._cascade.cache_clear()
    yield
    detection._cascade.cache_clear()


def test_opencv_is_imported_only_to_find_faces():
    text = """
import contextlib, sys
import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import main
for arguments in ([], ["paint"], ["apply"]):
    with contextlib.suppress(SystemExit):
        main([*arguments, "--help"])
cgp.Painter(cgp.sample_photo(), "thesis", 32)
cgp.Style.load("oil").changed(size=32).easel(cgp.sample_photo(), faces="10,10,90,90")
print("cv2" in sys.modules)
"""
    assert python("-c", text).stdout.split()[-1] == "False"


@pytest.mark.usefixtures("_with_no_cascades_loaded")
@pytest.mark.parametrize("loss", ["module", "class", "files"])
def test_another_opencv_is_one_line_with_a_way_out(loss, monkeypatch, tmp_path):
    if loss == "module":
        monkeypatch.setitem(sys.modules, "cv2", None)
    elif loss == "class":
        monkeypatch.delattr(cv2, "CascadeClassifier")
    else:
        monkeypatch.setattr(cv2.data, "haarcascades", str(tmp_path))
    arguments = "apply", "oil", cgp.sample_photo(), "-o", tmp_path, "--output-size", 40, "--set", "size=32"
    assert "--force-reinstall" in refusal(*arguments)
    assert "Painted" in command(*arguments, "--faces", "none").stdout


@pytest.mark.usefixtures("_with_no_cascades_loaded")
@pytest.mark.parametrize(("ours", "used"), [(1, 1), (2, 1), (3, 3), (8, 3)])
def test_opencv_keeps_within_our_threads_and_gets_its_own_back(ours, used, monkeypatch):
    counts, before = set(), cv2.getNumThreads()
    counting = SimpleNamespace(detectMultiScale=lambda *_: counts.add(cv2.getNumThreads()) or ())
    monkeypatch.setattr(cv2, "CascadeClassifier", lambda _: counting)
    cgp.set_threads(ours)
    cv2.setNumThreads(3)
    try:
        detection.find_faces(Image.fromarray(astronaut()))
        assert (counts, cv2.getNumThreads()) == ({used}, 3)
    finally:
        cv2.setNumThreads(before)


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_child_that_is_forked_after_opencvs_threads_ran_finds_the_same_faces():
    text = """
import multiprocessing, cv2
from PIL import Image
from support import astronaut
import deap_cgp_npr as cgp
from deap_cgp_npr.painting.photo.detection import find_faces
def find(threads):
    cgp.set_threads(threads)
    return find_faces(Image.fromarray(astronaut()))
cv2.setNumThreads(4)
faces = find(4)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(len(faces), pool.map_async(find, [4, 1, 2, 4]).get(60) == [faces] * 4)
"""
    assert python("-c", text).stdout == "1 True\n"
