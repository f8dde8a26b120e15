"""What the classical methods find at once, for the climbers to start from and to beat."""

import math
from collections.abc import Iterator

import numpy as np

from ..fitting.normal import Floats, Rows, Work
from ..programs.mixing import mixed
from ..programs.program import INPUT, Ints
from ..programs.writing import Writer
from .links import undone
from .monomials import monomials_of, products_of, write_product
from .ratios import exact_ratio
from .task import MOST_TERMS, Task, terms_of

_MOST_ROWS, _MOST_MONOMIALS, _MOST_PAIRS, _HIGHEST_POWER = 1024, 160, 1400, 6


def _stepwise(columns: Floats, goals: Floats) -> tuple[list[int], list[float]]:
    """Return the columns that forward regression takes in turn, and the share of y that each step leaves."""
    root = goals[1] / (goals[1].max() or 1)
    columns = np.vstack([columns, goals[0] / (abs(goals[0]).max() or 1)]) * root
    chosen: list[int] = []
    left, taken = [], root
    while taken.any():
        columns -= np.outer(columns @ taken / (taken @ taken), taken)
        lengths = np.einsum("ij,ij->i", columns, columns)
        left.append(lengths[-1])
        gains = (columns[:-1] @ columns[-1]) ** 2 / np.where(lengths[:-1] > 1e-24, lengths[:-1], np.inf)
        if len(chosen) == MOST_TERMS or not gains.max() > 1e-28:
            break
        chosen.append(int(gains.argmax()))
        taken = columns[chosen[-1]].copy()
    return chosen, [each / left[0] for each in left[1:]]


def _sums(task: Task, rows: Rows, degree: int, most: int = _MOST_MONOMIALS) -> Iterator[Ints]:
    """Yield sums of columns of each length; for a higher degree, only the most promising sum of products."""
    monomials = monomials_of(task, degree, 1 + most)[1:]
    if len(monomials[-1]) < degree:
        return
    part = slice(_MOST_ROWS if degree > 1 else None)
    chosen, left = _stepwise(products_of(rows.inputs[:, part], monomials)[0], rows.goals[:, part])
    writer = Writer(task.language)
    terms = [write_product(task, writer, monomials[each]) for each in chosen]
    tables = [writer.table(terms[: 1 + last]) for last in range(len(terms))]
    costs = [
        math.log(each + 1e-21) + task.price_of(task.size_of(table), terms_of(table))
        for each, table in zip(left, tables, strict=True)
    ]
    yield from tables if degree == 1 or not tables else [tables[np.argmin(costs)]]


def _power_laws(task: Task) -> Iterator[Ints]:
    """Yield the product of powers that fits the logarithms, with whole exponents and with any."""
    inputs, (wanted, root) = task.judged.inputs, task.judged.goals
    usable = (root > 0) & (wanted * np.sign(wanted.sum()) > 0)
    columns = [each for each in task.varying.tolist() if (inputs[each, usable] > 0).all()]
    if not 0 < len(columns) <= min(MOST_TERMS, usable.sum() / 3) or "div" not in task.known:
        return
    design = np.vstack([np.log(inputs[columns][:, usable]), np.ones(usable.sum())]) * root[usable]
    powers = np.linalg.lstsq(design.T, np.log(abs(wanted[usable])) * root[usable])[0][:-1].round(7)
    whole, writer = powers.round().clip(-_HIGHEST_POWER, _HIGHEST_POWER).astype(int), Writer(task.language)
    above, below = (
        write_product(task, writer, tuple(np.repeat(columns, np.maximum(each, 0)).tolist()))
        for each in (whole, -whole)
    )
    yield writer.table([writer.node(task.known["div"], above, below) if whole.min() < 0 else above])
    if (powers % 0.5).any() and task.known.keys() >= {"exp", "log"}:
        logarithms = [writer.node(task.known["log"], writer.node(INPUT, each)) for each in columns]
        gains = np.where(abs(powers) > 0.02, powers, 0).tolist()
        writer = Writer(task.language, mixed(writer.table(logarithms), task.language, [[0.0, *gains]]))
        yield writer.table([writer.node(task.known["exp"], *writer.outputs)])


def linear_seeds(task: Task) -> Iterator[Ints]:
    return _sums(task, task.judged, 1, len(task.varying))


def other_seeds(task: Task, work: Work) -> Iterator[Ints]:
    """Yield terms for y, the cheapest to find first."""
    if task.loss is None:
        yield from _power_laws(task)
    for link in [None, *task.links]:
        rows = undone(link, task.judged, 1.0) if link else task.judged
        is_ratio = link and task.known.get("div") in link.opcodes
        ratio = exact_ratio(task, rows) if task.loss is None and not is_ratio else None
        pairs = _MOST_MONOMIALS if link else _MOST_PAIRS
        for table in [ratio] if ratio is not None else [*_sums(task, rows, 2, pairs), *_sums(task, rows, 3)]:
            if task.size_of(table) <= task.max_size:
                yield task.under_link(work, link, table, rows)
