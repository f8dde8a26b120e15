"""Seeing through what a DEAP toolbox wraps its functions in."""

import functools
from typing import Any


def unwrap(function: Any) -> tuple[Any, dict[str, Any]]:
    """Return what `toolbox.register` was given: the function, and its keywords."""
    keywords: dict[str, Any] = {}
    while type(function) is functools.partial and not function.args:
        function, keywords = function.func, function.keywords | keywords
    return function, keywords
