"""A run's `log.csv`, which people open, save again and delete."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..storage import free_name, write_whole


def _rows_up_to(path: Path, header: str, generation: int) -> list[str] | None:
    """Return the header and those rows, or None if the file is no longer as a run writes it."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines(keepends=True)
    kept, is_past = [], False
    for line in filter(str.strip, lines[1:]):
        try:
            values = list(map(float, line.split(",")))
        except ValueError:
            values = []
        if len(values) == header.count(",") + 1:
            is_past = values[0] > generation
            kept += [] if is_past else [line.strip()]
        # A crash can cut the last line anywhere.
        elif line.endswith("\n"):
            return None
    return [header, *kept] if not lines or lines[0].strip() == header else None


class Log:
    """Appends to a run's log, after dropping the rows past `generation`, which no checkpoint covers."""

    def __init__(self, path: Path, columns: Sequence[str], generation: int) -> None:
        header = ",".join(columns)
        rows = _rows_up_to(path, header, generation) if path.exists() else [header]
        if rows is None:
            path.rename(free_name(path, "edited"))
        content = "".join(f"{row}\n" for row in rows or [header]).encode()
        if path.exists() and path.read_bytes().startswith(content):
            os.truncate(path, len(content))
        else:
            write_whole(path, content)
        self._file = path.open("ab")

    def write(self, rows: Sequence[Sequence[object]]) -> None:
        self._file.write("".join(f"{','.join(map(str, row))}\n" for row in rows).encode())
        self._file.flush()

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()
