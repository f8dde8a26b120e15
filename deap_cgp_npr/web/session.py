"""One open run: its search as it stands, and the pictures that can be chosen in it."""

import contextlib
import dataclasses
import json
import secrets
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..documents import DAMAGE, Document
from ..errors import InputError
from ..evolution.checkpoint import Pace
from ..imaging.files import encoded
from ..runs.choices import Choice, Choices
from ..runs.folder import CHECKPOINT
from ..runs.painting_job import PaintingJob
from ..runs.results import gallery_members
from ..runs.run import Run, read_run_state
from ..runs.state import RunState
from ..storage import write_whole
from .bench import Bench, ExpressionBench
from .paintings import PaintingBench
from .recent import Recent

COVER_SIZE = 560
_OFFERS_HELD, _GALLERY_SECONDS = 3000, 1.5


class Found(NamedTuple):
    """The sources of the search's gallery, the best first, and the best's value in each objective."""

    sources: list[Document]
    values: dict[str, float]


class Session:
    """It holds the folder's lock only while it evolves, so a command can take a resting run over.

    A picture that is offered lives in memory. Once it is chosen, it and its ancestors are in the folder.
    """

    def __init__(self, folder: Path, run_state: RunState | None = None) -> None:
        self.folder, self.choices = folder, Choices(folder)
        # Guards `run_state`. `found` can be read without it.
        self.lock = threading.RLock()
        self._run: Run | None = None
        self._offers: Recent[Choice] = Recent(_OFFERS_HELD)
        self._pace, self._read_at = Pace(_GALLERY_SECONDS), self._written_at()
        self._take(run_state or read_run_state(folder), is_new=True)

    def _written_at(self) -> int:
        return (self.folder / CHECKPOINT).stat().st_mtime_ns

    def _take(self, run_state: RunState, is_new: bool = False) -> None:
        job = run_state.job
        if is_new or job is not self.run_state.job:
            self.bench: Bench = (
                PaintingBench(job, self.choices) if isinstance(job, PaintingJob) else ExpressionBench(job)
            )
            # In pictures' addresses, so that a browser may keep them for good.
            self.edition = job.identity
        self.run_state: RunState = run_state
        self.look_around()

    def look_around(self) -> None:
        run_state = self.run_state
        with self._pace:
            members = (
                gallery_members(run_state)
                if run_state.generation >= 0
                else run_state.islands[0].population[:1]
            )
            values = dict(zip(run_state.job.objectives, members[0].fitness.values, strict=False))
            self.found = Found(list(map(self.bench.source, members)), values)

    def refresh(self) -> None:
        """Follow a checkpoint that another process has written."""
        if self._run is None and self._written_at() != self._read_at:
            with self.lock:
                if self._run is None and (written_at := self._written_at()) != self._read_at:
                    self._take(read_run_state(self.folder, known=self.run_state.job))
                    self._read_at = written_at

    @property
    def is_open(self) -> bool:
        return self._run is not None

    @contextlib.contextmanager
    def opened(self) -> Iterator[Run]:
        """Yield the run, to be changed under `lock`."""
        with self.lock:
            if is_mine := self._run is None:
                self._run = Run.reopen(self.folder, known=self.run_state.job)
            run = self._run
        assert run
        try:
            with self.lock:
                if run.run_state is not self.run_state:
                    self._take(run.run_state)
            yield run
            self._read_at = self._written_at()
        finally:
            if is_mine:
                with self.lock:
                    run.close()
                    self._run = None

    def step(self, run: Run) -> None:
        with self.lock:
            run.step()
            if self._pace.due or run.run_state.generation == 0:
                self.look_around()

    def offer(self, choice: Choice) -> Choice:
        """Give the picture an address. One that is known already keeps its name and its ancestry."""
        return self.choices.index.pictures.get(choice.key) or self._offers.get(choice.key, lambda: choice)

    def _evolved(self, source: Document, changes: Document, step: str) -> Choice:
        index = self.choices.index
        return Choice(source, changes, index.style or "Evolved", step, index.origin)

    def gallery(self, changes: Document | None = None) -> list[Choice]:
        changes = self.bench.changes if changes is None else changes
        return [
            self.offer(self._evolved(source, changes, f"No. {number + 1}" if number else ""))
            for number, source in enumerate(self.found.sources)
        ]

    def offer_again(self, recipe: str) -> None:
        """Take back a picture that was once in the gallery: its source, changes and step, as JSON."""
        try:
            source, changes, step = json.loads(recipe)
            self.bench.text(choice := self._evolved(source, changes, str(step)))
        except DAMAGE as error:
            raise InputError(f"that picture is damaged ({error})") from None
        self.offer(choice)

    def find(self, key: str | None) -> Choice:
        """Return the picture at that address or, with none, the search's best."""
        if not key:
            return self.gallery()[0]
        if found := self.choices.index.pictures.get(key) or self._offers.peek(key):
            return found
        # A page that outlived a restart may ask for what it was offered before.
        for each in self._offerable():
            if each.key == key:
                return self.offer(each)
        raise InputError("that picture is not in this run")

    def _offerable(self) -> Iterator[Choice]:
        """Yield the styles with each mask in use, and the variations with their chosen kin's changes."""
        chosen = [each for each in self.choices.index.pictures.values() if each.chosen]
        styles = [*self.gallery(), *(each for each, _ in self.bench.bundled())]
        masks = {each.changes.get("mask"): each.of_the_photo for each in chosen}
        for changes in (self.bench.changes, *masks.values()):
            yield from (each.with_changes(changes) for each in styles)
        for each in chosen:
            for source in filter(None, (each.source_key, each.varied_from)):
                yield from (kin.with_changes(each.changes) for kin in self.variations(source))

    def trail(self, choice: Choice) -> list[Choice]:
        """Return its ancestors and then itself."""
        trail, kept = {choice.key: choice}, self.choices.index.pictures
        while choice.parent not in trail and (
            parent := kept.get(choice.parent or "") or self._offers.peek(choice.parent)
        ):
            choice = trail[parent.key] = parent
        return list(trail.values())[::-1]

    def keep(self, choice: Choice, is_on_view: bool = True) -> None:
        """Store the picture among the user's choices. The one on view is where the run opens next."""
        index = self.choices.index
        if index.last == choice.key:
            return
        with self.choices.edited() as index:
            index.keep(*self.trail(choice))
            index.choose(choice.key)
            if is_on_view:
                index.last, index.medium = choice.key, self.bench.medium(choice)
        if is_on_view:
            self.write_cover(choice)

    def keep_best(self, step: str) -> None:
        self.keep(dataclasses.replace(self.find(None), step=step), is_on_view=False)

    def write_cover(self, choice: Choice) -> None:
        write_whole(self.choices.cover, encoded(self.bench.render(choice, COVER_SIZE), "JPEG", quality=85))

    def variations(self, source_key: str) -> list[Choice]:
        """Return all that were ever made of that source, the oldest first."""
        found: dict[str, Choice] = {}
        for each in self.choices.index.pictures.values():
            if each.varied_from == source_key:
                found.setdefault(each.source_key, each)
        return list(found.values())

    def vary(self, parent: Choice) -> None:
        sources = self.bench.variations(parent, secrets.randbits(32))
        first = len(self.variations(parent.source_key)) + 1
        with self.choices.edited() as index:
            index.keep(*self.trail(parent))
            for number, source in enumerate(sources, first):
                step = f"Variation {number}"
                index.keep(Choice(source, parent.changes, parent.name, step, parent.key, parent.source_key))

    def changed(self, choice: Choice, step: str, **changes: object) -> Choice:
        """Return the picture with those changes, of which the empty ones are taken back.

        Changes in a row are one step of the trail.
        """
        trail = self.trail(choice)
        is_another = len(trail) > 1 and trail[-2].source == choice.source
        merged = {name: value for name, value in (choice.changes | changes).items() if value}
        changed = choice.with_changes(merged)
        if changed is not choice:
            changed = dataclasses.replace(
                changed, step=step, parent=choice.parent if is_another else choice.key
            )
        self.bench.text(changed)
        return self.offer(changed)
