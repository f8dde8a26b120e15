"""Hashes of the package's source, which change with its code and not with its prose."""

import functools
import hashlib
import os
import re
import sys
from pathlib import Path

# Imports that run as a module loads, with the one that only the tested Numba makes.
_IMPORT = re.compile(r"^(?:if IS_TESTED:\n +)?from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
# A docstring, a comment, or else a string, which is kept. Parsing would slow every start.
_TEXT = r'"{3}[\s\S]*?"{3}'
_STRING = rf"""{_TEXT}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_PROSE = re.compile(rf"(?:\A|(?<=:\n)) *{_TEXT}$|#.*|({_STRING})", re.MULTILINE)
# A module says so if kernels get its values only as arguments, or in their `named` keys.
_UNREAD = "\nREAD_BY_KERNELS = False\n"


def _stamp(path: str | Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


# The package imports this module before any other, so every module is loaded after these were taken.
_STAMPS = {
    (path := os.path.join(folder, name)): _stamp(path)
    for folder, _, names in os.walk(Path(__file__).parents[1])
    for name in names
    if name.endswith(".py")
}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def without_prose(source: str) -> str:
    return "\n".join(filter(None, map(str.rstrip, _PROSE.sub(r"\1", source).splitlines())))


@functools.cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """Return a hash of one of the package's files, and the files that it imports as it loads."""
    source, imported = path.read_text("utf-8") if path.exists() else "", []
    if _stamp(path) != _STAMPS.get(str(path)):
        # It changed under this process, which may hold either version. So no other shares this hash.
        return os.urandom(16).hex(), []
    if _UNREAD in source:
        return "", []
    code = without_prose(source)
    for dots, module, names in _IMPORT.findall(code):
        home = path.parents[len(dots) - 1].joinpath(*module.split("."))
        imported += [home / name for name in re.findall(r"\w+", names)] if home.is_dir() else [home]
    # A folder that is imported by name stands for all its files.
    imported += [file for each in imported if each.is_dir() for file in sorted(each.glob("*.py"))]
    files = [each.with_suffix(".py") for each in dict.fromkeys(imported)]
    return digest(code), [each for each in files if str(each) in _STAMPS]


@functools.cache
def source_digest(module: str) -> str:
    """Return a hash of one of the package's modules and of all that it imports from the package."""
    files = [Path(sys.modules[module].__file__ or "")]
    seen = set(files)
    for path in files:
        files += [each for each in _read(path)[1] if each not in seen]
        seen.update(_read(path)[1])
    return digest(*(_read(path)[0] for path in files))
