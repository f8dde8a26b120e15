"""Evolve a circuit for 3-bit even parity from and, or, nand and nor."""

import itertools
import random

from deap import base, creator

import deap_cgp_npr as cgp

random.seed(0)
rows = list(itertools.product((0, 1), repeat=3))
pset = cgp.primitive_set("boolean", inputs=["a", "b", "c"], only=["and_", "or_", "nand", "nor"])
problem = cgp.Regression(pset, rows, [1 - sum(row) % 2 for row in rows], metric="wrong_bits")

creator.create("FitnessMin", base.Fitness, weights=problem.weights)
creator.create("Individual", cgp.Genome, fitness=creator.FitnessMin)

toolbox = base.Toolbox()
toolbox.register("mutate", cgp.mutActive)
toolbox.register("select", cgp.selSumOfRanks)
toolbox.register("evaluate", problem)
toolbox.register("map", problem.map)

first = cgp.initGenome(creator.Individual, cgp.Grid(pset, outputs=["even"], columns=100))
(best,), _ = cgp.eaOnePlusLambda([first], toolbox, lambda_=4, ngen=20_000, verbose=False, target=0)

print(best)
print(f"{best.fitness.values[0]:.0f} wrong bits with {len(best.active_nodes())} gates")
