"""DEAP's trees with linear scaling, fitted constants and ε-lexicase selection."""

import functools
import random

import numpy as np
from deap import algorithms, base, creator, gp, tools

import deap_cgp_npr as cgp

random.seed(0)
X = np.random.default_rng(0).uniform(-2, 2, (200, 2))
y = 4.2 * X[:, 1] * np.sin(1.7 * X[:, 0]) + 10

pset = cgp.primitive_set("arithmetic", inputs=["x", "y"], only=["add", "mul", "div", "sin"])
pset.addEphemeralConstant("number", functools.partial(random.uniform, -2, 2))
problem = cgp.Regression(pset, X, y, metric="mse", scale=True, errors=True, holdout=0.25)

creator.create("Fitness", base.Fitness, weights=problem.weights)
creator.create("Tree", gp.PrimitiveTree, fitness=creator.Fitness)

toolbox = base.Toolbox()
toolbox.register("evaluate", problem)
toolbox.register("map", problem.map)
toolbox.register("select", cgp.selEpsilonLexicase)
toolbox.register("mate", gp.cxOnePoint)
toolbox.register("mutate", gp.mutUniform, expr=functools.partial(gp.genGrow, min_=0, max_=2), pset=pset)
for name in ("mate", "mutate"):
    toolbox.decorate(name, gp.staticLimit(len, 12))

population = [creator.Tree(gp.genHalfAndHalf(pset, 1, 2)) for _ in range(200)]
famous = tools.HallOfFame(1)
for _ in range(15):
    population, _ = algorithms.eaSimple(population, toolbox, 0.5, 0.4, ngen=2, verbose=False)
    for individual in random.sample(population, 20):
        cgp.fit_constants(individual, problem)
    famous.update(population)

print(cgp.to_infix(famous[0], pset, digits=4, guards=False))
print(f"held-out mse {problem.held_out(famous[0]):.6f}")
