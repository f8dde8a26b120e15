import pickle

import naive
import numpy as np
import pytest
from naive_painter import bakurov
from PIL import Image
from scipy import ndimage
from support import genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.language.painting import OUTPUTS, TERMINALS, WITH_FOCUS


def wired(painter, **outputs):
    """Return a genome whose outputs are the named terminals, and otherwise `opacity`."""
    genome = cgp.initGenome(cgp.Genome, painter.grid)
    genome[-6:] = [TERMINALS.index(outputs.get(name, "opacity")) for name in OUTPUTS]
    return genome


def test_the_language_has_31_terminals_22_functions_and_6_outputs():
    grid = cgp.Painter(photo(), "thesis", size=20).grid
    assert (grid.terminals, grid.pset.prims_count, grid.outputs, grid.nodes) == (31, 22, 6, 100)


def test_terminals_follow_their_definitions():
    pixels = photo(30, 20)
    planes = dict(
        zip(WITH_FOCUS, cgp.Painter(pixels, "thesis", size=30)._easel.terminals.values, strict=True)
    )
    luminance = pixels @ [0.299, 0.587, 0.114] / 255
    for name, statistic in {"mean": np.mean, "sd": np.std, "min": np.min, "max": np.max}.items():
        for size in (5, 7, 9, 11, 13):
            np.testing.assert_allclose(
                planes[f"{name}{size}"], ndimage.generic_filter(luminance, statistic, size), atol=1e-6
            )
    np.testing.assert_allclose(planes["photo_green"], pixels[:, :, 1] / 255, atol=1e-6)
    np.testing.assert_allclose(planes["luminance"], luminance.mean(), atol=1e-6)
    assert all(plane.min() >= 0 and plane.max() <= 1 for plane in planes.values())


def test_a_presets_own_coverage_is_accepted():
    assert cgp.Painter(photo(), size=20, coverage=1).description()["strokes"] == 5400


@pytest.mark.parametrize("preset", ["thesis", bakurov("oil")])
def test_fitness_is_the_measures_of_the_rendered_picture(preset):
    pixels, target = photo(120, 80), photo(30, 30)[:, :, ::-1]
    painter = cgp.Painter(
        pixels,
        preset,
        120,
        100,
        color_target=target,
        focus=0,
        targets={"sd": 1.5},
        weights={"color": 3, "brushwork": 0},
        tolerances={"mean": 0, "sd": 0, "dfn": 0},
        objectives={"redness": lambda picture: -picture[:, :, 0].mean()},
    )
    assert painter.objectives == ("mean", "sd", "dfn", "chistq", "lum", "color", "redness")
    assert painter.weights[-2:] == (-3, -1)
    for genome in genomes(painter.grid, 5):
        picture = np.asarray(painter.render(genome))
        expected = naive.measures(picture, pixels, target)
        expected |= {"mean": abs(expected["mean"] - 3.1), "sd": abs(expected["sd"] - 1.5)}
        expected |= {"dfn": cgp.measure(picture)["dfn"], "redness": -picture[:, :, 0].mean()}
        assert painter(genome) == pytest.approx(tuple(expected.values()), abs=0.002)


def test_a_weight_of_zero_drops_its_objective():
    painter = cgp.Painter(photo(), "thesis", 30, weights={"lum": 0})
    assert painter.objectives == ("mean", "sd", "dfn", "chistq")
    assert len(painter(wired(painter))) == len(painter.weights) == 4


@pytest.mark.parametrize("placement", ["next", "skip", "scan"])
@pytest.mark.parametrize("coverage", [0.3, 1])
def test_painting_stops_at_the_coverage(placement, coverage):
    options = {"placement": placement, "coverage": coverage, "canvas": "black", "brushes": ["dab"]}
    painter = cgp.Painter(photo(), "thesis", 100, stroke_length=0.1, **options)
    assert coverage <= np.asarray(painter.render(wired(painter))).any(axis=2).mean() < coverage + 0.02


@pytest.mark.parametrize("preset", ["thesis", "oil"])
def test_threads_batches_and_pickling_change_no_bit(preset):
    cgp.set_threads(1)
    painter = cgp.Painter(cgp.sample_photo(), preset, 150, 300, seed=3)
    batch = genomes(painter.grid, 12)
    alone, picture = list(map(painter, batch)), painter.render(batch[0], 1100)
    cgp.set_threads(2)
    twin = pickle.loads(pickle.dumps(painter))
    assert twin.map(twin, batch) == alone
    assert twin.render(batch[0], 1100) == picture
    assert cgp.Painter(cgp.sample_photo(), preset, 150, 300, seed=4).render(batch[0], 1100) != picture


@pytest.mark.parametrize("preset", ["thesis", "oil"])
@pytest.mark.parametrize("size", [(1, 1), (8000, 40), (3, 900)])
def test_odd_photos_give_paintings(preset, size):
    painter = cgp.Painter(Image.new("RGB", size, "teal"), preset, strokes=50)
    for genome in genomes(painter.grid, 3):
        assert np.isfinite(painter(genome)).all()
        assert max(painter.render(genome, 500).size) == 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "gouache"}, "choose from .*oil"),
        ({"size": 0}, "size is 0"),
        ({"strokes": -1}, "strokes is -1"),
        ({"stroke_length": float("nan")}, "stroke_length is nan"),
        ({"strokes": 900_000}, "bury the canvas"),
        ({"canvas": "plaid"}, "canvas is 'plaid'"),
        ({"coverage": 0.5}, "choose next"),
        ({"weights": {"beauty": 1}}, "choose from mean"),
        ({"preset": "ink", "weights": dict.fromkeys(["dfn", "lum", "brushwork"], 0)}, "every weight is 0"),
        ({"preset": "thesis", "like": photo()}, "another preset"),
        ({"keep_colors": True}, "needs a painting"),
        ({"palette": "navy,plaid"}, "'plaid', which is no opaque colour"),
        ({"palette": "navy,#000080"}, "different paints is 1"),
        ({"palette": cgp.sample_photo()}, "colour target"),
        ({"preset": {"setings": {}}}, "a part of a preset is 'setings'"),
        ({"preset": {"search": {"offspring": 0}}}, "offspring is 0"),
        ({"strokez": 4}, "choose from size"),
        ({"pset": cgp.primitive_set("arithmetic", 1)}, r"primitive_set\('painting'\)"),
    ],
)
def test_impossible_settings_say_what_to_change(options, message):
    with pytest.raises(cgp.InputError, match=message):
        cgp.Painter(photo(), **options)
