"""Slow, obvious versions of the primitives, the interpreter and the measures."""

import math

import numpy as np


def clamp(a):
    return np.clip(np.nan_to_num(a, nan=0.0), 0, 1)


def mix(a, target, share):
    return a + (target - a) * share


def clamped(function):
    return lambda *arguments: function(*map(clamp, arguments))


ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda a, b: np.divide(a, b, out=np.ones_like(a), where=b != 0),
    "neg": np.negative,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "exp": np.exp,
    "log": lambda a: np.log(np.abs(a), out=np.zeros_like(a), where=a != 0),
    "sqrt": lambda a: np.abs(a) ** 0.5,
    "square": lambda a: a**2,
    "pow": lambda a, b: np.abs(a) ** b,
    "tanh": np.tanh,
    "aq": lambda a, b: a / (1 + b**2) ** 0.5,
}
BOOLEAN = {
    "and_": np.logical_and,
    "or_": np.logical_or,
    "nand": lambda a, b: ~np.logical_and(a, b),
    "nor": lambda a, b: ~np.logical_or(a, b),
    "xor": np.logical_xor,
    "xnor": lambda a, b: ~np.logical_xor(a, b),
    "not_": np.logical_not,
}
PAINTING = {name: ARITHMETIC[name] for name in "add sub mul div neg abs min max sin cos".split()} | {  # noqa: SIM905
    "avg": lambda a, b: (a + b) / 2,
    "round": lambda a: np.floor(a + 0.5),
    "exp": lambda a: np.exp(np.minimum(a, 10)),
    "log": lambda a: np.log10(np.abs(a), out=np.zeros_like(a), where=a != 0),
    "iflez": lambda a, b, c, d: np.where(a < b, c, d),
    "brighten": clamped(lambda a, f: a + (1 - a) * f),
    "darken": clamped(lambda a, f: a * (1 - f)),
    "burn": clamped(lambda a, b, o: mix(a, clamp(1 - (1 - a) / np.maximum(b, 1 / 255)), o)),
    "dodge": clamped(lambda a, b, o: mix(a, clamp(a / np.maximum(1 - b, 1 / 255)), o)),
    "normal_blend": clamped(mix),
    "difference_blend": clamped(lambda a, b, o: mix(a, np.abs(a - b), o)),
    "overlay_blend": clamped(lambda a, b: np.where(a <= 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b))),
}
TABLES = {"arithmetic": ARITHMETIC, "boolean": BOOLEAN, "painting": PAINTING}


def run_genome(genome, columns, outputs=slice(None)):
    """Follow the genes back from the outputs, given an array for each input."""
    grid, genes = genome.grid, list(genome)
    constants = [*grid.language.constants.values(), *genes[grid.first_constant :]]
    values = dict(enumerate([*columns, *(np.full_like(columns[0], value) for value in constants)]))

    def value(address):
        if address not in values:
            function, *arguments = genes[(address - grid.terminals) * grid.node_genes :][: grid.node_genes]
            operation = grid.language.operations[function]
            result = TABLES[grid.pset.name][operation.name](*map(value, arguments[: operation.arity]))
            values[address] = result.astype(columns[0].dtype)
        return values[address]

    with np.errstate(all="ignore"):
        return [value(address) for address in genes[grid.first_output : grid.first_constant][outputs]]


def bell_curve(picture):
    p = picture.astype(float)
    stimuli = np.sqrt(((p[:-1, :-1] - p[1:, 1:]) ** 2 + (p[:-1, 1:] - p[1:, :-1]) ** 2).sum(axis=2))
    responses = np.log(stimuli[stimuli > 2] / 2)
    if not responses.size:
        return 0.0, 0.0, 30_000.0
    mean = (responses**2).sum() / responses.sum()
    sd = math.sqrt((responses * (responses - mean) ** 2).sum() / responses.sum())
    if sd < 0.001:
        return mean, sd, 30_000.0
    dfn = 0.0
    for index, p in enumerate(np.bincount((responses / (sd / 10)).astype(int), responses) / responses.sum()):
        low, high = (math.erf((edge * sd / 10 - mean) / sd / math.sqrt(2)) / 2 for edge in (index, index + 1))
        dfn += 1000 * p * math.log(p / max(high - low, 1e-12)) if p else 0
    return mean, sd, dfn


def measures(picture, photo, target=None):
    def histogram(pixels):
        return np.histogramdd(pixels.reshape(-1, 3), 8, [(0, 256)] * 3)[0].ravel() / (pixels.size / 3)

    places = np.indices((8, 8, 8)).reshape(3, -1).T
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    delta = histogram(picture) - histogram(photo if target is None else target)
    error = picture.astype(float) - photo
    return dict(zip(("mean", "sd", "dfn"), bell_curve(picture), strict=True)) | {
        "chistq": delta @ (1 - distances / distances.max()) @ delta,
        "lum": np.abs(error @ [0.299, 0.587, 0.114]).mean() / 255,
        "color": np.abs(error).mean() / 255,
    }
