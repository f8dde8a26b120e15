"""Evaluations of distinct random genomes, beside the plain NumPy painter of the tests."""

import sys

import numpy as np
from timing import ROOT, seconds
from workloads import milliseconds_each, random_paintings

import deap_cgp_npr as cgp

sys.path.append(str(ROOT / "tests"))
import naive
from naive_painter import NaivePainter


def main() -> None:
    for name, count in (("thesis", 500), ("large", 48)):
        painter, genomes = random_paintings(name, "cpu", count)
        cgp.set_threads(1)
        alone = milliseconds_each(painter, genomes, count)
        cgp.set_threads(2)
        together, in_fours = (
            milliseconds_each(painter, genomes, count),
            milliseconds_each(painter, genomes, 4),
        )
        print(
            f"{name}: {together:.3f} ms each for {count}, {alone:.3f} on one thread; 1+4 takes {4 * in_fours:.2f} ms"
        )

    painter, genomes = random_paintings("thesis", "cpu", 20)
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
    print(
        f"  NumPy painter {plain_time:.0f} ms each, {plain_time / milliseconds_each(painter, genomes, 20):.0f}×"
    )
