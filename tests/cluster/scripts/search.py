"""Print a digest of every fitness in a short search: search.py HOW [FILE]"""

import hashlib
import os
import random
import signal
import sys
import time

import support
from deap import base

import deap_cgp_npr as cgp

problem = cgp.Regression(support.arithmetic(), support.points(300), support.points(300)[:, 0] ** 2)


def process(_):
    return os.getpid()


def die_once(task):
    function, chunk, file = task
    try:
        os.close(os.open(file, os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return function(chunk)
    os.kill(os.getpid(), signal.SIGKILL)


def deadly_map(function, chunks):
    return cgp.scoop_map(die_once, [(function, chunk, sys.argv[2]) for chunk in chunks])


def main(how):
    from scoop import futures

    random.seed(3)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", problem)
    via = {"alone": None, "via": futures.map}.get(how, cgp.scoop_map)
    toolbox.register("map", *([futures.map] if how == "map" else [problem.map]))
    population = support.genomes(cgp.Grid(support.arithmetic(), 1, 30), 41)
    digest, slowest = hashlib.sha256(), 0
    for generation in range(6):
        start = time.monotonic()
        if generation == 3 and how == "idle":
            os.kill(cgp.scoop_map(process, [0])[0], signal.SIGKILL)
        options = {} if how == "map" else {"via": deadly_map if generation == 3 and how == "busy" else via}
        fitnesses = list(toolbox.map(toolbox.evaluate, population, **options))
        if generation >= 3:
            slowest = max(slowest, time.monotonic() - start)
        digest.update(repr(fitnesses).encode())
        for individual, fitness in zip(population, fitnesses, strict=True):
            individual.fitness.values = fitness
        parents = cgp.selSumOfRanks(population, 5)
        population = [cgp.mutPoint(toolbox.clone(random.choice(parents)), 0.2)[0] for _ in population]
    print(digest.hexdigest(), slowest)


if __name__ == "__main__":
    main(sys.argv[1])
