"""The JSON files that users keep: one reader, which checks the version and migrates."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import InputError, check_whole
from .storage import write_whole

Document = dict[str, Any]
_MAX_BYTES, _MAX_EDITED_BYTES = 2**31, 2**28
# What a document of the wrong shape raises as it is taken apart.
DAMAGE = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)


def unusable(path: object, error: Exception) -> InputError:
    """Return the error to raise for a document that gave one of `DAMAGE`."""
    damage = f"{error} is missing" if isinstance(error, KeyError) else error
    cause = error if isinstance(error, InputError) else f"it is damaged: {damage}"
    return InputError(f"cannot use {path}: {cause}")


def composed(text: str) -> str:
    """Return the text with each accented letter as one character. A path may not then find its file."""
    return unicodedata.normalize("NFC", text)


def plain_name(name: str) -> str:
    """Return what names have in common that differ only in case, outer spaces or how accents are stored."""
    return composed(name.strip().lower())


def respelled(lines: Iterable[str], names: Iterable[str]) -> list[str]:
    """Return lines of `name = expression` with `ADD` as `add`, where just one of `names` is meant."""
    lines, names = list(map(composed, lines)), set(names)
    counts = Counter(map(plain_name, names))
    meant = {plain_name(name): name for name in names if counts[plain_name(name)] == 1}
    # A step of the lines' own keeps its name, even if that is `X` beside an input `x`.
    used = {word for line in lines for word in re.findall(r"\w+", line.partition("=")[2])}
    kept = names | (used & {line.partition("=")[0].strip() for line in lines})

    def usual(word: re.Match[str]) -> str:
        return word[0] if word[0] in kept else meant.get(plain_name(word[0]), plain_name(word[0]))

    return [re.sub(r"\w+", usual, line) for line in lines]


def as_meant(value: Any) -> Any:
    """Return a name or a number, typed by hand, in its usual form: ` Passes` as `passes`, 4.0 as 4."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return plain_name(value)
    if isinstance(value, list | tuple):
        return list(map(as_meant, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _with_plain_keys(pairs: list[tuple[str, Any]]) -> Document:
    found: Document = {}
    for key, value in pairs:
        if (key := plain_name(key)) in found:
            raise InputError(f"{key!r} is given twice; keep one")
        found[key] = value
    return found


def _content(path: Path, edited: bool) -> bytes:
    try:
        check_whole(
            f"{path}: its size in bytes", path.stat().st_size, 0, _MAX_EDITED_BYTES if edited else _MAX_BYTES
        )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _parsed(content: bytes, path: object, kind: str, edited: bool) -> Document:
    try:
        document = json.loads(content, object_pairs_hook=_with_plain_keys if edited else None)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a {kind} file: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a {kind} file")
    return document


def read_edited(path: Path, kind: str) -> Document:
    """Read a file that only people write, and that so has no version."""
    return _parsed(_content(path, edited=True), path, kind, edited=True)


@dataclass(frozen=True)
class Format:
    """`migrations[n]` turns version n + 1 into the next. People edit those that are `edited`."""

    kind: str
    migrations: Sequence[Callable[[Document], Document]] = ()
    edited: bool = False

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def encode(self, content: Document) -> bytes:
        document = {"format": f"deap_cgp_npr {self.kind}", "version": self.version, **content}
        layout: dict[str, Any] = {"indent": 2} if self.edited else {"separators": (",", ":")}
        # `default` turns NumPy's numbers and arrays into Python's.
        return json.dumps(document, default=lambda value: value.tolist(), **layout).encode() + b"\n"

    def write(self, path: Path, content: Document) -> None:
        write_whole(path, self.encode(content))

    def read(self, path: Path) -> Document:
        """Return the file's content in the current version."""
        return self.decode(_content(path, self.edited), path)

    def decode(self, content: bytes, path: object) -> Document:
        """`path` names the content in messages."""
        document = _parsed(content, path, self.kind, self.edited)
        if as_meant(document.get("format")) != f"deap_cgp_npr {self.kind}":
            raise InputError(f'{path} is not a {self.kind} file, with "format": "deap_cgp_npr {self.kind}"')
        version = as_meant(document.get("version"))
        check_whole(f"the version of {path}", version, 1)
        if version > self.version:
            raise InputError(
                f"{path} is from a later release: its version is {version}, and this one reads up to "
                f"{self.version}; upgrade deap_cgp_npr"
            )
        try:
            for migrate in self.migrations[version - 1 :]:
                document = migrate(document)
        except DAMAGE as error:
            raise unusable(path, error) from None
        return document
