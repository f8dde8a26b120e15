"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..painting.settings.declarations import SETTINGS

PATH = click.Path(path_type=Path)
DEFAULT_OUTPUT_SIZE = 2048

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def option(name: str, kind: Any, metavar: str, text: str, default: Any = None, **more: Any) -> Decorator:
    """Return an option with a value. `name` may be followed by a space and the parameter's name."""
    return click.option(
        *name.split(), type=kind, metavar=metavar, help=text, default=default, show_default=True, **more
    )


def paints(palette: str | None) -> tuple[str, ...]:
    from ..painting.colors.palettes import read_palette

    return () if palette is None else read_palette(palette)


def named_numbers(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, float]:
    try:
        return {name.strip(): float(number) for name, number in (pair.split("=") for pair in pairs)}
    except ValueError:
        raise click.BadParameter("give NAME=NUMBER, such as lum=2") from None


def named_values(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("give NAME=VALUE, such as relief=0.6")
    return {
        name.strip().lower().replace("-", "_"): value
        for name, value in (pair.split("=", 1) for pair in pairs)
    }


def setting_option(name: str) -> Decorator:
    """The value stays text until the setting reads it."""
    setting = SETTINGS[name]
    values = "|".join(setting.choices) or ("{:g}..{:,}".format(*setting.limits) if setting.limits else "TEXT")
    return option(f"--{name.replace('_', '-')}", str, values, setting.help)


settings = together(*map(setting_option, SETTINGS))
palette = option(
    "--palette",
    str,
    "COLORS",
    "Use only these paints: colours with commas between, or a picture of swatches.",
)


def finished_abstracts(samples: int) -> Decorator:
    return together(
        option("--supersample", int, "N", "Smooth jagged edges, with N×N points for each pixel.", samples),
        option(
            "--palette",
            str,
            "COLORS",
            "Colour from dark to light with these: colours with commas between, or swatches.",
        ),
    )


BACKEND = click.Choice(["auto", "cpu", "cuda"])
backend = option("--backend", BACKEND, "B", "auto, cpu or cuda.", "auto")
folder = click.option(
    "-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder for the results."
)
mask = option("--mask", PATH, "IMAGE", "A picture that is white on the subject, which gets finer strokes.")
faces = option(
    "--faces",
    str,
    "BOXES",
    'auto, none, or "left,top,width,height;..." in pixels, from brow to chin. With auto among them, they add '
    "to those found.",
    "auto",
)
tensor_grid = together(
    option("--dialect", click.Choice(["thesis", "dev", "pytorch"]), "D", "thesis, dev or pytorch.", "thesis"),
    option("--range limits", (float, float), "LOW HIGH", "The range of the coordinates.", (-1.0, 1.0)),
)
workers = together(
    option("--workers", click.IntRange(1), "N", "Spread the work over this many SCOOP workers."),
    option("--hostfile", PATH, "FILE", "Hosts to reach by SSH, one on each line with its number of workers."),
)
search = together(
    option("--seed", int, "N", "Another seed, another result.", 0),
    option("--runs", int, "N", "Search this many times, with seeds that count up.", 1),
    option("--islands", int, "N", "Searches that exchange their best.", 1),
    option("--migration", int, "N", "Generations between the islands' exchanges.", 50),
    option("--save-every", int, "N", "Save a generation in frames/ at this interval."),
)
SEARCH = ("generations", "population", "gene_rate", "seed", "runs", "islands", "migration", "save_every")


def take(given: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove the named options from `given`, and return those that have a value."""
    taken = {name: given.pop(name) for name in names}
    return {name: value for name, value in taken.items() if value is not None}
