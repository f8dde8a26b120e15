"""`cgp-npr draw`."""

import os
from pathlib import Path

import click

from ..errors import InputError, check_whole
from . import options
from .options import PATH, option

_FRAME_MS = 50
_MAX_ANIMATION_PIXELS = 2**28


@click.command()
@click.argument("file", type=PATH)
@options.folder
@option("--size", int, "PX", "The pictures' side.", 1024)
@option("--frames", int, "N", "Write animations of this many frames, with time as z.")
@options.finished_abstracts(1)
@options.tensor_grid
@options.backend
def draw(
    file: Path,
    output: Path,
    size: int,
    frames: int | None,
    supersample: int,
    palette: str | None,
    dialect: str,
    limits: tuple[float, float],
    backend: str,
) -> None:
    """Draw each line of FILE, a tensor expression, as 0000.png, 0001.png, …"""
    from PIL import Image

    from ..backends.threads import spread_map
    from ..imaging.files import write_image
    from ..imaging.films import write_film
    from ..language.language import Language
    from ..language.sets import primitive_set
    from ..programs.trees import lower_trees
    from ..tensors.pictures import Pictures
    from ..tensors.rewrite import PIXELS
    from ..trees.text import read_expressions

    check_whole("size", size, 1, 16_384)
    if frames is not None:
        check_whole("frames", frames, 2, max(2, _MAX_ANIMATION_PIXELS // size**2))
    shape = (size, size, frames) if frames else (size, size)
    language = Language.of(primitive_set("tensor", list("xyz")[: len(shape)], dialect=dialect))
    programs = lower_trees(read_expressions(file, language.pset), language)
    paths = [output / f"{number:04}.{'gif' if frames else 'png'}" for number in range(len(programs))]
    if taken := next(filter(os.path.lexists, paths), None):
        raise InputError(f"{taken} is already there; choose another folder")
    pictures = Pictures(language, shape, limits, backend, supersample, options.paints(palette))
    domain = pictures.domain
    output.mkdir(parents=True, exist_ok=True)
    if frames or palette or supersample > 1:
        for program, path in zip(programs, paths, strict=True):
            if frames:
                write_film(path, pictures.frames(program), [_FRAME_MS] * frames)
            else:
                write_image(next(pictures.frames(program)), path)
    else:
        names = iter(paths)
        for batch in domain.batches(domain.all_pointwise(programs, 3, PIXELS)):
            jobs = list(zip(batch, names, strict=False))
            spread_map(lambda job: write_image(Image.fromarray(job[0]), job[1]), jobs, size**2 * 3e-8)
    click.echo(f"Drew {len(paths)} in {output}")
