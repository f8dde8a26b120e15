"""Baeta's three picture experiments: python examples/tensor_art.py jpeg|target|nima [GENERATIONS]

`jpeg` makes a picture that compresses badly (section 6.1.1), `target` approaches the sample photo
(6.1.3), and `nima` pleases a network trained on people's ratings (6.3; needs the extra nima).
"""

import random
import sys

from deap import base, creator, gp, tools

import deap_cgp_npr as cgp

random.seed(0)
experiment, generations = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 30
pset = cgp.primitive_set("tensor")
if experiment == "target":
    problem = cgp.TensorProblem(pset, cgp.sample_photo(), "rmse", shape=(80, 120))
else:
    problem = cgp.TensorProblem(pset, metric=experiment, shape=(224, 224))
growth = cgp.Growth(pset, max_depth=10)

creator.create("Fitness", base.Fitness, weights=problem.weights)
creator.create("Individual", gp.PrimitiveTree, fitness=creator.Fitness)

toolbox = base.Toolbox()
toolbox.register("individual", lambda: creator.Individual(growth.tree(depth=6)))
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("mate", cgp.cxGraft)
toolbox.register("mutate", cgp.mutTree, growth=growth)
toolbox.register("evaluate", problem)
toolbox.register("map", problem.map)

population, bests = list(map(creator.Individual, growth.population(50, depth=6))), []
cgp.eaGenerational(
    population,
    toolbox,
    0.7,
    0.3,
    generations,
    verbose=False,
    elites=1,
    accept=growth.allows,
    immigration=10,
    immigrants=5,
    callback=lambda _, living: bests.extend(tools.selBest(living, 1)),
)
problem.render(bests[-1], size=1024).save(f"{experiment}.png")
print(f"{bests[-1]}\nfrom {bests[0].fitness.values[0]:.4f} to {bests[-1].fitness.values[0]:.4f}")
