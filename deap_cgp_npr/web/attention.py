"""Letting what the user waits for have the processor."""

import contextlib
import threading
import time
from collections.abc import Iterator

# One action is several requests, with gaps shorter than this.
_QUIET_SECONDS = 0.08
_LOOK_SECONDS = 0.01


class Attention:
    """Work that is urgent, and other work that gives way to it. Urgency counts for `below` as well."""

    def __init__(self, below: Attention | None = None) -> None:
        self._urgent, self._ended, self._lock = 0, 0.0, threading.Lock()
        self._below = below

    @contextlib.contextmanager
    def urgent(self) -> Iterator[None]:
        with self._lock:
            self._urgent += 1
        try:
            with self._below.urgent() if self._below else contextlib.nullcontext():
                yield
        finally:
            with self._lock:
                self._urgent, self._ended = self._urgent - 1, time.monotonic()

    def give_way(self, most_seconds: float = 2.0) -> None:
        """Wait until nothing is urgent. Background work calls this between its steps."""
        deadline = time.monotonic() + most_seconds
        while (
            self._urgent or time.monotonic() < self._ended + _QUIET_SECONDS
        ) and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
