"""The parts of a photo whose colours are not free to go wherever a style's would take them."""

from typing import NamedTuple

import numpy as np

from ..photo.analysis import Analysis
from ..photo.fields import Field
from ..photo.figures import figures, skin_colored
from ..photo.sky import sky_of


class Subjects(NamedTuple):
    """How surely each pixel is `skin`, a `figure`'s skin or hair, and `sky`.

    In a photo with no known face, `skin` is only a guess by colour, and no pixel is a figure's.
    """

    skin: Field
    figure: Field
    sky: Field


def subjects_of(analysis: Analysis) -> Subjects:
    def find() -> Subjects:
        sky = sky_of(analysis)
        skin, figure = figures(analysis) if analysis.faces else (skin_colored(analysis), np.zeros_like(sky))
        return Subjects(skin, figure, sky * (1 - figure))

    return analysis.cache.get("subjects", find)
