"""A run in its folder: started or reopened, logged, and checkpointed as it goes."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Self

from PIL import Image

from ..cgp.lowering import lower_all
from ..errors import BackendError, InputError, check_choice, check_whole
from ..evolution.checkpoint import Pace
from ..evolution.storage import DAMAGE, decode, read_checkpoint, write_checkpoint
from ..imaging.files import read_image, write_image
from .evolution import Evolution
from .expression_job import ExpressionJob
from .folder import CHECKPOINT, FRAMES, INPUTS, LOG, check_is_run, check_unused, lock
from .island import RANDOM_LOCK, Island
from .job import Job
from .painting_job import PaintingJob
from .results import write_results
from .search import Search

_JOBS = {job.kind: job for job in (PaintingJob, ExpressionJob)}
_PICTURES = ("photo", "color_target", "mask", "target")


def read_evolution(folder: Path, backend: str | None = None) -> tuple[Evolution, int]:
    """Return a folder's run as of its checkpoint, and how many bytes of its log are that old."""
    check_is_run(folder)
    stored = read_checkpoint(folder / CHECKPOINT, "run")
    try:
        for name in stored["pictures"]:
            check_choice("a picture", name, _PICTURES)
        pictures = {name: read_image(folder / INPUTS / f"{name}.png") for name in stored["pictures"]}
        with RANDOM_LOCK:
            job = _JOBS[stored["kind"]](
                stored["options"] | ({"backend": backend} if backend else {}), pictures
            )
            like = job.individual()
        search, islands, language = Search(**stored["search"]), [], job.problem.language
        for island in stored["islands"]:
            individuals = [decode(each, like, language.pset) for each in island["individuals"]]
            lower_all(individuals, language)
            islands.append(Island.from_json(island, individuals))
        if len(islands) not in (0, search.runs * search.islands):
            raise ValueError("islands are missing")
        check_whole("log_bytes", stored["log_bytes"], 0)
        return Evolution(job, search, islands), stored["log_bytes"]
    except BackendError:
        raise
    except DAMAGE as error:
        cause = error if isinstance(error, InputError) else f"{CHECKPOINT} is damaged ({error!r})"
        raise InputError(f"cannot open the run in {folder}: {cause}") from None


class Run:
    """Get one from `start` or `reopen`, and use it in a `with`, which holds the folder's lock."""

    def __init__(
        self, folder: Path, evolution: Evolution, log_bytes: int, held: contextlib.ExitStack
    ) -> None:
        self.folder, self.evolution, self._pace = folder, evolution, Pace()
        self._log = held.enter_context((folder / LOG).open("ab"))
        # Rows that were written after the checkpoint will be written again.
        self._log.truncate(log_bytes)
        self._log.seek(log_bytes)
        self._numbered = len(evolution.islands) > 1
        if not log_bytes:
            self._write_row("generation", *["run", "island"] * self._numbered, *evolution.job.columns)
        self._held = held.pop_all()

    @staticmethod
    def start(folder: Path, evolution: Evolution) -> "Run":
        check_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with lock(folder) as held:
            check_unused(folder)
            (folder / INPUTS).mkdir(exist_ok=True)
            # Pixels only: the photo's own file may say where it was taken.
            for name, pixels in evolution.job.pictures.items():
                write_image(Image.fromarray(pixels), folder / INPUTS / f"{name}.png", compress_level=1)
            _write(folder, evolution, 0)
            return Run(folder, evolution, 0, held)

    @staticmethod
    def reopen(folder: Path, backend: str | None = None) -> "Run":
        """Open the run as of its checkpoint."""
        check_is_run(folder)
        with lock(folder) as held:
            evolution, log_bytes = read_evolution(folder, backend)
            if log_bytes > ((folder / LOG).stat().st_size if (folder / LOG).exists() else 0):
                raise InputError(f"{folder / LOG} has been cut since the checkpoint; put it back")
            for draft in folder.glob(".*.part"):
                draft.unlink()
            return Run(folder, evolution, log_bytes, held)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._held.close()

    def _write_row(self, *values: object) -> None:
        self._log.write(f"{','.join(map(str, values))}\n".encode())

    def step(self) -> None:
        evolution, search = self.evolution, self.evolution.search
        for number, (generation, *values) in evolution.step():
            place = [1 + each for each in divmod(number, search.islands)] * self._numbered
            self._write_row(generation, *place, *values)
        self._log.flush()
        for number, island in enumerate(evolution.islands if search.save_every else ()):
            if (
                island.generation == evolution.generation
                and island.generation % (search.save_every or 1) == 0
            ):
                (self.folder / FRAMES).mkdir(exist_ok=True)
                name = f"{island.generation:06}" + f"-{number + 1}" * self._numbered
                evolution.job.snapshot(self.folder / FRAMES, name, island.leader, island.population)
        if self._pace.due:
            self.save()

    def save(self) -> None:
        with self._pace:
            self._log.flush()
            os.fsync(self._log.fileno())
            _write(self.folder, self.evolution, self._log.tell())

    def finish(self) -> None:
        """Save the checkpoint, and the results as they stand."""
        self.save()
        write_results(self.folder, self.evolution)

    def complete(self, progress: Callable[[int], bool]) -> None:
        """Evolve to the end, or until `progress(generation)` is true, and write the results."""
        while not self.evolution.finished:
            self.step()
            if progress(self.evolution.generation):
                break
        self.finish()


def _write(folder: Path, evolution: Evolution, log_bytes: int) -> None:
    job: Job = evolution.job
    content = {
        "kind": job.kind,
        "options": job.options,
        "pictures": list(job.pictures),
        "search": dataclasses.asdict(evolution.search),
        "log_bytes": log_bytes,
        # Before generation 0 the seed says it all.
        "islands": [island.to_json() for island in evolution.islands] if evolution.generation >= 0 else [],
    }
    write_checkpoint(folder / CHECKPOINT, "run", content)
