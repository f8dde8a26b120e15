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
@option("--like", PATH, "PAINTING", "Evolve this painting's brushwork, in its colours.")
@click.option("--keep-colors", is_flag=True, help="With --like, keep the photo's colours.")
@options.palette
@option("--color-target", PATH, "IMAGE", "Take this picture's colours.")
@option(
    "--preset",
    str,
    "NAME",
    "oil, watercolor, ink, pencil, charcoal, pastel, pointillist, thesis, or a file.",
    "oil",
)
@options.mask
@options.faces
@option("--brushes", PATH, "DIR", "Your own brushes: dark on white, or with transparency.")
@option("--output-size", int, "PX", "The long side of painting.png.", options.DEFAULT_OUTPUT_SIZE)
@options.settings
@option("--generations", int, "N", "How long to evolve.")
@option("--offspring", int, "N", "Children in each generation.")
@option("--population", int, "N", "Search by tournaments in a population of this size.")
@option("--mutation-rate gene_rate", float, "P", "The chance that a gene of the graph changes.")
@option("--nodes", int, "N", "Nodes in the genome.")
@option(
    "--weight weights",
    str,
    "NAME=W",
    "Weigh an objective, such as brushwork, lum, color or dfn; 0 drops it.",
    multiple=True,
    callback=named_numbers,
)
@option("--target targets", str, "NAME=V", "Aim a measure at a value.", multiple=True, callback=named_numbers)
@options.search
@options.backend
@options.workers
def paint(photo: Path | None, output: Path, workers: int | None, hostfile: Path | None, **given: Any) -> None:
    """Evolve styles for PHOTO: a painting, and a gallery of other manners.

    With no PHOTO it paints a bundled one. Options that show no default take the preset's.
    """
    move_to_workers(workers, hostfile)
    from ..imaging.clips import first_frame, is_clip
    from ..imaging.files import read_image, sample_photo
    from ..painting.colors.palettes import read_palette
    from ..painting.marks.brushes import load_brushes
    from ..painting.photo.boxes import read_faces
    from ..painting.photo.subject import read_mask
    from ..painting.settings.preset import preset_changes
    from ..runs.folder import check_unused
    from ..runs.painting_job import PaintingJob
    from ..runs.run import Run
    from ..runs.state import RunState
    from .ahead import compiling_ahead
    from .effects import check_settings_show
    from .faces import report_faces

    check_unused(output)
    search = take(given, *options.SEARCH, "offspring")
    files = take(given, "like", "color_target", "mask", "brushes", "palette")
    pictures = {"photo": first_frame(photo or sample_photo())}
    if photo and is_clip(photo):
        click.echo(f"{photo} is a clip: evolving on its first frame. `cgp-npr apply` then paints all of it.")
    pictures |= {name: read_image(files[name]) for name in ("like", "color_target") if name in files}
    given["preset"] = preset_changes(given["preset"])
    if "palette" in files:
        given["palette"] = read_palette(files["palette"])
    if "mask" in files:
        pictures["mask"] = read_image(read_mask(files["mask"]))
    if "brushes" in files:
        given["brushes"] = [brush.to_json() for brush in load_brushes(files["brushes"])]
    click.get_current_context().with_resource(compiling_ahead(for_search=True))
    job = PaintingJob(given | {"seed": search["seed"]}, pictures)
    if given["color_strength"] is not None:
        check_settings_show(["color_strength"], job.problem.style(job.individual(0)), pen=False, film=False)
    if job.options["focus"]:
        report_faces(read_faces(given["faces"]), job.problem.analysis, photo or sample_photo())
    complete(Run.start(output, RunState(job, job.search(**search))))
