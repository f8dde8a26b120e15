"""A limit on time that leaves out compiling, which happens once for a machine and cannot be cut short."""

import contextlib
import math
from collections.abc import Iterator
from time import monotonic

from numba.core import event

from ..errors import InputError, check_number


class Deadline:
    """Counts from when it is made. With `seconds` of None it never comes."""

    def __init__(self, seconds: float | None) -> None:
        if seconds is not None:
            check_number("max_seconds", seconds, 0)
            if not seconds:
                raise InputError("max_seconds is 0; give a positive number, or None for no limit")
        self.seconds = math.inf if seconds is None else float(seconds)
        self._compiling, self._start = event.TimingListener(), monotonic()

    def spent(self) -> float:
        return monotonic() - self._start - (self._compiling.duration if self._compiling.done else 0)

    def left(self) -> float:
        return self.seconds - self.spent()


@contextlib.contextmanager
def deadline(seconds: float | None) -> Iterator[Deadline]:
    limit = Deadline(seconds)
    with contextlib.ExitStack() as listening:
        # Only the second is reported for a function that kernels call through a pointer.
        for kind in ("numba:compile", "numba:run_pass"):
            listening.enter_context(event.install_listener(kind, limit._compiling))
        yield limit
