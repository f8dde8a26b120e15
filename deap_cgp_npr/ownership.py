"""Marking the files that `apply` names by itself, so that it replaces only those, and only unchanged."""

import struct
import zlib
from pathlib import Path

_END = {".png": 12, ".gif": 1}


def _mark(content: bytes, suffix: str) -> bytes:
    """Return a checksum of the content, in a form that readers of that format pass over."""
    checksum = zlib.crc32(content)
    if suffix == ".png":
        chunk = b"tEXtSoftware\0deap_cgp_npr %08x" % checksum
        return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    if suffix == ".gif":
        return b"!\xfe\x15deap_cgp_npr %08x\0" % checksum
    return f"\n{checksum:032b}\n".translate(str.maketrans("01", " \t")).encode() * (suffix == ".json")


def marked(content: bytes, suffix: str) -> bytes:
    end = len(content) - _END.get(suffix.lower(), 0)
    return content[:end] + _mark(content, suffix.lower()) + content[end:]


def is_own(path: Path) -> bool:
    content, suffix = path.read_bytes() if path.is_file() else b"", path.suffix.lower()
    end, length = len(content) - _END.get(suffix, 0), len(_mark(b"", suffix))
    return 0 < length <= end and marked(content[: end - length] + content[end:], suffix) == content
