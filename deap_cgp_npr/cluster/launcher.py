"""Running a script with a pool of SCOOP workers."""

import contextlib
import math
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .hosts import choose_hosts
from .place import here
from .processes import in_background, kill_group, send

if TYPE_CHECKING:
    from .broker import Broker
    from .link import AgentConnection

_ANSWER_SECONDS = 20
# Many workers importing from one file server can be slow.
_JOIN_SECONDS = 120
_GRACE_SECONDS = 10
_HANG_UP_SECONDS = 3


def launched() -> bool:
    """Say whether `launch` started this process, as the origin or as a worker."""
    return here.launched


def launch(arguments: list[str], workers: int | None = None, hostfile: Path | None = None) -> int:
    """Run `[SCRIPT, *ARGS]` or `["-m", MODULE, *ARGS]` as the origin, and return its exit status.

    The origin is not one of the `workers`, of which each host has one for each core by default.
    """
    if os.name != "posix":
        raise InputError("workers need Linux or macOS; on Windows, use WSL")
    if arguments in ([], ["-m"]):
        raise InputError("there is nothing to launch; give a script")
    if arguments[0] != "-m" and not os.path.isfile(arguments[0]):
        raise InputError(f"there is no script {arguments[0]}")
    hosts = choose_hosts(workers, hostfile)
    from .broker import Broker
    from .link import AgentConnection

    events: queue.Queue[Any] = queue.Queue()
    links: list[AgentConnection] = []
    with contextlib.closing(Broker()) as broker:
        addresses = [f"tcp://127.0.0.1:{port}" for port in broker.ports]
        orders = {"arguments": arguments, "folder": os.getcwd(), "keys": broker.keys, "addresses": addresses}
        try:
            links.extend(AgentConnection(host, orders, broker.ports, events) for host in hosts)
            _wait_for_workers(links, events)
            return _run_origin(orders, broker, links, events)
        finally:
            for link in links:
                link.hang_up()
            deadline = time.monotonic() + _HANG_UP_SECONDS
            for link in links:
                link.wait(deadline - time.monotonic() if link.answered else 0)


def _events(links: list[AgentConnection], events: queue.Queue[Any]) -> Iterator[tuple[Any, str, Any]]:
    """Yield each event, and a tick every second, at which the agents hear that the launcher lives."""
    due = 0.0
    while True:
        if time.monotonic() >= due:
            due = time.monotonic() + 1
            for link in links:
                link.tell(None)
            yield None, "tick", None
        with contextlib.suppress(queue.Empty):
            yield events.get(timeout=max(0, due - time.monotonic()))


def _wait_for_workers(links: list[AgentConnection], events: queue.Queue[Any]) -> None:
    start = time.monotonic()
    for source, kind, value in _events(links, events):
        if source:
            source.advance(kind, value)
        if all(link.ready for link in links):
            return
        for link in links:
            limit = _JOIN_SECONDS if link.answered else _ANSWER_SECONDS
            if not link.ready and time.monotonic() - start > limit:
                raise link.failure(f"no answer in {limit} seconds")


def _run_origin(
    orders: dict[str, Any], broker: Broker, links: list[AgentConnection], events: queue.Queue[Any]
) -> int:
    living = [name for link in links for name in link.workers]
    deadline = math.inf

    def forward(number: int, frame: object) -> None:
        nonlocal deadline
        if origin.returncode is None:
            # The whole group, as a terminal would do.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(origin.pid, number)
        if number == signal.SIGTERM:
            deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)

    with contextlib.ExitStack() as stack:
        reading, writing = os.pipe()
        pipe = stack.enter_context(open(writing, "wb", buffering=0))
        # The origin inherits the mask, and lifts it when the script starts.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            command = [sys.executable, "-m", f"{__package__}.origin", str(reading)]
            origin = subprocess.Popen(command, pass_fds=[reading], start_new_session=True)
            stack.callback(origin.wait)
            stack.callback(kill_group, origin.pid)
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, forward))
        finally:
            os.close(reading)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        send(pipe, orders | {"name": "origin", "pool": living})
        in_background(lambda: events.put((None, "exit", origin.wait())))
        for link, kind, value in _events(links, events):
            if kind == "exit":
                break
            if time.monotonic() > deadline:
                kill_group(origin.pid)
            names = [value] if kind == "lost" else link.workers if kind == "ended" else []
            if dead := [name for name in names if name in living]:
                living = [name for name in living if name not in dead]
                broker.lost |= {name.encode() for name in dead}
                send(pipe, dead)
                print(f"cgp-npr: lost worker {', '.join(dead)}; {len(living)} left", file=sys.stderr)
    # As a shell reports a death by a signal.
    return int(value if value >= 0 else 128 - value)
