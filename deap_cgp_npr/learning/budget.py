"""A limit on time that leaves out compiling, which happens once for a machine and cannot be cut short."""

import contextlib
import math
from collections.abc import Iterator
from time import monotonic

from numba.core import event

from ..errors import InputError, check_number

# Numba holds its lock to load a kernel too, which does count, and runs passes only to compile.
_LOCK, _PASS = "numba:compiler_lock", "numba:run_pass"


class Deadline(event.Listener):
    """Counts from when it is made. With `seconds` of None it never comes."""

    def __init__(self, seconds: float | None) -> None:
        if seconds is not None:
            check_number("max_seconds", seconds, 0)
            if not seconds:
                raise InputError("max_seconds is 0; give a positive number, or None for no limit")
        self.seconds = math.inf if seconds is None else float(seconds)
        self._start = self._locked_at = monotonic()
        self._depth, self._has_compiled = 0, False

    def on_start(self, started: event.Event) -> None:
        if not self._depth:
            self._locked_at, self._has_compiled = monotonic(), False
        self._depth += 1
        self._has_compiled |= started.kind == _PASS

    def on_end(self, ended: event.Event) -> None:
        self._depth = max(0, self._depth - 1)
        if not self._depth and self._has_compiled:
            self._start, self._has_compiled = self._start + monotonic() - self._locked_at, False

    def spent(self) -> float:
        return monotonic() - self._start

    def left(self) -> float:
        return self.seconds - self.spent()


@contextlib.contextmanager
def deadline(seconds: float | None) -> Iterator[Deadline]:
    limit = Deadline(seconds)
    with event.install_listener(_LOCK, limit), event.install_listener(_PASS, limit):
        yield limit
