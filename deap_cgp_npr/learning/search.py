"""Finding the front of size against error, by many climbers that share what they find."""

import functools
import itertools
import math
import random
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ..backends.threads import thread_count
from ..errors import InputError, check_whole
from ..fitting.normal import Rows
from ..models.model import Model, typical_points
from ..problems.regression import Regression
from ..programs.mixing import mixed
from ..programs.program import Ints, Program, table_width
from .budget import Deadline, deadline
from .climber import Climber
from .climbing import Graphs, new_graphs
from .factoring import leaner
from .front import Front
from .habits import FEW_ROWS, habits_from
from .scrutiny import Scrutiny
from .seeds import linear_seeds, other_seeds
from .task import JUDGED_ROWS, Candidate, Task
from .tidying import with_round_numbers

MAX_SIZE = 80
_CLIMBERS, _DONORS_FROM_THE_FRONT = 12, 8
# An exact formula is returned once so many evaluations have not shortened it.
_TO_SHORTEN = 25_000
# With no limit given, the search ends after the first many without a clearly better formula, or the second.
_PATIENCE, _USUAL_EVALUATIONS = 200_000, 1_000_000
# An offset plus a gain times an input.
_SMALLEST_FORMULA = 5
# With less time than this, a climber would spend it on starting.
_SECONDS_TO_CLIMB = 0.02
# Finding the loaded libraries takes milliseconds.
_thread_pools = functools.cache(ThreadpoolController)


class FrontMember(NamedTuple):
    """A model, with its `size` in nodes and its mean `loss` on the training rows."""

    size: int
    loss: float
    model: Model


class Findings(NamedTuple):
    """The `best` model, the `front` from the smallest formula up, and the `evaluations` made."""

    best: Model
    front: list[FrontMember]
    evaluations: int


class FormulaSearch:
    """The front, and the steps that fill it: `seed`, `run` and `findings`."""

    def __init__(self, task: Task, random: np.random.Generator, limit: Deadline) -> None:
        self.task, self.random, self.limit, self.evaluations = task, random, limit, 0
        self.work, self.scrutiny = task.new_work(task.max_size + 2), Scrutiny(task, random)
        self.front = Front(task, [task.constant(self.work, task.judged)])
        if not self.front.members:
            raise InputError("the loss is not finite for a constant formula; rescale y, or give another loss")
        self._seconds_per_child: dict[Climber, float] = {}
        self._end = limit.seconds
        self._typical = typical_points(
            task.judged.inputs[: len(task.language.inputs), : min(task.count, JUDGED_ROWS)]
        )

    def _finished(self, table: Ints, rows: Rows, steps: int) -> Candidate:
        task, work = self.task, self.work
        return self.scrutiny.with_risk(
            work, leaner(task, work, task.fitted(work, table, rows, steps, 1e-4), rows)
        )

    def seed(self) -> None:
        """However little time there is, the front gets the linear models."""
        task, limit = self.task, self.limit
        in_time = itertools.takewhile(
            lambda _: limit.left() >= 0.3 * limit.seconds, other_seeds(task, self.work)
        )
        # Waking the library's threads would take longer than these small problems do.
        with _thread_pools().limit(limits=1, user_api="blas"):
            for table in itertools.chain(linear_seeds(task), in_time if limit.left() > 0 else ()):
                if task.size_of(table) <= task.max_size:
                    self.front.add([self._finished(table, task.judged, 10)])

    def _donors(self, climbers: list[Climber]) -> Graphs:
        members = self.front.members
        tables = [each.parent for each in climbers]
        tables += [
            members[each].table for each in self.random.integers(len(members), size=_DONORS_FROM_THE_FRONT)
        ]
        donors = new_graphs(len(tables), self.task.max_size, table_width(self.task.language))
        for place, table in enumerate(tables):
            donors.tables[place, : len(table)], donors.lengths[place] = table, len(table)
        return donors

    def _turn(self, climber: Climber, children: int, donors: Graphs) -> tuple[int, list[Candidate]]:
        start = self.limit.spent()
        if start + children * (each := self._seconds_per_child.get(climber, 1e-9)) > self._end:
            children = int(0.5 * (self._end - start) / each)
        if children < 1:
            return 0, []
        offers = climber.turn(children, donors)
        self._seconds_per_child[climber] = max(self.limit.spent() - start, 1e-6) / children
        return children, offers

    def _leave_time_to_finish(self) -> None:
        """Time one fit, to know how long it will take to fit the whole front to all rows."""
        start, task = self.limit.spent(), self.task
        task.fitted(self.work, self.front.best().table, task.judged, 0)
        passes = 8 * len(self.front.members) * max(1, task.count / JUDGED_ROWS)
        self._end = max(
            0.7 * self.limit.seconds, 0.99 * self.limit.seconds - passes * (self.limit.spent() - start)
        )

    def _round(self, climbers: list[Climber], most: float, pool: Executor | None) -> int:
        """Give each climber a turn, with up to `most` children in all; return how many they made."""
        self._leave_time_to_finish()
        ends = np.minimum(np.cumsum([0, *(each.children for each in climbers)]), most).astype(int)
        turn = functools.partial(self._turn, donors=self._donors(climbers))
        turns = list((pool.map if pool else map)(turn, climbers, np.diff(ends).tolist()))
        self.front.add(offer for _, offers in turns for offer in offers)
        self.front.pattern = self.scrutiny.pattern_in_errors(self.work, self.front.best())
        for climber in climbers:
            climber.start_again_if_idle()
        return sum(children for children, _ in turns)

    def run(self, most: float, patience: float, count: int, pool: Executor | None) -> None:
        """Let `count` climbers make up to `most` children, or `patience` with no clearly better formula."""
        task, front = self.task, self.front
        climbers = [Climber(front, self.scrutiny, each) for each in self.random.spawn(count)]
        least_cost, improved_at = math.inf, 0
        while True:
            best = front.best()
            is_exact = task.is_exact(best)
            if task.cost(best) < least_cost - (0.001 if is_exact else 0.01):
                least_cost, improved_at = task.cost(best), self.evaluations
                for climber in climbers if is_exact else ():
                    climber.start(habits_from(best.table, FEW_ROWS, front, self.random))
            if is_exact:
                patience = _TO_SHORTEN if best.size > _SMALLEST_FORMULA else 0
            if self.evaluations - improved_at >= patience:
                return
            if not (made := self._round(climbers, most - self.evaluations, pool)):
                return
            self.evaluations += made

    def _formula(self, candidate: Candidate) -> FrontMember:
        task = self.task
        if task.loss is None and task.is_exact(candidate):
            candidate = with_round_numbers(task, self.work, candidate)
        table = mixed(candidate.table, task.language, (candidate.mix / task.scale).tolist())
        program, typical = Program(table.tobytes()), self._typical
        model = Model(program, task.language, ("out0",), task.language.inputs, guards=False, typical=typical)
        return FrontMember(model.size, candidate.loss / task.scale / (1 if task.loss else task.scale), model)

    def findings(self) -> Findings:
        """Fit the front to all rows, the most promising first and for as long as time lasts, and choose."""
        task, finished = self.task, [self.task.constant(self.work, self.task.rows)]
        longest = 0.0
        for each in sorted(self.front.members[1:], key=task.cost):
            if (left := self.limit.left()) > 1.5 * longest or len(finished) == 1:
                start = self.limit.spent()
                finished.append(self._finished(each.table, task.rows, 20 if left > 0 else 0))
                longest = max(longest, self.limit.spent() - start)
            elif task.count <= JUDGED_ROWS:
                finished.append(each)
        front = Front(task, finished)
        formulas = list(map(self._formula, front.members))
        best = formulas[[each is front.best() for each in front.members].index(True)]
        return Findings(best.model, _front_around(best, formulas), self.evaluations)


