"""`cgp-npr apply`."""

import os
from collections import Counter
from pathlib import Path

import click

from ..errors import InputError
from . import options
from .options import DEFAULT_OUTPUT_SIZE, PATH


def _destinations(photos: tuple[Path, ...], output: str) -> list[Path]:
    path = Path(output)
    if path.is_dir() or not path.suffix or output.endswith(("/", os.sep)):
        paths = [path / f"{photo.stem}.png" for photo in photos]
    elif len(photos) == 1:
        paths = [path]
    else:
        raise InputError(f"{len(photos)} photos cannot all go to {output}; name a folder")
    # Some file systems ignore letter case.
    name, uses = Counter(each.name.casefold() for each in paths).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{uses} photos would be written as {name}; rename them, or paint them one by one")
    for each in filter(Path.exists, paths):
        if any(photo.exists() and each.samefile(photo) for photo in photos):
            raise InputError(f"the painting would overwrite the photo {each}; choose another output")
    return paths


@click.command()
@click.argument("style", type=PATH)
@click.argument("photos", type=PATH, nargs=-1, required=True, metavar="PHOTO...")
@click.option("-o", "--output", required=True, metavar="FILE_OR_DIR", help="A picture to write, or a folder.")
@click.option(
    "--output-size",
    type=int,
    metavar="PX",
    help=f"The long side. [default: the photo's, at least {DEFAULT_OUTPUT_SIZE}]",
)
@options.backend
def apply(style: Path, photos: tuple[Path, ...], output: str, output_size: int | None, backend: str) -> None:
    """Paint photos in a saved STYLE, at any size."""
    from ..imaging.files import check_format, read_image, write_image
    from ..painting.easel import MAX_OUTPUT_SIZE
    from ..painting.style import Style

    loaded, paths = Style.load(style), _destinations(photos, output)
    check_format(paths[0])
    for photo, path in zip(photos, paths, strict=True):
        pixels = read_image(photo)
        usual_size = min(max(*pixels.shape, DEFAULT_OUTPUT_SIZE), MAX_OUTPUT_SIZE)
        painting = loaded.paint(pixels, usual_size if output_size is None else output_size, backend)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(painting, path)
        click.echo(f"Painted {path}")
