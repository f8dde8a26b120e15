"""What can be measured of the CUDA back end with no card, on a stand-in for the driver (see docs/code.md)."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from timing import ROOT, median_seconds, uncached
from workloads import random_trees

import deap_cgp_npr as cgp


def small_batch() -> None:
    pset, batch = random_trees("arithmetic", 4)
    X = np.random.default_rng(0).uniform(1, 2, (64, 2)).astype(np.float32)
    # Launches do nothing here, and a squared error of 0 would be summed again at another scale.
    on_card = cgp.Regression(pset, X, X[:, 0] > 1.5, "wrong_bits", "cuda")
    print(
        f"the host's share of 4 trees on 64 rows: {median_seconds(lambda: uncached(on_card, batch), 1001) * 1e3:.2f} ms"
    )


def main() -> None:
    tools = Path(os.environ.get("CGP_NPR_TEST_FILES", ""), "tools/standin-card")
    if not tools.is_dir():
        print("CGP_NPR_TEST_FILES names no stand-in: not measured")
        return
    environment = os.environ | {
        "PYTHON": sys.executable,
        "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'benchmarks'}",
    }
    print("PTX instructions for each node and point: ", end="", flush=True)
    subprocess.run([tools / "run", tools / "instructions.py"], env=environment, check=True)
    subprocess.run([tools / "run", __file__], env=environment | {"MOCK_DRY": "1"}, check=True)


if __name__ == "__main__":
    small_batch()
