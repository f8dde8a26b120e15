"""Each of a manner's outputs does what the manual says, and the search makes use of them."""

import copy
import dataclasses
import functools

import numpy as np
import pytest
from deap import base
from naive_painter import paint_marks
from PIL import Image, ImageDraw
from skimage import data
from support import genomes, individual_class, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.layout.layers import STROKE_TERMINALS
from deap_cgp_npr.painting.layout.sites import LAYERS
from deap_cgp_npr.painting.marks.shape import Mark
from deap_cgp_npr.painting.output.replay import stroke_list
from deap_cgp_npr.painting.planning.vocabulary import MANNER_OUTPUTS, from_formulas


@functools.cache
def easel(faces="auto"):
    return cgp.Painter(cgp.sample_photo(), size=200, finish=0, faces=faces)._easel


def program(outputs):
    return from_formulas([f"{name} = {text}" for name, text in outputs.items()], easel().language)


def marks(layer, **outputs):
    plan = easel().plan(program(outputs))[1]
    table = plan.table[:, : plan.count]
    return table[:, table[Mark.LAYER] == LAYERS.index(layer)]


def strokes(**outputs):
    return stroke_list(easel(), program(outputs))


@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("laid", lambda table: table.shape[1]),
        ("length", lambda table: (table[Mark.LENGTH] / table[Mark.SPAN]).mean()),
        ("width", lambda table: (table[Mark.LENGTH] / table[Mark.SPAN] * table[Mark.WIDTH]).mean()),
        ("brush", lambda table: table[Mark.BRUSH].mean()),
        ("opacity", lambda table: table[Mark.LOAD].mean()),
        ("light", lambda table: table[Mark.SHIFT + 1].mean() + 1),
        ("tone", lambda table: (table[Mark.SHIFT + 1] + table[Mark.TONE + 1]).std()),
    ],
)
def test_a_layers_output_changes_that_layer_alone(layer, name, measure):
    usual = {"touch_laid": 0.2, "line_laid": 0.5}
    less, more = (usual | {f"{layer}_{name}": value} for value in (-0.8, 0.8))
    assert measure(marks(layer, **more)) > 1.02 * measure(marks(layer, **less))
    for other in set(LAYERS) - {layer}:
        np.testing.assert_array_equal(marks(other, **more), marks(other, **less))


@pytest.mark.parametrize("output", MANNER_OUTPUTS)
def test_every_output_shows(output):
    usual = {"touch_laid": 0.1, "line_laid": 0.5, "slant": 0.3}
    less, more = (render(easel(), program(usual | {output: value})) for value in (-0.7, 0.9))
    assert np.abs(np.asarray(less, int) - more).max() > 5


@pytest.mark.parametrize("terminal", STROKE_TERMINALS)
def test_every_terminal_tells_strokes_apart(terminal):
    (row,) = np.flatnonzero(np.array(easel().language.inputs) == terminal)
    values = easel("200,60,120,120" if terminal == "face" else "auto").tables.values[row]
    assert -1 <= values.min() < -0.2 < 0.2 < values.max() <= 1


def test_a_formula_decides_stroke_by_stroke():
    above, below = (marks("touch", touch_laid=text)[Mark.Y] for text in ("height", "neg(height)"))
    assert above.max() < 0.6
    assert below.min() > 0.4


def test_the_range_reaches_from_slabs_to_dots_lines_and_hatching():
    assert len(strokes(body_laid=-1, detail_laid=-1)) < 1000
    dots = marks("touch", touch_laid=1, touch_length=-1, touch_width=-0.5)
    assert dots.shape[1] > 20_000
    assert dots[Mark.LENGTH].max() < 0.012
    assert (
        max(each["length"] for each in strokes(touch_laid=0.2, touch_length=1, swirl=1) if "path" in each)
        > 0.2
    )

    def agreement(times, **outputs):
        table = marks("touch", touch_laid=0.5, touch_length=-0.3, **outputs)
        return abs(((table[Mark.COS] + 1j * table[Mark.SIN]) ** times).mean())

    assert agreement(2, slant=1, angle=0.3) > 0.5 > agreement(2)
    assert agreement(2, slant=1, angle=0.3, cross=1) < 0.7 * agreement(2, slant=1, angle=0.3)
    assert marks("line", line_laid=1)[Mark.SHIFT + 1].max() <= 0


def test_no_manner_leaves_the_canvas_bare():
    painter = cgp.Painter(np.zeros((100, 150, 3), np.uint8), canvas="white", size=150)
    style = painter.style(painter.initGenome(cgp.Genome))
    least = [f"{name} = -1" for name in MANNER_OUTPUTS if name.endswith("laid")]
    bare = dataclasses.replace(style, program=from_formulas(least, style.language))
    assert (np.asarray(bare.paint(np.zeros((100, 150, 3), np.uint8))) < 128).mean() > 0.97


