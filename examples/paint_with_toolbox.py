"""Evolve a painting with a DEAP toolbox: python examples/paint_with_toolbox.py [PHOTO]"""

import random
import sys

from deap import base, creator

import deap_cgp_npr as cgp

random.seed(0)
painter = cgp.Painter(sys.argv[1] if len(sys.argv) > 1 else cgp.sample_photo(), preset="oil")

creator.create("Fitness", base.Fitness, weights=painter.weights)
creator.create("Individual", cgp.Genome, fitness=creator.Fitness)

toolbox = base.Toolbox()
# This one starts from the photo's colours; `cgp.initGenome` with `painter.grid` starts from nothing.
toolbox.register("individual", painter.initGenome, creator.Individual)
toolbox.register("mutate", cgp.mutPoint, indpb=0.04)
toolbox.register("select", cgp.selSumOfRanks)
toolbox.register("evaluate", painter)
toolbox.register("map", painter.map)

archive = cgp.RankArchive()
cgp.eaOnePlusLambda([toolbox.individual()], toolbox, lambda_=4, ngen=200, halloffame=archive, verbose=False)

print(archive[0])
painter.render(archive[0], size=1600).save("painting.png")
painter.style(archive[0]).save("style.json")
