"""`cgp-npr apply`."""

from pathlib import Path
from typing import Any

import click

from ..errors import InputError, check_choice
from ..painting.output.printing import USUAL_DPI, USUAL_MARGIN
from ..painting.settings.declarations import SETTINGS
from . import options
from .options import DEFAULT_OUTPUT_SIZE, PATH, named_values, option, take

_TIME_LAPSE_FORMAT = click.Choice(["gif", "mp4", "webp", "png"], case_sensitive=False)


@click.command()
@click.argument("style", type=PATH)
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="PHOTO...")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE_OR_DIR",
    help="A picture, SVG or film to write, or a folder.",
)
@option(
    "--output-size",
    int,
    "PX",
    f"The long side.  [default: a clip's; a photo's, at least {DEFAULT_OUTPUT_SIZE}]",
)
@option("--print-size", str, "LENGTH", "The long side on paper, such as 70cm, 297mm or 24in.")
@option(
    "--dpi",
    click.IntRange(1, 10_000),
    "N",
    f"Pixels to the inch on paper.  [default: {USUAL_DPI} with --print-size or --paper]",
)
@option("--paper", str, "SHEET", "Fit it on A0 to A6, letter, legal, tabloid, or a size such as 30x40cm.")
@option("--paper-margin", str, "LENGTH", f"The bare paper around it.  [default: {USUAL_MARGIN}mm]")
@click.option(
    "--pen", is_flag=True, help="Make an SVG for a plotter, with a layer for each pen of a palette."
)
@option(
    "--pen-width", str, "MM", "The pen's width, which spaces its lines.  [default: 0.13% of the long side]"
)
@click.option("--transparent", is_flag=True, help="Keep the photo's transparent parts clear, and not white.")
@options.mask
@options.faces
@options.palette
@options.setting_option("color_strength")
@option("--seed", int, "N", "Lay the strokes in other places.  [default: the style's]")
@option(
    "--set changes",
    str,
    "NAME=VALUE",
    "Change a setting; `paint --help` lists them.",
    multiple=True,
    callback=named_values,
)
@click.option(
    "--animate", is_flag=True, help="Also write NAME.strokes.gif, a time-lapse of the strokes being laid."
)
@option("--animate-size", int, "PX", "Its long side.  [default: 720, or the painting's if that is less]")
@option("--animate-seconds", float, "S", "Its length.  [default: 6]")
@option("--animate-format", _TIME_LAPSE_FORMAT, "F", "gif, mp4, webp or png.  [default: gif]")
@click.option("--stroke-list", is_flag=True, help="Also write NAME.strokes.json.")
@options.backend
def apply(style: Path, sources: tuple[Path, ...], output: str, changes: dict[str, Any], **given: Any) -> None:
    """Paint photos, folders of them, or clips, at any size.

    STYLE is a style file, or a name from `cgp-npr styles`. An animation or a video gives a film.
    """
    from ..imaging.files import pictures_in
    from ..painting.styles.style import Style
    from .ahead import compiling_ahead
    from .orders import Order, destinations

    photos = [each for source in sources for each in (pictures_in(source) if source.is_dir() else [source])]
    if not photos:
        raise InputError(f"{sources[0]} holds no pictures")
    changes |= take(given, "color_strength")
    for name in changes:
        check_choice("a setting", name, SETTINGS)
    inputs = [style, *photos, *map(Path, filter(None, [given["mask"], given["palette"]]))]
    click.get_current_context().with_resource(compiling_ahead(for_search=False))
    loaded = Style.load(style).changed(**take(given, "seed", "palette"), **changes)
    order, failures = Order(loaded, list(changes), inputs, Path(output), **given), []
    if order.face_order.boxes and len(photos) > 1:
        raise InputError(f"the boxes of --faces fit one photo, and there are {len(photos)}; paint each alone")
    for photo, path in zip(photos, destinations(photos, output, order.pen), strict=True):
        try:
            paint = order.checked(photo, path)
        except InputError as error:
            # One bad file does not cost the rest of a folder.
            failures.append(str(error))
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        paint()
        click.echo(f"Painted {path}")
    if failures:
        raise InputError("; ".join(dict.fromkeys(failures)))
