"""Test the findings of Bakurov (2017, chapter 4) over many seeds, and plot them as findings.png.

cgp-npr launch examples/bakurov_findings.py [SEEDS [GENERATIONS [POPULATION]]]
"""

import functools
import random
import sys
from typing import Any

import numpy as np
from deap import base, creator
from matplotlib.figure import Figure

import deap_cgp_npr as cgp

SIZE, LAST = 96, 16
PHOTO = cgp.read_image(cgp.sample_photo())
BLUE = np.ascontiguousarray(PHOTO[:, :, ::-1])
SETUPS: dict[str, dict[str, Any]] = {
    "1+4": {},
    "population": {},
    "no lum": {"weights": {"lum": 0}},
    "blue target": {"color_target": BLUE},
}
for count in (4, 5):
    creator.create(f"Fitness{count}", base.Fitness, weights=(-1.0,) * count)
    creator.create(f"Individual{count}", cgp.Genome, fitness=getattr(creator, f"Fitness{count}"))


def experiment(generations: int, population: int, task: tuple[str, int]) -> dict[str, Any]:
    setup, seed = task
    random.seed(seed)
    painter, toolbox = (
        cgp.Painter(PHOTO, "thesis", SIZE, seed=seed, backend="cpu", **SETUPS[setup]),
        base.Toolbox(),
    )
    toolbox.register(
        "individual", cgp.initGenome, getattr(creator, f"Individual{len(painter.weights)}"), painter.grid
    )
    toolbox.register("mutate", cgp.mutPoint, indpb=0.04)
    toolbox.register("mate", cgp.cxNodes)
    toolbox.register("evaluate", painter)
    toolbox.register("map", painter.map)
    leaders: list[Any] = []
    common = {"verbose": False, "callback": lambda _, living: leaders.extend(cgp.selSumOfRanks(living, 1))}
    if setup == "population":
        toolbox.register("select", cgp.selTournamentSumOfRanks, tournsize=3)
        cgp.eaGenerational(
            [toolbox.individual() for _ in range(population)], toolbox, 0.5, 0.5, 60, elites=1, **common
        )
    else:
        toolbox.register("select", cgp.selSumOfRanks)
        cgp.eaOnePlusLambda([toolbox.individual()], toolbox, 4, generations, **common)

    # The two searches differ in length, so both are seen at 16 even steps through their second half.
    late = [leaders[round(share * (len(leaders) - 1))] for share in np.linspace(0.5, 1, LAST)]
    pictures = np.array([painter.render(each) for each in late], float)
    best = cgp.selSumOfRanks(list({each.fitness.values: each for each in leaders}.values()), 1)[0]
    picture = np.asarray(painter.render(best))
    photo = np.asarray(cgp.Painter(PHOTO, "thesis", SIZE, 1, 0.001, canvas="photo").render(best))
    greys = [(each @ [0.299, 0.587, 0.114]).ravel() for each in (picture, photo)]
    return {
        "diversity": np.abs(pictures[:, None] - pictures).mean() * LAST / (LAST - 1),
        "swing": np.ptp([cgp.measure(each.astype(np.uint8), photo)["lum"] for each in pictures]),
        "likeness": np.corrcoef(greys)[0, 1] if greys[0].std() else 0.0,
        "formula": np.median([len(cgp.to_tree(best, output, 10**7)) for output in (3, 4, 5)]),
        "blueness": picture[:, :, 2].mean() - picture[:, :, 0].mean(),
        "lum": [each.fitness.values[-1] for each in leaders],
        "picture": np.asarray(painter.render(best, 240)),
    }


PANELS = {
    "diversity": ("Difference between late leaders (levels)", ["1+4", "population"]),
    "swing": ("Range of late leaders' lum", ["1+4", "population"]),
    "likeness": ("Correlation with the photo", ["1+4", "no lum"]),
    "formula": ("Nodes in a colour formula", ["1+4", "population"]),
    "blueness": ("Blue minus red (levels)", ["1+4", "blue target"]),
}


def report(results: dict[str, list[dict[str, Any]]]) -> None:
    figure = Figure(figsize=(15, 9), layout="constrained")
    top, middle, bottom = figure.subfigures(3, height_ratios=[3, 2, 4])
    for panel, (key, (title, setups)) in zip(top.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        values = [[run[key] for run in results[setup]] for setup in setups]
        panel.boxplot(values, tick_labels=setups, showfliers=False)
        panel.set_title(title, fontsize=10)
        for setup, each in zip(setups, values, strict=True):
            print(
                "{}, {}: median {:.3g}, quartiles {:.3g} to {:.3g}".format(
                    title, setup, *np.percentile(each, [50, 25, 75])
                )
            )
    for panel, setup in zip(middle.subplots(1, 2, sharey=True), ("1+4", "population"), strict=True):
        for run in results[setup][:3]:
            panel.plot(run["lum"], linewidth=0.8)
        panel.set(
            title=f"{setup}: the leader's lum in the first three seeds", xlabel="generation", ylim=(0, 0.4)
        )
    for row, (setup, runs) in zip(bottom.subplots(len(results), 10), results.items(), strict=True):
        for panel, run in zip(row, runs, strict=False):
            panel.imshow(run["picture"])
        for panel in row:
            panel.set(xticks=[], yticks=[])
        row[0].set_ylabel(setup)
    figure.savefig("findings.png", dpi=90)


if __name__ == "__main__":
    seeds, generations, population = [*map(int, sys.argv[1:]), *(30, 5000, 500)[len(sys.argv) - 1 :]]
    tasks = [(setup, seed) for setup in SETUPS for seed in range(seeds)]
    runs = iter(cgp.scoop_map(functools.partial(experiment, generations, population), tasks))
    report({setup: [next(runs) for _ in range(seeds)] for setup in SETUPS})
