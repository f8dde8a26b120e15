"""One climber between its turns: how it starts afresh, and what it offers to the front."""

import math

import numpy as np
from numpy.typing import NDArray

from ..fitting.machine import TILE
from ..programs.program import INPUT, Ints, table_width
from ..programs.writing import Writer
from .climbing import Graphs, Temper, climb, new_graphs
from .drafts import Draft
from .front import Front
from .links import undone
from .moves import ODDS
from .task import MOST_TERMS, PROBES, Candidate, Task, terms_of

# For a climber on one tile of rows: its children in a turn, the least and most that it pays for a node,
# and its heat. One on more rows has less of each.
CHILDREN, PRICES, HEAT, ROWS = 500, (0.015, 0.06), 0.15, TILE
_FEWEST_CHILDREN, _FIRST_CHILDREN = 80, 8
# A climber starts afresh after this many turns without a better formula.
PATIENCE, GAIN = 3, 2
# The chances that it then goes on from the front, and that it otherwise fits under a link.
FROM_THE_FRONT, LINKED = 0.3, 0.4
# The chances that it has each function of one argument, and that it is sparing with constants.
EACH_FUNCTION, SPARING = 0.5, 0.3
CAPS, TERMS, LINKED_TERMS = (16, 45), (1, 1, 2, 3, 6), (3, 6)
ARITHMETIC, NEAR, LEAST_REFINING, MOST_REFINING, SLOPE, REFINED_FRONT = 3, 3, 0.1, 1, 3, 0.7
MOST2, ALONE = 0.8, 0.0
FEW_ROWS, MANY_ROWS = (48, 48, 96), (512, 512, 2048)
_MOVES_WITH_CONSTANTS = ("WEIGH", "NUDGE", "FOLD", "BEST_INSERT")
KNOBS: dict = {}


