"""`cgp-npr paint`."""

from pathlib import Path
from typing import Any

import click

from . import options
from .options import PATH
from .progress import progress_bar


@click.command()
@click.argument("photo", type=PATH, required=False)
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder for the results.")
@click.option("--preset", default="oil", metavar="NAME", help="oil or thesis. [default: oil]")
@click.option("--generations", type=int, metavar="N", help="How long to evolve.")
@click.option("--population", type=int, metavar="N", help="Use tournaments and crossover in place of 1+4.")
@click.option("--offspring", type=int, metavar="N", help="Children in each generation of 1+λ.")
@click.option("--mutation-rate", type=float, metavar="P", help="The chance that a gene changes.")
@click.option("--nodes", type=int, metavar="N", help="Nodes in the genome.")
@click.option("--seed", type=int, default=0, metavar="N", help="Another seed, another style. [default: 0]")
@click.option("--size", type=int, metavar="PX", help="The long side while evolving.")
@click.option(
    "--output-size",
    type=int,
    default=options.DEFAULT_OUTPUT_SIZE,
    metavar="PX",
    show_default=True,
    help="The long side of painting.png.",
)
@click.option("--strokes", type=int, metavar="N", help="The number of strokes.")
@click.option(
    "--stroke-length", type=float, metavar="SHARE", help="The longest stroke, as a share of the long side."
)
@click.option("--placement", metavar="NAME", help="passes, next, skip or scan.")
@click.option(
    "--coverage", type=float, metavar="SHARE", help="Stop when this share of the pixels is painted."
)
@click.option("--canvas", metavar="COLOR", help="A colour, photo, or wash (the photo, blurred).")
@click.option("--relief", type=float, metavar="0..1", help="How strongly light catches the paint.")
@click.option(
    "--brushes", type=PATH, metavar="DIR", help="Your own brushes: dark on white, or with transparency."
)
@click.option("--color-target", type=PATH, metavar="IMAGE", help="Aim for this picture's colours.")
@click.option(
    "--weight",
    "weights",
    multiple=True,
    callback=options.named_numbers,
    metavar="NAME=W",
    help="Weigh mean, sd, dfn, chistq, lum or color; 0 drops it.",
)
@click.option(
    "--target",
    "targets",
    multiple=True,
    callback=options.named_numbers,
    metavar="NAME=V",
    help="Aim a measure at a value, such as mean=3.3.",
)
@click.option(
    "--save-every",
    type=click.IntRange(1),
    metavar="N",
    help="Save the parent's picture in frames/ every N generations.",
)
@options.backend
def paint(
    photo: Path | None,
    output: Path,
    generations: int | None,
    population: int | None,
    offspring: int | None,
    mutation_rate: float | None,
    seed: int,
    output_size: int,
    save_every: int | None,
    **painter_options: Any,
) -> None:
    """Evolve a style and paint PHOTO in it.

    With no PHOTO it paints a bundled one. Options that show no default take the preset's.
    """
    from ..imaging.files import sample_photo
    from ..painting.easel import check_output_size
    from ..painting.painter import Painter
    from ..runs.folder import GALLERY_SHEET, PAINTING, check_unused
    from ..runs.paint import run_painting
    from ..runs.search import POPULATION_GENERATIONS, Search

    check_unused(output)
    check_output_size(output_size)
    painter = Painter(photo or sample_photo(), seed=seed, **painter_options)
    usual = painter.search
    if generations is None:
        generations = usual["generations"] if population is None else POPULATION_GENERATIONS
    search = Search(
        generations,
        usual["offspring"] if offspring is None else offspring,
        usual["mutation_rate"] if mutation_rate is None else mutation_rate,
        population,
        seed,
    )
    with progress_bar(generations) as progress:
        run_painting(painter, search, output, output_size, save_every, progress)
    click.echo(f"Painted {output / PAINTING}; other styles from this run are in {output / GALLERY_SHEET}")
