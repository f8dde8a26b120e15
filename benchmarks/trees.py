"""Trees against the Pagie polynomial, beside Operon, NumPy under gp.compile, and gplearn."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyoperon as operon
from deap import gp
from gplearn._program import _Program
from gplearn.functions import _function_map
from timing import median_seconds, uncached
from workloads import NUMPY, TREES, pagie, random_trees

import deap_cgp_npr as cgp

Peer = Callable[[], list[float]]


def with_numpy(pset: gp.PrimitiveSet, trees: list[Any], X: np.ndarray, y: np.ndarray) -> Peer:
    # Python floats, because NumPy's own would turn float32 columns into float64.
    context = {name: lambda *a, f=f: r if np.ndim(r := f(*a)) else float(r) for name, f in NUMPY.items()}
    weak = gp.PrimitiveSet("weak", 2)
    weak.context |= context
    columns = np.ascontiguousarray(X.T)
    return lambda: [float(np.mean(np.square(gp.compile(tree, weak)(*columns) - y))) for tree in trees]


def with_gplearn(pset: gp.PrimitiveSet, trees: list[Any], X: np.ndarray, y: np.ndarray) -> Peer:
    programs = [object.__new__(_Program) for _ in trees]
    for program, tree in zip(programs, trees, strict=True):
        program.program = [
            _function_map[node.name]
            if node.arity
            else int(node.value[-1])
            if isinstance(node.value, str)
            else node.value
            for node in tree
        ]
    return lambda: [float(np.mean(np.square(program.execute(X) - y))) for program in programs]


def with_operon(pset: gp.PrimitiveSet, trees: list[Any], X: np.ndarray, y: np.ndarray) -> Peer:
    columns = np.asfortranarray(X)
    dataset = operon.Dataset(columns)
    variables = {f"ARG{each.Index}": each.Hash for each in dataset.Variables}

    def converted(node: Any) -> Any:
        if node.arity:
            return getattr(operon.Node, node.name.title())()
        if not isinstance(node.value, str):
            return operon.Node.Constant(node.value)
        variable = operon.Node.Variable(1.0)
        variable.HashValue = variables[node.value]
        return variable

    # Converting is left out of Operon's time, though lowering is part of ours.
    forest = [operon.Tree(list(map(converted, reversed(tree)))).UpdateNodes() for tree in trees]
    # As many trees at a time as keep their outputs in the processor's cache, as Operon's own search does.
    step = max(1, 2**17 // len(X))
    outputs = np.empty((step, len(X)), np.float32)

    # The data set borrows `columns`, which must stay alive.
    def run(_: np.ndarray = columns) -> list[float]:
        errors = []
        for first in range(0, len(forest), step):
            rows = outputs[: len(some := forest[first : first + step])]
            operon.EvaluateTrees(some, dataset, operon.Range(0, len(X)), rows.ravel(), 1)
            errors += [float(np.dot(row, row)) / len(y) for row in np.subtract(rows, y, out=rows)]
        return errors

    return run


def ours(pset: gp.PrimitiveSet, trees: list[Any], X: np.ndarray, y: np.ndarray, backend: str = "cpu") -> Peer:
    problem = cgp.Regression(pset, X, y, "mse", backend)
    return lambda: [error for (error,) in uncached(problem, trees)]


def side_by_side(name: str, side: int) -> None:
    pset, trees = random_trees(name)
    arguments = pset, trees, *pagie(side)
    nodes = sum(map(len, trees))
    cgp.set_threads(1)
    run = ours(*arguments)
    errors, our_time = np.array(run()), median_seconds(run, 11)
    print(
        f"{name}, {side}², {nodes} nodes, one thread: {our_time * 1e3:.2f} ms, {nodes * side**2 / our_time / 1e9:.1f} G nodes/s"
    )
    # A tree that divides by almost nothing has an error that is all rounding.
    steady = np.isclose(errors, ours(pset, trees, *pagie(side, np.float64))(), 1e-3) & np.isfinite(errors)
    for peer_name, peer in {"Operon": with_operon, "NumPy": with_numpy, "gplearn": with_gplearn}.items():
        peer_run = peer(*arguments)
        agreeing = np.isclose(peer_run(), errors, 1e-2)[steady]
        # gplearn protects division near zero, so it differs more often.
        assert agreeing.mean() > (0.5 if peer is with_gplearn else 0.9), (
            f"{peer_name} computes something else"
        )
        peer_time = median_seconds(peer_run, 3 if side > 64 else 11)
        print(
            f"  {peer_name:8}{peer_time * 1e3:9.2f} ms {peer_time / our_time:6.1f}×   agrees on {agreeing.sum()} of {steady.sum()} steady trees"
        )
    wide = median_seconds(ours(pset, trees, *pagie(side, np.float64)))
    cgp.set_threads(2)
    print(
        f"  two threads {our_time / median_seconds(run, 11):.2f}× one; float64 takes {wide / our_time:.2f}× float32"
    )


def main() -> None:
    with np.errstate(all="ignore"):
        for side in (512, 64):
            for name in TREES:
                side_by_side(name, side)
