"""Approach the Pagie polynomial on a grid with trees (Baeta 2020, section 6.1.2)."""

import random

import numpy as np
from deap import base, creator, gp, tools

import deap_cgp_npr as cgp

random.seed(0)
y, x = np.meshgrid(*[np.linspace(-5, 5, 26)] * 2, indexing="ij")
pset = cgp.primitive_set("tensor", only=["add", "sub", "mult", "div", "sin", "cos"])
problem = cgp.TensorProblem(pset, 1 / (1 + x**-4) + 1 / (1 + y**-4), limits=(-5, 5))
growth = cgp.Growth(pset, max_depth=10, uniform_scalar_prob=1)

creator.create("Fitness", base.Fitness, weights=problem.weights)
creator.create("Individual", gp.PrimitiveTree, fitness=creator.Fitness)

toolbox = base.Toolbox()
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("mate", cgp.cxGraft)
toolbox.register("mutate", cgp.mutTree, growth=growth)
toolbox.register("evaluate", problem)
toolbox.register("map", problem.map)

population, best = list(map(creator.Individual, growth.population(100))), tools.HallOfFame(1)
cgp.eaGenerational(
    population, toolbox, 0.9, 0.1, 100, halloffame=best, verbose=False, elites=1, accept=growth.allows
)
print(f"{best[0]}\nrmse {best[0].fitness.values[0]:.3f}")
