"""The commands as users call them, from a cold cache and a warm one."""

import itertools
import os
import tempfile
from pathlib import Path
from typing import Any

from timing import command, median_seconds, seconds

import deap_cgp_npr as cgp


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), itertools.count()
        cold = os.environ | {"CGP_NPR_CACHE": str(folder / "cache")}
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

            def run(cache: str = title, arguments: list[Any] = arguments) -> None:
                command(
                    *arguments,
                    "-o",
                    folder / str(next(numbers)),
                    env=cold | {"CGP_NPR_CACHE": str(folder / cache)},
                )

            print(f"{title}: first time {seconds(run):.1f} s, then {seconds(run):.2f} s")
