"""One painting as a picture or an SVG: its size, its sheet and its transparency."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ...errors import InputError
from ...imaging.files import Picture, Pixels, fitted, read_image, write_image
from ...ownership import marked
from ...programs.program import Program
from ...storage import write_whole
from ..easel.rendering import MAX_OUTPUT_SIZE, check_output_size, render
from ..easel.setup import Easel
from .printing import Length, Paper, Print, pen_share
from .transparency import read_with_opacity

_TRACED_SIZE = 2000


class Still(NamedTuple):
    """How a painting is put out: with a long side of `size` pixels, and on any `paper`.

    `pen` is a pen's width as a share of that side, for an SVG of lines. `opacity` is the photo's.
    """

    size: int
    paper: Print | None = None
    pen: float | None = None
    opacity: Image.Image | None = None

    @property
    def long_side(self) -> int:
        """That of the whole sheet, in pixels."""
        return self.paper.in_pixels(max(self.paper.sheet)) if self.paper and self.paper.sheet else self.size

    def with_pen(self, width: Length | None = None) -> Still:
        """Return it as drawn by a pen of that width on paper, or by the usual one."""
        return self._replace(pen=pen_share(width, self.size, self.paper))

    def picture(self, easel: Easel, program: Program) -> Image.Image:
        """Return the painting on its sheet, with any resolution in its `info`."""
        picture = render(easel, program, self.size)
        if self.opacity is not None:
            picture.putalpha(self.opacity.resize(picture.size, Image.Resampling.BICUBIC))
        if self.paper and self.paper.sheet:
            width, height = (max(1, self.paper.in_pixels(side)) for side in self.paper.sheet)
            sheet = Image.new(picture.mode, (width, height), "white" if self.opacity is None else "#fff0")
            sheet.paste(picture, ((width - picture.width) // 2, (height - picture.height) // 2))
            picture = sheet
        if self.paper:
            picture.info["dpi"] = self.paper.dpi, self.paper.dpi
        return picture

    def svg(self, easel: Easel, program: Program) -> str:
        from .pens import for_pens
        from .press import traced
        from .svg import Page
        from .vectors import for_editors

        page = Page(easel.photo.size, self.size, self.paper)
        if self.opacity is not None:
            opacity = self.opacity.resize(fitted(*self.opacity.size, _TRACED_SIZE), Image.Resampling.BICUBIC)
            page = page._replace(silhouette=traced(np.asarray(opacity) / 255))
        return for_pens(easel, program, page, self.pen) if self.pen else for_editors(easel, program, page)

    def write(self, easel: Easel, program: Program, path: Path) -> None:
        """Write a picture or an SVG, as the name says."""
        if path.suffix.lower() == ".svg":
            write_whole(path, marked(self.svg(easel, program).encode(), ".svg"))
        else:
            picture = self.picture(easel, program)
            write_image(picture, path, **{"dpi": picture.info["dpi"]} if self.paper else {})


def read_still(
    photo: Picture,
    size: int | None,
    paper: Paper,
    usual_size: Callable[[int], int],
    is_svg: bool = False,
    transparent: bool = False,
) -> tuple[Pixels, Still]:
    """Return the photo's pixels, and how its painting is put out.

    If neither `size` nor the paper sets the long side, `usual_size` makes it from the photo's.
    """
    if size is not None and paper.sets_size:
        raise InputError("a paper or a print size sets the size, with the dpi; leave out the size in pixels")
    pixels, opacity = read_with_opacity(photo) if transparent else (read_image(photo), None)
    height, width, _ = pixels.shape
    size = usual_size(max(width, height)) if size is None else size
    check_output_size(size)
    if (printed := paper.print_of(width, height, size)) and paper.sets_size and not is_svg:
        size = printed.pixels(MAX_OUTPUT_SIZE)
    return pixels, Still(size, printed, None, opacity)
