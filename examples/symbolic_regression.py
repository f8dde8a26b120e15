"""Find a formula for some data with CGP, and read the result."""

import random

import numpy as np
from deap import base, creator

import deap_cgp_npr as cgp

random.seed(0)
X = np.random.default_rng(0).uniform(-2, 2, (200, 2))
y = X[:, 0] ** 2 - X[:, 0] * X[:, 1] + X[:, 1]

pset = cgp.primitive_set("arithmetic", inputs=["x", "y"], only=["add", "sub", "mul", "div"])
grid = cgp.Grid(pset, outputs=1, columns=100, constants=2)
problem = cgp.Regression(pset, X, y, metric="rmse")

creator.create("FitnessMin", base.Fitness, weights=(-1.0,))
creator.create("Individual", cgp.Genome, fitness=creator.FitnessMin)

toolbox = base.Toolbox()
toolbox.register("individual", cgp.initGenome, creator.Individual, grid)
toolbox.register("mutate", cgp.mutPoint, indpb=0.04)
toolbox.register("select", cgp.selSumOfRanks)
toolbox.register("evaluate", problem)
toolbox.register("map", problem.map)

(best,), _ = cgp.eaOnePlusLambda([toolbox.individual()], toolbox, 4, ngen=50_000, verbose=False, target=1e-9)

print(best)
print(f"rmse {best.fitness.values[0]:.6f}")
print(f"f(3, 1) = {cgp.to_function(best)(3, 1):.3f}")
