import codecs
import hashlib
import json
import random
import shutil

import numpy as np
import pytest
from support import ROOT, genomes, photo

import deap_cgp_npr as cgp


@pytest.fixture
def saved(tmp_path):
    painter = cgp.Painter(photo(), size=40, strokes=60, brushes=["dab"])
    painter.style(painter.initGenome(cgp.Genome)).save(tmp_path / "style.json")
    return tmp_path / "style.json"


@pytest.mark.parametrize("preset", ["thesis", "oil"])
def test_a_style_file_alone_repeats_the_painting(tmp_path, preset):
    (tmp_path / "own").mkdir()
    shutil.copy(ROOT / "brushes/fan.png", tmp_path / "own/кисть.png")
    painter = cgp.Painter(photo(), preset, np.int64(50), 80, seed=7, brushes=tmp_path / "own")
    shutil.rmtree(tmp_path / "own")
    for genome in genomes(painter.grid, 3):
        painter.style(genome).save(tmp_path / "style.json")
        style = cgp.Style.load(tmp_path / "style.json")
        assert style.formulas == str(genome).splitlines()
        assert style.paint(photo()) == painter.render(genome)
        assert style.paint(photo(), 130) == painter.render(genome, 130)


@pytest.mark.parametrize(
    "stored", sorted((ROOT / "tests/painting/version1").glob("*.json")), ids=lambda p: p.stem
)
def test_version_1_styles_paint_and_score_exactly_as_they_did(stored):
    style, expected = (
        cgp.Style.load(stored),
        json.loads(stored.with_name("measures.txt").read_text())[stored.stem],
    )
    np.testing.assert_array_equal(
        style.paint(cgp.sample_photo(), 200), cgp.read_image(stored.with_suffix(".png"))
    )
    scored = style.paint(cgp.sample_photo())
    assert hashlib.sha256(scored.tobytes()).hexdigest() == expected["sha256"]
    assert cgp.measure(scored, cgp.sample_photo()) == expected["measures"]


def test_a_style_edited_by_hand_is_read_as_meant(saved):
    clean, document = cgp.Style.load(saved), json.loads(saved.read_text())
    settings = document["settings"]
    settings |= {"placement": " passes ", "paint": "BLEND", "strokes": 60.0, "size": "40", "canvas": "Wash"}
    settings["PASSES"], settings[" relief "] = settings.pop("passes"), settings.pop("relief")
    saved.write_text(
        json.dumps(document | {"seed": 0.0, "version": float(document["version"]), "brushes": ["Dab "]})
    )
    assert cgp.Style.load(saved) == clean
    saved.write_text(json.dumps(document | {"Seed": 4}))
    with pytest.raises(cgp.InputError, match="'seed' is given twice"):
        cgp.Style.load(saved)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_windows_editors_file_reads_the_same(saved, encoding):
    clean = cgp.Style.load(saved)
    saved.write_bytes(codecs.encode(saved.read_text().replace("\n", "\r\n"), encoding))
    assert cgp.Style.load(saved) == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "upgrade"),
        ({"format": "other"}, "not a style file"),
        ({"formulas": ["red = x"], "version": 1}, "no formula for scale"),
        ({"formulas": ["swril = 0.5"]}, "swril is not an output"),
        ({"colors": {"samples": ["red"]}}, "two colours each"),
        ({"brushes": ["../deap_cgp_npr/imaging/coffee"]}, "choose from"),
        ({"brushes": [{"name": "a", "png": "AAAA"}]}, "not a picture"),
        ({"settings": {}}, "is missing"),
    ],
)
def test_damage_is_named(saved, change, message):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    with pytest.raises(cgp.InputError, match=message):
        cgp.Style.load(saved)


def test_any_wrong_value_paints_or_is_refused(saved):
    text, outcomes = saved.read_text(), set()
    odd = [
        None,
        True,
        -1,
        0,
        1e-9,
        1,
        2,
        10**40,
        float("nan"),
        float("inf"),
        "",
        "x",
        [],
        [[]],
        [1, 2, 3],
        {},
    ]
    for _ in range(400):
        document = json.loads(text)
        holder = random.choice(
            [document, document["settings"], document["settings"], document["settings"]["passes"][0]]
        )
        holder[random.choice(list(holder) if isinstance(holder, dict) else range(3))] = random.choice(odd)
        saved.write_text(json.dumps(document))
        try:
            outcomes.add(cgp.Style.load(saved).paint(photo(), 30).width)
        except cgp.InputError:
            outcomes.add("refused")
    assert outcomes == {30, "refused"}


def test_a_missing_style_is_named_and_a_file_needs_no_suffix(saved, tmp_path):
    assert cgp.Style.load(shutil.copy(saved, tmp_path / "mine")) == cgp.Style.load(saved)
    with pytest.raises(cgp.InputError, match=r"there is no style swrils.*swirls"):
        cgp.Style.load("swrils")


def test_a_version_1_step_may_have_a_name_that_has_since_been_taken(tmp_path):
    stored = ROOT / "tests/painting/version1/wild-oil.json"
    (tmp_path / "named.json").write_text(stored.read_text().replace("t1", "calm").replace("t2", "swirl"))
    assert cgp.Style.load(tmp_path / "named.json").program == cgp.Style.load(stored).program
