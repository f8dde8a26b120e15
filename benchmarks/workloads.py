"""The trees and paintings that several sections time."""

import functools
import random
from typing import Any

import numpy as np
from deap import gp
from PIL import Image
from timing import median_seconds, uncached

import deap_cgp_npr as cgp

TREES = {
    "arithmetic": (["add", "sub", "mul", "div"], 8),
    "with sin, cos": (["add", "sub", "mul", "div", "sin", "cos"], 10),
}
NUMPY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "sin": np.sin,
    "cos": np.cos,
}


def random_trees(name: str, count: int = 50, seed: int = 0) -> tuple[gp.PrimitiveSet, list[gp.PrimitiveTree]]:
    """Division is plain for everyone, since Operon has no protected one."""
    names, depth = TREES[name]
    pset = gp.PrimitiveSet(name, 2)
    for each in names:
        pset.addPrimitive(NUMPY[each], NUMPY[each].nin, each)
    pset.addEphemeralConstant("constant", functools.partial(random.uniform, -1, 1))
    random.seed(seed)
    return pset, [gp.PrimitiveTree(gp.genHalfAndHalf(pset, 2, depth)) for _ in range(count)]


def pagie(side: int, dtype: Any = np.float32) -> tuple[np.ndarray, np.ndarray]:
    X = np.stack(np.meshgrid(*[np.linspace(-5, 5, side)] * 2), axis=-1).reshape(-1, 2)
    return X.astype(dtype), (1 / (1 + X**-4.0)).sum(axis=1).astype(dtype)


CANVASES = {"thesis": (239, 300, 100, 150), "large": (886, 1112, 500, 400)}


def random_paintings(name: str, backend: str, count: int) -> tuple[cgp.Painter, list[cgp.Genome]]:
    width, height, strokes, longest = CANVASES[name]
    photo = Image.open(cgp.sample_photo()).resize((width, height), box=(140, 0, 459, 400))
    painter = cgp.Painter(photo, "thesis", height, strokes, longest / height, backend=backend)
    random.seed(0)
    return painter, [cgp.initGenome(cgp.Genome, painter.grid) for _ in range(count)]


def milliseconds_each(painter: cgp.Painter, genomes: list[cgp.Genome], batch: int) -> float:
    """Return the milliseconds for one evaluation, in batches of that size."""
    batches = [genomes[first : first + batch] for first in range(0, len(genomes), batch)]
    return (
        1e3
        * median_seconds(lambda: list(map(functools.partial(uncached, painter), batches)), 3)
        / len(genomes)
    )
