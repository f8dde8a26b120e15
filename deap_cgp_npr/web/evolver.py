"""The one thread that evolves runs. The run that was asked for last goes first, and the others wait."""

import logging
import threading
from collections.abc import Callable

from ..errors import TROUBLE, in_words
from .attention import Attention
from .session import Session


class Evolver:
    def __init__(self, open_session: Callable[[str], Session], attention: Attention) -> None:
        self._open, self._attention = open_session, attention
        self._changed = threading.Condition()
        # Runs that are to evolve, and runs whose result files are only to be written again.
        self._wanted: list[str] = []
        self._stale: list[str] = []
        self._is_stopping = False
        self.current: tuple[str, Session] | None = None
        self._turn_of: str | None = None
        self.errors: dict[str, str] = {}
        self._thread = threading.Thread(target=self._work, name="cgp-npr run", daemon=True)
        self._thread.start()

    def state(self, name: str) -> str | None:
        with self._changed:
            if name in self._wanted:
                return "evolving" if name == self._wanted[-1] else "waiting"
            return "saving" if name == self._turn_of else None

    def go(self, name: str, first: bool = True) -> None:
        with self._changed:
            others = [each for each in self._wanted if each != name]
            self._wanted = [*others, name] if first else [name, *others]
            self.errors.pop(name, None)
            self._changed.notify_all()

    def pause(self, name: str) -> None:
        with self._changed:
            self._wanted = [each for each in self._wanted if each != name]

    def write_results(self, name: str) -> None:
        with self._changed:
            if name not in (*self._wanted, *self._stale):
                self._stale.append(name)
                self._changed.notify_all()

    def release(self, name: str) -> None:
        """Return once the run's folder is no longer in use."""
        with self._changed:
            self.pause(name)
            self._stale = [each for each in self._stale if each != name]
            self._changed.wait_for(lambda: self._turn_of != name)

    @property
    def is_busy(self) -> bool:
        return bool(self._turn_of or self._wanted or self._stale)

    def stop(self) -> None:
        """Return once the run that is evolving is saved, with its results."""
        with self._changed:
            self._is_stopping, self._wanted = True, []
            self._changed.notify_all()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._turn_of = self.current = None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._wanted or self._stale or self._is_stopping)
                if not (self._wanted or self._stale):
                    return
                name = self._turn_of = (self._wanted or self._stale)[-1]
                self._stale = [each for each in self._stale if each != name]
            try:
                self._take_turn(name)
            except Exception as error:  # Whatever one run does, the others still need this thread.
                self._give_up(name, error)

    def _give_up(self, name: str, error: Exception) -> None:
        words = in_words(error)
        if not isinstance(error, TROUBLE):
            logging.getLogger(__name__).error("The run %s stopped.", name, exc_info=error)
            words = f"this is a fault in cgp-npr, and its terminal has the details: {error!r}"
        with self._changed:
            self.errors[name] = words
            self.pause(name)

    def _take_turn(self, name: str) -> None:
        self._attention.give_way()
        self.current = name, (session := self._open(name))
        with session.opened() as run:
            while run.run_state.generation < 0 or (
                self.state(name) == "evolving" and not run.run_state.finished
            ):
                self._attention.give_way()
                session.step(run)
            with session.lock:
                session.look_around()
                if run.run_state.finished:
                    self.pause(name)
                run.save() if self.state(name) == "waiting" else run.finish()
