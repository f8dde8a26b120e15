"""The folder that a run writes, and the lock that keeps it to one process."""

import contextlib
from pathlib import Path

import filelock

from ..errors import InputError

CHECKPOINT, INPUTS, LOG, SUMMARY = "checkpoint.json", "inputs", "log.csv", "summary.csv"
PLOT, GALLERY_SHEET, GALLERY, FRAMES = "fitness.png", "gallery.png", "gallery", "frames"
_BESTS = ("style.json", "painting.png", "best.txt", "best.png")
_RESULTS = (*_BESTS, LOG, SUMMARY, PLOT, GALLERY_SHEET, GALLERY, FRAMES)
_LOCK = ".lock"


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the results")
    if (folder / CHECKPOINT).exists():
        raise InputError(
            f"{folder} already holds a run; choose another folder, or go on with `cgp-npr resume`"
        )
    for name in (*_RESULTS, INPUTS):
        # Inputs beside a lock are all that is left of a run that died before its first checkpoint.
        if (folder / name).exists() and not (name == INPUTS and (folder / _LOCK).exists()):
            raise InputError(
                f"{folder} already holds {name}, which a run would overwrite; choose another folder"
            )


def check_is_run(folder: Path) -> None:
    if not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder} holds no run; name a folder that `paint` or `evolve` wrote")
    own = [folder / name for name in (CHECKPOINT, INPUTS, _LOCK, *_RESULTS)]
    # In a stranger's folder, a link could have any file read or written.
    for path in [*own, *(inner for each in own for inner in each.rglob("*"))]:
        if path.is_symlink():
            raise InputError(f"{path} is a link; put the file itself there")


def lock(folder: Path) -> contextlib.ExitStack:
    """Take the folder's lock until the stack is closed, or the process ends in any way."""
    held = contextlib.ExitStack()
    try:
        held.enter_context(filelock.FileLock(folder / _LOCK, blocking=False, thread_local=False))
    except filelock.Timeout:
        raise InputError(f"another process is running in {folder}; wait for it, or stop it") from None
    return held
