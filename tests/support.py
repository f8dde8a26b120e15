"""What several test modules need."""

import contextlib
import functools
import io
import os
import random
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
from deap import base, creator, gp
from PIL import Image

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import main

ROOT = Path(__file__).parent.parent
EDGE_VALUES = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    0.25,
    2.5,
    -7.0,
    1e-40,
    1e-3,
    11.0,
    3e7,
    -1e30,
    np.inf,
    -np.inf,
    np.nan,
]


def individual_class(weights=(-1.0,), kind=cgp.Genome):
    name = f"{kind.__name__}_{'_'.join(map(str, weights))}".replace("-", "m").replace(".", "p")
    if not hasattr(creator, name):
        creator.create(f"Fitness{name}", base.Fitness, weights=weights)
        creator.create(name, kind, fitness=getattr(creator, f"Fitness{name}"))
    return getattr(creator, name)


def genomes(grid, count, weights=(-1.0,)):
    return [cgp.initGenome(individual_class(weights), grid) for _ in range(count)]


def trees(pset, count, low=1, high=5):
    return [gp.PrimitiveTree(gp.genHalfAndHalf(pset, low, high)) for _ in range(count)]


def tree(text, pset):
    return gp.PrimitiveTree.from_string(text, pset)


@functools.cache
def arithmetic():
    pset = cgp.primitive_set("arithmetic", ["x", "y"])
    pset.addEphemeralConstant("uniform", functools.partial(random.uniform, -2, 2))
    return pset


def points(rows, columns=2, dtype=np.float64):
    return np.random.default_rng(rows).uniform(-2, 2, (rows, columns)).astype(dtype)


def photo(width=60, height=44):
    return np.asarray(Image.open(cgp.sample_photo()).resize((width, height), Image.Resampling.BOX))


def astronaut():
    """A photo of one face, 256 pixels a side."""
    from skimage import data

    return np.asarray(Image.fromarray(data.astronaut()).reduce(2))


# The command, for `python -c`.
WITH_SMALL_GALLERIES = (
    "from deap_cgp_npr.runs import results; results._GALLERY_SIZE = 40\n"
    "from deap_cgp_npr.cli.main import main; main()"
)


def small_galleries():
    """A gallery's large pictures are most of the work in a short run."""
    return mock.patch("deap_cgp_npr.runs.results._GALLERY_SIZE", 40)


def python(*arguments, check=True, cwd=None, timeout=500, **environment):
    """Run Python in a new process, with the tests' helpers importable."""
    path = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        timeout=timeout,
        env=os.environ | {"PYTHONPATH": path} | environment,
    )
    assert not (check and result.returncode), result.stdout + result.stderr
    return result


def spawned(*arguments, **options):
    """Run `cgp-npr` in a new process, for what depends on the process or its environment."""
    return python("-m", "deap_cgp_npr", *arguments, **options)


def command(*arguments, check=True, cwd="."):
    """Run `cgp-npr` in this process."""
    status, out, errors = 0, io.StringIO(), io.StringIO()
    with contextlib.chdir(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
        try:
            main(list(map(str, arguments)))
        except SystemExit as ending:
            status = ending.code
    assert not (check and status), out.getvalue() + errors.getvalue()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), errors.getvalue())


def refusal(*arguments, run=command, **options):
    """Return the message of a command that must fail with one line and no traceback."""
    result = run(*arguments, check=False, **options)
    assert result.returncode
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


@functools.cache
def fitting_set():
    """The estimators' usual primitives, so that the tests of fitting share one compiled interpreter."""
    names = ["add", "cos", "div", "exp", "log", "mul", "sin", "sqrt", "square", "sub"]
    pset = cgp.primitive_set("arithmetic", ["x", "y"], names)
    pset.addEphemeralConstant("number", functools.partial(random.uniform, -2, 2))
    return pset
