"""A pointwise function as a list of NumPy steps, which runs on arrays and on Symbols alike."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np

from ..compiling.library import EXACTING, SYSTEM
from ..compiling.symbols import BOOL, FLOAT32, FLOAT64, Symbol
from ..language.builtin import Value

# From here on a float64 no longer holds every whole number.
EXACT_LIMIT = 2.0**53
_MOST_STEPS = 3000
_KEEPING_NAN = {np.add, np.subtract, np.multiply, np.divide, np.negative, np.absolute, np.sqrt}
_KEEPING_NAN |= {np.sin, np.cos, np.tan, np.tanh, np.exp, np.log}
ARGUMENT, CONSTANT = "argument", "constant"

# A step is a function and the earlier steps that are its arguments, or one of the two above and a value.
Step = tuple[Any, ...]


class Untraceable(BaseException):
    """The function does what no formula can. It is no Exception, so that users' guards let it through."""


def _bitwise(operation: np.ufunc) -> Callable[..., Any]:
    def on_whole_floats(a: Value, b: Value) -> Any:
        words = (np.where(abs(each) < EXACT_LIMIT, each, 0).astype(np.int64) for each in (a, b))
        return operation(*words).astype(a.dtype)

    on_whole_floats.__name__ = f"whole_{operation.__name__}"
    return on_whole_floats


BITWISE = {each: _bitwise(each) for each in (np.bitwise_and, np.bitwise_or, np.bitwise_xor)}


def apply_step(function: Callable[..., Any], values: list[Any]) -> Any:
    if isinstance(values[0], Symbol):
        return (EXACTING.get(function) or SYSTEM.get(function) or function)(*values)
    if function in SYSTEM:
        from scipy import special

        if function is math.lgamma:
            return np.where(np.isinf(*values), np.inf, special.gammaln(*values))
        return getattr(special, function.__name__)(*values)
    return function(*values)


class Graph:
    """The steps of a formula while it is traced. Equal steps are one, and a step is known by its number."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._numbers: dict[Step, int] = {}
        self.false, self.true = self.constant(False), self.constant(True)
        # Whether float32 would be too narrow for its steps, whatever the data's type.
        self.wide = False
        # A power that overflows as a float would not as an int, which matters if its last digits do.
        self.overflows: list[int] = []
        self.needs_every_digit = False
        # NumPy's steps on what may be integers: the operands, and the result if that is an integer too.
        self.on_integers: list[tuple[list[int], int | None]] = []

    def _step(self, *step: Hashable) -> int:
        if step not in self._numbers:
            if len(self.steps) == _MOST_STEPS:
                raise Untraceable
            self._numbers[step] = len(self.steps)
            self.steps.append(step)
        return self._numbers[step]

    def argument(self, place: int) -> int:
        return self._step(ARGUMENT, place)

    def constant(self, value: SupportsFloat) -> int:
        # As text, since -0.0 equals 0.0, True equals 1.0, and NaN equals nothing.
        text = str(bool(value)) if isinstance(value, bool | np.bool_) else repr(float(value))
        return self._step(CONSTANT, text)

    def known(self, step: int) -> Any:
        """Return the step's value if it is a constant, and otherwise None."""
        return _constant(self.steps[step][1]) if self.steps[step][0] == CONSTANT else None

    def __call__(self, function: Callable[..., Any], *arguments: int | float) -> int:
        """Add a step. An argument is an earlier step or, if it is a float, that constant."""
        steps = [self.constant(each) if isinstance(each, float) else each for each in arguments]
        values = list(map(self.known, steps))
        if None not in values:
            with np.errstate(all="ignore"):
                return self.constant(apply_step(function, [np.array(each) for each in values])[()])
        if function is np.invert and self.steps[steps[0]][0] is np.invert:
            return int(self.steps[steps[0]][1])
        return self._step(function, *steps)

    def all(self, *masks: int) -> int:
        return self._joined(np.bitwise_and, masks, neutral=self.true, decisive=self.false)

    def any(self, *masks: int) -> int:
        return self._joined(np.bitwise_or, masks, neutral=self.false, decisive=self.true)

    def _joined(self, function: np.ufunc, masks: Sequence[int], neutral: int, decisive: int) -> int:
        left = [each for each in dict.fromkeys(masks) if each != neutral] or [neutral]
        return decisive if decisive in left else functools.reduce(functools.partial(self, function), left)

    def no(self, mask: int) -> int:
        return self(np.invert, mask)

    def where(self, mask: int, chosen: int | float, otherwise: int | float) -> int:
        a, b = (self.constant(each) if isinstance(each, float) else each for each in (chosen, otherwise))
        if a == b or self.known(mask) is not None:
            return b if mask == self.false else a
        return self(np.where, mask, a, b)

    def either(self, mask: int, chosen: int, otherwise: int) -> int:
        """Return the step for `np.where` when all three arguments are masks."""
        if chosen == otherwise:
            return chosen
        if chosen == self.true:
            return self.any(mask, otherwise)
        return self.any(self.all(mask, chosen), self.all(self.no(mask), otherwise))

    def whole(self, value: int) -> int:
        return self(np.equal, self(np.subtract, value, self(np.floor, value)), 0.0)

    def zero_or_one(self, value: int) -> int:
        return self.any(self(np.equal, value, 0.0), self(np.equal, value, 1.0))

    def formula(self, arity: int, value: int, raised: int, unsure: int) -> Formula:
        """Return the Formula of only the steps that `value`, `raised` and `unsure` need, in their order."""
        needed = {value, raised, unsure}
        for number in reversed(range(len(self.steps))):
            if number in needed and callable(self.steps[number][0]):
                needed.update(self.steps[number][1:])
        place = {old: new for new, old in enumerate(sorted(needed))}
        steps = [self.steps[old] for old in place]
        steps = [(step[0], *map(place.get, step[1:])) if callable(step[0]) else step for step in steps]
        sizes = [abs(_constant(step[1])) for step in steps if step[0] == CONSTANT]
        limits = np.finfo(FLOAT32)
        wide = self.wide or any(0 < s < float(limits.tiny) or float(limits.max) < s < math.inf for s in sizes)
        masks = (None if each == self.false else place[each] for each in (raised, unsure))
        return Formula(arity, tuple(steps), wide, place[value], *masks)


