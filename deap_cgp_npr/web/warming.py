"""Getting the kernels ready while the user is still choosing a photo."""

import threading
from typing import Any

from numba.core import event
from PIL import Image

from ..imaging.files import read_image, sample_photo
from ..painting.easel.rendering import render
from ..painting.photo.analysis import Analysis
from ..painting.settings.keywords import AllSettingKeywords
from ..painting.styles.style import Style
from ..runs.island import RANDOM_LOCK
from ..runs.painting_job import PaintingJob
from ..runs.state import RunState
from . import media
from .attention import Attention
from .sliders import SLIDERS

_SIZE = 32
_SMALL: AllSettingKeywords = {"size": _SIZE, "strokes": 60}


class _Compiling(event.Listener):
    """Numba reports only what it did not find on disk."""

    depth = 0

    def on_start(self, _: Any) -> None:
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1


class Warming:
    def __init__(self, attention: Attention) -> None:
        self._attention, self._compiling = attention, _Compiling()
        event.register("numba:compile", self._compiling)
        self._thread = threading.Thread(target=self._warm_up, daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def is_compiling(self) -> bool:
        return self._compiling.depth > 0

    @property
    def is_done(self) -> bool:
        return not self._thread.is_alive()

    def _warm_up(self) -> None:
        """In the order of need: a first painting, the search, the styles, their variations, the sliders."""
        photo = read_image(Image.open(sample_photo()).reduce(4))
        analysis = Analysis(photo, _SIZE, faces=())

        def show(style: Style) -> None:
            self._attention.give_way(60)
            render(style.easel(analysis), style.program, 2 * analysis.size)

        def score(style: Style) -> None:
            self._attention.give_way(60)
            job = PaintingJob(media.varying(style), {"photo": photo}, analysis)
            with RANDOM_LOCK:
                individual = job.individual()
            job.problem(individual)

        oil = Style.bundled("oil").changed(**_SMALL)
        job = PaintingJob(media.exploring(oil), {"photo": photo}, analysis)
        show(oil)
        RunState(job, job.search(starts=2)).step()
        small = (each.style.changed(**_SMALL) for each in media.bundled())
        styles = list({(each.settings, bool(each.colors.samples)): each for each in small}.values())
        for work in (show, score, lambda style: show(SLIDERS["color"].move(style, 0.5))):
            for style in styles:
                work(style)
        for work in (show, score):
            work(oil.changed(palette=["black", "white"]))