class Climber:
    """It draws only from its own generator, so that the threads' order changes nothing."""

    def __init__(self, task: Task, front: Front, random: np.random.Generator) -> None:
        self.task, self.front, self.random = task, front, random
        width, nodes = table_width(task.language), 2 * task.max_size + 10 * PROBES
        self.work, self._found = task.new_work(nodes), new_graphs(task.max_size + 1, task.max_size, width)
        self._scratch = (
            np.zeros((nodes, width), np.int32),
            np.zeros(4, np.int64),
            np.zeros((PROBES, width), np.int32),
        )
        # The first turn is short, and shows how long a child takes.
        self._is_new = True
        self.start(None, int(random.choice(FEW_ROWS)))

    @property
    def parent(self) -> Ints:
        return self._found.tables[0, : self._found.lengths[0]]

    @property
    def children(self) -> int:
        """How many its next turn should have."""
        return _FIRST_CHILDREN if self._is_new else max(_FEWEST_CHILDREN, int(CHILDREN * self._share))

    def start(self, table: Ints | None, rows: int) -> None:
        """Begin from those terms, or from one input, with newly drawn habits, on samples of so many rows."""
        random, task, language = self.random, self.task, self.task.language
        is_fresh = table is None
        is_linked = is_fresh and task.links and random.random() < LINKED
        self._link = task.links[random.integers(len(task.links))] if is_linked else None
        self._link_share = (0.5, 1.0)[random.integers(2)]
        if table is None:
            writer = Writer(language)
            table = writer.table([writer.node(INPUT, int(random.choice(task.varying)))])
        self._found.tables[0, : len(table)], self._found.lengths[0] = table, len(table)
        self._rows, self._share = rows, min(1, ROWS / min(rows, task.count))
        self._selfing = 1.0 if is_fresh and random.random() < ALONE else 0.25
        self._is_scout, self._least_loss = is_fresh, math.inf
        self._price = max(
            math.exp(random.uniform(*np.log(PRICES))) * ROWS / max(48, min(rows, task.count)), 0.004 * random.uniform(0.5, 1.5)
        )
        self._cap = min(
            task.max_size, max(int(random.integers(*CAPS)), task.size_of(table) + int(random.integers(4, 16)))
        )
        self._least_cost, self._idle_turns = math.inf, 0

        terms = random.choice(LINKED_TERMS if is_linked else TERMS)
        terms = min(MOST_TERMS, max(terms, terms_of(table) + (not is_fresh and rows > ROWS)))
        is_sparing = is_fresh and random.random() < SPARING
        odds = [0 if is_sparing and move in _MOVES_WITH_CONSTANTS else each for move, each in ODDS.items()]
        arities = language.arities[: language.functions]
        times = np.where(arities == 1, random.random(len(arities)) < EACH_FUNCTION, arities > 1).astype(int)
        times[task.arithmetic] = ARITHMETIC
        nodes, counts, probes = self._scratch
        self._draft = Draft(
            nodes,
            np.zeros(terms, np.int32),
            counts,
            probes,
            np.repeat(np.arange(len(times), dtype=np.int32), times),
            np.cumsum(odds, dtype=float),
            task.add,
            task.multiply,
            self._inputs(),
            0.15 if is_sparing else 1.0,
            random.integers(2**64, size=1, dtype=np.uint64),
            self.work,
            task.judged,
        )

    def _inputs(self) -> NDArray[np.int64]:
        """In a wide table, half of the draws go to the columns that the best formula reads."""
        varying, table = self.task.varying, self.front.best().table
        used = table[table[:, 0] == INPUT, 1]
        return np.concatenate([varying, np.tile(used, (len(varying) - 1) // max(1, len(used)))])

    def start_again_if_idle(self) -> None:
        if self._idle_turns < PATIENCE:
            return
        random, front = self.random, self.front
        if self._is_scout:
            front.endings.append(self._least_loss)
        # The more of what is left is noise, the more rows it takes to tell a better formula from a lucky one.
        noise = min(MOST_REFINING, LEAST_REFINING + SLOPE * front.agreement(NEAR))
        noise = 0.05 if front.best().loss < 3e-5 * front.members[0].loss else noise
        is_refining = random.random() < noise * MOST2
        rows = int(random.choice(MANY_ROWS if is_refining else (ROWS,) if random.random() < noise else FEW_ROWS))
        if random.random() < (REFINED_FRONT if is_refining else FROM_THE_FRONT):
            member = front.best(0.3 * random.random() ** (8 if is_refining else 3))
            self.start(member.table if member.size > 1 else None, rows)
        else:
            self.start(None, rows)

    def turn(self, children: int, donors: Graphs) -> list[Candidate]:
        """Climb on a new sample of rows, and return what the front may want."""
        task, found = self.task, Graphs._make(each[: self._cap + 1] for each in self._found)
        rows = task.sample(self.random, self._rows)
        rows = undone(self._link, rows, self._link_share) if self._link else rows
        temper = Temper(self._price, HEAT * self._share, task.floor_of(rows), selfing=self._selfing, **KNOBS)
        found.losses[:], self._is_new = np.inf, False
        climb(self._draft._replace(rows=rows), found, donors, children, temper)

        with np.errstate(invalid="ignore"):
            costs, sizes = np.log(found.losses + temper.floor), np.arange(len(found.losses))
        prices = self._price, self._price * 30 ** self.random.random()
        picks = dict.fromkeys(1 + int(np.argmin((costs + each * sizes)[1:])) for each in prices)
        tables = [found.tables[size, : found.lengths[size]] for size in picks if found.losses[size] < np.inf]
        tables = [task.under_link(self.work, self._link, each, rows) for each in tables]
        offers = [self._judged(each) for each in tables if task.size_of(each) <= task.max_size]
        cost = min(
            (math.log(each.loss + task.floor) + self._price * each.size for each in offers), default=math.inf
        )
        self._idle_turns = 0 if cost < self._least_cost - GAIN * self._price else self._idle_turns + 1
        self._least_cost = min(self._least_cost, cost)
        self._least_loss = min([self._least_loss, *(each.loss for each in offers)])
        return offers

    def _judged(self, table: Ints) -> Candidate:
        task = self.task
        offer = task.fitted(self.work, table, task.judged, 0)
        to_beat = self.front.risk_at(offer.size)
        if offer.loss < 3 * to_beat:
            offer = task.fitted(self.work, table, task.judged, 6)
        return task.with_wildness(self.work, offer) if offer.loss < to_beat else offer
