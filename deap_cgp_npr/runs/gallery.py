"""Choosing good and visibly different results from a run, and showing them on one sheet."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..backends.threads import spread_map
from ..evolution.ranks import selSumOfRanks

PICTURES, _COLUMNS = 12, 4
# How many places to fill at each root mean square difference, in levels of 255: variations on the
# best first, then bolder departures, then whatever else differs visibly.
_ROUNDS = ((3, 12), (7, 20), (PICTURES, 30), (PICTURES, 12))
_GOOD_SHARE = 0.85
_MARGIN, _LABEL_HEIGHT = 14, 44


def choose(best: Any, tried: list[Any], render: Callable[[Any], Image.Image]) -> list[Any]:
    """Go down the run's ranking from its best, taking results that differ from all those taken."""
    tried = list({each.fitness.wvalues: each for each in tried}.values())
    candidates = [best, *selSumOfRanks(tried, round(len(tried) * _GOOD_SHARE))]
    thumbnails = spread_map(
        lambda each: render(each).resize((64, 64), Image.Resampling.BOX), candidates, 1e-3
    )
    pictures = np.array(thumbnails, np.float32)
    chosen, nearest = [0], np.square(pictures - pictures[0]).mean(axis=(1, 2, 3))
    for places, difference in _ROUNDS:
        while len(chosen) < places and nearest.max() > difference**2:
            chosen.append(int(np.argmax(nearest > difference**2)))
            nearest = np.minimum(nearest, np.square(pictures - pictures[chosen[-1]]).mean(axis=(1, 2, 3)))
    return [candidates[index] for index in chosen]


def sheet(pictures: Sequence[Image.Image], labels: Sequence[tuple[str, str]]) -> Image.Image:
    """Return the pictures in rows, each above a title and a line of detail."""
    fonts = ImageFont.load_default(16), ImageFont.load_default(12)
    text_width = max(
        font.getlength(text) for label in labels for font, text in zip(fonts, label, strict=True)
    )
    width = max(pictures[0].width, round(text_width)) + _MARGIN
    height = pictures[0].height + _LABEL_HEIGHT + _MARGIN
    columns, rows = min(_COLUMNS, len(pictures)), -(-len(pictures) // _COLUMNS)
    page = Image.new("RGB", (columns * width + _MARGIN, rows * height + _MARGIN), "white")
    pen = ImageDraw.Draw(page)
    for index, (picture, (title, detail)) in enumerate(zip(pictures, labels, strict=True)):
        left, top = _MARGIN + index % columns * width, _MARGIN + index // columns * height
        page.paste(picture, (left, top))
        pen.text((left, top + picture.height + 5), title, "black", fonts[0])
        pen.text((left, top + picture.height + 26), detail, "dimgray", fonts[1])
    return page
