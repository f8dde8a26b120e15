"""DEAP's symbolic regression of a quartic, on 10,000 rows. Only the three marked lines are new."""

import functools
import math
import operator
import random

import numpy as np
from deap import algorithms, base, creator, gp, tools

import deap_cgp_npr as cgp


def protectedDiv(left: float, right: float) -> float:
    try:
        return left / right
    except ZeroDivisionError:
        return 1


pset = gp.PrimitiveSet("MAIN", 1)
for function in (operator.add, operator.sub, operator.mul, protectedDiv):
    pset.addPrimitive(function, 2)
for function in (operator.neg, math.cos, math.sin):
    pset.addPrimitive(function, 1)
pset.addEphemeralConstant("rand101", functools.partial(random.randint, -1, 1))
pset.renameArguments(ARG0="x")

creator.create("FitnessMin", base.Fitness, weights=(-1.0,))
creator.create("Individual", gp.PrimitiveTree, fitness=creator.FitnessMin)

toolbox = base.Toolbox()
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("mate", gp.cxOnePoint)
toolbox.register("mutate", gp.mutUniform, expr=functools.partial(gp.genFull, min_=0, max_=2), pset=pset)
for name in ("mate", "mutate"):
    toolbox.decorate(name, gp.staticLimit(operator.attrgetter("height"), 17))


def evolve() -> gp.PrimitiveTree:
    random.seed(318)
    population = [creator.Individual(gp.genHalfAndHalf(pset, 1, 2)) for _ in range(300)]
    best = tools.HallOfFame(1)
    algorithms.eaSimple(population, toolbox, 0.5, 0.1, 40, halloffame=best, verbose=False)
    return best[0]


if __name__ == "__main__":
    x = np.linspace(-1, 1, 10_000)
    problem = cgp.Regression(pset, x, x**4 + x**3 + x**2 + x, metric="mse")  # new
    toolbox.register("evaluate", problem)  # new
    toolbox.register("map", problem.map)  # new
    winner = evolve()
    print(f"{winner}\nmse {winner.fitness.values[0]:.6f}")
