"""`cgp-npr launch`."""

import sys
from pathlib import Path

import click

from .options import PATH


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "-n",
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="Workers in all. [default: the host file's, or one for each core]",
)
@click.option("--hostfile", type=PATH, metavar="FILE", help="Hosts to reach by SSH: HOST [WORKERS] a line.")
@click.argument("script")
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def launch(workers: int | None, hostfile: Path | None, script: str, args: tuple[str, ...]) -> None:
    """Run SCRIPT under SCOOP, with workers for `scoop_map`."""
    from ..cluster import launcher

    sys.exit(launcher.launch([script, *args], workers, hostfile))
