"""The commands and the page as users call them, from a cold cache and a warm one."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

from PIL import Image
from timing import command, median_seconds, seconds

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.preset import preset_names


def page(folder: Path, photo: Path) -> None:
    arguments = [sys.executable, "-m", "deap_cgp_npr", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        address, opener = (
            server.stdout.readline().strip(),
            urllib.request.build_opener(urllib.request.ProxyHandler({})),
        )

        def ask(path: str, body: bytes | None = None) -> Any:
            request = urllib.request.Request(
                f"{address}api/{path}", body, {"Content-Type": "multipart/form-data; boundary=CUT-HERE"}
            )
            with opener.open(request) as response:
                return json.load(response) if "json" in response.headers["Content-Type"] else response.read()

        part = b'--CUT-HERE\r\nContent-Disposition: form-data; name="%b\r\n\r\n%b\r\n'
        form = (
            part % (b'preset"', b"oil")
            + part % (b'photo"; filename="a.jpg"', photo.read_bytes())
            + b"--CUT-HERE--\r\n"
        )
        try:
            # As long as it takes to choose a photo.
            time.sleep(5)
            start = time.perf_counter()
            run = ask("runs", form)["run"]
            best = f"run={run}&key={ask(f'state?run={run}')['best']}"
            ask(f"picture?{best}")
            print(f"page: first painting {time.perf_counter() - start:.2f} s after a 12-megapixel upload")
            took = median_seconds(
                lambda: [
                    ask(f"picture?run={run}&key={key}&size=320") for key in ask(f"variations?{best}", b"")
                ],
                3,
            )
            print(f"page: nine variations in {took:.2f} s, while the run evolves")
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), itertools.count()
        cold = os.environ | {"CGP_NPR_CACHE": str(folder / "cache")}
        Image.open(cgp.sample_photo()).resize((4000, 3000)).save(folder / "4000.jpg")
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
        for preset in preset_names():
            command("paint", "--preset", preset, "--generations", 1, "-o", folder / preset)
        page(folder / "served", folder / "4000.jpg")
