"""The runs under one folder, and its trash. A request can name only these, never a path."""

import functools
import itertools
import os
import re
from pathlib import Path

from ..documents import DAMAGE, Document
from ..errors import InputError
from ..painting.settings.preset import medium_name
from ..runs.choices import Choices
from ..runs.folder import CHECKPOINT, INPUTS, check_is_run, lock
from ..runs.run import FORMAT, read_run_state
from .guard import Missing
from .media import medium_title

ROOT, _TRASH = ".", ".trash"


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text)[:48].strip("-")


def _runs_in(folder: Path) -> dict[str, Path]:
    inner = [] if folder.is_symlink() else [each for each in folder.glob("*") if not each.is_symlink()]
    return {each.name: each for each in inner if (each / CHECKPOINT).is_file()}


def _changed_at(path: Path) -> float:
    return path.stat().st_mtime if path.is_file() else 0


@functools.lru_cache(maxsize=4096)
def _summary(folder: Path, *stamps: float) -> Document:
    """Say what a run is without setting its problem up, which takes a hundred times as long."""
    try:
        check_is_run(folder)
        stored, index = FORMAT.read(folder / CHECKPOINT), Choices(folder).index
        search, options = stored["search"], stored["options"]
        generation = max((each["generation"] for each in stored["islands"]), default=-1)
        state = "finished" if generation >= search["generations"] else "paused"
        if state == "paused" and search["stop_at"] is not None and read_run_state(folder).finished:
            state = "reached"
        searched = medium_title(medium_name(options["preset"])) if stored["kind"] == "paint" else "Expression"
        last = index.pictures.get(index.last or "")
        return {
            "title": index.title,
            "style": last.name if last else index.style,
            "picture": index.last,
            "medium": index.medium or searched,
            "state": state,
            "generation": max(0, generation),
            "generations": search["generations"],
        }
    except DAMAGE:
        return {"title": "", "state": "damaged"}


class Library:
    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file; name a run's folder, or a folder for runs")
        self.root, self._trash = root, root / _TRASH

    def folders(self, deleted: bool = False) -> dict[str, Path]:
        """Return the runs by name. The root itself, if it is one, is `ROOT`."""
        if deleted:
            return _runs_in(self._trash)
        return _runs_in(self.root) | ({ROOT: self.root} if (self.root / CHECKPOINT).is_file() else {})

    def folder(self, name: str, deleted: bool = False) -> Path:
        if name not in (folders := self.folders(deleted)):
            raise Missing(name, restorable=name in self.folders(deleted=True))
        return folders[name]

    @staticmethod
    def summary(folder: Path) -> Document:
        found = _summary(folder, _changed_at(folder / CHECKPOINT), _changed_at(Choices(folder).path))
        cover = Library.cover(folder, found)
        return found | {
            "title": found["title"] or folder.resolve().name,
            # Not its last change, which would have a run that evolves jump about in the list.
            "made": _changed_at(next((folder / INPUTS).glob("*.png"), folder / CHECKPOINT)),
            "cover": cover and _changed_at(cover),
        }

    @staticmethod
    def cover(folder: Path, summary: Document) -> Path | None:
        """Return the picture that was last chosen or, failing that, the best that there is."""
        chosen, found = Choices(folder).cover, [folder / "painting.png", folder / "best.png"]
        pictures = [chosen, *found] if summary.get("picture") else [*found, chosen]
        pictures += [folder / INPUTS / "photo.png", folder / INPUTS / "target.png"]
        inside = (each for each in pictures if not (each.is_symlink() or each.parent.is_symlink()))
        return next(filter(Path.is_file, inside), None)

    def free_name(self, title: str) -> str:
        """Return a name that no run has, nor one in the trash, whose address must not lead to another."""
        stem = slug(title) or "run"
        names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        return next(
            name
            for name in names
            if not any(os.path.lexists(each / name) for each in (self.root, self._trash))
        )

    def _move(self, folder: Path, into: Path) -> str:
        name = self.free_name(folder.name) if os.path.lexists(into / folder.name) else folder.name
        lock(folder).close()
        into.mkdir(exist_ok=True)
        folder.rename(into / name)
        return name

    def delete(self, name: str) -> str:
        """Move the run to the trash, and return its name there."""
        if name == ROOT or self._trash.is_symlink():
            raise InputError("this run cannot be moved to the trash of the folder that is being served")
        return self._move(self.folder(name), self._trash)

    def restore(self, name: str) -> str:
        return self._move(self.folder(name, deleted=True), self.root)
