"""Writing files so that a crash or a full disk never leaves half of one."""

import contextlib
import functools
import itertools
import os
import platform
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

# A draft names its writer, since a folder may be shared by several hosts.
_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT = re.compile(rf"\..+\.(\d{{1,9}})(@{_HOST})?\.part")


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


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Replace the file with what is written, or leave it as it was."""
    _tidy_once(path.parent)
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.{os.getpid()}@{_HOST}.part")
    try:
        with draft.open("xb+") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)
