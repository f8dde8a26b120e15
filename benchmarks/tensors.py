"""Tensor expressions: Baeta's Table 6.8, memory, and pictures beside the `tensorgp` package."""

import contextlib
import io
import random
import statistics

import numpy as np
from deap import base, creator, gp, tools
from timing import has_card, median_seconds, peak_megabytes, seconds

import deap_cgp_npr as cgp

OPERATORS = ["add", "sub", "mult", "div", "sin", "cos"]
PAGIE = "add({}, {})".format(*(f"div(1, add(1, div(1, mult(mult({v}, {v}), mult({v}, {v})))))" for v in "xy"))


def table_6_8() -> None:
    pset = cgp.primitive_set("tensor", only=OPERATORS)
    growth = cgp.Growth(pset, max_depth=12, uniform_scalar_prob=1)
    creator.create("PagieFitness", base.Fitness, weights=(-1.0,))
    creator.create("PagieTree", gp.PrimitiveTree, fitness=creator.PagieFitness)

    def run(seed: int, sizes: list[int]) -> None:
        random.seed(seed)
        problem, toolbox = (
            cgp.TensorProblem(pset, PAGIE, shape=(512, 512), limits=(-5, 5), backend="cpu"),
            base.Toolbox(),
        )
        toolbox.register("evaluate", problem)
        toolbox.register("map", problem.map)
        toolbox.register("select", tools.selTournament, tournsize=3)
        toolbox.register("mate", cgp.cxGraft)
        toolbox.register("mutate", cgp.mutTree, growth=growth)
        # Every first tree reaches depth 12, half of them full and half grown.
        first = [creator.PagieTree(growth.nodes(12 * (n % 2), 12, exact=True)) for n in range(50)]
        cgp.eaGenerational(
            first,
            toolbox,
            0.9,
            0.1,
            50,
            verbose=False,
            elites=1,
            accept=growth.allows,
            callback=lambda _, population: sizes.append(sum(map(len, population))),
        )

    cgp.TensorProblem(pset, "x", shape=(64, 64))(cgp.read_expression("y", pset))
    times = []
    for seed in range(5):
        sizes: list[int] = []
        times.append(seconds(lambda: run(seed, sizes)))  # noqa: B023
        print(
            f"  seed {seed}: {times[-1]:.2f} s; nodes: first {sizes[0]:,}, last {sizes[-1]:,}, in all {sum(sizes):,}"
        )
    print(f"Table 6.8 at 512², two threads: median {statistics.median(times):.2f} s")


def memory() -> None:
    script = f"""
import random, deap_cgp_npr as cgp
from deap import gp
random.seed(0)
pset = cgp.primitive_set("tensor", only={OPERATORS})
trees = [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(pset, 12, 12).population(50, method="full")]
problem = cgp.TensorProblem(pset, "{PAGIE}", shape=(4096, 4096), limits=(-5, 5), backend="cpu")
problem.map(problem, trees)
"""
    print(f"50 full trees of depth 12 over 4096²: peak {peak_megabytes(script):.0f} MB")


def pictures(backend: str = "cpu") -> None:
    import torch
    from tensorgp import engine

    torch.set_num_threads(2)
    pset = cgp.primitive_set("tensor", dialect="pytorch")
    random.seed(0)
    trees = [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(pset, max_depth=6).population(50)]
    with contextlib.redirect_stdout(io.StringIO()):
        peer = engine.Engine(
            target_dims=[1024, 1024, 3], effective_dims=2, no_disk=True, device=backend, seed=0
        )
    parsed = [engine.str_to_tree(str(tree), peer.terminal.set, constrain_domain=False)[1] for tree in trees]

    def theirs() -> list[np.ndarray]:
        return [engine.get_np_array(peer.domain_mapping(tree.get_tensor(peer))) for tree in parsed]

    def ours() -> np.ndarray:
        return cgp.draw(trees, pset, (1024, 1024), backend=backend)

    peer_time, our_time = median_seconds(theirs, 3), median_seconds(ours)
    matching = sum(
        (np.abs(a.astype(int) - b) <= 1).mean() >= 0.99 for a, b in zip(ours(), theirs(), strict=True)
    )
    assert matching >= 35, "tensorgp computes something else"
    print(f"50 trees, {sum(map(len, trees)):,} nodes, as 1024² colour pictures, {backend}: {our_time:.3f} s")
    print(f"  tensorgp {peer_time:.3f} s, {peer_time / our_time:.1f}×; {matching} of 50 pictures match")


def main() -> None:
    cgp.set_threads(2)
    table_6_8()
    pictures()
    if has_card():
        pictures("cuda")
    memory()
