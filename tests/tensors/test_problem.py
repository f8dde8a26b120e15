import io
import pickle

import numpy as np
import pytest
from deap import gp
from PIL import Image
from support import photo, python

import deap_cgp_npr as cgp
from deap_cgp_npr.individuals.lowering import lower
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.tensors.pictures import Pictures

PSET = cgp.primitive_set("tensor")
SHAPE = (44, 60)


@pytest.fixture
def batch():
    return [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(PSET, max_depth=4).population(20)]


def scores(problem, batch):
    found = problem.map(problem, batch)
    assert list(map(pickle.loads(pickle.dumps(problem)), batch)) == found
    return np.ravel(found)


def test_rmse_from_a_picture_is_over_its_levels(batch):
    errors = cgp.draw(batch, PSET, SHAPE).astype(float) - photo()
    expected = np.sqrt((errors**2).mean(axis=(1, 2, 3))) / 255
    np.testing.assert_allclose(scores(cgp.TensorProblem(PSET, photo()), batch), expected, 1e-5)


@pytest.mark.parametrize(("text", "channels"), [("mult(x, sin(y))", 1), ("add(x, scalar(0, 1, 2))", 3)])
def test_rmse_from_an_expression_or_its_array_is_over_raw_values(batch, text, channels):
    target, *values = cgp.evaluate_grid(
        [cgp.read_expression(text, PSET), *batch], PSET, SHAPE, (-5, 5), channels
    )
    from_text = scores(cgp.TensorProblem(PSET, text, shape=SHAPE, limits=(-5, 5)), batch)
    assert (from_text == scores(cgp.TensorProblem(PSET, target.squeeze(), limits=(-5, 5)), batch)).all()
    with np.errstate(all="ignore"):
        expected = np.sqrt(np.square(values - target).mean(axis=(1, 2, 3), dtype=float))
    np.testing.assert_allclose(from_text, np.where(np.isfinite(expected), expected, np.inf), 1e-5)


def jpeg_bytes(picture):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG")
    return file.tell()


def test_metrics_of_the_picture(batch):
    pictures = cgp.draw(batch, PSET, SHAPE)
    for options, measure in [
        ({"target": photo(), "metric": "ssim"}, lambda picture: cgp.ssim(photo(), picture)),
        ({"metric": "jpeg"}, jpeg_bytes),
        ({"metric": lambda many: many[..., 0].max(axis=(1, 2))}, lambda picture: picture[..., 0].max()),
    ]:
        problem = cgp.TensorProblem(PSET, shape=SHAPE, **options)
        assert problem.weights == (1.0,)
        assert scores(problem, batch).tolist() == list(map(measure, pictures))
    assert cgp.TensorProblem(PSET, metric="jpeg", maximize=False).weights == (-1.0,)


def test_nima_as_a_metric(batch, nima_weights):
    problem = cgp.TensorProblem(PSET, metric="nima", shape=SHAPE)
    np.testing.assert_allclose(
        scores(problem, batch[:4]), list(map(cgp.nima, cgp.draw(batch[:4], PSET, SHAPE))), atol=1e-4
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "need a target"),
        ({"target": "x", "shape": (4,)}, "number of points for each"),
        ({"target": np.zeros((3, 3)), "shape": (4, 4)}, "the target has shape"),
        ({"target": np.full((3, 3), np.nan)}, "NaN"),
        ({"target": "x", "metric": "ssim", "shape": (5, 50)}, "11 pixels"),
        ({"target": "x", "shape": (10**6, 10**6)}, "number of points"),
        ({"target": "x", "limits": (1, 1)}, "end of limits"),
    ],
)
def test_impossible_problems(options, message):
    with pytest.raises(cgp.InputError, match=message):
        cgp.TensorProblem(PSET, **options)


def test_deep_trees_over_4096_squared_take_under_a_gigabyte():
    script = """
import random, deap_cgp_npr as cgp
from deap import gp
random.seed(0)
pset = cgp.primitive_set("tensor", only=["add", "sub", "mult", "div", "sin", "cos"])
trees = [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(pset, 12, 12).population(4, method="full")]
problem = cgp.TensorProblem(pset, "mult(x, y)", shape=(4096, 4096), backend="cpu")
assert len(set(problem.map(problem, trees))) > 2
print([line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line][0])
"""
    assert int(python("-c", script).stdout) < 1_000_000


def test_a_target_keeps_its_values_whatever_happens_to_the_array():
    pset, target = cgp.primitive_set("tensor"), np.full((4, 4), 1.7e9 + 0.5)
    constant = cgp.read_expression("scalar(1.7e9)", pset)
    for given, error in ((target, 0.5), (np.full((4, 4), 1.7e9, np.float32), 0)):
        problem = cgp.TensorProblem(pset, given)
        given[:] = 0
        assert problem(constant) == pickle.loads(pickle.dumps(problem))(constant) == (error,)


def centred(values):
    return values - np.mean(values)


def test_a_primitive_that_reads_the_whole_grid_is_not_drawn_in_bands(monkeypatch):
    pset = cgp.primitive_set("tensor", only=["add"])
    pset.addPrimitive(centred, 1)
    tree = gp.PrimitiveTree.from_string("centred(add(x, y))", pset)
    problem = cgp.TensorProblem(pset, np.zeros(SHAPE))
    whole = np.asarray(problem.render(tree))
    monkeypatch.setattr("deap_cgp_npr.tensors.pictures._BAND_POINTS", 600)
    assert np.ptp(whole) > 100
    assert np.array_equal(problem.render(tree), whole)


def test_a_primitive_that_reads_the_whole_grid_sees_all_the_frames():
    pset, shape = cgp.primitive_set("tensor", list("xyz"), only=["add"]), (6, 7, 4)
    pset.addPrimitive(centred, 1)
    tree, language = gp.PrimitiveTree.from_string("centred(add(x, z))", pset), Language.of(pset)
    frames = np.stack(list(Pictures(language, shape, (-1, 1), "cpu").frames(lower(tree, language))), axis=2)
    assert np.array_equal(frames, cgp.draw([tree], pset, shape)[0])
    assert frames[:, :, -1].mean() > frames[:, :, 0].mean() + 50
