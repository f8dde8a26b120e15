"""The launcher's end of one host's agent."""

import contextlib
import json
import os
import queue
import secrets
import subprocess
from collections import deque
from typing import Any

from ..errors import InputError
from .agent import MARK, versions
from .hosts import Host
from .processes import in_background, kill_group, send


class AgentConnection:
    """Starts the agent, and puts `(link, kind, value)` in `events` for all that it reports."""

    def __init__(
        self, host: Host, orders: dict[str, Any], ports: list[int], events: queue.Queue[Any]
    ) -> None:
        self.host, self._events = host, events
        self.answered = False
        self.workers: list[str] = []
        self._joined = 0
        self._last_words: deque[str] = deque(maxlen=2)
        tunnels = {} if host.local else {f"/tmp/cgp-npr-{secrets.token_hex(12)}": port for port in ports}
        command, pipe = host.command(tunnels), subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot run {command[0]} for host {host.name}: {error.strerror}") from None
        own = {"host": host.name, "workers": host.workers, "files": list(tunnels), "versions": versions()}
        if tunnels:
            own["addresses"] = [f"ipc://{file}" for file in tunnels]
        self.tell(orders | own)
        self._relay = in_background(self._relay_output)
        self._reader = in_background(self._read_reports)

    @property
    def ready(self) -> bool:
        return 0 < len(self.workers) == self._joined

    def tell(self, message: object) -> None:
        assert self._process.stdin
        send(self._process.stdin, message)

    def _read_reports(self) -> None:
        assert self._process.stdout
        with self._process.stdout as reports:
            for line in reports:
                if line.startswith(MARK) and line.endswith(b"\n"):
                    self._events.put((self, *json.loads(line.removeprefix(MARK))))
        self._events.put((self, "ended", None))

    def _relay_output(self) -> None:
        """Pass on what workers print. Before they have joined, it only serves to explain a failure."""
        assert self._process.stderr
        with self._process.stderr as output:
            for line in output:
                if self.ready:
                    with contextlib.suppress(OSError):
                        os.write(2, line)
                elif words := line.decode(errors="replace").strip():
                    self._last_words.append(words)

    def advance(self, kind: str, value: Any) -> None:
        """Take one report made while starting, and raise if it means that the host cannot serve."""
        if kind == "versions":
            self.answered = True
            for name, wanted in versions().items():
                if value.get(name) != wanted:
                    found = f"host {self.host.name} has {name} {value.get(name)}, but this one has {wanted}"
                    raise InputError(f"{found}; install the same version on every host")
        elif kind == "workers":
            self.workers = value
        elif kind == "joined":
            self._joined += 1
        else:
            self._relay.join(1)
            raise self.failure("its process ended")

    def failure(self, otherwise: str) -> InputError:
        # ssh keeps the status 255 for its own failures.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(0.5)
        unreached = not self.answered and self._process.returncode in (None, 255)
        what = "cannot reach" if unreached else "cannot start workers on"
        return InputError(f"{what} host {self.host.name}: {' '.join(self._last_words) or otherwise}")

    def hang_up(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()

    def wait(self, seconds: float) -> None:
        """Give the agent this long to end its workers after `hang_up`."""
        try:
            self._process.wait(max(0, seconds))
        except subprocess.TimeoutExpired:
            kill_group(self._process.pid)
            self._process.wait()
        self._relay.join(1)
        self._reader.join(1)
