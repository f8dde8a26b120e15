"""Evolve six manners of painting with a DEAP toolbox: python examples/paint_with_toolbox.py [PHOTO]"""

import random
import sys

from deap import base, creator

import deap_cgp_npr as cgp

random.seed(0)
painter = cgp.Painter(sys.argv[1] if len(sys.argv) > 1 else cgp.sample_photo(), preset="oil")

creator.create("Fitness", base.Fitness, weights=painter.weights)
creator.create("Individual", cgp.Genome, fitness=creator.Fitness)

toolbox = base.Toolbox()
toolbox.register("mate", painter.mate)
toolbox.register("mutate", painter.mutate, strength=5)
toolbox.register("evaluate", painter)
toolbox.register("map", painter.map)

# The plain painting, and random manners.
starts = [painter.initGenome(creator.Individual, spread) for spread in [0] + [0.5] * 30]
kinds, _ = cgp.eaQualityDiversity(
    starts, toolbox, cgp.DiversityArchive(6), lambda_=12, ngen=60, cxpb=0.5, verbose=False
)

for number, individual in enumerate(kinds, 1):
    painter.style(individual).save(f"style-{number}.json")
(best,) = cgp.selSumOfRanks(kinds, 1)
print(best)
painter.render(best, size=1600).save("painting.png")
