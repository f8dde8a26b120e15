"""The time that a first use spends compiling: a short command with an empty cache, less the same again."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import ROOT

import deap_cgp_npr as cgp

SCRIPT = (ROOT / "examples/faster_deap_trees.py").read_text()
COMMAND = ["-m", "deap_cgp_npr"]
USES = {
    "paint": [*COMMAND, "paint", "--generations", "2", "-o", "{}"],
    "apply": [*COMMAND, "apply", "oil", str(cgp.sample_photo()), "--output-size", "1024", "-o", "{}.png"],
    "draw": [*COMMAND, "draw", "expression.txt", "-o", "{}"],
    "regression, 20 rows": ["-c", SCRIPT.replace("10_000)", "20)")],
    "on 10,000 rows": ["-c", SCRIPT],
}


def first_and_second(arguments: list[str]) -> np.ndarray:
    """Return the seconds on the clock and on the processors, for each of two runs."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "expression.txt").write_text(
            "warp(sin(mult(x, scalar(1, 2, 3))), mult(x, y), len(x, y))"
        )
        environment = os.environ | {"CGP_NPR_CACHE": str(Path(folder, "cache")), "PYTHONPATH": str(ROOT)}
        times = [(time.perf_counter(), sum(os.times()[2:4]))]
        for output in ("first", "second"):
            command = [sys.executable, *(each.replace("{}", output) for each in arguments)]
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            times.append((time.perf_counter(), sum(os.times()[2:4])))
    return np.diff(times, axis=0)


def main() -> None:
    for use, arguments in USES.items():
        first, second = first_and_second(arguments)
        clock, processors = first - second
        print(
            f"{use:20} compiles for {clock:5.1f} s ({processors:5.1f} s on processors), and then takes {second[0]:5.2f} s ({second[1]:5.2f} s)",
            flush=True,
        )
