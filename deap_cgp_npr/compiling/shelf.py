"""The cache's files, of kernels and of other slow results: sealing them, and clearing away the unused."""

import contextlib
import functools
import hashlib
import os
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from ..storage import write_whole
from .sources import digest, source_digest

_DAY = 24 * 3600
KEPT_DAYS = 30
_KEY = "[0-9a-f]" * 20


def cache_folder() -> Path:
    return Path(os.environ.get("CGP_NPR_CACHE") or platformdirs.user_cache_dir("deap_cgp_npr"))


def shelf_path(name: str, key: str) -> Path:
    return cache_folder() / "kernels" / f"{name}-{key}.nbc"


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _unsealed(path: Path) -> bytes | None:
    stored = path.read_bytes()
    return stored[32:] if stored[:32] == _seal(path, stored[32:]) else None


def _idle_days(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / _DAY


def read_sealed(path: Path) -> bytes | None:
    """Return what was written, unless it is missing or damaged, and note that it is still used."""
    content = None
    with contextlib.suppress(OSError):
        content = _unsealed(path)
        if _idle_days(path) > 1:
            os.utime(path)
    return content


def write_sealed(path: Path, content: bytes) -> None:
    """A file that cannot be written costs only the time to make it again."""
    _clear_once(cache_folder())
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, _seal(path, content) + content)


def shelved[T](make: Callable[..., T], arguments: tuple[Any, ...], key: object) -> T:
    """Return `make(*arguments)`, from disk if it is there. `key` says all else that it depends on."""
    path = shelf_path(make.__name__, digest(source_digest(make.__module__), key))
    if content := read_sealed(path):
        return pickle.loads(content)
    write_sealed(path, pickle.dumps(result := make(*arguments)))
    return result


def clear_unused(folder: Path) -> None:
    """Remove our files unused for `KEPT_DAYS`. The folder may hold other people's files."""
    for path in folder.glob(f"kernels/*-{_KEY}.nbc"):
        with contextlib.suppress(OSError):
            if _idle_days(path) > KEPT_DAYS and _unsealed(path) is not None:
                path.unlink()


_clear_once = functools.cache(clear_unused)
