"""A hand-written loop that finds a formula's shape, and tunes its constants as it goes."""

import copy
import random

import numpy as np

import deap_cgp_npr as cgp

random.seed(0)
x = np.linspace(-3, 3, 100)
pset = cgp.primitive_set("arithmetic", inputs=["x"], only=["add", "mul"])
problem = cgp.Regression(pset, x, 2.5 * x**2 + 0.7 * x)

parent = cgp.initGenome(cgp.Genome, cgp.Grid(pset, columns=60, constants=4, constant_range=(-3, 3)))
error = problem(parent)
for _ in range(3000):
    children = [copy.deepcopy(parent) for _ in range(8)]
    for child in children[:4]:
        cgp.mutPoint(child, indpb=0.1)
    for child in children[4:]:
        cgp.mutConstants(child, sigma=min(1, error[0]), indpb=0.5)
    for child, child_error in zip(children, problem.map(problem, children), strict=True):
        # A child that is only as good still takes over, so that inactive genes can drift.
        if child_error <= error:
            parent, error = child, child_error

print(parent)
print(f"rmse {error[0]:.6f}")
