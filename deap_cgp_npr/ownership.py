"""Marking the files that `apply` names by itself, so that it replaces only those, and only unchanged."""

import io
import os
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

_END = {".png": 12, ".gif": 1}


def _mark(checksum: int, suffix: str) -> bytes:
    """Return the checksum in a form that readers of that format pass over."""
    if suffix == ".png":
        chunk = b"tEXtSoftware\0deap_cgp_npr %08x" % checksum
        return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    if suffix == ".gif":
        return b"!\xfe\x15deap_cgp_npr %08x\0" % checksum
    if suffix == ".mp4":
        return b"\0\0\0\x1dfreedeap_cgp_npr %08x" % checksum
    if suffix == ".webp":
        return b"SOFT\x16\0\0\0deap_cgp_npr %08x\0" % checksum
    return f"\n{checksum:032b}\n".translate(str.maketrans("01", " \t")).encode() * (
        suffix in (".json", ".svg")
    )


def mark_file(file: BinaryIO, suffix: str) -> None:
    """Mark a file in place, without holding it all."""
    if suffix.lower() == ".webp":
        # It begins with its length, which must count the mark.
        length = file.seek(0, os.SEEK_END) - 8 + len(_mark(0, ".webp"))
        file.seek(4)
        file.write(struct.pack("<I", length))
    file.seek(0)
    checksum = 0
    while block := file.read(2**20):
        checksum = zlib.crc32(block, checksum)
    place = file.seek(-_END.get(suffix.lower(), 0), os.SEEK_END)
    end = file.read()
    file.seek(place)
    file.write(_mark(checksum, suffix.lower()) + end)


def marked(content: bytes, suffix: str) -> bytes:
    mark_file(file := io.BytesIO(content), suffix)
    return file.getvalue()


def is_own(path: Path) -> bool:
    content, suffix = path.read_bytes() if path.is_file() else b"", path.suffix.lower()
    end, length = len(content) - _END.get(suffix, 0), len(_mark(0, suffix))
    return 0 < length <= end and marked(content[: end - length] + content[end:], suffix) == content
