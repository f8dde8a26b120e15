"""The search's random numbers: SplitMix64 (Steele, Lea and Flood 2014), with its state in an array.

Passing NumPy's generator to a kernel would take as long as fifty children do, and hold the GIL.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..fitting.normal import part

State: TypeAlias = NDArray[np.uint64]
_STEP, _FIRST, _SECOND = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@part
def unit(state: State) -> float:
    """Return a number from 0 up to 1."""
    state[0] += _STEP
    word = (state[0] ^ state[0] >> np.uint64(30)) * _FIRST
    word = (word ^ word >> np.uint64(27)) * _SECOND
    return np.int64((word ^ word >> np.uint64(31)) >> np.uint64(11)) * 2.0**-53


@part
def below(state: State, count: int) -> int:
    return int(unit(state) * count)


@part
def some_number(state: State) -> float:
    """Return a number of about 1, of either sign."""
    chance = unit(state)
    return 0.8 * np.log((chance + 1e-12) / (1 - chance))
