"""`cgp-npr evolve`."""

from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from . import options
from .options import PATH, option, take
from .running import complete, move_to_workers

_PICTURE_METRIC = click.Choice(["nima", "jpeg"])


@click.command()
@options.folder
@option("--target", PATH, "IMAGE", "A picture to match.")
@option("--metric", click.Choice(["rmse", "ssim"]), "M", "rmse or ssim, from the target.  [default: rmse]")
@option("--maximize", _PICTURE_METRIC, "M", "nima or jpeg, in place of a target.")
@option("--minimize", _PICTURE_METRIC, "M", "Likewise.")
@option("--size", int, "PX", "The long side while evolving.", 128)
@option("--output-size", int, "PX", "The long side of best.png.", 1024)
@option("--generations", int, "N", "How long to evolve.", 100)
@option("--stop-at", float, "VALUE", "Stop once the metric is this good.")
@option("--population", int, "N", "Individuals in a generation.", 100)
@option("--tournament", int, "N", "Individuals in a tournament.", 3)
@option(
    "--crossover-rate crossover", float, "P", "A child's chance of crossover.  [default: 0.9; graphs 0.1]"
)
@option("--mutation-rate mutation", float, "P", "A child's chance of mutation.  [default: the rest]")
@option("--elites", int, "N", "The best, who pass on unchanged.", 1)
@option("--immigration", int, "N", "Bring in random newcomers at this interval.")
@option("--immigrants", int, "N", "How many newcomers.", 5)
@option("--operators", str, "A,B,…", "Use only these.")
@option("--from first", PATH, "FILE", "Expressions for the first population, one on each line.")
@option("--method", str, "NAME", "How first trees are made: ramped, full or grow.", "ramped")
@option("--first-depth", int, "N", "The first trees' greatest depth.  [default: --max-depth]")
@option("--min-depth", int, "N", "The least depth of a tree.", 0)
@option("--max-depth", int, "N", "The greatest depth of a tree.", 8)
@option("--max-nodes", int, "N", "The greatest size of an expression.", 20_000)
@option("--terminal-prob", float, "P", "The chance that grow ends a branch.", 0.1)
@option("--scalar-prob", float, "P", "The chance that a terminal is a constant.", 0.33)
@option("--uniform-scalar-prob", float, "P", "The chance that a constant is grey.", 0.5)
@click.option("--graphs", is_flag=True, help="Evolve CGP graphs in place of trees.")
@option("--nodes", int, "N", "Nodes in a graph.", 100)
@option("--gene-rate", float, "P", "The chance that a mutated graph's gene changes.", 0.04)
@options.finished_abstracts(3)
@options.tensor_grid
@options.search
@options.backend
@options.workers
def evolve(output: Path, workers: int | None, hostfile: Path | None, **given: Any) -> None:
    """Evolve tensor expressions, to match a picture or to please a metric."""
    goal = take(given, "target", "metric", "maximize", "minimize")
    if set(goal) not in ({"target"}, {"target", "metric"}, {"maximize"}, {"minimize"}):
        raise InputError("give one of --target IMAGE [--metric M], --maximize M or --minimize M")
    move_to_workers(workers, hostfile)
    from ..imaging.files import read_image
    from ..language.sets import primitive_set
    from ..runs.expression_job import ExpressionJob
    from ..runs.folder import check_unused
    from ..runs.run import Run
    from ..runs.search_settings import SearchSettings
    from ..runs.state import RunState
    from ..trees.text import read_expressions

    check_unused(output)
    search = take(
        given,
        *options.SEARCH,
        "stop_at",
        "tournament",
        "crossover",
        "mutation",
        "elites",
        "immigration",
        "immigrants",
    )
    search.setdefault(
        "crossover", max(0, round(1 - search.get("mutation", 0.9 if given["graphs"] else 0.1), 9))
    )
    search.setdefault("mutation", round(1 - search["crossover"], 9))
    given["palette"] = list(options.paints(given["palette"]))
    given["operators"] = given["operators"] and given["operators"].replace(",", " ").split()
    pset = primitive_set("tensor", only=given["operators"], dialect=given["dialect"])
    given["first"] = [str(tree) for tree in read_expressions(given["first"], pset)] if given["first"] else []
    given["metric"] = goal.get("maximize") or goal.get("minimize") or goal.get("metric", "rmse")
    given["maximize"] = "maximize" in goal or given["metric"] == "ssim"
    pictures = {"target": read_image(goal["target"])} if "target" in goal else {}
    complete(Run.start(output, RunState(ExpressionJob(given, pictures), SearchSettings(**search))))
