"""From a style back to a genome, its variations, and a search that stays near it."""

import dataclasses
import itertools
import json
import math

import numpy as np
import pytest
from support import individual_class, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.planning.vocabulary import from_formulas
from deap_cgp_npr.painting.search.encoding import can_be_bred
from deap_cgp_npr.painting.styles.catalog import style_names
from deap_cgp_npr.runs.breeding import variations
from deap_cgp_npr.runs.painting_job import PaintingJob
from deap_cgp_npr.runs.state import RunState
from deap_cgp_npr.web import media
from deap_cgp_npr.web.sliders import SLIDERS

CUP = photo(150, 100)


def small(name):
    return cgp.Style.bundled(name).changed(size=96, strokes=900)


@pytest.mark.parametrize("name", style_names())
def test_a_painter_can_start_from_any_bundled_style(name):
    style = cgp.Style.bundled(name).changed(size=24, strokes=30)
    painter = cgp.Painter(CUP, start=style)
    assert painter.style(painter.initGenome(individual_class(painter.weights))) == style


def test_a_style_that_no_genome_can_hold_is_refused():
    style = small("oil")
    edited = dataclasses.replace(style, program=from_formulas(["turn = sin(mul(3, height))"], style.language))
    assert not can_be_bred(edited)
    with pytest.raises(cgp.InputError, match="by hand"):
        cgp.Painter(CUP, start=edited)


def test_nine_variations_differ_from_each_other_and_repeat_for_a_seed():
    job = PaintingJob(media.varying(small("swirls")), {"photo": CUP})
    parent = job.individual(0)
    found = variations(job, parent, 1)
    gaps = [math.dist(a.measures, b.measures) for a, b in itertools.combinations([parent, *found], 2)]
    assert (len(found), min(gaps) > 0.4) == (9, True)
    assert variations(job, parent, 1) == found != variations(job, parent, 2)


def test_refining_improves_the_likeness_and_stays_nearer_than_a_free_search():
    style = small("swirls")

    def best(options):
        job = PaintingJob(options, {"photo": CUP})
        run_state = RunState(job, job.search(generations=25))
        while not run_state.finished:
            run_state.step()
        return job.problem.style(run_state.best())

    job = PaintingJob(media.refining(style), {"photo": CUP})
    refined, free = best(media.refining(style)), best(media.exploring(style))
    start, near, far = job.problem.map(job.problem, genomes_of(job, style, refined, free))
    lum = job.objectives.index("lum")
    assert near[lum] < start[lum]
    assert math.isinf(far[lum])


def genomes_of(job, *styles):
    painters = (cgp.Painter(job.problem.analysis, start=each) for each in styles)
    return [each.initGenome(individual_class(each.weights)) for each in painters]


@pytest.mark.parametrize("name", ["swirls", "watercolor", "pencil", "thesis"])
def test_each_slider_that_is_offered_changes_the_picture_both_ways(name):
    style = small(name)
    plain = np.asarray(style.paint(CUP, 200), float)
    for (title, slider), amount in itertools.product(SLIDERS.items(), (-1, 1)):
        if slider.suits(style):
            moved = slider.move(style, amount)
            assert np.abs(moved.paint(CUP, 200) - plain).mean() > 0.3, (title, amount)
            assert can_be_bred(moved)


def test_no_vividness_leaves_no_colour_even_where_the_canvas_shows():
    pixels = np.asarray(small("oil").changed(vividness=0, strokes=20).paint(CUP), int)
    assert np.ptp(pixels, axis=2).max() < 10


def test_a_version_2_style_opens_as_it_was(tmp_path):
    stored = json.loads((style := small("oil")).to_json())
    del stored["settings"]["vividness"]
    (tmp_path / "old.json").write_text(json.dumps(stored | {"version": 2}))
    assert cgp.Style.load(tmp_path / "old.json") == style


@pytest.mark.parametrize("name", ["swirls", "watercolor", "pencil"])
def test_no_slider_takes_a_setting_to_nothing_or_doubles_the_manner(name):
    style = small(name)
    for slider, amount in itertools.product(SLIDERS.values(), (-1, 1)):
        moved = slider.move(style, amount).settings
        assert 0.25 < moved.manner / style.settings.manner < 2
        assert 0 < moved.vividness < 2
        assert (moved.relief > 0, moved.streaks > 0) == (
            style.settings.relief > 0,
            style.settings.streaks > 0,
        )
