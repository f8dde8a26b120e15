"""`cgp-npr score`."""

import json
from pathlib import Path

import click

from .options import PATH


@click.command()
@click.argument("image", type=PATH)
@click.option("--source", type=PATH, metavar="PHOTO", help="Also measure the distance from this photo.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def score(image: Path, source: Path | None, as_json: bool) -> None:
    """Measure IMAGE at its own size."""
    from ..imaging.measures import measure

    measures = measure(image, source)
    lines = [f"{name:<7}{value:.5g}" for name, value in measures.items()]
    click.echo(json.dumps(measures) if as_json else "\n".join(lines))
