"""Starting points that linear algebra finds at once: sums of columns, and exact ratios of polynomials."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy.linalg import qr, solve_triangular

from ..fitting.normal import Floats
from ..programs.program import INPUT, Ints
from ..programs.writing import Writer
from .links import Link, known_opcodes, links_for
from .task import Task

# The columns whose product it is.
Monomial: TypeAlias = tuple[int, ...]

_MOST_ROWS, _MOST_MONOMIALS, _HIGHEST_DEGREE = 512, 220, 12
# An exact relation leaves this share or less of what the best approximation before it left.
_GAP = 1e-3


def sums_of_columns(task: Task, most: int) -> Iterator[Ints]:
    """Yield the terms of forward stepwise regression, from one column up to `most`."""
    root = task.judged.goals[1] / task.judged.goals[1].max()
    columns = np.vstack([task.judged.inputs, task.judged.goals[:1]])
    columns /= abs(columns).max(axis=1, keepdims=True) + 1e-300
    columns *= root
    writer, terms, taken = Writer(task.language), [], root
    for _ in range(most):
        columns -= np.outer(columns @ taken / (taken @ taken), taken)
        lengths = np.einsum("ij,ij->i", columns[:-1], columns[:-1])
        gains = (columns[:-1] @ columns[-1]) ** 2 / np.where(lengths > 1e-24, lengths, np.inf)
        if not gains.max() > 0:
            return
        taken = columns[best := int(gains.argmax())].copy()
        terms.append(writer.node(INPUT, best))
        yield writer.table(terms)


def _relation(columns: Floats) -> Floats | None:
    """Return sparse weights under which the earliest possible of these `(rows, columns)` sum to 0."""
    columns = columns / np.linalg.norm(columns, axis=1, keepdims=True)
    lengths = np.linalg.norm(columns, axis=0)
    triangle = qr(columns / lengths, mode="r", check_finite=False)[0][: len(lengths)]
    left = abs(triangle.diagonal())
    gaps = left[1:] / np.minimum.accumulate(left)[:-1]
    for last in 1 + np.flatnonzero((gaps < _GAP) & (left[1:] < _GAP**2))[:1]:
        weights = solve_triangular(triangle[:last, :last], triangle[:last, last])
        # What is no larger than the error of these weights is 0. Without it, the rest are more accurate.
        kept = np.flatnonzero(abs(weights) > max(30 * gaps[last - 1], 1e-10))
        found = np.zeros(len(lengths))
        found[kept], found[last] = np.linalg.lstsq(triangle[:, kept], triangle[:, last])[0], -1
        return np.asarray(found / lengths)
    return None


def _horner(task: Task, writer: Writer, polynomial: dict[Monomial, float]) -> int:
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
        node = writer.node(task.multiply, node, _horner(task, writer, inside))
    return writer.node(task.add, node, _horner(task, writer, outside)) if outside else node


def _polynomial(monomials: list[Monomial], weights: Floats) -> dict[Monomial, float]:
    """Return it scaled so that its commonest weight is 1, and rounded so that no processor changes it."""
    used = weights[weights != 0]
    unit = max(used, key=lambda each: np.isclose(used, each, 1e-7, 0).sum())
    return {
        monomial: float(f"{each / unit:.7g}")
        for monomial, each in zip(monomials, weights, strict=True)
        if each
    }


def exact_ratios(task: Task) -> Iterator[tuple[Link | None, Ints]]:
    """Yield any ratio of polynomials that equals y, or whose root or exponential does.

    Where y = P / Q, the columns of P and those of y Q are linearly dependent.
    """
    rows = min(task.count, _MOST_ROWS)
    inputs, wanted = task.judged.inputs[:, :rows], task.judged.goals[0, :rows]
    varying = np.flatnonzero(np.ptp(inputs, axis=1)).tolist()
    by_degree = (
        itertools.combinations_with_replacement(varying, each) for each in range(_HIGHEST_DEGREE + 1)
    )
    monomials = list(itertools.islice(itertools.chain(*by_degree), min(_MOST_MONOMIALS, int(0.45 * rows))))
    if len(monomials) < 2:
        return
    divide, units = known_opcodes(task.language).get("div"), abs(inputs).max(axis=1)
    one = np.ones(rows)
    products = np.array(
        [functools.reduce(np.multiply, (inputs[c] / units[c] for c in each), one) for each in monomials]
    ).T
    for link in [None, *(each for each in links_for(task.language, wanted) if divide not in each.opcodes)]:
        with np.errstate(all="ignore"):
            inner = link.undo(abs(wanted)) if link else wanted
            multiples = products * (inner / np.median(abs(inner[inner != 0])))[:, None]
            # Each monomial is followed by its product with y, so that lower degrees come first.
            columns = np.stack([products, multiples], axis=2).reshape(rows, -1)
            used = np.arange(columns.shape[1]) if divide is not None else np.r_[:2, 2 : columns.shape[1] : 2]
            found = (
                _relation(columns[:, used])
                if np.isfinite(columns).all() and columns.any(axis=0).all()
                else None
            )
            if found is None:
                continue
            weights = np.zeros(columns.shape[1])
            weights[used] = found
            above, below = weights.reshape(-1, 2).T / [math.prod(units[list(each)]) for each in monomials]
        if above.any() and below.any() and np.isfinite([above, below]).all():
            writer = Writer(task.language)
            node = _horner(task, writer, _polynomial(monomials, above))
            if divide is not None and below[1:].any():
                node = writer.node(divide, node, _horner(task, writer, _polynomial(monomials, below)))
            yield link, writer.table([node])
