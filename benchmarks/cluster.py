"""Two one-thread workers against one, on a population of 500 paintings.

It also gives the processor time that the origin and the broker spend on each individual. Neither
is spread, so they set the number of workers past which more of them help little.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from deap import base, creator
from timing import command, seconds

import deap_cgp_npr as cgp
from deap_cgp_npr.cluster.launcher import launch, launched

POPULATION = 500
GENERATIONS = 21


def measure(report: Path, generations: int) -> None:
    random.seed(0)
    painter = cgp.Painter(cgp.sample_photo(), preset="thesis", backend="cpu")
    creator.create("Fitness", base.Fitness, weights=painter.weights)
    creator.create("Individual", cgp.Genome, fitness=creator.Fitness)
    toolbox = base.Toolbox()
    population = [painter.initGenome(creator.Individual) for _ in range(POPULATION)]
    rows = []
    # The first generation loads the kernels and sends the photo, and is left out.
    for _ in range(1 + generations):
        # At this rate nearly every individual is new, so the fitness cache spares no work.
        for individual in population:
            cgp.mutPoint(individual, indpb=0.3)
        start, origin = time.perf_counter(), time.process_time()
        fitnesses = painter.map(painter, population, via=cgp.scoop_map)
        took, mapping = time.perf_counter() - start, time.process_time() - origin
        for individual, fitness in zip(population, fitnesses, strict=True):
            individual.fitness.values = fitness
        # Timed for its cost only: selecting for real would change the work from one generation to the next.
        origin = time.process_time()
        children = list(map(toolbox.clone, cgp.selTournamentSumOfRanks(population, POPULATION, tournsize=3)))
        for mother, father in zip(children[::2], children[1::2], strict=True):
            for child in cgp.cxNodes(mother, father):
                cgp.mutPoint(child, indpb=0.04)
        rows.append((took, mapping, time.process_time() - origin))
    report.write_text(json.dumps([statistics.median(column) for column in zip(*rows[1:], strict=True)]))


def launched_timings(workers: int, generations: int) -> tuple[list[float], float]:
    """Return what `measure` reports, and the processor seconds of this process, which holds the broker."""
    with tempfile.TemporaryDirectory() as folder:
        report, start = Path(folder, "report.json"), time.process_time()
        if status := launch([__file__, str(report), str(generations)], workers):
            sys.exit(status)
        return json.loads(report.read_text()), time.process_time() - start


def several_runs(workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = ("--preset", "thesis", "--runs", 4, "--generations", 4000, "--workers", workers)
        return seconds(lambda: command("paint", "-o", folder, *options))


def main() -> None:
    os.environ["NUMBA_NUM_THREADS"] = "1"
    timings = {}
    for workers in (1, 2):
        timings[workers], launcher = launched_timings(workers, GENERATIONS)
        print(f"{workers} worker(s): {timings[workers][0]:.3f} s to evaluate {POPULATION} paintings")
    _, mapping, breeding = timings[2]
    # The difference from a short run leaves out starting up and sending the photo.
    broker = max(0, launcher - launched_timings(2, 1)[1]) / (GENERATIONS - 1)
    print(f"two workers are {timings[1][0] / timings[2][0]:.2f} times as fast as one")
    painting = timings[1][0] - timings[1][1]
    costs = {"a worker": painting, "origin, map": mapping, "origin, breeding": breeding, "broker": broker}
    for name, cost in costs.items():
        print(f"{name:17}{cost / POPULATION * 1e6:8.1f} µs for each individual")
    limit = painting / (mapping + breeding + broker)
    print(f"at {limit:.0f} workers, the origin and the broker take half of each generation")
    one, two = (several_runs(workers) for workers in (1, 2))
    print(f"paint --runs 4: {one:.1f} s on one worker, {two:.1f} s on two, {one / two:.2f}×")
    del os.environ["NUMBA_NUM_THREADS"]


if __name__ == "__main__":
    if launched():
        measure(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        main()
