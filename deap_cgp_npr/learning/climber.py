"""One climber between its turns: its scratch, its present climb, and what it offers to the front."""

import math

import numpy as np

from ..fitting.python import raise_kept_error
from ..programs.program import Ints, table_width
from .climbing import Graphs, Temper, climb, new_graphs
from .drafts import Draft
from .factoring import leaner
from .front import Front
from .habits import Habits, next_habits
from .links import undone
from .scrutiny import Scrutiny
from .task import PROBES, Candidate

# The first turn is short, and shows how long a child takes.
_FIRST_CHILDREN = 8
# A climb ends after this many turns without a clearly better formula.
_PATIENCE = 3


class Climber:
    """It draws only from its own generator, so that the threads' order changes nothing."""

    def __init__(self, front: Front, scrutiny: Scrutiny, random: np.random.Generator) -> None:
        self.front, self.scrutiny, self.random, self.task = front, scrutiny, random, front.task
        most, width = self.task.max_size, table_width(self.task.language)
        nodes = 2 * most + 10 * PROBES
        self._work, self._found = self.task.new_work(nodes), new_graphs(most + 1, most, width)
        self._table, self._probes = np.zeros((nodes, width), np.int32), np.zeros((PROBES, width), np.int32)
        self._state = random.integers(2**64, size=1, dtype=np.uint64)
        self.start(next_habits(front, random))
        self.children = _FIRST_CHILDREN

    @property
    def parent(self) -> Ints:
        return self._found.tables[0, : self._found.lengths[0]]

    def start(self, habits: Habits) -> None:
        self._found.tables[0, : len(habits.start)], self._found.lengths[0] = habits.start, len(habits.start)
        self._habits, self.children, self._idle_turns = habits, habits.children, 0
        self._least_cost = self._least_loss = math.inf

    def start_again_if_idle(self) -> None:
        if self._idle_turns >= _PATIENCE:
            if self._habits.is_fresh:
                self.front.endings.append(self._least_loss)
            self.start(next_habits(self.front, self.random))

    def turn(self, children: int, donors: Graphs) -> list[Candidate]:
        """Climb on a new sample of rows, and return what the front may want."""
        task, habits = self.task, self._habits
        found = Graphs._make(each[: habits.max_size + 1] for each in self._found)
        rows = task.sample(self.random, habits.rows)
        rows = undone(habits.link, rows, habits.link_share) if habits.link else rows
        temper = Temper(habits.price, habits.heat, task.floor_of(rows), habits.rebate)
        draft = Draft(
            table=self._table,
            outputs=np.zeros(habits.terms, np.int32),
            counts=np.zeros(4, np.int64),
            probes=self._probes,
            functions=habits.functions,
            odds=habits.odds,
            add=task.add,
            multiply=task.multiply,
            inputs=habits.inputs,
            ornament=habits.ornament,
            random=self._state,
            work=self._work,
            rows=rows,
        )
        found.losses[:], self.children = np.inf, habits.children
        climb(draft, found, donors, children, temper)
        raise_kept_error()

        tables = [task.under_link(self._work, habits.link, each, rows) for each in self._picks(found, temper)]
        offers = [self._judged(each) for each in tables if task.size_of(each) <= task.max_size]
        cost = min(
            (math.log(each.loss + task.floor) + habits.price * each.complexity for each in offers),
            default=math.inf,
        )
        self._idle_turns = 0 if cost < self._least_cost - 2 * habits.price else self._idle_turns + 1
        self._least_cost = min(self._least_cost, cost)
        self._least_loss = min([self._least_loss, *(each.loss for each in offers)])
        return offers

    def _picks(self, found: Graphs, temper: Temper) -> list[Ints]:
        """Return the turn's best at the climb's own price, and at a higher one, which fills the front."""
        costs, sizes = np.log(abs(found.losses) + temper.floor), np.arange(len(found.losses))
        prices = temper.price, temper.price * 30 ** self.random.random()
        picks = dict.fromkeys(1 + int(np.argmin((costs + each * sizes)[1:])) for each in prices)
        return [found.tables[size, : found.lengths[size]] for size in picks if found.losses[size] < np.inf]

    def _judged(self, table: Ints) -> Candidate:
        """Spend on it only as much as its chance of joining the front is worth."""
        task = self.task
        offer = task.fitted(self._work, table, task.judged, 0)
        to_beat = self.front.risk_at(offer.complexity)
        if offer.loss < 3 * to_beat:
            offer = task.fitted(self._work, table, task.judged, 6)
        if offer.loss < 1.1 * to_beat:
            offer = leaner(task, self._work, offer, task.judged)
        return (
            self.scrutiny.with_risk(self._work, offer)
            if offer.loss < self.front.risk_at(offer.complexity)
            else offer
        )
