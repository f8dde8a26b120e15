"""The pictures that a person chose by eye, and how each came about, kept in the run's folder."""

import contextlib
import dataclasses
import functools
import json
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from ..documents import DAMAGE, Document, Format
from ..errors import InputError
from ..storage import short_hash, write_whole
from .folder import CHOICES

FORMAT = Format("choices")
_INDEX, _COVER = "choices.json", "cover.jpg"
_FILE_NAME = re.compile(r"[0-9a-f]{16}\.(json|png)")


def _key(*parts: Document) -> str:
    return short_hash(json.dumps(parts, sort_keys=True).encode(), 16)


@dataclass(frozen=True)
class Choice:
    """One picture: a `source`, which is a style or an expression, with the `changes` made to it.

    `name` is its style's, and `step` says what was done to its `parent` to get it. A variation is
    `varied_from` its parent's source. `chosen` is when it was first chosen, or 0 if it was only shown.
    """

    source: Document
    changes: Document
    name: str
    step: str = ""
    parent: str | None = None
    varied_from: str | None = None
    chosen: float = 0

    @functools.cached_property
    def key(self) -> str:
        """The picture's address, which is the same however it was reached."""
        return _key(self.source, self.changes)

    @functools.cached_property
    def source_key(self) -> str:
        return _key(self.source)

    @property
    def files(self) -> list[str]:
        """The names of its larger parts, which many choices share."""
        return list(filter(None, [self.source.get("base"), *map(self.changes.get, ("mask", "colors"))]))

    @property
    def of_the_photo(self) -> Document:
        """The changes that belong to the photo, and so go with it into any other style."""
        return {name: value for name, value in self.changes.items() if name == "mask"}

    def with_changes(self, changes: Document) -> Choice:
        return self if changes == self.changes else dataclasses.replace(self, changes=changes, chosen=0)


@dataclass
class Index:
    """`origin` is the picture that the run evolves from, and `style` the name for what it finds.

    `last` is the picture that was last on view, and `medium` is that picture's.
    """

    title: str = ""
    style: str = ""
    origin: str | None = None
    last: str | None = None
    medium: str = ""
    pictures: dict[str, Choice] = field(default_factory=dict)

    def keep(self, *choices: Choice) -> None:
        for each in choices:
            self.pictures.setdefault(each.key, each)

    def choose(self, key: str) -> None:
        self.pictures[key] = dataclasses.replace(
            self.pictures[key], chosen=self.pictures[key].chosen or time.time()
        )


class Choices:
    """A run's `choices/`. It is read again whenever another process has written it."""

    def __init__(self, run: Path) -> None:
        self.folder = run / CHOICES
        self.path, self.cover = self.folder / _INDEX, self.folder / _COVER
        self._index, self._read_as = Index(), (0, 0)
        self._files: dict[str, bytes] = {}
        self._editing = threading.Lock()

    def _stamp(self) -> tuple[int, int]:
        return (self.path.stat().st_mtime_ns, self.path.stat().st_ino) if self.path.is_file() else (0, 0)

    @property
    def index(self) -> Index:
        if (stamp := self._stamp()) != self._read_as:
            self._index, self._read_as = self._read() if any(stamp) else Index(), stamp
        return self._index

    def _read(self) -> Index:
        try:
            stored = FORMAT.read(self.path)
            words = {name: str(stored[name]) for name in ("title", "style", "medium")}
            index = Index(origin=stored["origin"], last=stored["last"], pictures={}, **words)
            index.keep(*(Choice(**each) for each in stored["pictures"]))
            return index
        except DAMAGE as error:
            cause = error if isinstance(error, InputError) else f"{CHOICES}/{_INDEX} is damaged"
            raise InputError(f"{cause}; to open the run without its choices, move that file away") from None

    @contextlib.contextmanager
    def edited(self) -> Iterator[Index]:
        """Yield a copy of the index, and then store it with the files that it needs."""
        self.folder.mkdir(exist_ok=True)
        with self._editing, filelock.FileLock(self.folder / ".lock"):
            before = self.index
            index = dataclasses.replace(before, pictures=dict(before.pictures))
            yield index
            for name in {name for each in index.pictures.values() for name in each.files} & set(self._files):
                if not (self.folder / name).exists():
                    write_whole(self.folder / name, self._files[name])
            names = [each.name for each in dataclasses.fields(Choice)]
            pictures = [{name: getattr(each, name) for name in names} for each in index.pictures.values()]
            FORMAT.write(self.path, vars(index) | {"pictures": pictures})
            self._index, self._read_as = index, self._stamp()

    def hold(self, content: bytes, suffix: str) -> str:
        """Return a name for the content. It is written when a choice that names it is kept."""
        name = short_hash(content, 16) + suffix
        self._files[name] = content
        return name

    def file(self, name: str) -> bytes:
        if name not in self._files:
            # A stranger's folder could name any file.
            if not _FILE_NAME.fullmatch(name) or not (self.folder / name).is_file():
                raise InputError(f"this picture needs {CHOICES}/{name}, which is missing")
            self._files[name] = (self.folder / name).read_bytes()
        return self._files[name]
