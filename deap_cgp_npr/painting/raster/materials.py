"""What the CPU and a card are given to paint."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.instructions import Instructions
from ..marks.atlas import Atlas
from ..marks.medium import Medium
from ..planning.plan import MarkStatistics
from ..planning.split import SplitProgram


class Strokes(NamedTuple):
    """One program's strokes, placed on a canvas."""

    split: SplitProgram
    number: int
    placed: NDArray[np.float32]
    uniforms: NDArray[np.float32]
    statistics: MarkStatistics


class Materials(NamedTuple):
    """What all the programs painted at one size have in common."""

    instructions: Instructions
    medium: Medium
    amounts: NDArray[np.float32]
    atlas: Atlas
    smooth: bool
