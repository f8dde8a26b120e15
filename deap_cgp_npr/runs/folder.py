"""The folder that a run writes, whose files they are, and the lock that keeps it to one process."""

import contextlib
import itertools
import shutil
from pathlib import Path

import filelock

from ..errors import InputError
from ..storage import free_name, short_hash, write_whole

CHECKPOINT, INPUTS, LOG, SUMMARY = "checkpoint.json", "inputs", "log.csv", "summary.csv"
PLOT, GALLERY_SHEET, GALLERY, FRAMES = "fitness.png", "gallery.png", "gallery", "frames"
CHOICES = "choices"
_BESTS = ("style.json", "painting.png", "best.txt", "best.png")
_RESULTS = (*_BESTS, LOG, SUMMARY, PLOT, GALLERY_SHEET, GALLERY, FRAMES)
_LOCK, _WRITTEN, _EARLIER = ".lock", ".written", "earlier-results"


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the results")
    if (folder / CHECKPOINT).exists():
        raise InputError(
            f"{folder} already holds a run; choose another folder, or go on with `cgp-npr resume`"
        )
    _check_no_links(folder)
    for name in (*_RESULTS, INPUTS):
        # Inputs beside a lock are all that is left of a run that died before its first checkpoint.
        if (folder / name).exists() and not (name == INPUTS and (folder / _LOCK).exists()):
            raise InputError(
                f"{folder} already holds {name}, which a run would overwrite; choose another folder"
            )


def check_is_run(folder: Path) -> None:
    if not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder} holds no run; name a folder that `paint` or `evolve` wrote")
    _check_no_links(folder)


def _check_no_links(folder: Path) -> None:
    own = [folder / name for name in (CHECKPOINT, INPUTS, CHOICES, _LOCK, _WRITTEN, *_RESULTS)]
    # In a stranger's folder, a link could have any file read or written.
    for path in [*own, *(inner for each in own for inner in each.rglob("*"))]:
        if path.is_symlink():
            raise InputError(f"{path} is a link; put the file itself there")


def lock(folder: Path, seconds: float = 0.5) -> contextlib.ExitStack:
    """Take the folder's lock until the stack is closed, or the process ends in any way."""
    held = contextlib.ExitStack()
    try:
        # It waits a moment, since a page may be asking whether the folder is in use.
        held.enter_context(filelock.FileLock(folder / _LOCK, timeout=seconds, thread_local=False))
    except filelock.Timeout:
        raise InputError(f"another process is running in {folder}; wait for it, or stop it") from None
    return held


def is_locked(folder: Path) -> bool:
    try:
        if (folder / _LOCK).is_file() and not (folder / _LOCK).is_symlink():
            lock(folder, 0).close()
    except InputError:
        return True
    except OSError:  # Nothing runs in a folder that cannot be written.
        pass
    return False


class Results:
    """Writes a run's results, but never over a file that it did not write or that has been edited."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._ledger = folder, folder / _WRITTEN
        # The results that went under another name, by the name that they would have had.
        self.renamed: dict[str, Path] = {}
        if not self._ledger.exists():
            self._keep_unknown_results()
            self._ledger.touch()
        self._written = set(self._ledger.read_text(errors="replace").split())

    def _keep_unknown_results(self) -> None:
        """With no record, as in a first release's folder, any of them may have been edited."""
        names = [name for name in _RESULTS if name not in (LOG, FRAMES) and (self.folder / name).exists()]
        if names:
            earlier = self.folder / _EARLIER
            earlier = free_name(earlier, "more") if earlier.exists() or earlier.is_symlink() else earlier
            earlier.mkdir()
            for name in names:
                copy = shutil.copytree if (self.folder / name).is_dir() else shutil.copy2
                copy(self.folder / name, earlier / name)
            copies = filter(Path.is_file, earlier.rglob("*"))
            write_whole(
                self._ledger, "".join(f"{short_hash(each.read_bytes(), 24)}\n" for each in copies).encode()
            )

    def _is_free(self, path: Path) -> bool:
        return not path.is_symlink() and (
            not path.exists() or (path.is_file() and short_hash(path.read_bytes(), 24) in self._written)
        )

    def write(self, name: str, content: bytes) -> Path:
        """Write the file or, where the user's has its name, `NAME.new.SUFFIX`; return the path."""
        usual = self.folder / name
        others = (usual.with_stem(usual.stem + ".new" * count) for count in itertools.count())
        path = next(filter(self._is_free, others))
        if path != usual:
            self.renamed[name] = path
        # Noted first, so that no crash leaves a file of ours that looks like the user's.
        if (key := short_hash(content, 24)) not in self._written:
            self._written.add(key)
            with self._ledger.open("a") as ledger:
                ledger.write(f"\n{key}")
        path.parent.mkdir(exist_ok=True)
        write_whole(path, content)
        return path

    def remove(self, name: str) -> None:
        if self._is_free(self.folder / name):
            (self.folder / name).unlink(missing_ok=True)
