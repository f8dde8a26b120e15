"""One run as the page sees it: evolving on a thread of its own, or at rest."""

import hashlib
import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

from ..errors import BackendError, InputError, check_number, check_whole
from ..runs.evolution import Evolution
from ..runs.folder import CHECKPOINT, LOG
from ..runs.island import RANDOM_LOCK
from ..runs.results import gallery_members
from ..runs.run import Run, read_evolution

_REMEMBERED, _HISTORY_POINTS = 2000, 240
# Python's locks are not fair: without a rest between steps, requests would never get a turn.
_REST_SECONDS = 0.003


class Session:
    """It holds the folder's lock only while it evolves, so a command can take a resting run over."""

    def __init__(self, folder: Path, run: Run | None = None) -> None:
        self.folder, self.error = folder, ""
        self._shown: OrderedDict[str, Any] = OrderedDict()
        self._thread: threading.Thread | None = None
        self._pausing, self._steering = threading.Event(), threading.Lock()
        self._read_at = 0
        if run is None:
            self._refresh()
        else:
            self._go(run)

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def _refresh(self) -> None:
        """Follow a checkpoint that another process has written."""
        written_at = (self.folder / CHECKPOINT).stat().st_mtime_ns
        if not self.busy and written_at != self._read_at:
            evolution = read_evolution(self.folder)
            if evolution.generation < 0:
                evolution.step()
            self.evolution: Evolution = evolution
            self._read_at = written_at

    def _go(self, run: Run) -> None:
        def evolve() -> None:
            try:
                with run:
                    run.complete(lambda _: self._pausing.wait(_REST_SECONDS))
                    self._read_at = (self.folder / CHECKPOINT).stat().st_mtime_ns
            except (InputError, BackendError, OSError) as error:
                self.error = str(error)

        if run.evolution.generation < 0:
            run.step()
        run.save()
        self.evolution, self.error = run.evolution, ""
        self._pausing.clear()
        self._thread = threading.Thread(target=evolve, name="cgp-npr run")
        self._thread.start()

    def pause(self, wait: bool = False) -> None:
        """Stop evolving. The thread goes on to write the results."""
        self._pausing.set()
        if wait and self._thread is not None:
            self._thread.join()

    def resume(self, weights: dict[str, float], rate: float, generations: int) -> None:
        job = self.evolution.job
        for name, weight in weights.items():
            if name not in job.objectives or "weights" not in job.options:
                raise InputError(f"this run has no weight {name!r}")
            check_number(f"the weight of {name}", weight, 0.01, 100)
        check_number("the mutation rate", rate, 0, 1)
        check_whole("generations", generations, 0)
        with self._steering:
            self.pause(wait=True)
            run = Run.reopen(self.folder)
            try:
                evolution, options = run.evolution, run.evolution.job.options
                if weights and options["weights"] | weights != options["weights"]:
                    evolution.change(
                        type(job)(options | {"weights": options["weights"] | weights}, job.pictures)
                    )
                evolution.change(generations=generations, **job.rate_changes(evolution.search, rate))
                self._go(run)
            except BaseException:
                run.close()
                raise

    def show(self, individual: Any) -> str:
        """Return a key by which the page can ask for the individual."""
        key = hashlib.sha256(self.evolution.job.text(individual)).hexdigest()[:20]
        self._shown[key] = individual
        self._shown.move_to_end(key)
        if len(self._shown) > _REMEMBERED:
            self._shown.popitem(last=False)
        return key

    def individual(self, key: str) -> Any:
        if key not in self._shown:
            raise InputError("that picture is no longer held; choose one from the gallery")
        self._shown.move_to_end(key)
        individual = self._shown[key]
        # It may be from before the weights were changed.
        return self.evolution.job.reweighted(individual)

    def gallery(self) -> list[str]:
        return [self.show(each) for each in gallery_members(self.evolution)]

    def state(self) -> dict[str, Any]:
        with self._steering:
            self._refresh()
        with RANDOM_LOCK:
            evolution, job = self.evolution, self.evolution.job
            best, generation = evolution.best(), evolution.generation
        history = self._history()
        return {
            "kind": job.kind,
            "generation": generation,
            "generations": evolution.search.generations,
            "running": self.busy and not self._pausing.is_set() and not evolution.finished,
            "best": self.show(best),
            "rate": job.rate(evolution.search),
            "objectives": [
                {
                    "name": name,
                    "weight": abs(weight),
                    "value": f"{value:.3g}",
                    "history": history.get(name, []),
                }
                for name, weight, value in zip(
                    job.objectives, job.problem.weights, best.fitness.values, strict=True
                )
            ],
            "error": self.error,
        }

    def _history(self) -> dict[str, list[str]]:
        log = self.folder / LOG
        # The last line may be half written.
        lines = log.read_text(errors="replace").split("\n")[:-1] if log.is_file() else []
        rows = [line.split(",") for line in lines[:1] + lines[1 :: 1 + len(lines) // _HISTORY_POINTS]]
        return {name: values for name, *values in zip(*rows, strict=False)}
