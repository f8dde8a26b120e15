"""`cgp-npr serve`."""

import importlib.util
from pathlib import Path

import click

from ..errors import InputError
from .options import PATH, option


@click.command()
@click.argument("folder", type=PATH, default="cgp-npr-runs", metavar="[DIR]")
@option("--port", click.IntRange(0, 65535), "N", "The port on this machine; 0 takes any free one.", 8642)
def serve(folder: Path, port: int) -> None:
    """Open a page for painting photos, choosing styles by eye, and steering runs.

    DIR is a run's folder, or a folder of runs; by default, cgp-npr-runs. New runs go in it.
    """
    if not importlib.util.find_spec("flask"):
        raise InputError("the page needs the extra web: pip install '.[web]'")
    from ..web import server

    server.serve(folder, port, click.echo)
