"""Evolve a population of paintings on several workers: cgp-npr launch -n 2 examples/cluster.py"""

import random

from deap import algorithms, base, creator, tools

import deap_cgp_npr as cgp


def main() -> None:
    random.seed(0)
    painter = cgp.Painter(cgp.sample_photo(), preset="oil", size=128)
    creator.create("Fitness", base.Fitness, weights=painter.weights)
    creator.create("Individual", cgp.Genome, fitness=creator.Fitness)

    toolbox = base.Toolbox()
    toolbox.register("mate", cgp.cxOutputs)
    toolbox.register("mutate", painter.mutate)
    toolbox.register("select", cgp.selTournamentSumOfRanks, tournsize=3)
    toolbox.register("evaluate", painter)
    # Each worker gets the photo once, and then one chunk of every generation.
    toolbox.register("map", painter.map, via=cgp.scoop_map)

    population = tools.initRepeat(list, lambda: painter.initGenome(creator.Individual, 0.3), 100)
    archive = cgp.RankArchive()
    algorithms.eaSimple(population, toolbox, cxpb=0.5, mutpb=0.8, ngen=5, halloffame=archive, verbose=False)

    painter.render(archive[0], size=800).save("painting.png")
    print("fitness", *archive[0].fitness.values)


# Workers import this file, and must not start searches of their own.
if __name__ == "__main__":
    main()
