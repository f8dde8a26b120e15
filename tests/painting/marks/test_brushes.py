import runpy

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from support import ROOT

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.marks.brushes import load_brushes


def stroke():
    opacity = Image.new("L", (200, 100))
    ImageDraw.Draw(opacity).ellipse((20, 30, 179, 69), fill=255)
    return opacity


def test_the_bundled_brushes_are_what_the_script_draws():
    script = runpy.run_path(str(ROOT / "examples/make_brushes.py"))
    assert len(script["BRUSHES"]) >= 12
    assert set(script["BRUSHES"]) == {path.stem for path in (ROOT / "brushes").glob("*.png")}
    for name in ("filbert", "wash"):
        with Image.open(ROOT / f"brushes/{name}.png") as stored:
            assert np.abs(np.asarray(script["draw"](name), int) - stored).max() <= 1


def test_a_brush_reads_the_same_however_it_was_saved(tmp_path):
    dark = ImageOps.invert(stroke())
    dark.save(tmp_path / "dark.png")
    dark.convert("RGB").save(tmp_path / "photo.JPG", quality=98)
    dark.point(lambda level: level * 0.9).save(tmp_path / "grey paper.png")
    dark.transpose(Image.Transpose.ROTATE_270).save(tmp_path / "upright.tif")
    Image.fromarray(np.asarray(dark, np.uint16) * 257).save(tmp_path / "deep.png")
    for color in (0, 255):
        Image.merge("LA", [Image.new("L", dark.size, color), stroke()]).save(tmp_path / f"clear{color}.png")
    for stray in ("notes.txt", "._dark.png", "Thumbs.db"):
        (tmp_path / stray).write_text("not a picture")
    brushes = load_brushes(tmp_path)
    assert len(brushes) == 7
    for brush in brushes:
        assert np.abs(np.asarray(brush.opacity, int) - stroke().crop((20, 30, 180, 70))).mean() < 1, (
            brush.name
        )


@pytest.mark.parametrize(
    ("image", "message"), [(Image.new("L", (9, 9), 255), "blank"), (stroke(), "light on dark")]
)
def test_a_brush_that_cannot_be_meant_is_refused(tmp_path, image, message):
    image.save(tmp_path / "brush.png")
    with pytest.raises(cgp.InputError, match=message):
        load_brushes(tmp_path)
