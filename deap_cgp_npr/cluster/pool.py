"""Handing tasks to named workers, and handing them out again when a worker dies.

SCOOP's queue does not tell who holds a task, so it cannot tell a lost task from a long one. Its broker
will relay a future to a named worker, though, and that worker runs it like any other.
"""

import itertools
import multiprocessing
import os
import pickle
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any

import zmq

from . import engine
from .tasks import Function, WorkerError, pack, pack_function, perform, perform_remembered, result_of

_NAME = b"map"
_FUNCTIONS_KEPT = 8
_POLL_MILLISECONDS = 100
# An item that has ended this many workers is the likely cause, and would end all the others.
_DEATHS_PER_ITEM = 3


def _at_arms_length(function: Function, item: object, index: int) -> Any:
    """Return the function of an item in a child process, since it may be what killed a worker."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return result_of(child.submit(perform, function, pack(item)).result())
        except BrokenProcessPool:
            raise WorkerError(f"every process that worked on item {index} died") from None


class Pool:
    """The origin's view of the workers. Another thread adds the names of dead ones to `lost`."""

    def __init__(self, orders: dict[str, Any], lost: set[str]) -> None:
        self.process = os.getpid()
        self._lost = lost
        # The keys of the functions that each worker holds, the latest last.
        self._held: dict[str, list[bytes]] = {name: [] for name in orders["pool"]}
        # Workers by task number. A map that raised leaves its other tasks here until they finish.
        self._busy: dict[int, str] = {}
        self._numbers = itertools.count()
        self._lock = threading.RLock()
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        socket.identity, socket.linger, socket.sndhwm, socket.rcvhwm = _NAME, 0, 0, 0
        engine.present_keys(socket, orders["keys"])
        socket.connect(orders["addresses"][0])
        self._socket = socket

    def living(self) -> list[str]:
        return [name for name in self._held if name not in self._lost]

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        # Results may name the script's classes as a worker knows them.
        sys.modules.setdefault(engine.SCRIPT, sys.modules["__main__"])
        packed = pack_function(function)
        deaths: Counter[int] = Counter()
        with self._lock:
            results = self._spread(packed, items, deaths)
        # Once every worker is gone, the origin carries on alone.
        for index in deaths.keys() - results.keys():
            results[index] = _at_arms_length(packed, items[index], index)
        return [results[index] if index in results else function(item) for index, item in enumerate(items)]

    def _spread(self, function: Function, items: Sequence[Any], deaths: Counter[int]) -> dict[int, Any]:
        results: dict[int, Any] = {}
        waiting = deque(range(len(items)))
        running: dict[int, int] = {}
        while len(results) < len(items):
            # Read first, so that no death is seen here and not counted.
            living = self.living()
            for number in [number for number, name in self._busy.items() if name not in living]:
                del self._busy[number]
                if (index := running.pop(number, None)) is not None:
                    deaths[index] += 1
                    if deaths[index] == _DEATHS_PER_ITEM:
                        raise WorkerError(f"{_DEATHS_PER_ITEM} workers died while working on item {index}")
                    waiting.appendleft(index)
            busy = set(self._busy.values())
            if not living:
                break
            for name in living:
                if waiting and name not in busy:
                    index = waiting.popleft()
                    running[self._send(name, function, pack(items[index]))] = index
            if self._socket.poll(_POLL_MILLISECONDS):
                future = pickle.loads(self._socket.recv_multipart()[1])
                self._busy.pop(number := future.id[1], None)
                if number in running:
                    if future.exceptionValue is not None:
                        raise future.exceptionValue
                    results[running.pop(number)] = result_of(future.resultValue)
        return results

    def _send(self, name: str, function: Function, item: bytes) -> int:
        held, number = self._held[name], next(self._numbers)
        keep = [*(key for key in held if key != function.key), function.key][-_FUNCTIONS_KEPT:]
        if function.key in held:
            function = function._replace(steps=b"")
        future = engine.pickled_future(_NAME, number, perform_remembered, function, keep, item)
        self._socket.send_multipart([engine.REPLY, future, name.encode()])
        self._held[name], self._busy[number] = keep, name
        return number
