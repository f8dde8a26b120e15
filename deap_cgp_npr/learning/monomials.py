"""Products of a table's columns, as numbers and as nodes."""

import functools
import itertools
from collections import Counter

import numpy as np

from ..fitting.normal import Floats
from ..programs.program import INPUT
from ..programs.writing import Writer
from .task import Task

# The columns whose product it is, in order.
type Monomial = tuple[int, ...]


def monomials_of(task: Task, degree: int, most: int) -> list[Monomial]:
    """Return the first so many, from the empty product up to that degree."""
    by_degree = (
        itertools.combinations_with_replacement(task.varying.tolist(), each) for each in range(degree + 1)
    )
    return list(itertools.islice(itertools.chain(*by_degree), most))


def products_of(inputs: Floats, monomials: list[Monomial]) -> tuple[Floats, Floats]:
    """Return their `(monomials, rows)` values, within ±1, and the unit that each is in."""
    units = abs(inputs).max(axis=1) + 1e-300
    scaled = inputs / units[:, None]
    with np.errstate(over="ignore"):
        return np.array([scaled[list(each)].prod(axis=0) for each in monomials]), np.array(
            [units[list(each)].prod() for each in monomials]
        )


def write_product(task: Task, writer: Writer, monomial: Monomial) -> int:
    factors = [writer.node(INPUT, column) for column in monomial] or [writer.constant(1.0)]
    return functools.reduce(functools.partial(writer.node, task.multiply), factors)


def write_polynomial(task: Task, writer: Writer, polynomial: dict[Monomial, float]) -> int:
    """Write it with the commonest column taken out as a factor, and so on inwards."""
    counts = Counter(column for monomial in polynomial for column in sorted(set(monomial)))
    if not counts:
        return writer.constant(polynomial[()])
    column, inside, outside = counts.most_common(1)[0][0], {}, {}
    for monomial, weight in polynomial.items():
        if column in monomial:
            place = monomial.index(column)
            inside[monomial[:place] + monomial[place + 1 :]] = weight
        else:
            outside[monomial] = weight
    node = writer.node(INPUT, column)
    if inside != {(): 1.0}:
        node = writer.node(task.multiply, node, write_polynomial(task, writer, inside))
    return writer.node(task.add, node, write_polynomial(task, writer, outside)) if outside else node
