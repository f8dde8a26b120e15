"""Circuit search, the compiled loop beside the plain one, and packed truth tables. All by processor time."""

import itertools
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from deap import base, creator, gp, tools
from timing import uncached

import deap_cgp_npr as cgp

SEEDS, SECONDS = range(30), 5


def truth_table(inputs: int, outputs: int, function: Callable[[Any], Any]) -> tuple[Any, Any]:
    """`function` takes each row's inputs as the bits of one number, and gives its outputs as another."""
    numbers = np.arange(2**inputs)[:, None]
    return numbers >> np.arange(inputs) & 1, function(numbers) >> np.arange(outputs) & 1


def parity(bits: int) -> tuple[Any, Any]:
    return truth_table(bits, 1, lambda numbers: 1 + sum(numbers >> bit for bit in range(bits)))


TABLES = {
    "8-bit parity": parity(8),
    "3-bit multiplier": truth_table(6, 6, lambda n: (n & 7) * (n >> 3)),
    "4-bit adder": truth_table(8, 5, lambda n: (n & 15) + (n >> 4)),
    "11-bit multiplexer": truth_table(11, 1, lambda n: n >> 3 >> (n & 7)),
}


def gates(inputs: int) -> gp.PrimitiveSet:
    return cgp.primitive_set("boolean", inputs, only=["and_", "or_", "nand", "nor"])


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


class Search:
    """1+4 on a truth table, or on numbers."""

    def __init__(self, X: Any, y: Any, nodes: int = 500, indpb: float | None = None) -> None:
        is_circuit, self.toolbox = X.dtype.kind == "i", base.Toolbox()
        pset = (
            gates(X.shape[1])
            if is_circuit
            else cgp.primitive_set("arithmetic", X.shape[1], ["add", "sub", "mul", "div", "sin"])
        )
        self.problem = cgp.Regression(pset, X, y, "wrong_bits" if is_circuit else "rmse")
        self.grid = cgp.Grid(pset, y.shape[1], nodes, constants=0 if is_circuit else 3)
        self.toolbox.register("evaluate", self.problem)
        self.toolbox.register("map", self.problem.map)
        self.toolbox.register("select", cgp.selSumOfRanks)
        self.toolbox.register("mutate", cgp.mutActive)
        if indpb:
            self.toolbox.register("mutate", cgp.mutPoint, indpb=indpb)

    def run(self, seed: int, ngen: int | None, **options: Any) -> tuple[Any, int, float]:
        """Return the best genome, the evaluations and the seconds."""
        random.seed(seed)
        self.problem.forget()
        first = [cgp.initGenome(creator.TimedGenome, self.grid)]
        ((best,), log), seconds = timed(
            lambda: cgp.eaOnePlusLambda(first, self.toolbox, 4, ngen, verbose=False, **options)
        )
        return best, sum(log.select("nevals")), seconds


def solving() -> None:
    for (name, table), reorder in itertools.product(TABLES.items(), (None, 100)):
        search = Search(*table)
        search.run(0, 2, compiled=True, reorder=reorder)
        runs = [search.run(seed, None, target=0, max_seconds=SECONDS, reorder=reorder) for seed in SEEDS]
        found, evaluations, seconds = zip(*runs, strict=True)
        print(
            f"{name}, reorder={reorder}: {sum(evaluations) / sum(seconds):,.0f} evaluations a second; "
            f"solved in {sum(each.fitness.values == (0,) for each in found)} of {len(runs)} seeds within {SECONDS} s; "
            f"medians {statistics.median(evaluations):,.0f} evaluations and {statistics.median(seconds):.2f} s",
            flush=True,
        )


def beside_the_plain_loop() -> None:
    def numbers(rows: int) -> tuple[Any, Any]:
        X = np.random.default_rng(0).uniform(-2, 2, (rows, 3))
        return X, X[:, :1] ** 3 - np.exp(X[:, 1:2]) * X[:, 2:]

    stats, usual = tools.Statistics(lambda each: each.fitness.values), Search(*parity(8))
    stats.register("min", np.min)
    for name, search, options in [
        ("8-bit parity", usual, {}),
        ("with stats", usual, {"stats": stats}),
        ("with stats and log_every=100", usual, {"stats": stats, "log_every": 100}),
        ("with a callback", usual, {"callback": lambda generation, parents: False}),
        ("with mutPoint at 2%", Search(*parity(8), indpb=0.02), {}),
        ("3-bit multiplier on 5,000 nodes", Search(*TABLES["3-bit multiplier"], 5000), {}),
        ("16-bit parity", Search(*parity(16)), {}),
        ("rmse on 200 rows, 100 nodes", Search(*numbers(200), 100), {}),
        ("rmse on 10,000 rows, 100 nodes", Search(*numbers(10_000), 100), {}),
    ]:
        for compiled in (True, False):
            search.run(0, 2, compiled=compiled, **options)
        (best, _, fast), (same, _, slow) = (
            search.run(0, 10_000, compiled=each, **options) for each in (True, False)
        )
        assert best == same
        print(
            f"{name}: {fast * 100:.1f} µs a generation; plain {slow * 100:.0f} µs, {slow / fast:.1f}×",
            flush=True,
        )


def packing() -> None:
    for bits in (8, 12, 16):
        random.seed(0)
        pset, (X, y) = gates(bits), parity(bits)
        trees = [gp.PrimitiveTree(gp.genHalfAndHalf(pset, 3, 7)) for _ in range(500)]
        # Any value but 0 is true for these gates, so doubling the inputs changes only how they are stored.
        problems = [cgp.Regression(pset, X * factor, y, "wrong_bits") for factor in (1, 2)]
        assert uncached(problems[0], trees) == uncached(problems[1], trees)
        fast, slow = (min(timed(lambda: uncached(each, trees))[1] for _ in range(5)) for each in problems)  # noqa: B023
        print(
            f"500 trees on {len(X):,} rows: {fast * 1000:.1f} ms packed; {slow * 1000:.1f} ms as floats, {slow / fast:.1f}×"
        )


def main() -> None:
    cgp.set_threads(1)
    creator.create("TimedFitness", base.Fitness, weights=(-1.0,))
    creator.create("TimedGenome", cgp.Genome, fitness=creator.TimedFitness)
    beside_the_plain_loop()
    packing()
    solving()
