"""ε-lexicase selection (La Cava, Spector and Danai 2016)."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import plain_kernel
from ..errors import InputError, check_number, check_whole
from ..programs.program import Floats, Longs


@plain_kernel
def _winners(
    errors: Floats, margins: Floats, copies: Longs, chosen: Longs, generator: np.random.Generator
) -> None:
    """Fill `chosen` with winning kinds. `errors` is `(cases, kinds)`, with so many `copies` of each kind."""
    cases, pool = np.arange(len(errors)), np.empty(errors.shape[1], np.int64)
    for turn in range(len(chosen)):
        left = len(pool)
        for place in range(left):
            pool[place] = place
        for place in range(len(cases)):
            # Shuffled only as far as it is used, which is seldom more than some dozens of cases.
            other = place + int(generator.random() * (len(cases) - place))
            cases[place], cases[other] = cases[other], cases[place]
            row, least, kept = errors[cases[place]], np.inf, 0
            for member in pool[:left]:
                least = min(least, row[member])
            limit = least + margins[cases[place]]
            for member in pool[:left]:
                pool[kept] = member
                kept += row[member] <= limit
            left = kept
            if left == 1:
                break
        seen = 0
        for member in pool[:left]:
            seen += copies[member]
            if generator.random() * seen < copies[member]:
                chosen[turn] = member


def _errors_of(individual: Any) -> Any:
    errors = getattr(individual, "errors", None)
    if errors is None and len(individual.fitness.wvalues) < 3:
        raise InputError(
            "an individual has no errors; evaluate it with Regression(..., errors=True), or with a problem "
            "that returns Result(fitness, errors=...)"
        )
    return np.negative(individual.fitness.wvalues) if errors is None else errors


def _finite_median(rows: NDArray[Any], counts: NDArray[Any]) -> NDArray[Any]:
    """Return the median of each row's `counts` least values."""
    rows, each = np.sort(rows, axis=1), np.arange(len(rows))
    return np.asarray(rows[each, (counts - 1) // 2] / 2 + rows[each, counts // 2] / 2)


@np.errstate(invalid="ignore", over="ignore")
def selEpsilonLexicase[T](individuals: Sequence[T], k: int, epsilon: float | None = None) -> list[T]:
    """Return `k` individuals, each the survivor of the cases taken in a new random order.

    A case keeps those within `epsilon` of the least error among the survivors. By default that is the
    median absolute deviation of the case's finite errors; 0 gives plain lexicase. It reads
    `individual.errors`, or else takes each of a fitness's many values as a case, as DEAP's selectors do.
    """
    check_whole("k", k, 0)
    if epsilon is not None:
        check_number("epsilon", epsilon, 0)
    if not k:
        return []
    rows = list(map(_errors_of, individuals))
    if len({np.size(each) for each in rows}) != 1:
        raise InputError("give some individuals, all with errors on the same cases")
    errors = np.fmin(np.array(rows, float).reshape(len(rows), -1), np.inf)
    # Equal individuals would survive every case together, so each kind competes once.
    kinds: dict[bytes, list[int]] = {}
    for place, row in enumerate(errors):
        kinds.setdefault(row.tobytes(), []).append(place)
    groups, margins = list(kinds.values()), np.full(errors.shape[1], float(epsilon or 0))
    if epsilon is None:
        cases = np.ascontiguousarray(errors.T)
        counts = (cases < np.inf).sum(axis=1)
        deviations = abs(cases - _finite_median(cases, counts)[:, None])
        margins = np.nan_to_num(_finite_median(deviations, counts), posinf=0)
    chosen, generator = np.empty(k, np.int64), np.random.default_rng(random.getrandbits(63))
    distinct = np.ascontiguousarray(errors[[each[0] for each in groups]].T)
    _winners(distinct, margins, np.array(list(map(len, groups))), chosen, generator)
    return [individuals[random.choice(groups[each])] for each in chosen.tolist()]
