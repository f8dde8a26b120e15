"""What is costly to prepare from a photo. All photos share one budget, in bytes."""

import itertools
import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Any

from PIL import Image

BUDGET = 400 * 2**20
# At a very large working size, there is room for so many of the largest part, which one painting needs.
_PARTS = 3

_clock, _lock = itertools.count(), threading.Lock()
_caches: weakref.WeakSet[Cache] = weakref.WeakSet()


def bytes_in(value: object) -> int:
    """Return about the memory of the arrays and pictures that a value holds."""
    if isinstance(value, Image.Image):
        return value.width * value.height * (1 if value.mode == "L" else 4)
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else None
    return sum(map(bytes_in, getattr(value, "__dict__", {}).values() if parts is None else parts))


class _Entry:
    def __init__(self) -> None:
        self.making, self.used, self.size = threading.Lock(), 0, 0
        self.made: list[Any] = []


class Cache:
    """One photo's share, which ends with the photo. Past `BUDGET`, the least recently used of all go."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        with _lock:
            _caches.add(self)

    def get[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what `make` gave for that key. It is called once, however many threads ask."""
        with _lock:
            entry = self._entries.setdefault(key, _Entry())
            entry.used = next(_clock)
        with entry.making:
            if not entry.made:
                entry.made.append(make())
                entry.size, entry.used = bytes_in(entry.made[0]), next(_clock)
                _trim()
        return entry.made[0]


def _trim() -> None:
    with _lock:
        held = [(each, cache, key) for cache in _caches for key, each in cache._entries.items() if each.made]
        held.sort(key=lambda each: -each[0].used)
        # An analysis grows as it is used.
        sizes = [getattr(entry.made[0], "nbytes", entry.size) for entry, _, _ in held]
        most = max(BUDGET, _PARTS * max(sizes, default=0))
        for total, (_, cache, key) in zip(itertools.accumulate(sizes), held, strict=True):
            if total > most:
                del cache._entries[key]
