"""What the benchmarks share."""

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.choice import check_backend

ROOT = Path(__file__).parent.parent


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], Any], repeats: int = 5) -> float:
    """Return the median time of `work`, after one call that loads or compiles what it needs."""
    work()
    return statistics.median(seconds(work) for _ in range(repeats))


def uncached(problem: Any, individuals: list[Any]) -> list[Any]:
    """Go from individuals to fitness tuples, with nothing remembered from earlier calls."""
    problem.forget()
    return problem.map(problem, individuals)


def command(*arguments: object, **options: Any) -> None:
    subprocess.run(
        [sys.executable, "-m", "deap_cgp_npr", *map(str, arguments)],
        check=True,
        capture_output=True,
        **options,
    )


@functools.cache
def has_card() -> bool:
    try:
        check_backend("cuda")
    except cgp.BackendError:
        print("no CUDA card: its rows are not measured")
        return False
    return True


def peak_megabytes(script: str) -> float:
    """Return the peak memory of a new Python process that runs `script`. Linux only."""
    report = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
    output = subprocess.run(
        [sys.executable, "-c", report + script], check=True, capture_output=True, text=True
    ).stdout
    return int(output.split("VmHWM:")[1].split()[0]) / 1024
