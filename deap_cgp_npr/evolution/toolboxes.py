"""What the loops need of DEAP's objects, and seeing through what a toolbox wraps its functions in."""

import functools
from typing import Any, Protocol

from deap import base


class HasFitness(Protocol):
    fitness: base.Fitness


class HallOfFame(Protocol):
    def update(self, population: list[Any], /) -> object: ...


def unwrap(function: Any) -> tuple[Any, dict[str, Any]]:
    """Return what `toolbox.register` was given: the function, and its keywords."""
    keywords: dict[str, Any] = {}
    while type(function) is functools.partial and not function.args:
        function, keywords = function.func, function.keywords | keywords
    return function, keywords
