"""`cgp-npr paint`."""

from pathlib import Path
from typing import Any

import click

from . import options
from .options import PATH, named_numbers, option, take
from .running import complete, move_to_workers


@click.command()
@click.argument("photo", type=PATH, required=False)
@options.folder
@option("--preset", str, "NAME", "oil, watercolor, ink, pencil, pointillist or thesis.", "oil")
@option("--generations", int, "N", "How long to evolve.")
@option("--population", int, "N", "Use tournaments and crossover in place of 1+4.")
@option("--offspring", int, "N", "Children in each generation of 1+λ.")
@option("--mutation-rate gene_rate", float, "P", "The chance that a gene changes.")
@option("--nodes", int, "N", "Nodes in the genome.")
@option("--size", int, "PX", "The long side while evolving.")
@option("--output-size", int, "PX", "The long side of painting.png.", options.DEFAULT_OUTPUT_SIZE)
@option("--strokes", int, "N", "The number of strokes.")
@option("--stroke-length", float, "SHARE", "The longest stroke, as a share of the long side.")
@option("--placement", str, "NAME", "passes, next, skip or scan.")
@option("--coverage", float, "SHARE", "Stop when this share of the pixels is painted.")
@option("--canvas", str, "COLOR", "A colour, photo, or wash (the photo, blurred).")
@option("--relief", float, "0..1", "How strongly light catches the paint.")
@option("--focus", float, "0..1", "How much more care the subject gets than the rest.")
@options.mask
@option("--brushes", PATH, "DIR", "Your own brushes: dark on white, or with transparency.")
@option("--color-target", PATH, "IMAGE", "Aim for this picture's colours.")
@option(
    "--weight weights",
    str,
    "NAME=W",
    "Weigh mean, sd, dfn, chistq, lum, color, ssim or nima; 0 drops it.",
    multiple=True,
    callback=named_numbers,
)
@option("--target targets", str, "NAME=V", "Aim a measure at a value.", multiple=True, callback=named_numbers)
@options.search
@options.backend
@options.workers
def paint(photo: Path | None, output: Path, workers: int | None, hostfile: Path | None, **given: Any) -> None:
    """Evolve a style and paint PHOTO in it.

    With no PHOTO it paints a bundled one. Options that show no default take the preset's.
    """
    move_to_workers(workers, hostfile)
    from ..imaging.files import read_image, sample_photo
    from ..painting.brushes import load_brushes
    from ..painting.focus import read_mask
    from ..runs.evolution import Evolution
    from ..runs.folder import check_unused
    from ..runs.painting_job import PaintingJob
    from ..runs.run import Run

    check_unused(output)
    search, files = take(given, *options.SEARCH, "offspring"), take(given, "color_target", "mask", "brushes")
    pictures = {"photo": read_image(photo or sample_photo())}
    if "color_target" in files:
        pictures["color_target"] = read_image(files["color_target"])
    if "mask" in files:
        pictures["mask"] = read_image(read_mask(files["mask"]))
    if "brushes" in files:
        given["brushes"] = [brush.to_json() for brush in load_brushes(files["brushes"])]
    job = PaintingJob(given | {"seed": search["seed"]}, pictures)
    complete(Run.start(output, Evolution(job, job.search(**search))))
