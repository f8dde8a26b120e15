"""`cgp-npr resume`."""

from pathlib import Path

import click

from . import options
from .options import PATH, option
from .running import complete, move_to_workers


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@option("--generations", int, "N", "A new total, to extend the run.")
@option("--backend", options.BACKEND, "B", "auto, cpu or cuda.  [default: the run's]")
@options.workers
def resume(
    folder: Path, generations: int | None, backend: str | None, workers: int | None, hostfile: Path | None
) -> None:
    """Go on with a `paint` or `evolve` run, or extend one that has finished."""
    move_to_workers(workers, hostfile)
    from ..runs.run import Run

    run = Run.reopen(folder, backend)
    if generations is not None:
        run.change(generations=generations)
    elif run.run_state.finished:
        click.echo("This run has ended; extend it with --generations N. Writing its results again.")
    complete(run)
