"""The normalised sum of ranks, for many objectives (Bakurov 2017, section 2.1.3)."""

import functools
import math
import random
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..errors import InputError, check_whole


@functools.lru_cache(maxsize=64)
def _whole_weights(weights: tuple[float, ...]) -> tuple[list[int], int]:
    """Return the weights' sizes over one denominator, read as decimals so that 0.1 + 0.2 is 0.3."""
    sizes = [abs(Fraction(str(weight))) for weight in weights]
    denominator = math.lcm(*(size.denominator for size in sizes))
    return [int(size * denominator) for size in sizes], denominator


def _exact_scores(individuals: Sequence[Any]) -> tuple[list[int], int]:
    """Return the scores as integers over one denominator, so that ties are exact."""
    if not individuals:
        return [], 1
    values = [individual.fitness.wvalues for individual in individuals]
    if not all(values):
        raise InputError("an individual has no fitness; evaluate them all before ranking")
    weights, weight_denominator = _whole_weights(tuple(individuals[0].fitness.weights))
    scores, denominator = [0] * len(values), 1
    for weight, column in zip(weights, zip(*values, strict=True), strict=True):
        best_first = sorted({value for value in column if value == value}, reverse=True)
        rank_of = {value: rank for rank, value in enumerate(best_first, 1)}
        ranks = [rank_of.get(value, len(best_first) + 1) for value in column]
        largest, step = max(ranks), weight * denominator
        scores = [score * largest + rank * step for score, rank in zip(scores, ranks, strict=True)]
        denominator *= largest
    return scores, denominator * weight_denominator


def sum_of_ranks(individuals: Sequence[Any]) -> list[float]:
    """Return the score of each of the `individuals` among them; lower is better.

    Ranks are dense, NaN last, and each is divided by its objective's largest. A weight's sign is
    the objective's direction, and its size multiplies that objective's term.
    """
    scores, denominator = _exact_scores(individuals)
    return [score / denominator for score in scores]


def selSumOfRanks[T](individuals: Sequence[T], k: int) -> list[T]:
    """Return the `k` best `individuals` by sum of ranks, best first; on ties the earlier one wins."""
    scores, _ = _exact_scores(individuals)
    return [individuals[index] for index in sorted(range(len(scores)), key=scores.__getitem__)[:k]]


def selTournamentSumOfRanks[T](individuals: Sequence[T], k: int, tournsize: int) -> list[T]:
    """Return the winners of `k` tournaments of `tournsize`, by sum of ranks among all the `individuals`."""
    check_whole("tournsize", tournsize, 1)
    scores, _ = _exact_scores(individuals)
    everyone = range(len(scores))
    return [individuals[min(random.choices(everyone, k=tournsize), key=scores.__getitem__)] for _ in range(k)]
