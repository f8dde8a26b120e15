"""The commands as users call them, once their kernels are compiled."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

from timing import command, median_seconds

import deap_cgp_npr as cgp


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), itertools.count()
        (folder / "expression.txt").write_text("warp(sin(mult(x, scalar(1, 2, 3))), mult(x, y), len(x, y))")
        cgp.Style.load("night").paint(cgp.sample_photo(), 1000).rotate(180).save(folder / "painting.png")
        commands = {
            "paint": ["paint"],
            "paint --like": ["paint", "--like", folder / "painting.png"],
            "paint --preset thesis": ["paint", "--preset", "thesis"],
            "apply at 1,024 px": ["apply", "oil", cgp.sample_photo(), "--output-size", 1024],
            "draw": ["draw", folder / "expression.txt"],
            "evolve --target": ["evolve", "--target", cgp.sample_photo()],
            "evolve --graphs": ["evolve", "--target", cgp.sample_photo(), "--graphs"],
        }
        print(f"--help: {median_seconds(lambda: command('--help')):.2f} s")
        for title, arguments in commands.items():

            def run(arguments: list[Any] = arguments) -> None:
                command(*arguments, "-o", folder / str(next(numbers)))

            print(f"{title}: {median_seconds(run, 1):.2f} s", flush=True)
