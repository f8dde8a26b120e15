"""When `eaOnePlusLambda` changes over to its compiled loop. The result is the same whenever it does."""

import contextlib
import math
import time

from ..compiling.cache import NotCompiled, without_compiling
from ..errors import InputError
from .compiled import CompiledLoop
from .progress import Progress
from .recognition import NeedsPython, Strategy

# Setting the loop up takes about as long as the first of these, and compiling it as the last.
_SECONDS_BEFORE_LOADING, _SECONDS_BEFORE_COMPILING, _SECONDS_TO_COMPILE = 0.003, 0.5, 5.0
# How long this process has run the plain loop for want of a compiled one.
_waited = 0.0


class Shortcut:
    """The compiled loop of one search, once it is worth having. `compiled` is `eaOnePlusLambda`'s."""

    def __init__(self, progress: Progress, strategy: Strategy, compiled: bool | None) -> None:
        if not isinstance(compiled, bool | None):
            raise InputError(f"compiled is {compiled!r}; give True, False, or None to let the loop choose")
        self.progress, self.strategy, self.compiled = progress, strategy, compiled
        self.loop: CompiledLoop | None = None
        self.is_on_disk, self.generations, self.seconds, self.last = True, 0, 0.0, math.inf

    def take(self) -> bool:
        """Make the next generation, or many, if the compiled loop can; say whether it did."""
        progress, strategy = self.progress, self.strategy
        is_usual = len(progress.population) == strategy.mu and progress.evaluations_left >= strategy.lambda_
        if self.compiled is False or not (progress.generation and is_usual):
            return False
        try:
            self.loop = self.loop or self._loop_if_worthwhile()
            if self.loop:
                self.loop.burst()
        except NeedsPython as obstacle:
            if self.compiled:
                raise InputError(
                    f"compiled is True, but {obstacle}; change that, or leave compiled out"
                ) from None
            self.compiled, self.loop = False, None
        return self.loop is not None

    def _loop_if_worthwhile(self) -> CompiledLoop | None:
        global _waited
        now = time.monotonic()
        passed, self.last = max(0.0, now - self.last), now
        self.seconds += passed
        self.generations += 1
        if self.compiled:
            return CompiledLoop(self.progress, self.strategy)
        if self.is_on_disk and self.seconds > _SECONDS_BEFORE_LOADING:
            with contextlib.suppress(NotCompiled), without_compiling():
                return CompiledLoop(self.progress, self.strategy)
            self.is_on_disk, self.last = False, math.inf
        elif not self.is_on_disk:
            # The wait for one generation's first kernels says nothing about the others.
            _waited += min(passed, _SECONDS_BEFORE_COMPILING / 10)
            if _waited > _SECONDS_BEFORE_COMPILING and _waited + self._seconds_left() > _SECONDS_TO_COMPILE:
                return CompiledLoop(self.progress, self.strategy)
        return None

    def _seconds_left(self) -> float:
        """Estimate the most that the plain loop would still take."""
        progress = self.progress
        generations = min(progress.generations_left, progress.evaluations_left / self.strategy.lambda_)
        return min(generations * self.seconds / self.generations, progress.deadline - time.monotonic())
