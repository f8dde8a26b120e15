"""Evolving a painting style."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deap import base

from ..cgp.genome import Genome
from ..cgp.variation import cxOutputs
from ..errors import check_choice
from ..imaging.files import Pixels, write_image
from ..painting.easel.rendering import check_output_size
from ..painting.marks.brushes import Brush
from ..painting.photo.analysis import Analysis
from ..painting.search.manner import macromutate
from ..painting.search.painter import Painter
from ..painting.settings.preset import preset_names
from .fitness import with_fitness
from .job import Job
from .search_settings import SearchSettings

POPULATION_GENERATIONS = 60
PICTURES = ("color_target", "mask", "like")
_SPREAD_OF_STARTS = 0.5
# A search for different manners takes larger steps than one that refines a single manner.
_EXPLORING_STRENGTH = 5
_REFINING = {"starts": 12, "parents": 4, "niches": 0}


class PaintingJob(Job):
    """`options` are `output_size` and Painter's; `pictures` are `photo` and any of `PICTURES`."""

    kind, picture_name, result_name = "paint", "painting.png", "style.json"

    def __init__(
        self, options: dict[str, Any], pictures: dict[str, Pixels], analysis: Analysis | None = None
    ) -> None:
        """An `analysis` of the same photo, mask and faces, at the working size, saves making one."""
        arguments = dict(options)
        self.output_size = arguments.pop("output_size")
        check_output_size(self.output_size)
        # No option may name a file, or a stranger's run folder could have any file read.
        if not isinstance(arguments["preset"], dict):
            check_choice("preset", arguments["preset"], preset_names())
        if arguments.get("brushes") is not None:
            arguments["brushes"] = [Brush.from_json(each) for each in arguments["brushes"]]
        if arguments.get("palette") is not None:
            arguments["palette"] = list(arguments["palette"])
        images: dict[str, Any] = {name: pictures.get(name) for name in PICTURES}
        self.problem = Painter(analysis or pictures["photo"], **arguments, **images)
        self.objectives, self._has_manner = self.problem.objectives, self.problem.kind.has_manner
        if self._has_manner:
            self.visible, self.family = 1.2, 6.0
        # In full, so that a later release's presets do not change a stored run.
        super().__init__(options | self.problem.description(), pictures)

    def reweighted(self, weights: dict[str, float]) -> PaintingJob:
        options = self.options | {"weights": self.options["weights"] | weights}
        return PaintingJob(options, self.pictures, self.problem.analysis)

    def search(self, **changes: Any) -> SearchSettings:
        """Return the preset's search, with the changes that are not None."""
        usual = self.problem.search
        given = {name: value for name, value in changes.items() if value is not None}
        search = {name: usual[name] for name in ("generations", "offspring", "starts", "parents", "niches")}
        search |= {"gene_rate": usual["mutation_rate"], "mating": usual["crossover_rate"]}
        if "start" in self.options:
            search |= _REFINING | {"generations": usual["generations"] // 3}
        if "population" in given:
            search |= {"generations": POPULATION_GENERATIONS, "niches": 0}
        return SearchSettings(**search | given)

    def individual(self, spread: float = _SPREAD_OF_STARTS) -> Genome:
        return with_fitness(self.problem.initGenome(Genome, spread), self.problem.weights)

    def population(self, size: int) -> list[Any]:
        """The plain painting, or the start, is among the first, so that no run ends with a worse one."""
        return [self.individual(_SPREAD_OF_STARTS * (number > 0)) for number in range(size)]

    def register_variation(self, toolbox: base.Toolbox, search: SearchSettings) -> None:
        strength = _EXPLORING_STRENGTH if search.niches else 1
        toolbox.register("mate", cxOutputs if self._has_manner and search.niches else self.problem.mate)
        toolbox.register("mutate", self.problem.mutate, indpb=search.gene_rate, strength=strength)

    def varied(self, individual: Any, steps: int) -> Any:
        if not self._has_manner:
            return super().varied(individual, steps)
        return macromutate(self.problem.mutate(individual, strength=2)[0], (steps + 1) // 2)

    def kinds(self, individuals: Sequence[Any]) -> list[Any]:
        return [each.measures for each in individuals] if self._has_manner else super().kinds(individuals)

    def formulas(self, individual: Any) -> list[str]:
        return self.problem.style(individual).formulas

    def text(self, individual: Any) -> bytes:
        return self.problem.style(individual).to_json()

    def snapshot(self, folder: Path, name: str, leader: Any, population: Sequence[Any]) -> None:
        write_image(self.render(leader), folder / f"{name}.png")
