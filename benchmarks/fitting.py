"""What each part of a user's own fitness costs, and the estimator on a huge table. One core, processor time."""

import copy
import functools
import random
import resource
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from deap import base, creator, gp, tools
from timing import seconds, uncached

import deap_cgp_npr as cgp


def huber(wanted: float, predicted: float) -> float:
    error = abs(wanted - predicted)
    return error**2 / 2 if error < 1 else error - 0.5


def milliseconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """Return the least, so that the first call may compile."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(1000 * (time.process_time() - start))
    return min(times)


def fit_all(trees: list[Any], problem: Any) -> None:
    problem.forget()
    for tree in copy.deepcopy(trees):
        cgp.fit_constants(tree, problem)


def main() -> None:
    cgp.set_threads(1)
    random.seed(0)
    pset = cgp.primitive_set("arithmetic", 3, ["add", "sub", "mul", "div", "sin"])
    pset.addEphemeralConstant("number", functools.partial(random.uniform, -2, 2))
    trees = [gp.PrimitiveTree(gp.genHalfAndHalf(pset, 2, 5)) for _ in range(500)]
    for rows in (200, 20_000):
        X = np.random.default_rng(0).uniform(-2, 2, (rows, 3))
        y = np.sin(X[:, 0]) * X[:, 1] + X[:, 2]
        for name, options in {
            "mse": {},
            "Huber loss": {"loss": huber},
            "log loss": {"metric": "log_loss", "y": y > 0},
            "row weights": {"row_weights": 1 + abs(y)},
            "scale": {"scale": True},
            "errors": {"errors": True},
        }.items():
            problem = cgp.Regression(pset, X, **{"y": y, "metric": "mse"} | options)
            print(
                f"500 trees, {rows} rows, {name}: {milliseconds(functools.partial(uncached, problem, copy.deepcopy(trees))):.1f} ms"
            )
        scaled = cgp.Regression(pset, X, y, scale=True)
        print(
            f"fit_constants, {rows} rows: {milliseconds(functools.partial(fit_all, trees[:100], scaled)) / 100:.2f} ms a tree"
        )

    creator.create("Cases", base.Fitness, weights=(-1.0,) * 200)
    problem = cgp.Regression(pset, X[:200], y[:200], errors=True)
    for tree in trees:
        problem(tree)
        tree.fitness = creator.Cases(tuple(tree.errors))
    for select, repeats in ((cgp.selEpsilonLexicase, 3), (tools.selAutomaticEpsilonLexicase, 1)):
        print(
            f"{select.__name__}, 500 of 500 on 200 cases: {milliseconds(functools.partial(select, trees, 500), repeats):.1f} ms"
        )

    cgp.CGPRegressor(max_evaluations=100).fit(X, y).predict(X)
    X = np.random.default_rng(0).normal(size=(10**6, 50))
    y = (
        2 * X[:, 3] * X[:, 17]
        + np.sin(2 * X[:, 40])
        + X[:, 9] / 2
        + np.random.default_rng(1).normal(0, 0.3, len(X))
    )
    found = cgp.CGPRegressor(max_seconds=5, random_state=0)
    print(
        f"a million rows by 50: {seconds(lambda: found.fit(X, y)):.2f} s of 5 by the wall clock, R² {found.score(X, y):.4f}"
    )
    print(
        cgp.to_infix(found.model_, digits=3),
        f"; peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB",
    )
