"""The draws that genome operators make, from `random` in Python and from a copy of its state in a kernel.

Both give the same numbers, so a search can pass between the two at any time. In Python, `dice` is None.
"""

import functools
import math
import random
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.calls import call_python, in_python
from ..compiling.target import CPU
from .grid import Grid

# Of the Mersenne Twister MT19937 (Matsumoto and Nishimura, 1998).
_WORDS, _REACH = 624, 397
_STATE = struct.Struct(f"{_WORDS + 1}I")
# `random.sample` draws from fewer items than this in another way.
_SMALL_SAMPLE = 22


class Dice(NamedTuple):
    """The state of `random` as kernels take it, and the ranges from which one grid's constants are drawn."""

    words: NDArray[np.uint32]  # the twister's, and then how many of them are used
    spare: NDArray[np.float64]  # the second of a pair of Gaussian numbers, or NaN
    ranges: NDArray[np.float64]  # for each constant its lowest and highest value, or NaN to ask Python
    ask: int  # the id of a function from a constant's index to a value


class Generator:
    """Holds `dice`, and moves the state between them and `random`."""

    def __init__(self, grid: Grid) -> None:
        ranges = [_range(grid, index) for index in range(grid.length - grid.first_constant)]
        self.grid, self._ask = grid, self._draw_in_python
        words, spare = np.zeros(_WORDS + 1, np.uint32), np.zeros(1)
        self.dice = Dice(words, spare, np.array(ranges).reshape(-1, 2), id(self._ask))
        self._given: Any = None

    def take(self) -> bool:
        """Copy the state of `random` into the dice; return whether it has drawn since the last `give`."""
        _, words, spare = state = random.getstate()
        if state == self._given:
            return False
        _STATE.pack_into(self.dice.words.data, 0, *words)
        self.dice.spare[0] = math.nan if spare is None else spare
        return self._given is not None

    def give(self) -> None:
        """Copy the state of the dice into `random`."""
        spare = self.dice.spare.item()
        words = _STATE.unpack(self.dice.words.data)
        self._given = random.Random.VERSION, words, None if math.isnan(spare) else spare
        random.setstate(self._given)

    def _draw_in_python(self, index: int) -> float:
        self.give()
        value = self.grid.draw_constant(index)
        self.take()
        return value


def _range(grid: Grid, index: int) -> tuple[float, ...]:
    draws: list[Callable[[], float]] = grid.language.ephemerals
    if not (draws and index < grid.constants):
        return tuple(map(float, grid.constant_range))
    draw: Any = draws[index % len(draws)]
    is_even = type(draw) is functools.partial and draw.func == random.uniform and len(draw.args) == 2
    return tuple(map(float, draw.args)) if is_even else (math.nan, math.nan)


@CPU.function
def _twist(words: NDArray[np.uint32]) -> None:
    for at in range(_WORDS):
        joined = words[at] & 0x80000000 | words[(at + 1) % _WORDS] & 0x7FFFFFFF
        words[at] = words[(at + _REACH) % _WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
    words[_WORDS] = 0


@CPU.function
def _word(words: NDArray[np.uint32]) -> Any:
    if words[_WORDS] >= _WORDS:
        _twist(words)
    word = np.int64(words[words[_WORDS]])
    words[_WORDS] += 1
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18


@in_python(lambda dice: random.random())
def chance(dice: Dice) -> float:
    """Return a number from 0 up to 1."""
    return ((_word(dice.words) >> 5 << 26) + (_word(dice.words) >> 6)) * 2.0**-53


@in_python(lambda dice: random.getrandbits(63))
def seed(dice: Dice) -> int:
    """Return a seed for a kernel that makes many draws."""
    return _word(dice.words) | _word(dice.words) >> 1 << 32


@in_python(lambda dice, count: random.randrange(count))
def below(dice: Dice, count: int) -> int:
    """Return a whole number below `count`, which is below 2³²."""
    unused = 32
    while count >> 32 - unused:
        unused -= 1
    while True:
        number = _word(dice.words) >> unused
        if number < count:
            return number


@in_python(lambda dice, count: random.sample(range(count), 2))
def two_below(dice: Dice, count: int) -> tuple[int, int]:
    """Return two different whole numbers below `count`."""
    first = second = below(dice, count)
    if count < _SMALL_SAMPLE:
        second = below(dice, count - 1)
        return first, count - 1 if second == first else second
    while second == first:
        second = below(dice, count)
    return first, second


@in_python(lambda dice, sigma: random.gauss(0, sigma))
def gauss(dice: Dice, sigma: float) -> float:
    normal, dice.spare[0] = dice.spare[0], math.nan
    if math.isnan(normal):
        angle, radius = chance(dice) * math.tau, math.sqrt(-2.0 * math.log(1.0 - chance(dice)))
        normal, dice.spare[0] = math.cos(angle) * radius, math.sin(angle) * radius
    return 0.0 + normal * sigma


@in_python(lambda dice, grid, index: grid.draw_constant(index))
def constant(dice: Dice, grid: object, index: int) -> float:
    """Return a value for the constant gene with that index among the constants."""
    low, high = dice.ranges[index, 0], dice.ranges[index, 1]
    return call_python(dice.ask, index) if math.isnan(low) else low + (high - low) * chance(dice)
