"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
DEFAULT_OUTPUT_SIZE = 2048

backend = click.option(
    "--backend",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="Where to compute. [default: auto]",
)


def named_numbers(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, float]:
    try:
        return {name.strip(): float(number) for name, number in (pair.split("=") for pair in pairs)}
    except ValueError:
        raise click.BadParameter("give NAME=NUMBER, such as lum=2") from None
