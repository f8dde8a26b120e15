"""Paint with a primitive and an objective of your own."""

import math
import random

import numpy as np
from deap import base, creator

import deap_cgp_npr as cgp


def posterize(value: float) -> float:
    return math.floor(min(max(value, 0.0), 1.0) * 4 + 0.5) / 4


def warmth(picture: np.ndarray) -> float:
    """Objectives are minimised, so this one asks for a cool picture."""
    return picture[:, :, 0].mean() - picture[:, :, 2].mean()


random.seed(0)
pset = cgp.primitive_set("painting")
pset.addPrimitive(posterize, 1)
painter = cgp.Painter(
    cgp.sample_photo(),
    # Bakurov's genome computes each colour outright, where a manner only shades the photo's.
    preset={"based_on": "oil", "search": {"genome": "bakurov", "nodes": 100}},
    size=192,
    pset=pset,
    objectives={"warmth": warmth},
    weights={"warmth": 3, "lum": 3, "color": 0, "chistq": 0, "brushwork": 0},
)

creator.create("Fitness", base.Fitness, weights=painter.weights)
creator.create("Individual", cgp.Genome, fitness=creator.Fitness)

toolbox = base.Toolbox()
toolbox.register("mutate", cgp.mutPoint, indpb=0.04)
toolbox.register("select", cgp.selSumOfRanks)
toolbox.register("evaluate", painter)
toolbox.register("map", painter.map)

archive = cgp.RankArchive()
cgp.eaOnePlusLambda(
    [painter.initGenome(creator.Individual)], toolbox, 4, 300, halloffame=archive, verbose=False
)

print(archive[0])
print(f"warmth {archive[0].fitness.values[-1]:.0f}")
painter.render(archive[0], size=1200).save("painting.png")
