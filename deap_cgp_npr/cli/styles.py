"""`cgp-npr styles`."""

from pathlib import Path

import click

from ..painting.styles.catalog import about, style_names
from . import options
from .options import PATH, option
from .outputs import check_replaceable

_SIZE = 560


@click.command()
@click.argument("photo", type=PATH, required=False)
@option("-o --output", PATH, "FILE", "The sheet to write.  [default: styles.png, if there is a PHOTO]")
@options.backend
def styles(photo: Path | None, output: Path | None, backend: str) -> None:
    """List the styles that `apply` takes by name, and show them all on PHOTO.

    With -o and no PHOTO it shows them on a bundled one.
    """
    names = style_names()
    for name in names:
        click.echo(f"{name:14}{about(name)}")
    if photo is None and output is None:
        return
    from PIL import Image

    from ..backends.threads import spread_map
    from ..imaging.files import check_format, read_image, sample_photo, write_image
    from ..imaging.sheets import sheet
    from ..painting.easel.rendering import render
    from ..painting.photo.analysis import Analysis
    from ..painting.photo.detection import find_faces
    from ..painting.styles.style import Style

    photo, path = photo or sample_photo(), output or Path("styles.png")
    path = path / "styles.png" if path.is_dir() or not path.suffix else path
    check_format(path)
    check_replaceable(path, [photo], path == output)
    pixels, loaded = read_image(photo), list(map(Style.bundled, names))
    faces, sizes = find_faces(Image.fromarray(pixels)), {style.settings.size for style in loaded}
    analyses = {size: Analysis(pixels, size, None, faces) for size in sizes}
    pictures = spread_map(
        lambda each: render(
            each.easel(analyses[each.settings.size], backend), each.program, 2 * _SIZE
        ).reduce(2),
        loaded,
        0.3,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_image(sheet(pictures, [(name, about(name)) for name in names]), path)
    click.echo(f"Painted {path}")
