"""What the page does with a run's pictures: all that differs between paintings and expressions."""

from typing import Any

from PIL import Image

from ..documents import Document
from ..errors import InputError
from ..evolution.encoding import decode, describe_grid, encode
from ..runs.breeding import variations
from ..runs.choices import Choice
from ..runs.island import RANDOM_LOCK
from ..runs.job import Job


class Bench:
    """`changes` are those with which the run's own search paints."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.changes: Document = {}

    def source(self, individual: Any) -> Document:
        raise NotImplementedError

    def render(self, choice: Choice, size: int) -> Image.Image:
        raise NotImplementedError

    def tile(self, choice: Choice, side: int) -> Image.Image:
        """Return a small picture by which to tell it from others."""
        return self.render(choice, side)

    def variations(self, choice: Choice, seed: int) -> list[Document]:
        """Return the sources of nine."""
        raise NotImplementedError

    def text(self, choice: Choice) -> bytes:
        """Return the content of its style or expression file."""
        raise NotImplementedError

    def medium(self, choice: Choice) -> str:
        return "Expression"

    def describe(self, choice: Choice) -> Document:
        """Return what the page's controls show of it."""
        raise NotImplementedError

    def bundled(self) -> list[tuple[Choice, Document]]:
        """Return the ready-made pictures, each with what its tile says."""
        return []


class ExpressionBench(Bench):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        with RANDOM_LOCK:
            self._like = job.individual()

    def source(self, individual: Any) -> Document:
        return {"parts": encode(individual)["parts"], "grid": describe_grid(individual)}

    def individual(self, choice: Choice) -> Any:
        source, pset = choice.source, self.job.problem.language.pset
        try:
            return decode(source | {"fitness": [0]}, self._like, pset, source["grid"])
        except (KeyError, TypeError) as error:
            raise InputError(f"that picture is damaged ({error!r})") from None

    def render(self, choice: Choice, size: int) -> Image.Image:
        return self.job.render(self.individual(choice), size)

    def variations(self, choice: Choice, seed: int) -> list[Document]:
        return list(map(self.source, variations(self.job, self.individual(choice), seed)))

    def text(self, choice: Choice) -> bytes:
        return self.job.text(self.individual(choice))

    def describe(self, choice: Choice) -> Document:
        return {"formulas": self.job.formulas(self.individual(choice)), "breeds": True}
