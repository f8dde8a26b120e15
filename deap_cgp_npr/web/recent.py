"""Keeping the last few of something costly."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable


class Recent[T]:
    """Unlike `functools.lru_cache`, it makes a thing once however many threads ask, and can be filled."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._held: OrderedDict[Hashable, tuple[threading.Lock, list[T]]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            making, made = self._held.setdefault(key, (threading.Lock(), []))
            self._held.move_to_end(key)
            if len(self._held) > self._most:
                self._held.popitem(last=False)
        with making:
            if not made:
                made.append(make())
        return made[0]

    def peek(self, key: Hashable) -> T | None:
        return next(iter(self._held.get(key, (None, []))[1]), None)

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._held.pop(key, None)
