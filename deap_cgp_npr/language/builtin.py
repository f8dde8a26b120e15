"""The package's own primitives, as DEAP sees them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# An array, or the Symbol that stands for one while a kernel is compiled.
type Value = Any
type Table = dict[str, Callable[..., Value]]


@dataclass(frozen=True)
class Builtin:
    """A primitive that kernels trace, and that Python can call on numbers or arrays."""

    definition: Callable[..., Value]

    @property
    def arity(self) -> int:
        return self.definition.__code__.co_argcount

    def __call__(self, *arguments: NDArray[Any] | float) -> Any:
        dtype = np.result_type(*arguments, 1.0)
        with np.errstate(all="ignore"):
            return np.asarray(self.definition(*(np.asarray(a, dtype) for a in arguments)))[()]


def with_arities(table: Table) -> dict[str, tuple[Callable[..., Any], int]]:
    """Return, for each name, the arguments of `addPrimitive`."""
    return {name: (Builtin(each), Builtin(each).arity) for name, each in table.items()}
