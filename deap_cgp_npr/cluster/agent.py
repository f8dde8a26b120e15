"""The process that starts one host's workers, reports their deaths, and ends them with the run."""

import contextlib
import importlib.metadata
import json
import os
import select
import subprocess
import sys
from typing import Any

from .. import __version__
from .processes import in_background, kill_group, send
from .resources import core_count, shares

# A login script may print on the same channel.
MARK = b"cgp-npr-agent "
# A cut cable closes no pipe, so a remote agent also ends when the launcher has been silent this long.
_SILENCE_SECONDS = 60


def versions() -> dict[str, str]:
    """Return what must be the same on every host for pickles to mean the same there."""
    own = {"deap_cgp_npr": __version__, "Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    return own | {name: importlib.metadata.version(name) for name in ("deap", "scoop")}


def _report(kind: str, value: object) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(1, b"\n" + MARK + json.dumps([kind, value]).encode() + b"\n")


def _start(orders: dict[str, Any], name: str, share: dict[str, str]) -> subprocess.Popen[bytes]:
    command, pipe = [sys.executable, "-u", "-m", f"{__package__}.worker"], subprocess.PIPE
    variables = os.environ | share
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=variables, start_new_session=True)
    assert worker.stdin
    send(worker.stdin, orders | {"name": name})
    return worker


def _remove(files: list[str]) -> None:
    """Remove the tunnels' socket files, which sshd leaves behind. Open connections are not affected."""
    for file in files:
        with contextlib.suppress(OSError):
            os.unlink(file)


def _watch(worker: subprocess.Popen[bytes], name: str, awaited: set[str], files: list[str]) -> None:
    assert worker.stdout
    if worker.stdout.read():
        awaited.remove(name)
        if not awaited:
            _remove(files)
        _report("joined", name)
    worker.wait()
    kill_group(worker.pid)
    _report("lost", name)


def _serve(orders: dict[str, Any]) -> None:
    count = orders["workers"] or core_count()
    names = [f"{orders['host']}/{number + 1}" for number in range(count)]
    _report("workers", names)
    workers = [_start(orders, name, share) for name, share in zip(names, shares(count), strict=True)]
    awaited = set(names)
    named = zip(workers, names, strict=True)
    watchers = [in_background(_watch, worker, name, awaited, orders["files"]) for worker, name in named]
    patience = _SILENCE_SECONDS if orders["files"] else None
    while select.select([0], [], [], patience)[0] and os.read(0, 4096):
        pass
    for worker in workers:
        if worker.returncode is None:
            kill_group(worker.pid)
    for watcher in watchers:
        watcher.join(2)


def main() -> None:
    if not (line := sys.stdin.buffer.readline()):
        return
    orders = json.loads(line)
    try:
        _report("versions", mine := versions())
        if mine == orders["versions"]:
            _serve(orders)
    finally:
        _remove(orders["files"])


if __name__ == "__main__":
    main()
