"""Finding the front of size against error, by many climbers that share what they find."""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ..backends.threads import thread_count
from ..errors import InputError, check_whole
from ..models.model import Model
from ..problems.regression import Regression
from ..programs.mixing import mixed
from ..programs.program import Program, table_width
from .budget import Deadline, deadline
from .climber import Climber
from .climbing import Graphs, new_graphs
from .front import Front
from .habits import FEW_ROWS, habits_from
from .seeds import seeds
from .task import JUDGED_ROWS, Candidate, Task
from .tidying import with_round_numbers

MAX_SIZE = 80
CLIMBERS, _DONORS_FROM_THE_FRONT = 12, 8
# An exact formula is returned once so many evaluations have not shortened it.
TO_SHORTEN = 25_000
# With no limit given, the search ends after the first many without a clearly better formula, or the second.
_PATIENCE, _USUAL_EVALUATIONS = 200_000, 1_000_000
_SMALLEST_FORMULA = 5


class Formula(NamedTuple):
    """A model, with its `size` in nodes and its mean `loss` on the training rows."""

    size: int
    loss: float
    model: Model


class Findings(NamedTuple):
    """The `best` model, the `front` from the smallest formula up, and the `evaluations` made."""

    best: Model
    front: list[Formula]
    evaluations: int


class Search:
    def __init__(self, task: Task, random: np.random.Generator, limit: Deadline) -> None:
        self.task, self.random, self.limit, self.evaluations = task, random, limit, 0
        self.work = task.new_work(task.max_size + 2)
        self.front = Front(task, [task.constant(self.work, task.judged)])
        if not self.front.members:
            raise InputError("the loss is not finite for a constant formula; rescale y, or give another loss")
        self._seconds_per_child: dict[Climber, float] = {}
        self._end = limit.seconds

    def seed(self) -> None:
        task, work = self.task, self.work
        # Waking the library's threads would take longer than these small problems do.
        with threadpool_limits(1, "blas"):
            for table in seeds(task, work):
                if task.size_of(table) <= task.max_size:
                    self.front.add([task.with_wildness(work, task.fitted(work, table, task.judged, 10))])
                if self.limit.left() < 0.3 * self.limit.seconds:
                    return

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

    def run(self, most: float, patience: float, count: int, threads: int) -> None:
        """Give `count` climbers a turn each, again and again, for up to `most` evaluations."""
        task, front = self.task, self.front
        climbers = [Climber(front, each) for each in self.random.spawn(count)]
        least_cost, improved_at = math.inf, 0
        with ThreadPoolExecutor(threads, "cgp-npr-search") as pool:
            while True:
                best = front.best()
                if (cost := task.cost(best)) < least_cost - (1e-3 if task.is_exact(best) else 0.01):
                    least_cost, improved_at = cost, self.evaluations
                    for climber in climbers if task.is_exact(best) and best.size > 1 else ():
                        climber.start(habits_from(best.table, FEW_ROWS, front, self.random))
                if task.is_exact(best):
                    patience = TO_SHORTEN if best.size > _SMALLEST_FORMULA else 0
                if self.evaluations - improved_at >= patience:
                    return
                self._leave_time_to_finish()
                shares = np.diff(
                    np.minimum(np.cumsum([0, *(each.children for each in climbers)]), most - self.evaluations)
                )
                donors = [self._donors(climbers)] * count
                turns = list(
                    (pool.map if threads > 1 else map)(
                        self._turn, climbers, shares.astype(int).tolist(), donors
                    )
                )
                if not (made := sum(children for children, _ in turns)):
                    return
                self.evaluations += made
                front.add(offer for _, offers in turns for offer in offers)
                for climber in climbers:
                    climber.start_again_if_idle()

    def findings(self) -> Findings:
        """Fit the front to all rows, the most promising first, and choose."""
        task, work, finished = self.task, self.work, [self.task.constant(self.work, self.task.rows)]
        for each in sorted(self.front.members[1:], key=task.cost):
            steps = 20 if self.limit.left() > 0.02 * self.limit.spent() or len(finished) == 1 else 0
            if self.limit.left() > 0 or len(finished) == 1 or task.count <= JUDGED_ROWS:
                finished.append(
                    task.with_wildness(work, task.fitted(work, each.table, task.rows, steps, 1e-4))
                )
        front, formulas = Front(task, finished), []
        for each in front.members:
            tidy = with_round_numbers(task, work, each) if task.loss is None and task.is_exact(each) else each
            table = mixed(tidy.table, task.language, (tidy.mix / task.scale).tolist())
            model = Model(
                Program(table.tobytes()), task.language, ("out0",), task.language.inputs, guards=False
            )
            formulas.append(
                Formula(model.size, tidy.loss / task.scale / (1 if task.loss else task.scale), model)
            )
            if each is front.best():
                best = formulas[-1]
        return Findings(best.model, _front_around(best, formulas), self.evaluations)


def _front_around(best: Formula, formulas: list[Formula]) -> list[Formula]:
    """Return those that no other beats in size and loss. Any that beats the best is a riskier one."""
    front: list[Formula] = []
    for each in sorted(formulas, key=lambda each: each[:2]):
        beats_best = each is not best and each.size <= best.size and each.loss <= best.loss
        if not beats_best and (not front or each.loss < front[-1].loss):
            front.append(each)
    return front


def threads_for(n_jobs: int | None) -> int:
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

    It uses the problem's primitives, training rows, row weights and loss, and ends early on an exact fit.

    - `max_seconds` limits the time of the whole call, but for compiling on first use.
    - `max_evaluations` limits the children. With neither limit, the search ends after 200,000 that bring
      no clearly better formula, or a million in all.
    - `max_size` limits a formula's operations, variables and constants.
    - `n_jobs` is the number of threads; -1 is one for each core.
    - `seed`, by default drawn from `random`, fixes the result unless time runs out, whatever `n_jobs` is.
    """
    if not isinstance(problem, Regression):
        raise InputError(f"problem is a {type(problem).__name__}; give a Regression")
    check_whole("max_size", max_size, 1, 1000)
    if max_evaluations is not None:
        check_whole("max_evaluations", max_evaluations, 1)
    if seed is not None:
        check_whole("seed", seed, 0)
    threads, is_open = threads_for(n_jobs), max_seconds is None and max_evaluations is None
    most = _USUAL_EVALUATIONS if is_open else max_evaluations or math.inf
    with deadline(max_seconds) as limit:
        generator = np.random.default_rng(random.getrandbits(63) if seed is None else seed)
        search = Search(Task(problem, max_size, generator), generator, limit)
        if (
            search.task.max_size >= _SMALLEST_FORMULA
            and len(search.task.varying)
            and not search.task.is_exact(search.front.best())
        ):
            search.seed()
            # A run that the clock ends cannot be repeated anyway, so it may suit its climbers to the threads.
            count = CLIMBERS if most < math.inf else threads * math.ceil(max(CLIMBERS / threads, 2))
            search.run(most, _PATIENCE if is_open else math.inf, count, threads)
        return search.findings()
