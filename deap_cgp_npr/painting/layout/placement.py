"""How strokes get their places."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.threads import spread_map
from ...errors import InputError
from ..marks.brushes import Brush
from ..photo.analysis import Analysis
from ..photo.fields import Field
from ..photo.scale import View
from ..plugins import PLACEMENTS, plugin
from ..settings.declarations import Settings
from .sites import Group

# What is added to a manner's outputs, by name.
Offsets = dict[str, float]


class Coverage(NamedTuple):
    """A grid of `(columns, rows)` cells, which are tried in `order`, and what to do at a painted one."""

    cells: tuple[int, int]
    order: NDArray[np.int64]
    moves_on: bool
    skips: bool


class Arrangement(NamedTuple):
    """The `groups` of sites in the order of painting, and any brushes that their SHAPE counts.

    With `coverage`, the one group is its cells, and each stroke depends on those before it.
    """

    groups: list[Group]
    shapes: Sequence[Brush] = ()
    coverage: Coverage | None = None


def in_each_view[T](
    arrange: Callable[[View, Settings, np.random.RandomState], list[T]],
    views: list[View],
    settings: Settings,
    random: np.random.RandomState,
) -> list[T]:
    """Join the lists that `arrange` gives for the views. It runs on threads, each with its own stream."""
    key = random.get_state(legacy=False)["state"]["key"][1]
    streams = [random, *(np.random.RandomState([key, number]) for number in range(1, len(views)))]
    found = spread_map(lambda at: arrange(views[at], settings, streams[at]), range(len(views)), 0.1)
    return [each for part in found for each in part]


class Placement:
    """A subclass arranges the sites, and overrides what else differs."""

    # The settings that no other placement reads.
    own_settings: tuple[str, ...] = ()
    # Whether its own strokes are thin lines, contours among them, which a pen can draw as they are.
    is_drawing = False
    # Whether a frame of a film can be retouched with more strokes like its own.
    can_retouch = False
    # What makes its painting as loose, and as fine, as the page's slider goes.
    looser = Offsets(body_length=0.35, body_width=0.3, scatter=0.3, line_laid=-0.3, line_width=0.4)
    looser |= Offsets(detail_laid=-0.85, detail_length=0.5, detail_width=0.55)
    looser |= Offsets(touch_length=0.25, touch_width=0.7)
    finer = Offsets(body_length=-0.2, body_width=-0.2, line_width=-0.4)
    finer |= Offsets(detail_laid=0.6, detail_length=-0.4, detail_width=-0.3)
    finer |= Offsets(touch_laid=0.55, touch_length=-0.35, touch_width=-0.6)

    def arrange(self, views: list[View], settings: Settings, random: np.random.RandomState) -> Arrangement:
        """`views` are the whole photo, and then any close-ups of its faces and its mask."""
        raise NotImplementedError

    def check(self, settings: Settings) -> None:
        """Refuse settings that it cannot follow."""
        if settings.coverage != 1:
            advice = "choose next, skip or scan"
            raise InputError(f"coverage cannot stop the placement {settings.placement}; {advice}")

    def implied(self, changes: Mapping[str, object]) -> dict[str, object]:
        """Return the further changes that a user who makes these ones means."""
        return {}

    def toned(self, colors: Field, analysis: Analysis) -> Field:
        """Return the colours that its paintings aim at."""
        return colors

    def for_pen(self, settings: Settings) -> Settings:
        """Return the settings whose strokes a pen draws."""
        return settings


def placement_of(settings: Settings) -> Placement:
    return plugin(PLACEMENTS, settings.placement).PLACEMENT
