"""Whole DEAP runs: its own symbolic regression beside gp.compile, and the CGP loop."""

import itertools
import math
import random
import runpy

import numpy as np
from deap import base, creator, gp
from timing import ROOT, median_seconds, seconds

import deap_cgp_npr as cgp


def symbolic_regression() -> None:
    example = runpy.run_path(str(ROOT / "examples/faster_deap_trees.py"))
    pset, toolbox, evolve = example["pset"], example["toolbox"], example["evolve"]
    for rows in (20, 10_000):
        x = np.linspace(-1, 1, rows, endpoint=False)
        y = x**4 + x**3 + x**2 + x

        def stock(tree: gp.PrimitiveTree, points: list[list[float]] = np.c_[x, y].tolist()) -> tuple[float]:  # noqa: B008
            function = gp.compile(tree, pset)
            return (math.fsum((function(x) - y) ** 2 for x, y in points) / len(points),)

        def ours(x: np.ndarray = x, y: np.ndarray = y) -> gp.PrimitiveTree:
            problem = cgp.Regression(pset, x, y, "mse")
            toolbox.register("evaluate", problem)
            toolbox.register("map", problem.map)
            return evolve()

        best, our_time = ours(), median_seconds(ours)
        assert math.isclose(best.fitness.values[0], stock(best)[0], rel_tol=1e-9, abs_tol=1e-20)
        toolbox.register("evaluate", stock)
        toolbox.register("map", map)
        stock_time = median_seconds(evolve) if rows == 20 else seconds(evolve)
        print(
            f"eaSimple, {rows} rows: {our_time:.3f} s; with gp.compile {stock_time:.3f} s, {stock_time / our_time:.1f}×"
        )


def parity() -> None:
    rows = list(itertools.product((0, 1), repeat=3))
    pset = cgp.primitive_set("boolean", 3, only=["and_", "or_", "nand", "nor"])
    problem = cgp.Regression(pset, rows, [1 - sum(row) % 2 for row in rows], "wrong_bits")
    creator.create("ParityFitness", base.Fitness, weights=problem.weights)
    creator.create("Circuit", cgp.Genome, fitness=creator.ParityFitness)
    toolbox, grid = base.Toolbox(), cgp.Grid(pset)
    toolbox.register("mutate", cgp.mutPoint, indpb=0.04)
    toolbox.register("select", cgp.selSumOfRanks)
    toolbox.register("evaluate", problem)
    toolbox.register("map", problem.map)

    def solved(seed: int) -> bool:
        random.seed(seed)
        problem.forget()
        (best,), _ = cgp.eaOnePlusLambda(
            [cgp.initGenome(creator.Circuit, grid)], toolbox, 4, 5000, verbose=False
        )
        return best.fitness.values == (0,)

    solved(99)
    outcomes: list[bool] = []
    took = seconds(lambda: outcomes.extend(map(solved, range(20))))
    print(
        f"1+4 on 3-bit parity: {20 * 5000 / took:,.0f} generations a second; solved in {sum(outcomes)} of 20 seeds"
    )


def main() -> None:
    cgp.set_threads(2)
    symbolic_regression()
    parity()
