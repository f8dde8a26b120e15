"""Features on inputs that nothing was tuned to, and how time grows with each size."""

import functools
import math
import os
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from deap import gp
from timing import median_seconds, peak_megabytes, uncached

import deap_cgp_npr as cgp
from deap_cgp_npr.runs.painting_job import PaintingJob
from deap_cgp_npr.runs.state import RunState


def leaky(a: float) -> float:
    return a if a > 0 else a / 10


def regression(
    rows: int = 10_000,
    inputs: int = 5,
    count: int = 200,
    dtype: Any = np.float32,
    graphs: bool = False,
    own: Any = None,
) -> float:
    pset = cgp.primitive_set("arithmetic", inputs, only=["add", "sub", "mul", "div", "sin", "exp"])
    if own:
        pset.addPrimitive(own, 1)
    random.seed(0)
    grid = cgp.Grid(pset)
    batch = [
        cgp.initGenome(cgp.Genome, grid) if graphs else gp.PrimitiveTree(gp.genFull(pset, 4, 4))
        for _ in range(count)
    ]
    X = np.random.default_rng(0).standard_normal((rows, inputs), dtype)
    return median_seconds(
        functools.partial(uncached, cgp.Regression(pset, X, X[:, 0], backend="cpu"), batch), 3
    )


def painting(count: int = 40, **settings: Any) -> float:
    painter = cgp.Painter(cgp.sample_photo(), backend="cpu", **settings)
    random.seed(0)
    return median_seconds(
        functools.partial(uncached, painter, [painter.initGenome(cgp.Genome, 0.5) for _ in range(count)]), 3
    )


def search(generations: int = 3, **options: Any) -> float:
    job = PaintingJob(
        {"preset": "oil", "output_size": 64, "size": 64, "strokes": 300},
        {"photo": cgp.read_image(cgp.sample_photo())},
    )

    def run() -> None:
        job.problem.forget()
        run_state = RunState(job, job.search(generations=generations, **options))
        while not run_state.finished:
            run_state.step()

    return median_seconds(run, 3)


def pictures(metric: str, **options: Any) -> float:
    pset = cgp.primitive_set("tensor")
    random.seed(0)
    batch = [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(pset, max_depth=6).population(50)]
    problem = cgp.TensorProblem(pset, metric=metric, shape=(224, 224), backend="cpu", **options)
    return median_seconds(functools.partial(uncached, problem, batch), 3)


def run_memory(generations: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        arguments = [
            "",
            "paint",
            "-o",
            str(Path(folder, "run")),
            "--size",
            "32",
            "--strokes",
            "50",
            "--output-size",
            "64",
        ]
        arguments += ["--generations", str(generations)]
        return peak_megabytes(
            f"import sys; sys.argv = {arguments}; from deap_cgp_npr.cli.main import main; main()"
        )


def main() -> None:
    cgp.set_threads(2)
    cases: dict[str, Callable[[], float]] = {
        "200 trees, 10,000 rows, 5 inputs": regression,
        "  as graphs": lambda: regression(graphs=True),
        "  in float64": lambda: regression(dtype=np.float64),
        "  with a user's branching function": lambda: regression(own=leaky),
        "  with math.tanh": lambda: regression(own=math.tanh),
        "  with math.erf, one point at a time": lambda: regression(own=math.erf),
        "  1 input": lambda: regression(inputs=1),
        "  100 inputs": lambda: regression(inputs=100),
        "  20 rows": lambda: regression(rows=20),
        "  16 million rows": lambda: regression(rows=16_000_000),
        **{
            f"40 paintings, {name}": functools.partial(painting, preset=name)
            for name in ("oil", "watercolor", "ink", "pencil", "charcoal", "pastel", "pointillist")
        },
        "50 pictures at 224², rmse": lambda: pictures("rmse", target=cgp.sample_photo()),
        "  ssim": lambda: pictures("ssim", target=cgp.sample_photo()),
        "  jpeg": lambda: pictures("jpeg"),
        **({"  nima": lambda: pictures("nima")} if os.environ.get("CGP_NPR_NIMA_WEIGHTS") else {}),
    }
    for title, case in cases.items():
        print(f"{title:40}{case() * 1e3:9.1f} ms")
    growth: dict[str, Callable[[int], float]] = {
        "rows": lambda n: regression(rows=200_000 * n),
        "pixels": lambda n: painting(preset="thesis", size=round(300 * n**0.5)),
        "strokes": lambda n: painting(strokes=2000 * n),
        "generations": lambda n: search(200 * n),
        "population": lambda n: search(population=200 * n),
    }
    for title, sized in growth.items():
        print(f"ten times the {title} takes {sized(10) / sized(1):.1f}× the time")
    print(f"peak memory: {run_memory(500):.0f} MB at 500 generations, {run_memory(5000):.0f} MB at 5,000")
