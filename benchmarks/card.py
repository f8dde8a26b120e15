"""A card beside all the threads of the CPU that it sits with."""

import functools
import random
from collections.abc import Callable
from typing import Any

from timing import has_card, median_seconds, uncached
from workloads import TREES, pagie, random_paintings, random_trees

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.threads import thread_count
from deap_cgp_npr.individuals.lowering import lower

Work = Callable[[], Any]


def compare(name: str, work_on: Callable[[str], Work], rate: Callable[[float], str] = lambda _: "") -> None:
    on_cpu, on_card = work_on("cpu"), work_on("cuda")
    assert repr(on_cpu()) == repr(on_card()), f"{name}: the card computes something else"
    cpu, card = median_seconds(on_cpu, 3), median_seconds(on_card, 7)
    print(f"{name:58}{cpu * 1e3:9.2f} ms{card * 1e3:9.2f} ms{cpu / card:7.1f}×  {rate(card)}", flush=True)


def trees(name: str, count: int, side: int, lowered: bool = False) -> None:
    pset, batch = random_trees(name, count)

    def work_on(backend: str) -> Work:
        problem = cgp.Regression(pset, *pagie(side), "mse", backend)
        if lowered:
            return functools.partial(problem.score, [lower(tree, problem.language) for tree in batch])
        return functools.partial(uncached, problem, batch)

    nodes = sum(map(len, batch)) * side**2
    title = f"{count} trees, {name}, {side}²{', already lowered' * lowered}"
    compare(title, work_on, lambda seconds: f"{nodes / seconds / 1e12:.2f} T nodes/s")


def paintings(name: str, count: int, batch: int) -> None:
    def work_on(backend: str) -> Work:
        painter, genomes = random_paintings(name, backend, count)
        return lambda: [uncached(painter, genomes[first : first + batch]) for first in range(0, count, batch)]

    title = f"{count} {name} paintings, {batch} at a time"
    compare(title, work_on, lambda seconds: f"{seconds * batch / count * 1e3:.2f} ms a batch")


def manners(count: int) -> None:
    def work_on(backend: str) -> Work:
        painter = cgp.Painter(cgp.sample_photo(), backend=backend)
        random.seed(0)
        return functools.partial(
            uncached, painter, [painter.initGenome(cgp.Genome, 0.5) for _ in range(count)]
        )

    compare(f"{count} oil paintings", work_on)


def render(size: int) -> None:
    def work_on(backend: str) -> Work:
        painter = cgp.Painter(cgp.sample_photo(), backend=backend)
        genome = painter.initGenome(cgp.Genome)
        return lambda: hash(painter.render(genome, size).tobytes())

    compare(f"an oil painting rendered at {size} px", work_on)


def main() -> None:
    if not has_card():
        return
    print(f"{'':58}{thread_count():4} threads        card")
    for name in TREES:
        trees(name, 50, 2048)
        trees(name, 5000, 64, lowered=True)
    for count, side in ((4, 8), (50, 64), (50, 256), (50, 512)):
        trees("arithmetic", count, side)
    for name, count, batch in (("thesis", 100, 4), ("thesis", 500, 500), ("large", 48, 4), ("large", 48, 48)):
        paintings(name, count, batch)
    for count in (8, 64):
        manners(count)
    render(3000)