def _front_around(best: FrontMember, formulas: list[FrontMember]) -> list[FrontMember]:
    """Return those that no other beats in size and loss. Any that beats the best is a riskier one."""
    front: list[FrontMember] = []
    for each in sorted(formulas, key=lambda each: each[:2]):
        beats_best = each is not best and each.size <= best.size and each.loss <= best.loss
        if not beats_best and (not front or each.loss < front[-1].loss):
            front.append(each)
    return front


def _threads_for(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 1
    if n_jobs == 0:
        raise InputError("n_jobs is 0; give a number of threads, or -1 for all cores")
    check_whole("n_jobs", n_jobs, -1024, 1024)
    return int(n_jobs) if n_jobs > 0 else max(1, thread_count() + 1 + int(n_jobs))


def find_formulas(
    problem: Regression,
    *,
    max_seconds: float | None = None,
    max_evaluations: int | None = None,
    max_size: int = MAX_SIZE,
    n_jobs: int | None = None,
    seed: int | None = None,
) -> Findings:
    """Search for formulas that fit a `Regression` of one column or two classes, with nothing to tune.

    It uses the `problem`'s primitives, training rows, row weights and loss, and ends early on an exact fit.

    - `max_seconds` limits the time of the whole call, but for compiling on first use.
    - `max_evaluations` limits the children. With neither limit, the search ends after 200,000 that bring
      no clearly better formula, or a million in all.
    - `max_size` limits a formula's operations, variables and constants.
    - `n_jobs` is the number of threads; -1 is one for each core.
    - `seed`, by default drawn from `random`, fixes the result unless time runs out, whatever `n_jobs` is.
    """
    if not isinstance(problem, Regression):
        raise InputError(f"problem is a {type(problem).__name__}; give a Regression")
    check_whole("max_size", max_size, _SMALLEST_FORMULA, 1000)
    if max_evaluations is not None:
        check_whole("max_evaluations", max_evaluations, 1)
    if seed is not None:
        check_whole("seed", seed, 0)
    threads, is_open = _threads_for(n_jobs), max_seconds is None and max_evaluations is None
    most = _USUAL_EVALUATIONS if is_open else max_evaluations or math.inf
    with deadline(max_seconds) as limit:
        generator = np.random.default_rng(random.getrandbits(63) if seed is None else seed)
        search = FormulaSearch(Task(problem, max_size, generator), generator, limit)
        if (
            search.task.max_size >= _SMALLEST_FORMULA
            and len(search.task.varying)
            and not search.task.is_exact(search.front.best())
        ):
            search.seed()
            # A run that the clock ends cannot be repeated anyway, so it may suit its climbers to the threads.
            each = max(min(_CLIMBERS / threads, limit.seconds / _SECONDS_TO_CLIMB), 2)
            count = _CLIMBERS if most < math.inf else threads * math.ceil(each)
            with ThreadPoolExecutor(threads, "cgp-npr-search") as pool:
                search.run(most, _PATIENCE if is_open else math.inf, count, pool if threads > 1 else None)
        return search.findings()
