"""Evolving a painting style."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..cgp.genome import Genome
from ..imaging.files import Pixels, write_image
from ..painting.brushes import Brush
from ..painting.easel import check_output_size
from ..painting.painter import Painter
from .individuals import with_fitness
from .job import Job
from .search import Search

POPULATION_GENERATIONS = 60


class PaintingJob(Job):
    """`options` are `output_size` and Painter's; `pictures` are `photo`, `color_target` and `mask`."""

    kind, picture_name, result_name = "paint", "painting.png", "style.json"

    def __init__(self, options: dict[str, Any], pictures: dict[str, Pixels]) -> None:
        arguments = dict(options)
        self.output_size = arguments.pop("output_size")
        check_output_size(self.output_size)
        if arguments.get("brushes") is not None:
            arguments["brushes"] = [Brush.from_json(each) for each in arguments["brushes"]]
        # Named one by one, so that a stranger's run folder cannot point them at files.
        images: dict[str, Any] = {name: pictures.get(name) for name in ("color_target", "mask")}
        self.problem = Painter(pictures["photo"], **arguments, **images)
        self.objectives = self.problem.objectives
        # In full, so that a later release's presets do not change a stored run.
        super().__init__(options | self.problem.description(), pictures)

    def search(self, **changes: Any) -> Search:
        """Return the preset's search, with the changes that are not None."""
        usual, given = (
            self.problem.search,
            {name: value for name, value in changes.items() if value is not None},
        )
        generations = POPULATION_GENERATIONS if "population" in given else usual["generations"]
        return Search(
            **{
                "generations": generations,
                "offspring": usual["offspring"],
                "gene_rate": usual["mutation_rate"],
            }
            | given
        )

    def individual(self) -> Genome:
        return with_fitness(self.problem.initGenome(Genome), self.problem.weights)

    def text(self, individual: Any) -> bytes:
        return self.problem.style(individual).to_json()

    def snapshot(self, folder: Path, name: str, leader: Any, population: Sequence[Any]) -> None:
        write_image(self.render(leader), folder / f"{name}.png")
