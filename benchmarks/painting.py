"""Evaluations of distinct random genomes, beside the plain NumPy painter of the tests."""

import functools
import random
import sys

import numpy as np
from PIL import Image
from timing import ROOT, has_card, median_seconds, seconds, uncached

import deap_cgp_npr as cgp

sys.path.append(str(ROOT / "tests"))
import naive
from naive_painter import NaivePainter

WORKLOADS = {"thesis": (239, 300, 100, 150), "large": (886, 1112, 500, 400)}


def workload(name: str, backend: str, count: int) -> tuple[cgp.Painter, list[cgp.Genome]]:
    width, height, strokes, longest = WORKLOADS[name]
    photo = Image.open(cgp.sample_photo()).resize((width, height), box=(140, 0, 459, 400))
    painter = cgp.Painter(photo, "thesis", height, strokes, longest / height, backend=backend)
    random.seed(0)
    return painter, [cgp.initGenome(cgp.Genome, painter.grid) for _ in range(count)]


def each(painter: cgp.Painter, genomes: list[cgp.Genome], batch: int) -> float:
    """Return the milliseconds for one evaluation, in batches of that size."""
    batches = [genomes[first : first + batch] for first in range(0, len(genomes), batch)]
    return (
        1e3
        * median_seconds(lambda: list(map(functools.partial(uncached, painter), batches)), 3)
        / len(genomes)
    )


def main() -> None:
    for backend in ("cpu", "cuda") if has_card() else ("cpu",):
        for name, count in (("thesis", 500), ("large", 48)):
            painter, genomes = workload(name, backend, count)
            cgp.set_threads(1)
            alone = each(painter, genomes, count)
            cgp.set_threads(2)
            together, in_fours = each(painter, genomes, count), each(painter, genomes, 4)
            print(
                f"{name}, {backend}: {together:.3f} ms each for {count}, {alone:.3f} on one thread; 1+4 takes {4 * in_fours:.2f} ms"
            )

    painter, genomes = workload("thesis", "cpu", 20)
    reference, pictures = NaivePainter(painter), []

    def plain(genome: cgp.Genome) -> None:
        pictures.append(reference.paint(genome))
        naive.measures(pictures[-1], pictures[0])

    plain_time = 1e3 * seconds(lambda: list(map(plain, genomes))) / len(genomes)
    wrong = [
        (np.abs(np.asarray(painter.render(g), int) - p) > 1).mean()
        for g, p in zip(genomes, pictures, strict=True)
    ]
    assert np.median(wrong) < 0.002, "the NumPy painter paints something else"
    print(f"  NumPy painter {plain_time:.0f} ms each, {plain_time / each(painter, genomes, 20):.0f}×")
