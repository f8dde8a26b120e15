"""Talking to child processes, and ending them.

Every child leads a process group, which a terminal's Ctrl-C does not reach, and gets its orders as
lines of JSON on a pipe. The pipe closes however the parent ends, and that ends the child.
"""

import contextlib
import json
import os
import signal
import threading
from collections.abc import Callable
from typing import IO, Any


def send(pipe: IO[bytes], message: object) -> None:
    # The reader's death is noticed by whoever waits for it.
    with contextlib.suppress(BrokenPipeError):
        pipe.write(json.dumps(message).encode() + b"\n")
        pipe.flush()


def in_background(function: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def obey(descriptor: int, hear: Callable[[Any], object] = id) -> dict[str, Any]:
    """Return the parent's first message, pass later ones to `hear`, and die with the parent."""
    os.set_inheritable(descriptor, False)
    pipe = open(descriptor, "rb")  # noqa: SIM115

    def listen() -> None:
        try:
            for line in pipe:
                hear(json.loads(line))
        finally:
            kill_group(os.getpid())

    if not (first := pipe.readline()):
        raise SystemExit(1)
    in_background(listen)
    return dict(json.loads(first))
