"""Checkpoints for scripts."""

import functools
import logging
import os
import random
import time
from pathlib import Path
from typing import Any

from deap import base, gp, tools

from ..documents import DAMAGE, Format
from ..errors import InputError, check_number
from .encoding import decode, describe_grid, encode, random_state
from .variation import set_result

# Version 1 did not say what genes stood for.
FORMAT = Format("search", [lambda search: search | {"grid": None}])


class Pace:
    """Says when saving is `due`: after `seconds`, or twenty times as long as the last `with` block took."""

    def __init__(self, seconds: float = 3.0) -> None:
        self.seconds, self.next = seconds, time.monotonic() + seconds

    @property
    def due(self) -> bool:
        return time.monotonic() >= self.next

    def __enter__(self) -> None:
        self.began = time.monotonic()

    def __exit__(self, *_: object) -> None:
        now = time.monotonic()
        self.next = now + max(self.seconds, 20 * (now - self.began) if self.seconds else 0)


def rescore(individuals: list[Any], toolbox: base.Toolbox) -> bool:
    """Evaluate the individuals again, and say whether that changed a fitness."""
    before = repr([each.fitness.wvalues for each in individuals])
    for individual, result in zip(individuals, toolbox.map(toolbox.evaluate, individuals), strict=True):
        set_result(individual, result)
    return before != repr([tuple(map(float, each.fitness.wvalues)) for each in individuals])


class Checkpoint:
    """Pass as `checkpoint=` to a search loop. Running the script again then goes on where it stopped.

    It keeps the population, hall of fame, logbook and the state of `random`. Trees need their `pset`. The
    file at `path` is written about every so many `seconds`, and at the end.
    """

    def __init__(
        self, path: str | os.PathLike[str], pset: gp.PrimitiveSetTyped | None = None, seconds: float = 3.0
    ) -> None:
        check_number("seconds", seconds, 0)
        self.path, self.pset, self.pace = Path(path), pset, Pace(seconds)

    def save(self, population: list[Any], halloffame: Any, logbook: tools.Logbook) -> None:
        """Write the `population`, the `halloffame` (or None) and the `logbook`. The loops call this."""
        with self.pace:
            chapters = logbook.chapters.items()
            rows = [row | {name: each[at] for name, each in chapters} for at, row in enumerate(logbook)]
            content: dict[str, Any] = {"grid": describe_grid(population[0])}
            content["population"] = [encode(each, self.pset) for each in population]
            content["halloffame"] = [encode(each, self.pset) for each in halloffame or ()]
            FORMAT.write(self.path, content | {"logbook": rows, "random": random.getstate()})

    def restore(
        self, population: list[Any], halloffame: Any, logbook: tools.Logbook, toolbox: base.Toolbox
    ) -> None:
        """Fill the `population`, `halloffame` and `logbook` from the file, if there is one.

        `population[0]` gives the individuals' class. The `toolbox` scores them again, since the script or its
        data may have been edited.
        """
        if isinstance(population[0], gp.PrimitiveTree) and self.pset is None:
            raise InputError("a checkpoint of trees needs their primitive set; pass it as pset")
        if not self.path.exists():
            return
        content = FORMAT.read(self.path)
        try:
            read = functools.partial(decode, like=population[0], pset=self.pset, grid=content["grid"])
            living, famous = list(map(read, content["population"])), list(map(read, content["halloffame"]))
            state = random_state(content["random"])
            for record in content["logbook"]:
                logbook.record(**record)
        except InputError as error:
            advice = "undo that change, or name another file"
            raise InputError(f"{self.path} is from another kind of run: {error}; {advice}") from None
        except DAMAGE as error:
            raise InputError(f"{self.path} is damaged, or is from another kind of run: {error}") from None
        if is_stale := rescore([*living, *famous], toolbox):
            logging.getLogger("deap_cgp_npr").warning(
                "%s holds other fitnesses than its individuals have now. They are scored anew; the "
                "logbook's earlier rows stay as they were.",
                self.path,
            )
        if halloffame is not None:
            halloffame.clear()
            if is_stale:
                halloffame.update([*famous, *living])
            else:
                # Worst first, since DEAP's `insert` puts an individual before its equals.
                for individual in reversed(famous):
                    halloffame.insert(individual)
        population[:], logbook.buffindex = living, len(logbook)
        random.setstate(state)
