"""The search's random numbers: SplitMix64 (Steele, Lea and Flood 2014), with its state in an array.

Passing NumPy's generator to a kernel would take as long as fifty children do, and hold the GIL.
"""

import numpy as np
from numpy.typing import NDArray

from ..cgp.genes import STREAM_STEP, uniform
from ..fitting.normal import part

type State = NDArray[np.uint64]


@part
def unit(state: State) -> float:
    """Return a number from 0 up to 1."""
    number: float = uniform(np.int64(state[0]), 0)
    state[0] += STREAM_STEP
    return number


@part
def below(state: State, count: int) -> int:
    return int(unit(state) * count)


@part
def some_number(state: State) -> float:
    """Return a number of about 1, of either sign."""
    chance = unit(state)
    return 0.8 * np.log((chance + 1e-12) / (1 - chance))
