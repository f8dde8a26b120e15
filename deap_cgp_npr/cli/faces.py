"""Telling the user which faces were found, so that they can be corrected."""

from pathlib import Path

import click

from ..painting.photo.analysis import Analysis
from ..painting.photo.boxes import FaceOrder, as_boxes


def report_faces(order: FaceOrder, analysis: Analysis, photo: Path) -> None:
    """Print the photo's faces as `--faces` takes them, if it was searched and has any."""
    if order.auto and analysis.faces:
        click.echo(f'Faces in {photo.name}: --faces "{as_boxes(analysis.faces, analysis.photo.size)}"')
