"""The files that a run leaves for people: the best result, the gallery, the summary and the plot."""

from pathlib import Path
from typing import Any

import numpy as np

from ..imaging.files import write_image
from ..storage import write_whole
from . import gallery
from .evolution import Evolution
from .folder import GALLERY, GALLERY_SHEET, LOG, PLOT, SUMMARY

_GALLERY_SIZE = 480


def gallery_members(evolution: Evolution) -> list[Any]:
    """Return good and visibly different results, the best first."""
    findings = [island.findings for island in evolution.islands]
    share = max(1, 10 // len(findings))
    tried = [each for found in findings for each in (*found.archive[:share], *found.sample)]
    return gallery.choose(evolution.best(), tried, evolution.job.render)


def write_results(folder: Path, evolution: Evolution) -> None:
    from .plots import plot_log

    job, best = evolution.job, evolution.best()
    write_whole(folder / job.result_name, job.text(best))
    write_image(job.render(best, job.output_size), folder / job.picture_name)
    _write_gallery(folder, evolution)
    if evolution.search.runs > 1:
        _write_summary(folder, evolution)
    plot_log(folder / LOG, folder / PLOT)


def _write_gallery(folder: Path, evolution: Evolution) -> None:
    job, suffix = evolution.job, Path(evolution.job.result_name).suffix
    (folder / GALLERY).mkdir(exist_ok=True)
    pictures, labels = [], []
    for number, individual in enumerate(gallery_members(evolution), 1):
        name = f"{GALLERY}/{number:02}{suffix}"
        write_whole(folder / name, job.text(individual))
        pictures.append(job.render(individual, _GALLERY_SIZE))
        scores = zip(job.objectives, individual.fitness.values, strict=True)
        labels.append((name, "   ".join(f"{objective} {value:.3g}" for objective, value in scores)))
    # A resumed run's gallery may be shorter than the one before.
    for number in range(len(pictures) + 1, gallery.PICTURES + 1):
        (folder / GALLERY / f"{number:02}{suffix}").unlink(missing_ok=True)
    write_image(gallery.sheet(pictures, labels), folder / GALLERY_SHEET)


def _write_summary(folder: Path, evolution: Evolution) -> None:
    """Write each run's best: its file, and its objectives, followed by their mean and spread."""
    job, bests = evolution.job, [evolution.best(islands) for islands in evolution.runs]
    for number, best in enumerate(bests, 1):
        write_whole(folder / GALLERY / f"run-{number:02}{Path(job.result_name).suffix}", job.text(best))
    values = np.array([best.fitness.values for best in bests])
    with np.errstate(invalid="ignore"):
        rows = [
            ("run", job.objectives),
            *enumerate(values, 1),
            ("mean", values.mean(axis=0)),
            ("sd", values.std(axis=0, ddof=1)),
        ]
    write_whole(
        folder / SUMMARY, "".join(f"{name},{','.join(map(str, row))}\n" for name, row in rows).encode()
    )
