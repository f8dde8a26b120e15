"""The folder that a run writes, and the lock that keeps it to one process."""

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


def lock(folder: Path) -> filelock.BaseFileLock:
    """Return the folder's lock, held. The system frees it when the process ends, however that is."""
    held = filelock.FileLock(folder / _LOCK, blocking=False, thread_local=False)
    try:
        held.acquire()
    except filelock.Timeout:
        raise InputError(f"another process is running in {folder}; wait for it, or stop it") from None
    return held
