"""How one climb goes. No setting suits every table, so each climb draws its own."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..programs.program import INPUT, Ints
from ..programs.writing import Writer
from .front import Front
from .links import Link
from .moves import ODDS
from .task import MOST_TERMS, REBATE, Task, terms_of

# Few rows tell a better formula from a worse where there is no noise, and many are needed where there is.
FEW_ROWS, USUAL_ROWS, _MANY_ROWS = 48, 128, (512, 512, 2048)
# On the usual rows: the children in a turn, the least and most that a node costs, and the heat.
# On more rows there is less of each.
_CHILDREN, _PRICES, _HEAT = 500, (0.015, 0.06), 0.15
_FEWEST_CHILDREN, _LEAST_PRICE = 80, 0.004
# The chances of going on from the front with few rows and with many, and of many where the rest is noise.
_FROM_THE_FRONT, _REFINING_THE_FRONT, _REFINING = 0.3, 0.7, 0.7
# Where this share of y is left as noise, few rows are of no use.
_WEAK = 0.03
# For a climb from nothing, the chances of fitting under a link and of being sparing with constants.
_LINKED, _SPARING = 0.4, 0.3
_MOVES_WITH_CONSTANTS = ("WEIGH", "NUDGE", "FOLD", "BEST_INSERT")
# The chance of having each function of one argument, and how much likelier +, × and ÷ are than the rest.
_EACH_FUNCTION, _ARITHMETIC = 0.5, 3
# The ranges of a climb's largest size and of its room to grow, and the choices of its most terms.
_SIZES, _GROWTH, _TERMS, _LINKED_TERMS = (16, 45), (4, 16), (1, 1, 2, 3, 6), (3, 6)


class Habits(NamedTuple):
    """A climb from `start`, on samples of so many `rows`. The last four are those of its `Draft`."""

    start: Ints
    is_fresh: bool
    rows: int
    children: int
    price: float
    heat: float
    rebate: int
    max_size: int
    terms: int
    link: Link | None
    link_share: float
    functions: Ints
    odds: NDArray[np.float64]
    inputs: NDArray[np.int64]
    ornament: float


def _functions(task: Task, random: np.random.Generator) -> Ints:
    arities = task.language.arities[: task.language.functions]
    times = np.where(arities == 1, random.random(len(arities)) < _EACH_FUNCTION, arities > 1).astype(int)
    times[[task.add, task.multiply, task.known.get("div", task.add)]] = _ARITHMETIC
    return np.repeat(np.arange(len(times), dtype=np.int32), times)


def _inputs(front: Front) -> NDArray[np.int64]:
    """In a wide table, half of the draws go to the columns that the best formula reads."""
    varying, table = front.task.varying, front.best().table
    used = table[table[:, 0] == INPUT, 1]
    return np.concatenate([varying, np.tile(used, (len(varying) - 1) // max(1, len(used)))])


def habits_from(start: Ints | None, rows: int, front: Front, random: np.random.Generator) -> Habits:
    """Draw them for a climb from those terms, or from one input."""
    task, is_fresh = front.task, start is None
    if start is None:
        writer = Writer(task.language)
        start = writer.table([writer.node(INPUT, int(random.choice(task.varying)))])
    is_linked = is_fresh and task.links and random.random() < _LINKED
    is_sparing = is_fresh and random.random() < _SPARING
    share = USUAL_ROWS / max(FEW_ROWS, min(rows, task.count))
    terms = max(random.choice(_LINKED_TERMS if is_linked else _TERMS), terms_of(start) + (rows > USUAL_ROWS))
    odds = [0 if is_sparing and move in _MOVES_WITH_CONSTANTS else each for move, each in ODDS.items()]
    size = max(random.integers(*_SIZES), task.size_of(start) + random.integers(*_GROWTH))
    return Habits(
        start=start,
        is_fresh=is_fresh,
        rows=rows,
        children=max(_FEWEST_CHILDREN, int(_CHILDREN * min(1, share))),
        price=max(
            math.exp(random.uniform(*np.log(_PRICES))) * share, _LEAST_PRICE * random.uniform(0.5, 1.5)
        ),
        heat=_HEAT * min(1, share) ** 2,
        rebate=REBATE if rows >= USUAL_ROWS else 0,
        max_size=min(task.max_size, int(size)),
        terms=min(MOST_TERMS, int(terms)),
        link=task.links[random.integers(len(task.links))] if is_linked else None,
        link_share=float(random.choice((0.5, 1.0))),
        functions=_functions(task, random),
        odds=np.cumsum(odds, dtype=float),
        inputs=_inputs(front),
        ornament=0.15 if is_sparing else 1.0,
    )


def next_habits(front: Front, random: np.random.Generator) -> Habits:
    """Draw them for a new climb, which has more rows as more of what is left looks like noise."""
    noise = front.noisiness()
    is_refining = random.random() < noise * (1 if front.unexplained() > _WEAK else _REFINING)
    fewer = (USUAL_ROWS,) if random.random() < noise else (FEW_ROWS, FEW_ROWS, 2 * FEW_ROWS)
    rows = int(random.choice(_MANY_ROWS if is_refining else fewer))
    member = front.best(0.3 * random.random() ** (8 if is_refining else 3))
    goes_on = front.endings and random.random() < (_REFINING_THE_FRONT if is_refining else _FROM_THE_FRONT)
    return habits_from(member.table if goes_on and member.size > 1 else None, rows, front, random)
