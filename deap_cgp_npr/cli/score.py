"""`cgp-npr score`."""

import json
from pathlib import Path

import click

from .options import PATH, option


@click.command()
@click.argument("image", type=PATH)
@option("--source", PATH, "PHOTO", "Also measure the distance from this photo.")
@click.option("--nima", is_flag=True, help="Also give NIMA's rating, from 1 to 10.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def score(image: Path, source: Path | None, nima: bool, as_json: bool) -> None:
    """Measure IMAGE at its own size."""
    from ..imaging.files import read_image
    from ..imaging.measures import measure
    from ..imaging.nima import load_nima

    pixels = read_image(image)
    measures = measure(pixels, source) | ({"nima": load_nima()(pixels)} if nima else {})
    lines = [f"{name:<7}{value:.5g}" for name, value in measures.items()]
    click.echo(json.dumps(measures) if as_json else "\n".join(lines))
