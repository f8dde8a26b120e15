"""Choosing good and visibly different results from a run, and showing them on one sheet."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..evolution.ranks import selSumOfRanks
from .search import Findings

_PICTURES, _COLUMNS = 12, 4
# As a mean difference in levels of 255. Pictures closer than this look the same at a glance.
_VISIBLE_DIFFERENCE = 6
_GOOD_SHARE = 0.6
_MARGIN, _LABEL_HEIGHT = 14, 44


def choose(findings: Findings, render: Callable[[Any], Image.Image]) -> list[Any]:
    """Return the best individual and then, from the better part of the run, those least like the rest."""
    best = findings.archive[0]
    tried = list({each.fitness.wvalues: each for each in findings.sample}.values())
    candidates = [
        best,
        *findings.archive[1:20],
        *selSumOfRanks(tried, max(_PICTURES, int(len(tried) * _GOOD_SHARE))),
    ]
    pictures = np.array(
        [np.asarray(render(each).resize((96, 96), Image.Resampling.BOX), np.int16) for each in candidates]
    )
    chosen, distances = [0], np.full(len(candidates), np.inf)
    while len(chosen) < _PICTURES:
        distances = np.minimum(distances, np.abs(pictures - pictures[chosen[-1]]).mean(axis=(1, 2, 3)))
        if distances.max() < _VISIBLE_DIFFERENCE:
            break
        chosen.append(int(distances.argmax()))
    others = selSumOfRanks([candidates[index] for index in chosen[1:]], _PICTURES)
    return [best, *others]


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
