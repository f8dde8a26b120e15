"""What `paint`, `evolve` and `resume` share: workers, the progress bar, and the last word."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .progress import progress_bar

if TYPE_CHECKING:
    from ..runs.run import Run


def move_to_workers(workers: int | None, hostfile: Path | None) -> None:
    """If workers are asked for, run this same command again under SCOOP, and exit with its status."""
    if workers is None and hostfile is None:
        return
    from ..cluster.launcher import launch, launched

    if not launched():
        sys.exit(launch(["-m", "deap_cgp_npr", *sys.argv[1:]], workers, hostfile))


def complete(run: Run) -> None:
    from ..runs.folder import GALLERY_SHEET

    run_state, folder = run.run_state, run.folder
    with run, progress_bar(run_state.search.generations, run_state.generation) as progress:
        run.complete(progress)
    renamed = run.files.renamed
    for name, path in renamed.items():
        click.echo(f"{folder / name} is yours and was left as it is; the run's own is {path}")
    best, others = (renamed.get(name, folder / name) for name in (run_state.job.picture_name, GALLERY_SHEET))
    click.echo(f"The best result is {best}; others are in {others}")
    if not run_state.finished:
        click.echo(f"Stopped early. Go on with: cgp-npr resume {shlex.quote(str(folder))}")
        sys.exit(130)