def _constant(text: str) -> Any:
    return text == "True" if text in ("True", "False") else float(text)


@dataclass(frozen=True)
class Formula:
    """A traced function: its `steps`, and which of them hold its results.

    These are the `value`, where it `raised`, and where floats leave it `unsure`; None if that cannot happen.
    """

    arity: int
    steps: tuple[Step, ...]
    wide: bool
    value: int
    raised: int | None = None
    unsure: int | None = None

    @functools.cached_property
    def functions(self) -> list[Any]:
        return [step[0] for step in self.steps if callable(step[0])]

    @functools.cached_property
    def key(self) -> str:
        """Text that is equal for two formulas exactly when their compiled code is."""
        steps = [(getattr(first, "__name__", first), *rest) for first, *rest in self.steps]
        return repr((self.arity, steps, self.wide, self.value, self.raised, self.unsure))

    @property
    def keeps_nan(self) -> bool:
        """Whether it is one step that gives NaN for any NaN argument."""
        function, *inputs = self.steps[self.value]
        arguments = {self.steps[each] for each in inputs} if function in _KEEPING_NAN else set()
        return arguments == {(ARGUMENT, place) for place in range(self.arity)}

    @property
    def constants(self) -> list[float]:
        return [float(_constant(step[1])) for step in self.steps if step[0] == CONSTANT]

    def constant(self, step: int) -> Any:
        return _constant(self.steps[step][1])

    def guards(self) -> dict[int, tuple[int, int]]:
        """Return the steps that give a constant where something is 0, with the places of their two branches.

        The constant's comes first. Protected division has one such step.
        """
        found = {}
        for number, (function, *inputs) in enumerate(self.steps):
            test, *compared = self.steps[inputs[0]] if function is np.where else (None,)
            if test in (np.equal, np.not_equal) and self.steps[compared[1]] == (CONSTANT, "0.0"):
                branches = (1, 2) if test is np.equal else (2, 1)
                if self.steps[inputs[branches[0]]][0] == CONSTANT != self.steps[inputs[branches[1]]][0]:
                    found[number] = branches
        return found

    def step_values(self, *arguments: Value) -> list[Any]:
        """Return the value of every step, for floating arguments of one type."""
        first = arguments[0]
        dtype = FLOAT64 if self.wide else first.dtype
        values: list[Any] = []
        for function, *inputs in self.steps:
            if function == ARGUMENT:
                given = arguments[inputs[0]]
                values.append(given if given.dtype == dtype else given.astype(dtype))
            elif function == CONSTANT:
                values.append(_like(first, _constant(inputs[0]), dtype))
            else:
                values.append(apply_step(function, [values[each] for each in inputs]))
        return values

    def __call__(self, *arguments: Value) -> tuple[Any, Any, Any]:
        """Return `(value, raised, unsure)` for floating arguments of one type."""
        first, values = arguments[0], self.step_values(*arguments)
        value = values[self.value]
        raised, unsure = (None if each is None else values[each] for each in (self.raised, self.unsure))
        return value if value.dtype == first.dtype else value.astype(first.dtype), raised, unsure


def _like(first: Value, value: float, dtype: np.dtype[Any]) -> Any:
    dtype = BOOL if isinstance(value, bool) else dtype
    return first.trace.constant(value, dtype).spread() if isinstance(first, Symbol) else dtype.type(value)


def run_on_arrays(formula: Formula, columns: Sequence[Any]) -> tuple[Any, ...]:
    """Return the formula's three results, each of the columns' shape."""
    with np.errstate(all="ignore"):
        results = formula(*columns)
    return tuple(np.broadcast_to(False if each is None else each, columns[0].shape) for each in results)
