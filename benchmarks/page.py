"""The page in Chromium, from the user's action until the picture is on the screen."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

REPEATS = 5
TILES = "([row, count]) => document.querySelectorAll(`${row} img[src]:not(.outdated)`).length >= count"
# Timed in the page, since the driver's own steps take a tenth of a second.
TIMED = """async ([action, selector, count]) => {
    const [start, picture] = [performance.now(), document.querySelector("#picture")];
    const [before, control] = [picture.dataset.key, document.querySelector(selector)];
    if (action === "click") control.click();
    else Object.assign(control, { value: action }).dispatchEvent(new Event("input"));
    const tiles = () => document.querySelectorAll("#variations img[src]").length;
    const isAwaited = () => (count ? tiles() < count : picture.dataset.key === before);
    while (isAwaited() && performance.now() < start + 20000) await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""


def report(title: str, work: Callable[[int], float]) -> None:
    times = [work(number) for number in range(REPEATS)]
    print(f"{title}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})", flush=True)


def uploads(page: Any, address: str, folder: Path) -> None:
    photos = (data.astronaut, data.chelsea, data.coffee, data.rocket, lambda: data.astronaut()[:, ::-1])
    twelves = []

    def first_painting(number: int) -> float:
        Image.fromarray(photos[number]()).resize((4000, 3000), Image.Resampling.LANCZOS).save(
            path := folder / "photo.jpg", quality=92
        )
        page.goto(f"{address}#")
        start = time.perf_counter()
        page.set_input_files("#photo", path)
        page.wait_for_function("document.querySelector('#studio:not([hidden]) #picture[data-key]')")
        took = time.perf_counter() - start
        page.wait_for_function(TILES, arg=["#gallery", 12])
        twelves.append(time.perf_counter() - start)
        page.click("#toggle")
        page.locator("#status", has_text="Paused").wait_for()
        return took

    report("the first painting of a 12-megapixel upload", first_painting)
    report("twelve evolved styles", twelves.__getitem__)


def choices(page: Any, style: str) -> None:
    page.get_by_role("tab", name="Styles").click()
    took = page.evaluate(TIMED, ["click", f"[id^=shelf] [aria-label={style}]", 0])
    print(f"{style}, when chosen: {took:.2f} s")
    page.get_by_role("tab", name="Adjust").click()
    time.sleep(2)
    page.wait_for_function(TILES, arg=["#variations", 9])
    report(
        f"{style}, nine variations", lambda number: page.evaluate(TIMED, ["click", "#vary", 18 + 9 * number])
    )
    for slider in ("fineness", "texture"):
        report(
            f"{style}, the slider {slider}",
            lambda number, slider=slider: page.evaluate(
                TIMED, [0.2 * number + 0.1, f"#sliders [name={slider}]", 0]
            ),
        )
    page.evaluate("document.querySelector('#sliders input').onblur()")
    time.sleep(1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        arguments = [sys.executable, "-m", "deap_cgp_npr", "serve", f"{folder}/runs", "--port", "0"]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().strip()
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                    viewport={"width": 1440, "height": 860}, bypass_csp=True
                )
                while not page.request.get(f"{address}api/readiness").json()["ready"]:
                    time.sleep(0.5)
                uploads(page, address, Path(folder))
                for style in ("Watercolour", "Pencil", "Night", "Oil"):
                    choices(page, style)
                peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                print(f"the server's peak memory: {int(peak) // 1024} MB")
            finally:
                server.terminate()
