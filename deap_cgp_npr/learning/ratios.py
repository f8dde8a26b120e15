"""Exact ratios of polynomials, which linear algebra finds with no search.

Where y = P / Q, the monomials of P and the products of y with those of Q are linearly dependent.
"""

import numpy as np
from scipy.linalg import qr, solve_triangular

from ..fitting.normal import Floats, Rows
from ..programs.program import Ints
from ..programs.writing import Writer
from .monomials import Monomial, monomials_of, products_of, write_polynomial
from .task import Task

_MOST_ROWS, _MOST_MONOMIALS, _HIGHEST_DEGREE = 512, 220, 12
# An exact relation leaves this share or less of what the best approximation before it left.
_GAP = 1e-3


def _relation(columns: Floats) -> Floats | None:
    """Return sparse weights under which the earliest possible of these `(rows, columns)` sum to 0."""
    columns = columns / np.linalg.norm(columns, axis=1, keepdims=True)
    lengths = np.linalg.norm(columns, axis=0)
    triangle = qr(columns / lengths, mode="r", check_finite=False)[0][: len(lengths)]
    left = abs(triangle.diagonal())
    gaps = left[1:] / np.minimum.accumulate(left)[:-1]
    if not (np.isfinite(triangle).all() and (is_exact := (gaps < _GAP) & (left[1:] < _GAP**2)).any()):
        return None
    last = 1 + int(is_exact.argmax())
    weights = solve_triangular(triangle[:last, :last], triangle[:last, last])
    # What is no larger than the error of these weights is 0. Without it, the rest are more accurate.
    kept = np.flatnonzero(abs(weights) > max(30 * gaps[last - 1], 1e-10))
    found = np.zeros(len(lengths))
    found[kept], found[last] = np.linalg.lstsq(triangle[:, kept], triangle[:, last])[0], -1
    return np.asarray(found / lengths)


def _polynomial(monomials: list[Monomial], weights: Floats) -> dict[Monomial, float]:
    """Return it scaled so that its commonest weight is 1, and rounded so that no processor changes it."""
    used = weights[weights != 0]
    unit = max(used, key=lambda each: np.isclose(used, each, 1e-7, 0).sum())
    return {
        monomial: float(f"{each / unit:.7g}")
        for monomial, each in zip(monomials, weights, strict=True)
        if each
    }


@np.errstate(all="ignore")
def exact_ratio(task: Task, rows: Rows) -> Ints | None:
    """Return a term that is y but for a gain, if there is one. With no quotient in the set, Q is 1."""
    usable, divide = np.flatnonzero(rows.goals[1])[:_MOST_ROWS], task.known.get("div")
    monomials = monomials_of(task, _HIGHEST_DEGREE, min(_MOST_MONOMIALS, int(0.45 * len(usable))))
    if len(monomials) < 2:
        return None
    (products, units), wanted = products_of(rows.inputs[:, usable], monomials), rows.goals[0, usable]
    # Each monomial is followed by its product with y, so that lower degrees come first.
    pairs = np.stack([products, products * wanted / (np.median(abs(wanted)) or 1)], axis=1)
    is_used, weights = np.ones(pairs.shape[:2], bool), np.zeros(pairs.shape[:2])
    is_used[1:, 1] = divide is not None
    if (found := _relation(pairs[is_used].T)) is None:
        return None
    weights[is_used] = found
    above, below = weights.T / units
    if not (above.any() and below.any() and np.isfinite([above, below]).all()):
        return None
    writer = Writer(task.language)
    node = write_polynomial(task, writer, _polynomial(monomials, above))
    if divide is not None and below[1:].any():
        node = writer.node(divide, node, write_polynomial(task, writer, _polynomial(monomials, below)))
    return writer.table([node])
