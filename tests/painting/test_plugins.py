"""A new placement, paint or output is one file, and nothing else needs to know of it."""

import json
import shutil

import numpy as np
from PIL import Image
from support import ROOT, photo, python

import deap_cgp_npr as cgp

PLACEMENT = """
import numpy as np
from ..placement import Arrangement, Placement
from ..sites import BODY, Group, brushed_sites

class Diagonal(Placement):
    def arrange(self, views, settings, random):
        analysis = views[0].analysis
        points = np.linspace(0.1, 0.9, settings.strokes) * complex(analysis.width, analysis.height)
        return Arrangement([Group(BODY, brushed_sites(views[0], settings, points, 0.2, random), views[0])])

PLACEMENT = Diagonal()
"""
PAINT = """
from ....language.painting import unit
from ..paint import Paint

class Red(Paint):
    def blend(self, old, new, cover, dab):
        return [old[0], *(each * (1 - unit(cover)) for each in old[1:])]

PAINT = Red()
"""
OUTPUT = """
from ..stroke import for_all_layers

@for_all_layers
def stretch(stroke, amount):
    stroke.length *= 1 + amount
"""
USE = """
import json, deap_cgp_npr as cgp
from support import command, photo

painter = cgp.Painter(photo(), "oil", 60, 7, placement="diagonal", paint="red", canvas="white")
genome, MORE = painter.initGenome(cgp.Genome), ("--stroke-list", "--animate")
for amount in (0, 1):
    genome[painter.grid.first_offset + 2 * painter.grid.output_names.index("stretch")] = amount
    painter.style(genome).save(f"{amount}.json")
    command("apply", f"{amount}.json", "photo.png", "-o", f"{amount}.png", "--output-size", 60, *MORE)
command("apply", "1.json", "photo.png", "-o", "1.svg", "--pen")
from deap_cgp_npr.painting.output import vectors; vectors._MATCHED_SIZE = 60
command("apply", "1.json", "photo.png", "-o", "filled.svg")
print(command("paint", "--help").stdout)
"""


def test_one_file_each_adds_a_placement_a_paint_and_an_output(tmp_path):
    for folder in ("deap_cgp_npr", "brushes"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    files = {
        "layout/placements/diagonal": PLACEMENT,
        "marks/paints/red": PAINT,
        "planning/outputs/stretch": OUTPUT,
    }
    for name, source in files.items():
        (tmp_path / f"deap_cgp_npr/painting/{name}.py").write_text(source)
    Image.fromarray(photo()).save(tmp_path / "photo.png")
    assert "diagonal" in python("-c", USE, cwd=tmp_path).stdout

    plain, stretched = (json.loads((tmp_path / f"{each}.strokes.json").read_text()) for each in "01")
    np.testing.assert_allclose(
        [(each["x"], each["y"]) for each in plain], np.c_[(np.linspace(0.1, 0.9, 7),) * 2], atol=1e-4
    )
    np.testing.assert_allclose(
        [b["length"] / a["length"] for a, b in zip(plain, stretched, strict=True)], 2, 1e-3
    )
    picture = cgp.read_image(tmp_path / "1.png")
    assert picture[:, :, 0].min() == picture[0, -1].min() == 255
    assert picture[22, 30, 1] < 128
    with Image.open(tmp_path / "1.strokes.gif") as film:
        first = np.asarray(film.convert("RGB"))
        film.seek(film.n_frames - 1)
        assert first.min() > 250
        assert np.abs(np.asarray(film.convert("RGB"), int) - picture).mean() < 2
    assert (tmp_path / "filled.svg").read_text().count('<path fill="#ff') == 7
    assert "<path" in (tmp_path / "1.svg").read_text()
