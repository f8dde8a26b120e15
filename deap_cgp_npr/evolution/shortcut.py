"""When `eaOnePlusLambda` changes over to its compiled loop, or back. The result is the same either way."""

import contextlib
import itertools
import statistics
import time

from ..compiling.cache import NotCompiled, without_compiling
from ..errors import InputError
from .bookkeeping import Bookkeeper
from .compiled import CompiledLoop
from .recognition import NeedsPython, Strategy, recognize

# The plain loop is timed for these first, which take about as long as setting the other up.
_TIMED_GENERATIONS = 16
# With more rows, Python's share is small, and the plain loop has threads and a cache.
_MOST_ROWS, _MOST_PACKED_ROWS = 2**15, 2**19
_SECONDS_BEFORE_COMPILING, _SECONDS_TO_COMPILE = 0.5, 4.0
# Over this long, the compiled loop must take less than that many times what the plain one took.
_TRIAL_SECONDS, _SLOWEST = 0.2, 2.0
# How long this process has run the plain loop for want of a compiled one.
_waited = 0.0


class Shortcut:
    """Runs a search's generations in the compiled loop while that is faster, or as `compiled` demands."""

    def __init__(self, books: Bookkeeper, strategy: Strategy, compiled: bool | None) -> None:
        if not isinstance(compiled, bool | None):
            raise InputError(f"compiled is {compiled!r}; give True, False, or None to let the loop choose")
        self.books, self.strategy, self.compiled = books, strategy, compiled
        self.loop: CompiledLoop | None = None
        self.moments: list[float] = []
        self.is_on_disk, self.plain_seconds = True, 0.0
        self.trial = 0.0, 0

    def take(self) -> bool:
        """Make the next generation, or many, if the compiled loop should; say whether it did."""
        books, strategy = self.books, self.strategy
        is_usual = len(books.population) == strategy.mu and books.evaluations_left >= strategy.lambda_
        if self.compiled is False or not (books.generation and is_usual):
            return False
        try:
            if self.loop is None:
                self.loop = self._new_loop() if self.compiled else self._loop_if_worthwhile()
                self.trial = time.thread_time(), books.generation
            elif not self.compiled:
                self._check_pace()
            if self.loop:
                self.loop.burst()
        except NeedsPython as obstacle:
            if self.compiled:
                advice = "change that, or leave compiled out"
                raise InputError(f"compiled is True, but {obstacle}; {advice}") from None
            self.compiled, self.loop = False, None
        return self.loop is not None

    def _new_loop(self) -> CompiledLoop:
        pieces = recognize(self.books.toolbox, self.books.population[0], self.strategy)
        most = _MOST_PACKED_ROWS if pieces.evaluator.packed else _MOST_ROWS
        if not self.compiled and pieces.evaluator.rows > most:
            raise NeedsPython("the table is large")
        return CompiledLoop(self.books, self.strategy, pieces)

    def _loop_if_worthwhile(self) -> CompiledLoop | None:
        global _waited
        self.moments.append(time.monotonic())
        if len(self.moments) < _TIMED_GENERATIONS:
            return None
        # The median leaves out the wait for kernels that the first generations load.
        self.plain_seconds = statistics.median(b - a for a, b in itertools.pairwise(self.moments))
        self.moments.clear()
        if self.is_on_disk:
            with contextlib.suppress(NotCompiled), without_compiling():
                return self._new_loop()
            self.is_on_disk = False
        books = self.books
        generations = min(books.generations_left, books.evaluations_left / self.strategy.lambda_)
        to_come = min(generations * self.plain_seconds, books.deadline - time.monotonic())
        _waited += _TIMED_GENERATIONS * self.plain_seconds
        is_worthwhile = _waited > _SECONDS_BEFORE_COMPILING and _waited + to_come > _SECONDS_TO_COMPILE
        return self._new_loop() if is_worthwhile else None

    def _check_pace(self) -> None:
        """Raise `NeedsPython` if the plain loop, which has threads and a cache, was much faster."""
        (began, first), now = self.trial, time.thread_time()
        if now - began > _TRIAL_SECONDS:
            if now - began > _SLOWEST * self.plain_seconds * (self.books.generation - first):
                raise NeedsPython("the plain loop was faster")
            self.trial = now, self.books.generation
