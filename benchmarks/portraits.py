"""Whether painted people are still themselves, and keep their complexions.

CGP_NPR_TEST_FILES names a folder with `people`, `photos`, `paintings` and `tools/likeness.py`, which gives
the distance between a painted face and the photo's, by dlib's descriptor. The package never uses it.
"""

import dataclasses
import os
import runpy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from skimage import color, data
from timing import command

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.colors.palettes import Colors, sampled
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.photo.analysis import Analysis, analyzed
from deap_cgp_npr.painting.styles.catalog import style_names

SIDE, SAME_PERSON = 1400, 0.6


def painted(style: cgp.Style, analysis: Analysis) -> Image.Image:
    return render(style.easel(analysis), style.program, SIDE)


def report(name: str, distances: list[float]) -> None:
    same = sum(each < SAME_PERSON for each in distances)
    print(f"{name:14}{same:3} of {len(distances)}, median {np.median(distances):.2f}", flush=True)


def styles(judge: dict[str, Any], photos: list[Path]) -> None:
    names, found = [name for name in style_names() if name != "thesis"], {}
    for photo in photos:
        analyses = {size: analyzed(photo, size) for size in (384, 512)}
        for name in names:
            style = cgp.Style.bundled(name)
            picture = painted(style, analyses[style.settings.size])
            found[name] = found.get(name, []) + judge["distances"](photo, picture)
    for name in names:
        report(name, found[name])


def gallery(judge: dict[str, Any], photo: Path, folder: Path) -> None:
    command("paint", photo, "-o", folder)
    analysis = analyzed(photo, 384)
    for path in sorted(folder.glob("gallery/*.json")):
        report(f"gallery {path.stem}", judge["distances"](photo, painted(cgp.Style.load(path), analysis)))


def complexions(judge: dict[str, Any], photo: Path, picture: Image.Image) -> np.ndarray:
    """Return the mean CIELAB of a square half as wide as each face, in its middle."""
    boxes = [(each.rect.center(), each.rect.width() // 4) for each in judge["faces"](photo)[1]]
    crops = [picture.crop((at.x - reach, at.y - reach, at.x + reach, at.y + reach)) for at, reach in boxes]
    return np.array([color.rgb2lab(np.asarray(each)).mean(axis=(0, 1)) for each in crops])


def colors(judge: dict[str, Any], photos: list[Path], paintings: list[Path]) -> None:
    oil, gaps = cgp.Style.bundled("oil"), []
    likes = [dataclasses.replace(oil, colors=Colors((), sampled(cgp.read_image(each)))) for each in paintings]
    for photo in photos:
        analysis = analyzed(photo, 384)
        plain, *others = (complexions(judge, photo, painted(each, analysis)) for each in (oil, *likes))
        for lab in others:
            turns = np.angle((lab[:, 1:] @ [1, 1j]) / (plain[:, 1:] @ [1, 1j]), deg=True)
            gaps += zip(abs(lab[:, 0] - plain[:, 0]), abs(turns), strict=True)
    print(
        "oil in a painting's colours: at worst {:.1f} in L* and {:.0f}° in hue".format(*np.max(gaps, axis=0))
    )


def main() -> None:
    files = Path(os.environ.get("CGP_NPR_TEST_FILES", ""))
    if not (files / "people").is_dir():
        print("CGP_NPR_TEST_FILES names no folder of people: not measured")
        return
    judge = runpy.run_path(str(files / "tools/likeness.py"))
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(data.astronaut()).save(astronaut := Path(folder, "astronaut.png"))
        photos = [
            *sorted(files.glob("people/*.jpg")),
            files / "photos/red-hat.jpg",
            files / "photos/child.jpg",
            astronaut,
        ]
        styles(judge, photos)
        gallery(judge, files / "people/six.jpg", Path(folder, "run"))
        colors(judge, photos, sorted(files.glob("paintings/*.jpg")))
