"""Checkpoints for scripts."""

import os
import random
import time
from pathlib import Path
from typing import Any

from deap import gp, tools

from ..errors import InputError, check_number
from .storage import DAMAGE, decode, encode, random_state, read_checkpoint, write_checkpoint


class Pace:
    """Says when to save: every few seconds, but for no more than a twentieth of the time."""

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


class Checkpoint:
    """Pass as `checkpoint=` to a search loop. Running the script again then goes on where it stopped.

    It keeps the population, hall of fame, logbook and the state of `random`. Trees need their `pset`.
    """

    def __init__(
        self, path: str | os.PathLike[str], pset: gp.PrimitiveSetTyped | None = None, seconds: float = 3.0
    ) -> None:
        check_number("seconds", seconds, 0)
        self.path, self.pset, self.pace = Path(path), pset, Pace(seconds)

    def save(self, population: list[Any], halloffame: Any, logbook: tools.Logbook) -> None:
        with self.pace:
            content = {
                "population": list(map(encode, population)),
                "halloffame": list(map(encode, halloffame or ())),
                "logbook": [
                    record | {name: chapter[index] for name, chapter in logbook.chapters.items()}
                    for index, record in enumerate(logbook)
                ],
                "random": random.getstate(),
            }
            write_checkpoint(self.path, "search", content)

    def restore(self, population: list[Any], halloffame: Any, logbook: tools.Logbook) -> None:
        """Fill the three from the file, if there is one. `population[0]` gives the individuals' class."""
        if isinstance(population[0], gp.PrimitiveTree) and self.pset is None:
            raise InputError("a checkpoint of trees needs their primitive set; pass it as pset")
        if not self.path.exists():
            return
        content = read_checkpoint(self.path, "search")
        try:
            living, famous = (
                [decode(each, population[0], self.pset) for each in content[part]]
                for part in ("population", "halloffame")
            )
            state = random_state(content["random"])
            for record in content["logbook"]:
                logbook.record(**record)
        except DAMAGE as error:
            raise InputError(f"{self.path} is damaged, or is from another kind of run: {error}") from None
        population[:], logbook.buffindex = living, len(logbook)
        if halloffame is not None:
            halloffame.clear()
            # Worst first, since DEAP's `insert` puts an individual before its equals.
            for individual in reversed(famous):
                halloffame.insert(individual)
        random.setstate(state)
