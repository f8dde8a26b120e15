"""Host files, and the command that reaches each host."""

import os
import re
import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError, check_whole

MAX_WORKERS = 4096
_NAME = re.compile(r"\w[\w.@:%-]*", re.ASCII)
_SSH_OPTIONS = (
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "ConnectTimeout=15",
    "ExitOnForwardFailure=yes",
    # A host that falls silent is given up after seven seconds.
    "ServerAliveInterval=1",
    "ServerAliveCountMax=6",
    # A shared connection would keep the tunnels open after the run.
    "ControlPath=none",
    # The user's configuration may name a command, and ssh refuses to run two.
    "RemoteCommand=none",
    "PermitLocalCommand=no",
    "ForwardAgent=no",
    "ForwardX11=no",
)


@dataclass(frozen=True)
class Host:
    name: str
    workers: int | None = None  # None is one for each core
    python: str = sys.executable

    @property
    def local(self) -> bool:
        return self.name in ("localhost", "127.0.0.1")

    def command(self, tunnels: dict[str, int]) -> list[str]:
        """Return the command that starts the agent. `tunnels` joins socket files there to ports here."""
        agent = [self.python, "-m", f"{__package__}.agent"]
        if self.local:
            return agent
        if path := os.environ.get("PYTHONPATH"):
            folders = map(os.path.abspath, path.split(os.pathsep))
            agent = ["env", f"PYTHONPATH={os.pathsep.join(folders)}", *agent]
        ssh = shlex.split(os.environ.get("CGP_NPR_SSH") or "ssh")
        options = [f"-o{option}" for option in _SSH_OPTIONS]
        # Socket files, because a server with `GatewayPorts yes` would open a port to everyone.
        forwards = [f"-R{file}:127.0.0.1:{port}" for file, port in tunnels.items()]
        return [*ssh, "-T", *options, *forwards, "--", self.name, shlex.join(agent)]


def _parse(words: list[str]) -> Host:
    name, *rest = words
    if not _NAME.fullmatch(name):
        raise InputError(f"{name[:60]!r} is not a host name")
    if len(rest) > 2:
        raise InputError("there are too many words; write HOST [WORKERS [PYTHON]]")
    if not rest:
        return Host(name)
    count = int(rest[0]) if re.fullmatch(r"[0-9]{1,9}", rest[0]) else rest[0]
    check_whole("the number of workers", count, 1, MAX_WORKERS)
    return Host(name, int(count), *rest[1:])


def read_hosts(path: Path) -> list[Host]:
    """Read lines of `HOST [WORKERS [PYTHON]]`, where `#` starts a comment.

    Where a name is repeated, as batch systems list their slots, a line with no number is one worker.
    """
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"cannot read the host file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the host file {path} is not UTF-8 text; save it as that") from None
    listed: list[Host] = []
    for number, line in enumerate(lines, 1):
        try:
            if words := shlex.split(line, comments=True):
                listed.append(_parse(words))
        except ValueError as error:
            raise InputError(f"host file {path}, line {number}: {error}") from None
    if not listed:
        raise InputError(f"the host file {path} names no host; write HOST [WORKERS] on each line")
    if len({host.name for host in listed}) == len(listed):
        return listed
    hosts: dict[str, Host] = {}
    for host in listed:
        earlier = hosts.get(host.name, replace(host, workers=0))
        if earlier.python != host.python:
            raise InputError(f"the host file {path} gives {host.name} two Pythons; name one")
        hosts[host.name] = replace(host, workers=(earlier.workers or 0) + (host.workers or 1))
        check_whole(f"the number of workers on {host.name}", hosts[host.name].workers, 1, MAX_WORKERS)
    return list(hosts.values())


def choose_hosts(workers: int | None, hostfile: Path | None) -> list[Host]:
    """Return the hosts to use. `workers` are dealt to the file's hosts in turn, up to each one's number."""
    hosts = [Host("localhost")] if hostfile is None else read_hosts(Path(hostfile))
    if workers is None:
        return hosts
    check_whole("the number of workers", workers, 1, MAX_WORKERS)
    seats = [host for turn in range(workers) for host in hosts if turn < (host.workers or workers)]
    if len(seats) < workers:
        raise InputError(f"{workers} workers were asked for, but {hostfile} has room for {len(seats)}")
    taken = seats[:workers]
    return [replace(host, workers=taken.count(host)) for host in hosts if host in taken]
