"""Writing files so that a crash or a full disk never leaves half of one."""

import contextlib
import errno
import functools
import hashlib
import itertools
import os
import platform
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

# A draft names its writer, since a folder may be shared by several hosts.
_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT = re.compile(rf"\..+\.(\d{{1,9}})(@{_HOST})?\.part")


def short_hash(content: bytes, digits: int) -> str:
    return hashlib.sha256(content).hexdigest()[:digits]


def remove_dead_drafts(folder: Path) -> None:
    """Remove what killed processes had begun to write."""
    # On Windows, asking about a process in this way would end it.
    for draft in folder.glob(".*.part") if os.name == "posix" else ():
        if found := _DRAFT.fullmatch(draft.name):
            with contextlib.suppress(OSError):
                try:
                    os.kill(int(found[1]), 0)
                except ProcessLookupError:
                    draft.unlink()


def free_name(path: Path, word: str) -> Path:
    """Return `name.word.suffix`, or `name.word-2.suffix` and so on, whichever is first not taken."""
    names = (f"{path.stem}.{word}{f'-{number}' * (number > 1)}{path.suffix}" for number in itertools.count(1))
    return next(each for each in map(path.with_name, names) if not os.path.lexists(each))


_tidy_once = functools.cache(remove_dead_drafts)


def file_behind(path: Path) -> Path:
    """Return the file that writing to `path` makes or replaces: for a link, its target."""
    target = Path(os.path.realpath(path))
    # A device or a pipe would be replaced, and not written to.
    if os.path.lexists(target) and not target.is_file():
        raise OSError(errno.EINVAL, "Not an ordinary file", str(path))
    return target


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Replace the file with what is written, or leave it as it was. Links and permissions are kept."""
    target = file_behind(path)
    _tidy_once(target.parent)
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.{os.getpid()}@{_HOST}.part")
    try:
        with draft.open("xb+") as file:
            # Before any content, which may be private. There may be no file, or no modes on its disk.
            with contextlib.suppress(OSError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)
