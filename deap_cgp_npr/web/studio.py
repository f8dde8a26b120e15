"""All that the server holds: the library, the runs that are open, and the one that evolves."""

import threading
from pathlib import Path

from ..documents import Document
from ..errors import InputError
from ..runs.choices import Choice, Choices
from ..runs.folder import check_is_run, is_locked
from ..runs.run import Run
from ..runs.state import RunState
from .attention import Attention
from .evolver import Evolver
from .library import Library
from .recent import Recent
from .session import Session

# Each holds its photo and what is known of it, up to half a gigabyte.
_SESSIONS = 3
_LONGEST_TITLE = 200


class Studio:
    def __init__(self, root: Path) -> None:
        self.library = Library(root)
        # What the user does comes first, then tiles that are still empty, and then the search.
        self.filling = Attention()
        self.attention = Attention(below=self.filling)
        self._sessions: Recent[Session] = Recent(_SESSIONS)
        self._naming = threading.Lock()
        self.evolver = Evolver(self.session, self.filling)

    def session(self, name: str) -> Session:
        folder, current = self.library.folder(name), self.evolver.current
        session = (
            current[1]
            if current and current[0] == name
            else self._sessions.get(name, lambda: Session(folder))
        )
        session.refresh()
        return session

    def summary(self, name: str, folder: Path) -> Document:
        summary, current = self.library.summary(folder) | {"name": name}, self.evolver.current
        session = current[1] if current and current[0] == name else self._sessions.peek(name)
        state = self.evolver.state(name)
        if session and session.is_open:
            summary["generation"] = max(0, session.run_state.generation)
        elif not state and is_locked(folder):
            state = "elsewhere"
        return summary | {"state": state or summary["state"], "error": self.evolver.errors.get(name)}

    def start(
        self,
        title: str,
        run_state: RunState,
        style: str = "",
        has_population: bool = False,
        inputs: dict[str, bytes] | None = None,
    ) -> str:
        """Make a run's folder, and return its name. `style` is the name for what it finds.

        With `has_population` its first generation is stored, since the seed alone would not give it.
        """
        with self._naming:
            name = self.library.free_name(title)
            folder = self.library.root / name
            with Run.start(folder, run_state, inputs) as run:
                if has_population:
                    run.step()
                    run.save()
                session = Session(folder, run_state)
                with session.choices.edited() as index:
                    index.title, index.style = title[:_LONGEST_TITLE], style
                self._sessions.drop(name)
                self._sessions.get(name, lambda: session)
        return name

    def continue_from(self, name: str, parent: Session, choice: Choice) -> None:
        """Let a new run's trail begin with that of another run's picture."""
        session, trail = self.session(name), parent.trail(choice)
        for file in {file for each in trail for file in each.files}:
            session.choices.hold(parent.choices.file(file), Path(file).suffix)
        with session.choices.edited() as index:
            index.keep(*trail)
            index.choose(choice.key)
            index.origin = choice.key

    def rename(self, name: str, title: str) -> None:
        """Only the title changes, so that addresses and commands that name the folder still work."""
        if not 1 <= len(title.strip()) <= _LONGEST_TITLE:
            raise InputError(f"give a name of 1 to {_LONGEST_TITLE} characters")
        check_is_run(folder := self.library.folder(name))
        with Choices(folder).edited() as index:
            index.title = title.strip()

    def delete(self, name: str) -> str:
        self.evolver.release(name)
        with self._naming:
            self._sessions.drop(name)
            return self.library.delete(name)

    def restore(self, name: str) -> str:
        with self._naming:
            return self.library.restore(name)
