"""Starting launches from tests, and finding the processes and listeners that they have."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from support import ROOT

SCRIPTS = ROOT / "tests/cluster/scripts"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="processes are found through /proc")


def script(folder, text):
    path = folder / "script.py"
    path.write_text("import os, signal, sys, time\nimport deap_cgp_npr as cgp\n" + textwrap.dedent(text))
    return path


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def marked(mark):
    """Return the living processes that have this mark in their environment."""
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if mark.encode() in file.read_bytes():
                found.append(int(file.parent.name))
    return found


def listeners(processes, prefix=()):
    lines = subprocess.check_output([*prefix, "ss", "-Hlntup"], text=True).splitlines()
    owners = set(map(str, processes))
    return [line.split()[4] for line in lines if owners & set(re.findall(r"pid=(\d+)", line))]


@contextlib.contextmanager
def started(*arguments, prefix=(), module=("deap_cgp_npr", "launch"), **environment):
    """Yield a launcher in a process group of its own. All that it starts inherits its `mark`."""
    mark = secrets.token_hex(8)
    path = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [*prefix, sys.executable, "-m", *module, *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1", "TEST_MARK": mark} | environment,
        start_new_session=True,
    ) as process:
        process.mark = mark
        try:
            yield process
        finally:
            end(mark)


def end(mark):
    for process in marked(mark):
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
