import numpy as np
import pytest
from naive_painter import NaivePainter, bakurov
from support import genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.language.painting import OUTPUTS, TERMINALS


def wired(painter, **outputs):
    """Return a genome whose outputs are the named terminals, and otherwise `opacity`."""
    genome = cgp.initGenome(cgp.Genome, painter.grid)
    genome[-6:] = [TERMINALS.index(outputs.get(name, "opacity")) for name in OUTPUTS]
    return genome


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "thesis", "strokes": 40},
        {"preset": "thesis", "strokes": 40, "placement": "skip", "canvas": "photo"},
        {"preset": "thesis", "strokes": 90, "placement": "scan", "canvas": (10, 200, 30)},
        {"preset": "thesis", "coverage": 0.6, "paint": "blend"},
        {"preset": "thesis", "strokes": 5000, "stroke_length": 1.5, "read_photo": "center"},
        {"preset": "oil", "strokes": 150, "stroke_length": 0.9},
        {"preset": "watercolor", "strokes": 100, "paint": "glaze", "tone": 0.1, "tint": 0.1, "width": 1},
        {
            "preset": "pencil",
            "strokes": 100,
            "stroke_length": 0.9,
            "placement": "passes",
            "read_photo": "pixel",
        },
        {"preset": "pointillist", "strokes": 100, "stroke_length": 0.3, "pigments": 0},
    ],
)
def test_random_genomes_paint_as_the_naive_painter_does(options):
    painter = cgp.Painter(
        photo(), size=70, finish=0, backend="cpu", **options | {"preset": bakurov(options["preset"])}
    )
    reference, wrong = NaivePainter(painter), []
    for genome in genomes(painter.grid, 25):
        wrong.append((np.abs(np.asarray(painter.render(genome), int) - reference.paint(genome)) > 1).mean())
    # The two round differently, which can move a stroke's edge or set off a chaotic program.
    assert np.quantile(wrong, 0.85) < 0.002
    assert max(wrong) < 0.01


@pytest.mark.parametrize("channel", ["red", "green", "blue"])
def test_a_program_that_reads_one_channel_of_the_canvas_sees_earlier_strokes(channel):
    painter = cgp.Painter(photo(), "thesis", 70, 60, canvas="photo", backend="cpu")
    genome = wired(painter, red=f"canvas_{channel}", green="x", blue="y")
    assert (
        np.abs(np.asarray(painter.render(genome), int) - NaivePainter(painter).paint(genome)) > 1
    ).mean() < 0.002


@pytest.mark.parametrize("preset", ["thesis", bakurov("oil")])
def test_a_large_render_is_the_scored_picture_only_sharper(preset):
    painter = cgp.Painter(cgp.sample_photo(), preset)
    genome = wired(painter, scale="y", rotation="sd5", brush="x", red="photo_red", green="mean9", blue="x")
    scored = painter.render(genome)
    large = painter.render(genome, 4 * scored.width)
    assert np.abs(np.asarray(large.reduce(4), int) - scored).mean() < 6


def test_oil_leaves_no_bare_canvas_even_with_the_smallest_strokes():
    painter = cgp.Painter(np.zeros((40, 60, 3), np.uint8), bakurov("oil"))
    genome = wired(painter, scale="photo_red", red="photo_red", green="photo_red", blue="photo_red")
    assert np.asarray(painter.render(genome)).max() < 90
