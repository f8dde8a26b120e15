"""A painting run, from a Painter to a folder of results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..imaging.files import write_image
from ..painting.painter import Painter
from . import gallery
from .folder import FRAMES, GALLERY, GALLERY_SHEET, LOG, PAINTING, PLOT, STYLE, open_log
from .plots import plot_log
from .search import Findings, Search, run_search

_GALLERY_SIZE = 480


def run_painting(
    painter: Painter,
    search: Search,
    folder: Path,
    output_size: int,
    save_every: int | None,
    progress: Callable[[int], bool],
) -> None:
    """Evolve and write the results. `progress(generation)` stops the search early by returning True."""
    with open_log(folder, ["generation", *painter.objectives]) as log:

        def report(generation: int, leader: Any) -> bool:
            log([generation, *leader.fitness.values])
            if save_every and generation % save_every == 0:
                (folder / FRAMES).mkdir(exist_ok=True)
                write_image(painter.render(leader), folder / FRAMES / f"{generation:06}.png")
            return progress(generation)

        findings = run_search(painter, search, report)
    best = findings.archive[0]
    painter.style(best).save(folder / STYLE)
    write_image(painter.render(best, output_size), folder / PAINTING)
    _write_gallery(painter, findings, folder)
    plot_log(folder / LOG, folder / PLOT)


def _write_gallery(painter: Painter, findings: Findings, folder: Path) -> None:
    (folder / GALLERY).mkdir()
    pictures, labels = [], []
    for number, individual in enumerate(gallery.choose(findings, painter.render), 1):
        name = f"{GALLERY}/{number:02}.json"
        painter.style(individual).save(folder / name)
        pictures.append(painter.render(individual, _GALLERY_SIZE))
        scores = zip(painter.objectives, individual.fitness.values, strict=True)
        labels.append((name, "   ".join(f"{objective} {value:.3g}" for objective, value in scores)))
    write_image(gallery.sheet(pictures, labels), folder / GALLERY_SHEET)
