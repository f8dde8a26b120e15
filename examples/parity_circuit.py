"""Evolve a circuit for even parity from and, or, nand and nor: parity_circuit.py [BITS]"""

import itertools
import random
import sys

from deap import base, creator

import deap_cgp_npr as cgp

random.seed(0)
bits = int(sys.argv[1]) if len(sys.argv) > 1 else 3
rows = list(itertools.product((0, 1), repeat=bits))
pset = cgp.primitive_set("boolean", inputs=bits, only=["and_", "or_", "nand", "nor"])
problem = cgp.Regression(pset, rows, [1 - sum(row) % 2 for row in rows], metric="wrong_bits")

creator.create("FitnessMin", base.Fitness, weights=problem.weights)
creator.create("Individual", cgp.Genome, fitness=creator.FitnessMin)

toolbox = base.Toolbox()
toolbox.register("mutate", cgp.mutActive)
toolbox.register("select", cgp.selSumOfRanks)
toolbox.register("evaluate", problem)
toolbox.register("map", problem.map)

first = cgp.initGenome(creator.Individual, cgp.Grid(pset, outputs=["even"], columns=500))
(best,), _ = cgp.eaOnePlusLambda([first], toolbox, lambda_=4, ngen=2_000_000, verbose=False, target=0)

print(best)
print(f"{best.fitness.values[0]:.0f} wrong bits with {len(best.active_nodes())} gates")
