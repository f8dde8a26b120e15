"""`cgp-npr apply`."""

import json
import os
from collections import Counter
from pathlib import Path

import click

from ..errors import InputError, check_choice
from ..ownership import marked
from ..painting.settings import SETTINGS
from . import options
from .options import DEFAULT_OUTPUT_SIZE, PATH, named_values, option
from .outputs import check_replaceable

_ANIMATION_SIZE = 720


def _destinations(photos: list[Path], output: str) -> list[Path]:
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
    return paths


@click.command()
@click.argument("style", type=PATH)
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="PHOTO...")
@click.option("-o", "--output", required=True, metavar="FILE_OR_DIR", help="A picture to write, or a folder.")
@option("--output-size", int, "PX", f"The long side.  [default: the photo's, at least {DEFAULT_OUTPUT_SIZE}]")
@options.mask
@options.palette
@option("--seed", int, "N", "Lay the strokes in other places.  [default: the style's]")
@option(
    "--set changes",
    str,
    "NAME=VALUE",
    "Change a setting; `paint --help` lists them.",
    multiple=True,
    callback=named_values,
)
@click.option("--animate", is_flag=True, help="Also write NAME.strokes.gif, of the strokes being laid.")
@click.option("--stroke-list", is_flag=True, help="Also write NAME.strokes.json.")
@options.backend
def apply(
    style: Path,
    sources: tuple[Path, ...],
    output: str,
    output_size: int | None,
    mask: Path | None,
    palette: str | None,
    seed: int | None,
    changes: dict[str, str],
    animate: bool,
    stroke_list: bool,
    backend: str,
) -> None:
    """Paint photos, or folders of them, at any size.

    STYLE is a style file, or a name from `cgp-npr styles`.
    """
    from ..imaging.files import check_format, pictures_in, read_image, write_image
    from ..painting import replay
    from ..painting.easel import MAX_OUTPUT_SIZE, check_output_size
    from ..painting.style import Style
    from ..storage import write_whole

    photos = [photo for source in sources for photo in (pictures_in(source) if source.is_dir() else [source])]
    if not photos:
        raise InputError(f"{sources[0]} holds no pictures")
    for name in changes:
        check_choice("a setting", name, SETTINGS)
    loaded, paths = Style.load(style).changed(seed, palette, **changes), _destinations(photos, output)
    check_output_size(1 if output_size is None else output_size)
    check_format(paths[0], output_size or 1)
    inputs, others = (
        [style, *photos, *map(Path, filter(None, [mask, palette]))],
        [".strokes.gif"] * animate + [".strokes.json"] * stroke_list,
    )
    failures = []
    for photo, path in zip(photos, paths, strict=True):
        try:
            for each in (path, *map(path.with_suffix, others)):
                check_replaceable(each, inputs, each == Path(output))
            pixels = read_image(photo)
            size = output_size or min(max(*pixels.shape, DEFAULT_OUTPUT_SIZE), MAX_OUTPUT_SIZE)
            check_format(path, size)
        except InputError as error:
            # One bad file does not cost the rest of a folder.
            failures.append(str(error))
            continue
        easel = loaded.easel(pixels, backend, mask)
        del pixels
        painting = easel.render(loaded.program, size)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(painting, path)
        if animate:
            frames = replay.frames(easel, loaded.program, min(size, _ANIMATION_SIZE))
            write_image(frames[0], path.with_suffix(".strokes.gif"), **replay.animation_options(frames))
        if stroke_list:
            strokes = json.dumps(replay.stroke_list(easel, loaded.program)).replace("}, {", "},\n{")
            write_whole(path.with_suffix(".strokes.json"), marked(strokes.encode(), ".json"))
        click.echo(f"Painted {path}")
    if failures:
        raise InputError("; ".join(failures))
