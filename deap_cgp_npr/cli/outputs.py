"""Which files a command may replace."""

import os
from pathlib import Path

from ..errors import InputError
from ..ownership import is_own
from ..storage import file_behind


def check_replaceable(path: Path, inputs: list[Path], named_by_user: bool) -> None:
    if not os.path.lexists(path):
        return
    for source in inputs:
        if path.exists() and os.path.exists(source) and path.samefile(source):
            raise InputError(f"the painting would overwrite the input {path}; choose another output")
    if not (named_by_user or is_own(path)):
        raise InputError(
            f"{path} is already there, and not as cgp-npr left it; move it, or choose another output"
        )
    if not (folder := file_behind(path).parent).is_dir():
        raise InputError(f"{path} is a link into {folder}, and there is no such folder")
