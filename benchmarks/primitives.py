"""Users' primitives in each style, beside `gp.compile` called as their author would call it."""

import functools
import math
import operator
import random
import sys
import warnings
from typing import Any

import numpy as np
from deap import algorithms, base, creator, gp, tools
from timing import ROOT, median_seconds, uncached

import deap_cgp_npr as cgp

sys.path.append(str(ROOT / "tests"))
import stock


def some(group: dict[str, Any], names: str) -> dict[str, Any]:
    return {name: group[name] for name in names.split()}


# Each style's primitives join + − × and negation. The second value says whether it is for columns.
STYLES = {
    "DEAP's symbreg.py": (some(stock.SCALAR, "protected_div math_sin math_cos"), False),
    "try around log, exp, sqrt, pow": (
        some(stock.SCALAR, "guarded_log guarded_exp guarded_sqrt guarded_pow guarded_math_pow"),
        False,
    ),
    "branches and tables": (some(stock.SCALAR, "leaky if_then_else between level"), False),
    "integers": (some(stock.INTEGER, "operator_and_ operator_xor weighted"), False),
    "big integers, in Python": (some(stock.INTEGER, "hashed last_digit"), False),
    "loops and Fraction, in Python": (some(stock.UNTRACEABLE, "halvings thirds"), False),
    "NumPy with guards": (some(stock.NUMPY, "numpy_div where_div clipped_exp numpy_sin"), True),
    "NumPy's power, arctan2, arcsinh, log1p": (
        some(stock.NUMPY, "numpy_power numpy_arctan2 numpy_arcsinh numpy_log1p"),
        True,
    ),
    "whole columns, in Python": (some(stock.WHOLE_COLUMN, "centred lag share numpy_cumsum logistic"), True),
}


def as_its_author_would(tree: gp.PrimitiveTree, pset: Any, data: Any, y: Any, columns: bool) -> float:
    function = gp.compile(tree, pset)
    try:
        if columns:
            return float(np.mean((function(*data) - y) ** 2))
        return math.fsum((function(*row) - wanted) ** 2 for row, wanted in zip(data, y, strict=True)) / len(y)
    except ArithmeticError, ValueError:
        return math.inf


def style(name: str, rows: int) -> str:
    primitives, columns = STYLES[name]
    pset, generator = stock.make_set(stock.BOTH_WAYS | primitives), np.random.default_rng(0)
    X = generator.integers(0, 100, (rows, 2)) if "integers" in name else generator.uniform(-2, 2, (rows, 2))
    y = X[:, 0] * X[:, 1]
    random.seed(0)
    trees = [gp.PrimitiveTree(gp.genHalfAndHalf(pset, 1, 4)) for _ in range(100 if rows < 10**5 else 30)]
    data, wanted = (X.T.copy(), y) if columns else (X.tolist(), y.tolist())
    problem, repeats = cgp.Regression(pset, X, y, "mse"), 15 if columns or rows < 1000 else 1

    def theirs() -> list[float]:
        return [as_its_author_would(tree, pset, data, wanted, columns) for tree in trees]

    agreeing = np.isclose(
        np.ravel(uncached(problem, trees)), np.nan_to_num(theirs(), nan=np.inf, posinf=np.inf)
    )
    assert agreeing.mean() > 0.95, name
    return (
        f"{median_seconds(theirs, repeats) / median_seconds(lambda: uncached(problem, trees), repeats):9.1f}×"
    )


def symbreg_numpy() -> None:
    """DEAP's example of that name: its primitives, 10,000 samples, population, rates and generations."""
    pset = gp.PrimitiveSet("MAIN", 1)
    for function in (np.add, np.subtract, np.multiply, np.negative, np.cos, np.sin):
        pset.addPrimitive(function, function.nin, f"v{function.__name__}")
    pset.addPrimitive(stock.numpy_div, 2)
    pset.addEphemeralConstant("rand101", functools.partial(random.randint, -1, 1))
    creator.create("NumpyFitness", base.Fitness, weights=(-1.0,))
    creator.create("NumpyTree", gp.PrimitiveTree, fitness=creator.NumpyFitness)
    samples = np.linspace(-1, 1, 10_000)
    values = samples**4 + samples**3 + samples**2 + samples

    def run(plugin: bool) -> None:
        random.seed(318)
        toolbox = base.Toolbox()
        toolbox.register("evaluate", lambda tree: (np.sum((gp.compile(tree, pset)(samples) - values) ** 2),))
        if plugin:
            problem = cgp.Regression(pset, samples, values, "mse")
            toolbox.register("evaluate", problem)
            toolbox.register("map", problem.map)
        toolbox.register("select", tools.selTournament, tournsize=3)
        toolbox.register("mate", gp.cxOnePoint)
        toolbox.register(
            "mutate", gp.mutUniform, expr=functools.partial(gp.genFull, min_=0, max_=2), pset=pset
        )
        first = [creator.NumpyTree(gp.genHalfAndHalf(pset, 1, 2)) for _ in range(300)]
        statistics = tools.Statistics(operator.attrgetter("fitness.values"))
        for function in (np.mean, np.std, np.min, np.max):
            statistics.register(function.__name__, function)
        algorithms.eaSimple(first, toolbox, 0.5, 0.1, 40, statistics, tools.HallOfFame(1), verbose=False)

    theirs, ours = (median_seconds(functools.partial(run, plugin)) for plugin in (False, True))
    print(f"symbreg_numpy.py, a whole run: {ours:.2f} s; stock {theirs:.2f} s, {theirs / ours:.1f}×")


def main() -> None:
    cgp.set_threads(1)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        print(f"{'speed beside gp.compile, one thread':42}{'20 rows':>10}{'10,000':>10}{'300,000':>10}")
        for name, (_, columns) in STYLES.items():
            print(f"{name:42}" + "".join(style(name, rows) for rows in (20, 10_000, 300_000)[: 2 + columns]))
        symbreg_numpy()
