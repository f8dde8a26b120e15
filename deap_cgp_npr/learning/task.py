"""A regression as the search sees it: rows to draw from, and how a formula is fitted and judged."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..fitting.fitter import padded, predict
from ..fitting.machine import machine_for
from ..fitting.marquardt import fit
from ..fitting.normal import Floats, Rows, Work, new_work
from ..fitting.python import raise_kept_error, with_python
from ..language.builtin import Value
from ..problems.losses import CLASSIFYING, smooth_form
from ..problems.regression import Regression
from ..programs.mixing import mixed, sum_and_product
from ..programs.program import OUTPUT, Ints, table_width
from ..programs.writing import Writer
from .climbing import written_size
from .intervals import Box
from .links import Link, applied, known_opcodes, links_for
from .sampling import Sampler, extreme_rows

# Until the search ends, the front is fitted to at most so many rows.
JUDGED_ROWS = 4096
# How many inactive nodes a move may try at once, and how many terms a sum may have.
PROBES, MOST_TERMS = 12, 16
# Below these shares of y's variance and of its mean square, a squared error is only rounding.
_EXACT, _ROUNDING = 1e-21, 1e-28
# With this share of the classes' entropy added, the log loss's logarithm falls about as the deviance does.
_LOG_LOSS_FLOOR = 0.36
# A node's price in the loss's logarithm: this share of what BIC asks for an unknown, or the least.
# It doubles in a long formula, which nobody reads.
_PRICE, _LEAST_PRICE, _LONG = 0.5, 0.002, 45
# The sum and product that join a term to the mix are not chosen, so they cannot fit noise, and are free.
REBATE = 2


class Candidate(NamedTuple):
    """The terms in `table`, and their `mix`. `loss` is a mean, to which `Scrutiny` adds for `risk`."""

    table: Ints
    mix: Floats
    size: int
    loss: float
    risk: float

    @property
    def terms(self) -> int:
        return self.mix.shape[1] - 1 if self.size > 1 else 0

    @property
    def complexity(self) -> int:
        return self.size - REBATE * self.terms


def _soft_log_loss(value: Value, wanted: Value, scale: Value) -> Value:
    return np.logaddexp(value, 0.0 * value) - wanted * value


def _rounding_of(rows: Rows) -> float:
    """Return the summed squared error below which a fit to these rows is exact."""
    wanted, weights = rows.goals[0], rows.goals[1] ** 2
    mean = (wanted * weights).sum() / weights.sum()
    return float((weights * (_EXACT * (wanted - mean) ** 2 + _ROUNDING * wanted**2)).sum()) or 1e-300


def _observations(weights: Floats) -> float:
    """Whole weights count as repeated rows, and others by Kish's effective size."""
    return float(weights.sum() if (weights % 1 == 0).all() else weights.sum() ** 2 / (weights**2).sum())


