"""From a picture to its `Result`: the objectives' values, and the measures that tell manners apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...backends.threads import spread_map
from ...imaging.brushwork import Brushwork, differences, distance, kind, livelier, weakness
from ...imaging.counts import Packed, count, pack, unpack
from ...imaging.files import Pixels
from ...imaging.measures import MEASURES, color_shares, from_counts
from ...problems.problem import Fitness, Result
from ...programs.program import Program
from ..colors.grading import graded
from ..colors.palettes import Colors, without_frame
from ..easel.setup import Easel
from ..planning.plan import MarkStatistics
from ..planning.vocabulary import from_formulas
from .objectives import BRUSHWORK_MEASURES, Objectives
from .trust_region import TrustRegion

_LIMITED = ("forms", "hues", "weakness")
# Errors are judged as shares of the plain painting's, to which this is added.
_LEAST_ERROR = 0.02
# Strokes that overlap grey each other, so a painting may be a little richer than its photo but no duller.
_RICHER = 1.12
# What the strokes' disorder counts for in the distance between two kinds of brushwork.
_DISORDER = 0.4


class Judge:
    """Called with a painting, it returns its fitness.

    With `tells_kinds`, each result has measures, or None for them if it strays too far from the photo.

    Given a `start`, that program's painting stands for the plain one, and its brushwork is the aim.
    A picture that lies beyond `reach` of it has the worst fitness.
    """

    def __init__(
        self,
        easel: Easel,
        objectives: Objectives,
        like: Pixels | None,
        color_target: Pixels | None,
        tells_kinds: bool,
        start: Program | None = None,
        reach: float | None = None,
    ) -> None:
        self.easel, self.objectives = easel, objectives
        aim, focus, analysis = easel.terminals.aim_pixels, easel.settings.focus, easel.analysis
        # The subject's errors count up to four times as much as the rest.
        importance = np.rint(16 * (1 + 3 * focus * easel.terminals.focus)).astype(np.int32)
        self._photo, self._importance = pack(aim, importance), int(importance.sum())
        self._target = color_shares(aim if color_target is None else color_target)
        self._counts = not set(MEASURES).isdisjoint(objectives.names)
        self._looks = tells_kinds or bool(start) or not set(BRUSHWORK_MEASURES).isdisjoint(objectives.names)
        self._needs_pixels = bool(objectives.functions) or reach is not None
        if easel.colors == Colors():
            richer = np.dstack(graded(np.moveaxis(aim, 2, 0) / 255, _RICHER, 1, 0))
            aim = np.rint(255 * richer).astype(np.uint8)
        self.brushwork = Brushwork(aim, 0.25 + focus * (analysis.care + 1.5 * analysis.features))
        self._on_card: Any = None
        self._region, self._disorder = None, 0.0
        if self._looks:
            picture, statistics = easel.paint(start or from_formulas([], easel.language))
            plain, pixels = self.brushwork.sums(picture), unpack(picture, easel.width, easel.height)
            self._plain_errors, self._plain = self.brushwork.errors(plain), self.brushwork.traits(plain)
            if start:
                self._goal, self._disorder = self._plain, statistics.disorder
            else:
                # A busy photo's plain painting is lively already, and has no likeness to spare.
                off = np.abs(pixels - easel.terminals.aim_pixels.astype(int)).mean() / 255
                self._goal = livelier(self._plain, np.interp(off, (0.045, 0.075), (1, 0.25)))
            if reach is not None:
                self._region = TrustRegion([*kind(self._plain), *statistics], pixels, reach)
        if like is not None:
            painting = without_frame(like, easel.width * easel.height)
            self._goal = Brushwork(painting).of(painting)

    def __call__(self, picture: Packed, statistics: MarkStatistics) -> Fitness:
        counts = count(picture, self._photo, self.easel.width, self.easel.height) if self._counts else None
        sums = self.brushwork.sums(picture) if self._looks else None
        return self._result(counts, sums, picture, statistics)

    def on_card(self, pictures: Any, statistics: list[MarkStatistics]) -> Sequence[Fitness]:
        """Only sums come back, unless an objective needs the picture."""
        from ...backends.card import fetch
        from .counting_cuda import CardCounter

        easel, nothing = self.easel, [None] * len(pictures)
        if not self._on_card:
            self._on_card = CardCounter(self._photo, easel.width, easel.height, self.brushwork.reference)
        counts = zip(*self._on_card.counts(pictures), strict=True) if self._counts else nothing
        sums = self._on_card.texture(pictures) if self._looks else nothing
        found = zip(counts, sums, fetch(pictures) if self._needs_pixels else nothing, statistics, strict=True)
        # Only what needs the picture takes long enough to gain from threads.
        seconds = easel.seconds() if self.objectives.functions and self.objectives.thread_safe else 0
        return spread_map(lambda each: self._result(*each), list(found), seconds)

    def _result(self, counts: Any, sums: Any, picture: Any, statistics: MarkStatistics) -> Fitness:
        width, height, objectives = self.easel.width, self.easel.height, self.objectives
        values: dict[str, float] = {}
        if counts is not None:
            found = from_counts(counts[0], counts[1], width * height, self._importance, self._target)
            values |= zip(MEASURES, found, strict=True)
        pixels: Any = unpack(picture, width, height) if self._needs_pixels else None
        if sums is None:
            return objectives(values, pixels)
        traits = self.brushwork.traits(sums)
        errors = self.brushwork.errors(sums)
        for name, error, plain in zip(("forms", "hues"), errors, self._plain_errors, strict=True):
            values[name] = max(0.0, error - plain) / (plain + _LEAST_ERROR)
        halves = differences(traits, self._goal)
        values["brushwork"] = distance(halves) + _DISORDER * abs(statistics.disorder - self._disorder)
        values["weakness"] = weakness(traits, self._plain)
        is_faithful = all(values[name] <= objectives.tolerances.get(name, np.inf) for name in _LIMITED)
        fitness, measures = objectives(values, pixels), [*kind(traits), *statistics]
        if self._region and not self._region.holds(measures, pixels):
            fitness, is_faithful = (np.inf,) * len(fitness), False
        return Result(fitness, measures if is_faithful else None, halves)