def test_the_first_genome_and_a_manner_of_0_paint_plainly():
    painter = cgp.Painter(photo(), size=60, strokes=200)
    plain = painter.initGenome(cgp.Genome)
    assert painter.style(plain).formulas == []
    (wild,) = genomes(painter.grid, 1)
    assert painter.render(wild) != painter.render(plain)
    assert painter.style(wild).changed(manner=0).paint(photo()) == painter.render(plain)


def test_random_manners_paint_as_their_marks_say():
    painter = cgp.Painter(photo(), size=90, strokes=120, touches=2, lines=1, finish=0, backend="cpu")
    for genome in genomes(painter.grid, 10):
        assert (
            np.abs(np.asarray(painter.render(genome), int) - paint_marks(painter, genome)) > 1
        ).mean() < 0.004


def test_a_large_render_of_a_manner_is_the_scored_picture_only_sharper():
    painter = cgp.Painter(cgp.sample_photo())
    for genome in genomes(painter.grid, 3):
        scored = painter.render(genome)
        assert np.abs(np.asarray(painter.render(genome, 4 * scored.width).reduce(4), int) - scored).mean() < 8


@pytest.mark.parametrize("placement", ["next", "skip", "scan"])
def test_a_manner_works_under_bakurovs_placements(placement):
    painter = cgp.Painter(photo(), size=60, placement=placement, stroke_length=0.2)
    pictures = [painter.render(each) for each in genomes(painter.grid, 3)]
    assert pictures[0] != pictures[1]
    assert all(cgp.measure(each, photo())["color"] < 0.2 for each in pictures)


def test_the_finish_sharpens_a_face_and_nothing_else():
    portrait, errors = data.astronaut(), []
    for finish in (0, 0.15):
        painter = cgp.Painter(portrait, finish=finish)
        loose = from_formulas(["detail_laid = -1", "detail_length = 1"], painter.language)
        errors.append(np.square(np.asarray(render(painter._easel, loose, 512), int) - portrait))
    assert errors[1][92:112, 190:260].mean() < 0.9 * errors[0][92:112, 190:260].mean()
    assert errors[1][300:].mean() == pytest.approx(errors[0][300:].mean(), rel=0.01)


def test_a_layout_is_shared_until_a_setting_moves_its_sites():
    style = cgp.Style.load("oil").changed(size=40, strokes=50)
    first = style.easel(photo())
    assert style.changed(relief=0.9, grain=1).easel(first.analysis).layout is first.layout
    for change in ({"strokes": 60}, {"seed": 5}, {"palette": "red,tan"}):
        assert style.changed(**change).easel(first.analysis).layout is not first.layout


def hatched(slope):
    image = Image.new("RGB", (240, 160), "tan")
    for x in range(-160, 400, 7):
        ImageDraw.Draw(image).line([(x, 0), (x + slope * 160, 160)], "sienna", 2)
    return image


def learnt_slant(slope):
    painter = cgp.Painter(cgp.sample_photo(), size=300, strokes=1500, like=hatched(slope), keep_colors=True)
    toolbox, kind = base.Toolbox(), individual_class(painter.weights)
    toolbox.evaluate, toolbox.map, toolbox.mutate = painter, painter.map, painter.mutate
    toolbox.mate, toolbox.select = painter.mate, cgp.selSumOfRanks
    starts = [painter.initGenome(kind, 0.5) for _ in range(40)]
    (best, *_), _ = cgp.eaOnePlusLambda(starts, toolbox, 12, 70, verbose=False, mu=8, cxpb=1)
    assert best.fitness.values[0] < 0.85 * painter(painter.initGenome(kind))[0]
    grey = np.asarray(painter.style(best).paint(data.chelsea(), 600).convert("L"), float)
    falling, rising = (
        np.abs(grey[1:, 1:] - grey[:-1, :-1]).mean(),
        np.abs(grey[1:, :-1] - grey[:-1, 1:]).mean(),
    )
    return rising / falling


def test_a_search_learns_a_paintings_slant_and_the_style_takes_it_to_another_photo():
    assert learnt_slant(1) > 1.5 * learnt_slant(-1)


def test_mutation_keeps_a_manners_numbers_short_and_in_range():
    painter = cgp.Painter(photo(), size=20, strokes=10)
    genome = painter.initGenome(cgp.Genome, 2)
    for _ in range(200):
        before = copy.deepcopy(genome)
        constants = painter.mutate(genome, strength=5)[0].genes[painter.grid.first_offset :]
        assert genome != before
        assert (constants == constants.clip(-1, 1).round(3)).all()