class Task:
    """What all climbers share, and none changes."""

    def __init__(self, problem: Regression, max_size: int, random: np.random.Generator) -> None:
        cases = problem.training
        if len(cases.wanted) > 1:
            raise InputError("find_formulas fits one column of y, or two classes; call it once for each")
        if not cases.objective.has_slopes or not problem.language.inputs:
            raise InputError(
                "find_formulas needs an input, and a loss that treats each row alone and compiles"
            )
        self.language, self.count, self.scale = problem.language, cases.rows, cases.rowwise.scale
        self.add, self.multiply = sum_and_product(self.language)
        self.known = known_opcodes(self.language)
        self.rows, self.loss = cases.rowwise.to_fit(mixed=True), cases.objective.smooth
        self.whole, places = cases.points.whole, cases.points.places
        self.box = Box.around(self.rows.inputs[:, : self.count])
        if places is not None:
            self.rows = Rows(padded([*cases.points.columns, places], self.count), self.rows.goals)
        weights = np.ones(self.count) if cases.weights is None else cases.weights
        self.observations = _observations(weights)
        self.has_classes = problem.metric in CLASSIFYING and not problem.has_own_loss
        if self.has_classes:
            self._soften_classes(weights)
        self.max_size = max(1, min(max_size, math.ceil(2 * self.observations) - 1))
        self.wanted = self.rows.goals[0, : self.count]
        self.varying = np.flatnonzero(self.box.low < self.box.high)
        self.links = [] if self.loss else links_for(self.language, self.wanted)
        self._machine = with_python(self.language, machine_for(self.language, self.loss, True), self.whole)
        self._sampler = Sampler(self.wanted, weights)
        self.judged = self.sample(random, JUDGED_ROWS, extreme_rows(cases.points.columns))
        self.floor = self.floor_of(self.judged) / _weight(self.judged)

    def _soften_classes(self, weights: Floats) -> None:
        labels = self.rows.goals[0, : self.count]
        rare = labels == (np.average(labels, weights=weights) < 0.5)
        # What can be learned depends on the rows of the rarer class, however many the others are.
        seen = _observations(weights[rare]) if rare.any() else 0.5
        share = weights[rare].sum() / weights.sum() or 1e-9
        self._entropy = -share * math.log(share) - (1 - share) * math.log1p(-share)
        self.observations = seen * self._entropy / (share * math.log(2))
        # As in Platt scaling, no label is certain, so that separable classes get finite odds.
        goals = abs(labels - 0.1 * share / (seen + 1)), np.sqrt(weights)
        self.rows, self.loss = Rows(self.rows.inputs, padded(goals, self.count)), smooth_form(_soft_log_loss)

    def new_work(self, nodes: int) -> Work:
        """Return one thread's scratch, for tables of up to so many rows."""
        machine, width = self._machine, table_width(self.language)
        return new_work(
            machine, self.language.arities, width, nodes, self.max_size + PROBES + 2, True, self.loss is None
        )

    def sample(self, random: np.random.Generator, count: int, kept: Sequence[int] = ()) -> Rows:
        """Return that many rows, or all if there are no more, in a random order, with those `kept`."""
        picks, weights = self._sampler.draw(random, count, kept)
        return Rows(
            padded(self.rows.inputs[:, picks], len(picks)),
            padded([self.wanted[picks], np.sqrt(weights)], len(picks)),
        )

    def floor_of(self, rows: Rows) -> float:
        """Return what is added to a summed loss on those rows before its logarithm is taken."""
        return _LOG_LOSS_FLOOR * self._entropy * _weight(rows) if self.has_classes else _rounding_of(rows)

    def size_of(self, table: Ints) -> int:
        return int(written_size(table, self.language.arities))

    def price_of(self, size: int, terms: int) -> float:
        """Return how far a formula must lower the loss's logarithm; without bound as the rows run out."""
        each = max(_LEAST_PRICE, _PRICE * math.log(self.observations + 1) / self.observations)
        spare = 1 - size / (2 * max(self.observations, 1))
        return each * (size - REBATE * terms) * (1 + (size / _LONG) ** 2) / spare if spare > 0 else math.inf

    def cost(self, candidate: Candidate) -> float:
        """Return what the choice of a formula minimises."""
        return math.log(candidate.risk + self.floor) + self.price_of(candidate.size, candidate.terms)

    def is_exact(self, candidate: Candidate) -> bool:
        return not self.has_classes and candidate.loss <= 10 * self.floor

    def fitted(self, work: Work, table: Ints, rows: Rows, steps: int, tolerance: float = 1e-3) -> Candidate:
        """Return the terms with their mix, and for up to `steps` their constants, fitted to those rows."""
        table, mix = table.copy(), np.zeros((1, 1 + terms_of(table)))
        loss = fit(work, rows, table, mix, steps, tolerance) / _weight(rows)
        raise_kept_error()
        if loss < 0:
            raise InputError("find_formulas needs a loss that is never negative; subtract its least value")
        return Candidate(table, mix, self.size_of(table), loss, loss)

    def under_link(self, work: Work, link: Link | None, table: Ints, rows: Rows) -> Ints:
        """Return terms that fit the `undone` rows as one term, which fits y."""
        if link is None:
            return table
        mix = np.nan_to_num(self.fitted(work, table, rows, 0).mix)
        return applied(link, mixed(table, self.language, mix.tolist()), self.language)

    def constant(self, work: Work, rows: Rows) -> Candidate:
        """Return the best formula that reads no input."""
        writer = Writer(self.language)
        return self.fitted(work, writer.table([writer.constant(0.0)]), rows, 0, 1e-12)._replace(size=1)

    def values(self, work: Work, candidate: Candidate, rows: Rows) -> Floats:
        values = np.empty(rows.inputs.shape[1])
        predict(work, rows, candidate.table, candidate.mix, values)
        raise_kept_error()
        return values


def terms_of(table: Ints) -> int:
    return int(np.count_nonzero(table[:, 0] == OUTPUT))


def _weight(rows: Rows) -> float:
    return float(np.square(rows.goals[1]).sum())
