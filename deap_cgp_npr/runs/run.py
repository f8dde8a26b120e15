"""A run in its folder: started or reopened, logged, and checkpointed as it goes."""

import contextlib
import dataclasses
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from PIL import Image

from ..documents import DAMAGE, Document, Format
from ..errors import BackendError, InputError, check_choice
from ..evolution.checkpoint import Pace, rescore
from ..evolution.encoding import decode, describe_grid
from ..imaging.files import Pixels, encoded, read_image
from ..storage import free_name, remove_dead_drafts, write_whole
from .expression_job import ExpressionJob
from .folder import CHECKPOINT, FRAMES, INPUTS, LOG, Results, check_is_run, check_unused, lock
from .island import RANDOM_LOCK, Island
from .job import Job
from .log import Log
from .migrations import from_version_1, from_version_2
from .painting_job import PICTURES, PaintingJob
from .results import write_results
from .search_settings import SearchSettings
from .state import RunState

FORMAT = Format("run", [from_version_1, from_version_2])
_JOBS = {job.kind: job for job in (PaintingJob, ExpressionJob)}
_PICTURES = ("photo", "target", *PICTURES)


def _job(folder: Path, stored: Document, backend: str | None) -> Job:
    for name in stored["pictures"]:
        check_choice("a picture", name, _PICTURES)
    pictures = {name: read_image(folder / INPUTS / f"{name}.png") for name in stored["pictures"]}
    with RANDOM_LOCK:
        return _JOBS[stored["kind"]](stored["options"] | ({"backend": backend} if backend else {}), pictures)


def read_run_state(folder: Path, backend: str | None = None, known: Job | None = None) -> RunState:
    """Return a folder's run as of its checkpoint. A `known` job is used again, if it is still the run's."""
    check_is_run(folder)
    stored = FORMAT.read(folder / CHECKPOINT)
    try:
        job = known if known and known.identity == stored["problem"] else _job(folder, stored, backend)
        with RANDOM_LOCK:
            like = job.individual()
        search, islands, pset = SearchSettings(**stored["search"]), [], job.problem.language.pset
        for island in stored["islands"]:
            individuals = [decode(each, like, pset, stored["grid"]) for each in island["individuals"]]
            list(map(job.problem.key, individuals))
            islands.append(Island.from_json(island, individuals))
            # The pictures or the options may have been edited, or be read otherwise by this release.
            if stored["problem"] != job.identity and rescore(individuals, job.toolbox()):
                islands[-1].findings.rank_again()
        if len(islands) not in (0, search.runs * search.islands):
            raise ValueError("islands are missing")
        return RunState(job, search, islands)
    except BackendError:
        raise
    except DAMAGE as error:
        cause = error if isinstance(error, InputError) else f"{CHECKPOINT} is damaged ({error!r})"
        raise InputError(f"cannot open the run in {folder}: {cause}") from None


def input_file(pixels: Pixels) -> bytes:
    """Return a PNG of the pixels alone, since the photo's own file may say where it was taken."""
    return encoded(Image.fromarray(pixels), "PNG", compress_type=zlib.Z_RLE)


class Run:
    """Get one from `start` or `reopen`, and use it in a `with`, which holds the folder's lock."""

    def __init__(self, folder: Path, run_state: RunState, held: contextlib.ExitStack) -> None:
        self.folder, self.run_state, self.files, self._pace = folder, run_state, Results(folder), Pace()
        self._numbered = len(run_state.islands) > 1
        self._open_log()
        held.callback(lambda: self._log.close())
        self._held = held.pop_all()

    def _open_log(self) -> None:
        columns = ["generation", *["run", "island"] * self._numbered, *self.run_state.job.columns]
        self._log = Log(self.folder / LOG, columns, self.run_state.generation)

    @staticmethod
    def start(folder: Path, run_state: RunState, inputs: dict[str, bytes] | None = None) -> Run:
        """Begin a run in an unused folder. `inputs` has the `input_file` of any pictures already encoded."""
        check_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with lock(folder) as held:
            check_unused(folder)
            (folder / INPUTS).mkdir(exist_ok=True)
            for name, pixels in run_state.job.pictures.items():
                write_whole(folder / INPUTS / f"{name}.png", (inputs or {}).get(name) or input_file(pixels))
            _write(folder, run_state)
            return Run(folder, run_state, held)

    @staticmethod
    def reopen(folder: Path, backend: str | None = None, known: Job | None = None) -> Run:
        """Open the run as of its checkpoint."""
        check_is_run(folder)
        with lock(folder) as held:
            run_state = read_run_state(folder, backend, known)
            for each in [folder, *filter(Path.is_dir, folder.rglob("*"))]:
                remove_dead_drafts(each)
            return Run(folder, run_state, held)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._held.close()

    def change(self, job: Job | None = None, **search: Any) -> None:
        """Go on as `RunState.change` says, and save that. Other objectives begin a new log."""
        columns = self.run_state.job.columns
        self.run_state.change(job, **search)
        if self.run_state.job.columns != columns:
            self._log.close()
            (self.folder / LOG).rename(free_name(self.folder / LOG, "earlier"))
            self._open_log()
        self.save()

    def step(self) -> None:
        run_state, search = self.run_state, self.run_state.search
        rows = []
        for number, (generation, *values) in run_state.step():
            run_and_island = [1 + each for each in divmod(number, search.islands)]
            rows.append((generation, *run_and_island * self._numbered, *values))
        self._log.write(rows)
        is_due = search.save_every and run_state.generation % search.save_every == 0
        for number, island in enumerate(run_state.islands if is_due else ()):
            if island.generation == run_state.generation:
                (self.folder / FRAMES).mkdir(exist_ok=True)
                name = f"{island.generation:06}" + f"-{number + 1}" * self._numbered
                run_state.job.snapshot(self.folder / FRAMES, name, island.leader, island.population)
        if self._pace.due:
            self.save()

    def save(self) -> None:
        with self._pace:
            self._log.sync()
            _write(self.folder, self.run_state)

    def finish(self) -> None:
        """Save the checkpoint, and the results as they stand."""
        self.save()
        write_results(self.files, self.run_state)

    def complete(self, progress: Callable[[int], bool]) -> None:
        """Evolve to the end, or until `progress(generation)` is true, and write the results."""
        while not self.run_state.finished:
            self.step()
            if progress(self.run_state.generation):
                break
        self.finish()


def _write(folder: Path, run_state: RunState) -> None:
    job, search = run_state.job, dataclasses.asdict(run_state.search)
    task = {"kind": job.kind, "options": job.options, "pictures": list(job.pictures), "search": search}
    grid = describe_grid(run_state.islands[0].population[0])
    # Before generation 0 the seed says it all.
    islands = [island.to_json() for island in run_state.islands] if run_state.generation >= 0 else []
    FORMAT.write(folder / CHECKPOINT, task | {"problem": job.identity, "grid": grid, "islands": islands})
