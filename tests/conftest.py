import os
import random
from pathlib import Path

import pytest
import support

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.choice import check_backend
from deap_cgp_npr.backends.threads import thread_count

# OpenBLAS's idle threads would spin for a fifth of a second in each process that the tests start.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a browser or another process."""
    return os.process_cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Short files go last, so that the processes finish together."""
    short = ("evolution", "imaging", "models", "primitives", "problems", "programs", "tensors", "trees")
    items.sort(key=lambda item: item.path.parent.name in short)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        try:
            check_backend("cuda")
        except cgp.BackendError:
            pytest.skip("no CUDA card")


@pytest.fixture(autouse=True)
def _seeded_and_with_the_usual_threads():
    random.seed(1)
    threads = thread_count()
    yield
    cgp.set_threads(threads)


@pytest.fixture(scope="module")
def small_galleries():
    with support.small_galleries():
        yield


@pytest.fixture
def searches(monkeypatch):
    """A list that grows by one for each search for faces."""
    from deap_cgp_npr.painting.photo import analysis, detection

    sizes, find = [], detection.find_faces
    for module in (analysis, detection):
        monkeypatch.setattr(module, "find_faces", lambda photo: sizes.append(photo.size) or find(photo))
    return sizes


@pytest.fixture
def nima_weights(shared, monkeypatch):
    pytest.importorskip("onnxruntime")
    path = shared / "nima/weights_mobilenet_aesthetic_0.07.hdf5"
    monkeypatch.setenv("CGP_NPR_NIMA_WEIGHTS", str(path))
    return path


@pytest.fixture
def shared():
    """The folder of other people's test files, which are not part of the project."""
    if not os.environ.get("CGP_NPR_TEST_FILES"):
        pytest.skip("CGP_NPR_TEST_FILES is not set")
    return Path(os.environ["CGP_NPR_TEST_FILES"])
