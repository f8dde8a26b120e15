"""The files that a run leaves for people: the best result, the gallery, the summary and the plot."""

from pathlib import Path
from typing import Any

import numpy as np

from ..backends.threads import spread_map
from ..evolution.ranks import selSumOfRanks
from ..imaging.files import encoded
from ..imaging.sheets import sheet
from . import gallery
from .folder import GALLERY, GALLERY_SHEET, LOG, PLOT, SUMMARY, Results
from .state import RunState

_GALLERY_SIZE, _GOOD_SHARE = 480, 0.85


def gallery_members(run_state: RunState) -> list[Any]:
    """Return good and visibly different results, the best first."""
    islands = run_state.islands
    if run_state.search.niches:
        candidates = [each for island in islands for each in island.population]
    else:
        histories = [island.findings for island in islands]
        found = [each for history in histories for each in (*history.archive[:10], *history.sample)]
        tried = list({each.fitness.wvalues: each for each in found}.values())
        candidates = selSumOfRanks(tried, round(len(tried) * _GOOD_SHARE))
    return gallery.choose(run_state.job, run_state.best(), candidates)


def write_results(files: Results, run_state: RunState) -> None:
    from .plots import plot_log

    job, best = run_state.job, run_state.best()
    files.write(job.result_name, job.text(best))
    files.write(job.picture_name, encoded(job.render(best, job.output_size), "PNG"))
    _write_gallery(files, run_state)
    if run_state.search.runs > 1:
        _write_summary(files, run_state)
    files.write(PLOT, plot_log(files.folder / LOG))


def _write_gallery(files: Results, run_state: RunState) -> None:
    job, suffix = run_state.job, Path(run_state.job.result_name).suffix
    members, labels = gallery_members(run_state), []
    # Painted larger and reduced, since fine marks would be jagged at this size.
    pictures = spread_map(lambda each: job.render(each, 2 * _GALLERY_SIZE).reduce(2), members, 0.05)
    for number, individual in enumerate(members, 1):
        name = f"{GALLERY}/{files.write(f'{GALLERY}/{number:02}{suffix}', job.text(individual)).name}"
        scores = zip(job.objectives, individual.fitness.values, strict=True)
        labels.append((name, "   ".join(f"{objective} {value:.3g}" for objective, value in scores)))
    # A resumed run's gallery may be shorter than the one before.
    for number in range(len(pictures) + 1, gallery.PICTURES + 1):
        files.remove(f"{GALLERY}/{number:02}{suffix}")
    files.write(GALLERY_SHEET, encoded(sheet(pictures, labels), "PNG"))


def _write_summary(files: Results, run_state: RunState) -> None:
    """Write each run's best: its file, and its objectives, followed by their mean and spread."""
    job, bests = run_state.job, [run_state.best(islands) for islands in run_state.runs]
    for number, best in enumerate(bests, 1):
        files.write(f"{GALLERY}/run-{number:02}{Path(job.result_name).suffix}", job.text(best))
    values = np.array([best.fitness.values for best in bests])
    with np.errstate(invalid="ignore"):
        mean, sd = values.mean(axis=0), values.std(axis=0, ddof=1)
    rows = [("run", job.objectives), *enumerate(values, 1), ("mean", mean), ("sd", sd)]
    files.write(SUMMARY, "".join(f"{name},{','.join(map(str, row))}\n" for name, row in rows).encode())
