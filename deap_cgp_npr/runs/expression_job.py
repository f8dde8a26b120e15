"""Evolving tensor expressions, as trees or as graphs."""

import dataclasses
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deap import base, gp
from PIL import Image

from ..cgp.genome import Genome, initGenome
from ..cgp.grid import Grid
from ..errors import InputError, check_choice, check_whole
from ..imaging.files import Pixels, fitted, write_image
from ..individuals.lowering import Evolvable
from ..individuals.reading import to_tree, tree_size
from ..language.sets import primitive_set
from ..painting.colors.palettes import read_palette
from ..painting.easel.rendering import check_output_size
from ..tensors.pictures import MOST_SAMPLES
from ..tensors.problem import METRICS, TensorProblem
from ..trees.growth import Growth
from ..trees.text import read_expression
from ..trees.variation import cxGraft, mutTree
from .fitness import with_fitness
from .job import Job
from .search_settings import SearchSettings

GROWTH_OPTIONS = tuple(each.name for each in dataclasses.fields(Growth) if each.name != "pset")
_GRAPH_CONSTANTS, _GRAPH_COLORS = 2, 2


class ExpressionJob(Job):
    """Evolves tensor expressions by the `options` of `cgp-npr evolve`. The one picture is `target`."""

    kind, picture_name, result_name = "evolve", "best.png", "best.txt"

    def __init__(self, options: dict[str, Any], pictures: dict[str, Pixels]) -> None:
        super().__init__(options, pictures)
        self.output_size, size, target = options["output_size"], options["size"], pictures.get("target")
        check_output_size(self.output_size)
        check_whole("size", size, 1, 8192)
        check_choice("metric", options["metric"], METRICS)
        check_whole("supersample", options["supersample"], 1, MOST_SAMPLES)
        self.paints = read_palette(list(options["palette"])) if options["palette"] else ()
        self.objectives = (options["metric"],)
        self.pset = primitive_set("tensor", only=options["operators"], dialect=options["dialect"])
        # By name, so that a later release's operators do not join a stored run.
        self.options = options | {"operators": [each.name for each in self.pset.primitives[object]]}
        self.growth = Growth(self.pset, **{name: options[name] for name in GROWTH_OPTIONS})
        self.grid = None
        if options["graphs"]:
            nodes = options["nodes"]
            self.grid = Grid(self.pset, columns=nodes, constants=_GRAPH_CONSTANTS, colors=_GRAPH_COLORS)
            if options["first"]:
                raise InputError("a first population from a file is for trees; drop --graphs or --from")
        self.first = [read_expression(text, self.pset) for text in options["first"]]
        shape = (size, size) if target is None else fitted(target.shape[0], target.shape[1], size)
        passed_on = {name: options[name] for name in ("metric", "limits", "maximize", "backend")}
        self.problem = TensorProblem(self.pset, target, shape=shape, **passed_on)
        # Now, so that an impossible depth or method is refused before anything is written.
        self.individual()

    def render(self, individual: Evolvable, size: int | None = None) -> Image.Image:
        """Return the picture as it was scored or, with a `size`, smoothed and in the palette's colours."""
        if size is None:
            return self.problem.render(individual)
        return self.problem.render(individual, size, self.options["supersample"], self.paints)

    def _tree(self, nodes: list[Any]) -> gp.PrimitiveTree:
        return with_fitness(gp.PrimitiveTree(nodes), self.problem.weights)

    def individual(self) -> Any:
        if self.grid is None:
            return self._tree(self.growth.tree(self.options["first_depth"], self.options["method"]))
        while not self.accepts(genome := initGenome(Genome, self.grid)):
            pass
        return with_fitness(genome, self.problem.weights)

    def population(self, size: int) -> list[Any]:
        if self.grid is not None:
            return super().population(size)
        if (given := len(self.first)) > size:
            raise InputError(f"the file has {given} expressions; raise --population to at least that")
        grown = self.growth.population(size - given, self.options["first_depth"], self.options["method"])
        return [self._tree(nodes) for nodes in [*self.first, *grown]]

    def register_variation(self, toolbox: base.Toolbox, search: SearchSettings) -> None:
        if self.grid is not None:
            return super().register_variation(toolbox, search)
        toolbox.register("mate", cxGraft)
        toolbox.register("mutate", mutTree, growth=self.growth)

    def varied(self, individual: Any, steps: int) -> Any:
        if self.grid is not None:
            return super().varied(individual, steps)
        for _ in range(steps):
            mutTree(individual, self.growth)
        return individual

    def rate(self, search: SearchSettings) -> float:
        return search.mutation

    def rate_changes(self, search: SearchSettings, rate: float) -> dict[str, Any]:
        """Return the settings for that mutation rate. Crossover gives way, and returns when it has room."""
        wanted = search.crossover if search.wanted_crossover is None else search.wanted_crossover
        return {"mutation": rate, "crossover": min(wanted, round(1 - rate, 9)), "wanted_crossover": wanted}

    def accepts(self, individual: Any) -> bool:
        """Say whether it is within the limits. A graph counts as the tree that it is written out to."""
        if self.grid is None:
            return self.growth.allows(individual)
        return tree_size(individual) <= self.growth.max_nodes

    def _as_tree(self, individual: Any) -> gp.PrimitiveTree:
        return individual if self.grid is None else to_tree(individual, max_size=self.growth.max_nodes)

    def text(self, individual: Evolvable) -> bytes:
        return f"{self._as_tree(individual)}\n".encode()

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.objectives, "fitness_median", "depth", "depth_mean", "nodes", "nodes_mean")

    def row(self, leader: Evolvable, population: Sequence[Any]) -> Sequence[float]:
        best, *trees = map(self._as_tree, [leader, *population])
        # The mean would be infinite whenever one individual is.
        median = statistics.median(each.fitness.values[0] for each in population)
        depth, nodes = statistics.fmean(tree.height for tree in trees), statistics.fmean(map(len, trees))
        return *leader.fitness.values, median, best.height, depth, len(best), nodes

    def snapshot(self, folder: Path, name: str, leader: Evolvable, population: Sequence[Any]) -> None:
        folder /= name
        folder.mkdir(exist_ok=True)
        trees, rows = list(map(self._as_tree, population)), ["picture,fitness,depth,nodes\n"]
        for number, (each, tree) in enumerate(zip(population, trees, strict=True)):
            rows.append(f"{number:04}.png,{each.fitness.values[0]},{tree.height},{len(tree)}\n")
        (folder / "population.csv").write_text("".join(rows))
        (folder / "expressions.txt").write_text("".join(f"{tree}\n" for tree in trees))
        write_image(self.render(leader), folder / self.picture_name)
        for number, individual in enumerate(population):
            self.render(individual).save(folder / f"{number:04}.png", compress_level=2)
