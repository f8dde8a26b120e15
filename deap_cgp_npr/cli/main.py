"""The command group, and errors as one line."""

import atexit
import gc
import logging
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from .. import __version__
from ..errors import TROUBLE, in_words
from .apply import apply
from .check import check
from .draw import draw
from .evolve import evolve
from .launch import launch
from .paint import paint
from .resume import resume
from .score import score
from .serve import serve
from .styles import styles


@click.group(
    commands=[paint, apply, styles, score, draw, evolve, resume, launch, serve, check],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
@click.pass_context
def cli(context: click.Context) -> None:
    """Evolve programs that paint photographs in brush strokes."""
    # Standard error is kept for errors, unless standard output is for a program to read.
    if context.invoked_subcommand not in ("score", "serve"):
        logger, handler = logging.getLogger("deap_cgp_npr"), logging.StreamHandler(sys.stdout)
        logger.addHandler(handler)
        context.call_on_close(lambda: logger.removeHandler(handler))


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"cgp-npr: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> None:
    # Python would search all its objects for garbage on the way out, for a tenth of a short command.
    atexit.register(gc.freeze)
    try:
        cli(arguments, prog_name="cgp-npr", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except TROUBLE as error:
        _fail(in_words(error))
