"""What evolution adds to `--like`, and how far a default gallery's styles are apart.

CGP_NPR_TEST_FILES names a folder with `photos`, `paintings` and `tools/brushwork.py`, a measure of
brushwork that the search does not use.
"""

import functools
import importlib
import os
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from deap import base, creator
from timing import ROOT, command, seconds

import deap_cgp_npr as cgp

SUBJECTS = ("lighthouse.jpg", "street.jpg", "red-hat.jpg", "child.jpg")
SIZE = 1200
# The oil painting of the first release, which had no manner, is the yardstick.
FIRST_OIL = ROOT / "tests/painting/version1/oil.json"


def constants_alone(painter: cgp.Painter, individual: cgp.Genome) -> tuple[cgp.Genome]:
    """With every gain at 0 the graph has no say."""
    painter.mutate(individual)
    individual.genes[painter.grid.first_offset + 1 :: 2] = 0
    return (individual,)


def evolved(painter: cgp.Painter, mutate: Any, mate: Any, generations: int) -> Any:
    """Search as `paint --like` does."""
    random.seed(0)
    if not hasattr(creator, "Manner"):
        creator.create("Likeness", base.Fitness, weights=painter.weights)
        creator.create("Manner", cgp.Genome, fitness=creator.Likeness)
    toolbox, search, best = base.Toolbox(), painter.search, cgp.RankArchive()
    toolbox.evaluate, toolbox.map, toolbox.mutate = painter, painter.map, mutate
    toolbox.mate, toolbox.select = mate, cgp.selSumOfRanks
    starts = [painter.initGenome(creator.Manner, 0.5 * bool(each)) for each in range(search["starts"])]
    options = {"mu": search["parents"], "cxpb": search["crossover_rate"], "verbose": False}
    cgp.eaOnePlusLambda(starts, toolbox, search["offspring"], generations, halloffame=best, **options)
    return best[0]


def likes(files: Path, judge: Any) -> None:
    print(
        "Distance from the painting as a share of the first release's oil, by the search's measure and the outside one"
    )
    print(f"{'':44}{'first generation':>18}{'constants alone':>18}{'whole genome':>18}")
    rows = []
    for photo in (files / "photos" / name for name in SUBJECTS):
        oil = judge.signature(cgp.Style.load(FIRST_OIL).paint(photo, SIZE))
        for painting in sorted((files / "paintings").glob("*.jpg")):
            painter, goal = cgp.Painter(photo, like=painting), judge.signature(str(painting))
            plain, usual = painter(painter.initGenome(cgp.Genome))[0], painter.search["generations"]
            searches = (
                (None, None, 0),
                (functools.partial(constants_alone, painter), cgp.cxOutputs, usual),
                (painter.mutate, painter.mate, usual),
            )
            rows.append([])
            for best in (evolved(painter, *each) for each in searches):
                outside = judge.distance(judge.signature(painter.render(best, SIZE)), goal)
                rows[-1].append((best.fitness.values[0] / plain, outside / judge.distance(oil, goal)))
            cells = "".join(f"{own:12.2f}{outside:6.2f}" for own, outside in rows[-1])
            print(f"{photo.stem:14}{painting.stem:30}{cells}", flush=True)
    table = np.array(rows)
    print(f"{'mean':44}" + "".join(f"{own:12.2f}{outside:6.2f}" for own, outside in table.mean(axis=0)))
    own, outside = (table[:, 2] < table[:, 1]).sum(axis=0)
    print(f"The whole genome beats the constants in {own} and in {outside} of {len(table)}")


def galleries(files: Path, judge: Any) -> None:
    print("photo         seconds  spread  seconds with --like")
    painting = files / "paintings/van-gogh-starry-night.jpg"
    for photo in sorted((files / "photos").glob("*.*g")):
        with tempfile.TemporaryDirectory() as name:
            took = seconds(functools.partial(command, "paint", photo, "-o", Path(name, "run")))
            like = seconds(
                functools.partial(command, "paint", photo, "--like", painting, "-o", Path(name, "like"))
            )
            styles = map(cgp.Style.load, Path(name, "run/gallery").iterdir())
            spread = judge.spread([judge.signature(each.paint(photo, SIZE)) for each in styles])
        print(f"{photo.stem:14}{took:7.1f}{spread:8.3f}{like:9.1f}", flush=True)


def main() -> None:
    files = Path(os.environ.get("CGP_NPR_TEST_FILES", ""))
    if not (files / "paintings").is_dir():
        print("CGP_NPR_TEST_FILES names no folder of paintings: not measured")
        return
    sys.path.append(str(files / "tools"))
    judge = importlib.import_module("brushwork")
    likes(files, judge)
    galleries(files, judge)
