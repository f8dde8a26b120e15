"""Giving the CPU and a card the same work, to compare their results and their times."""

import itertools
import logging
import multiprocessing
import random
import timeit
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from deap import gp

from ..backends.choice import check_backend
from ..backends.threads import thread_count
from ..cgp.genome import Genome
from ..imaging.files import sample_photo
from ..language.sets import primitive_set
from ..painting.search.painter import Painter
from ..problems.problem import Problem
from ..problems.regression import Regression

Work = tuple[Problem, list[Any]]


class Comparison(NamedTuple):
    name: str
    is_same: bool
    on_cpu: float
    on_card: float


def _formulas(backend: str, count: int) -> Work:
    pset = primitive_set("arithmetic", 2)
    points = np.random.default_rng(0).uniform(-5, 5, (1_000_000, 2)).astype(np.float32)
    trees = [gp.PrimitiveTree(gp.genHalfAndHalf(pset, 2, 10)) for _ in range(count)]
    return Regression(pset, points, points.prod(axis=1), backend=backend), trees


def _paintings(backend: str, count: int) -> Work:
    painter = Painter(sample_photo(), backend=backend)
    return painter, [painter.initGenome(Genome, 0.5) for _ in range(count)]


_CHECKS = {"formulas on a million rows": (_formulas, 200), "oil paintings": (_paintings, 60)}


def _timed(name: str, backend: str) -> tuple[str, float]:
    """Return all that the work finds, as text that shows every bit, and its shortest time."""
    make, count = _CHECKS[name]
    random.seed(0)
    problem, individuals = make(backend, count)
    found = [(each, getattr(each, "measures", None)) for each in problem.map(problem, individuals)]
    times = timeit.repeat(lambda: problem.map(problem, individuals), problem.forget, number=1, repeat=3)
    return repr(found), min(times)


def _compile(name: str, backend: str) -> None:
    problem, individuals = _CHECKS[name][0](backend, 1)
    problem(individuals[0])


def card_name() -> str:
    check_backend("cuda")
    from ..compiling.cuda import cuda

    return cuda.get_current_device().name


def comparisons() -> list[Comparison]:
    # Compiling is most of the time, so other processes make the CPU's kernels and leave them on disk. Only
    # this one opens the card, which in exclusive mode allows no second.
    helpers = min(len(_CHECKS), thread_count())
    with ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), logging.disable) as pool:
        on_cpus = pool.map(_compile, _CHECKS, itertools.repeat("cpu"))
        for name in _CHECKS:
            _compile(name, "cuda")
        list(on_cpus)
    found = []
    for name, (_, count) in _CHECKS.items():
        (expected, on_cpu), (given, on_card) = (_timed(name, backend) for backend in ("cpu", "cuda"))
        found.append(Comparison(f"{count} {name}", given == expected, on_cpu, on_card))
    return found
