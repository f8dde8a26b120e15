"""The runs under one folder. A request can name only these, never a path."""

import itertools
import re
import threading
from pathlib import Path

from ..errors import InputError
from ..runs.evolution import Evolution
from ..runs.folder import CHECKPOINT
from ..runs.run import Run
from .session import Session

_SESSIONS_AT_REST = 4


class Studio:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file; name a run's folder, or a folder for runs")
        self.root = root
        self._sessions: dict[str, Session] = {}
        self._lock = threading.RLock()

    def folders(self) -> dict[str, Path]:
        """Return the runs by name, the newest first. The root itself, if it is one, is `.`."""
        found = {".": self.root} | {path.name: path for path in self.root.glob("*") if not path.is_symlink()}
        times = {
            name: (path / CHECKPOINT).stat().st_mtime
            for name, path in found.items()
            if (path / CHECKPOINT).is_file()
        }
        return {name: found[name] for name in sorted(times, key=times.__getitem__, reverse=True)}

    def session(self, name: str) -> Session:
        with self._lock:
            if name not in self._sessions:
                if name not in (folders := self.folders()):
                    raise InputError(f"there is no run {name!r} here")
                self._keep(name, Session(folders[name]))
            return self._sessions[name]

    def _keep(self, name: str, session: Session) -> None:
        """Each session holds its photo and brushes, so only the last few at rest are kept."""
        resting = [each for each, kept in self._sessions.items() if not kept.busy]
        for each in resting[:-_SESSIONS_AT_REST]:
            del self._sessions[each]
        self._sessions[name] = session

    def start(self, title: str, evolution: Evolution) -> str:
        """Begin a run in a new folder named after `title`, and return its name."""
        stem = re.sub(r"\W+", "-", re.sub(r"-\d+$", "", title))[:40].strip("-") or "run"
        with self._lock:
            # The cores are better spent on the run that is being watched.
            self.pause_all()
            name = next(
                name for n in itertools.count(1) if not (self.root / (name := f"{stem}-{n}")).exists()
            )
            self._keep(name, Session(self.root / name, Run.start(self.root / name, evolution)))
        return name

    def pause_all(self, wait: bool = False) -> None:
        for session in list(self._sessions.values()):
            session.pause(wait)
