"""Cartesian GP for DEAP, a fast evaluator for graphs and trees, and an evolving painter."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `cgp-npr --help` does not wait for Numba.
_HOMES = {
    "errors": "BackendError InputError",
    "language.sets": "primitive_set",
    "backends.threads": "set_threads",
    "cgp.grid": "Grid",
    "cgp.genome": "Genome initGenome",
    "cgp.variation": "cxNodes cxOutputs cxAlong mutActive mutConstants mutOutputs mutPoint mutReorder",
    "cgp.reading": "formulas graph to_tree",
    "models.model": "Model to_function",
    "models.symbolic": "to_sympy",
    "models.printing": "to_infix to_latex",
    "models.drawing": "draw_graph",
    "problems.constants": "fit_constants",
    "learning.search": "find_formulas",
    "learning.estimators": "CGPClassifier CGPRegressor",
    "evolution.ranks": "selSumOfRanks selTournamentSumOfRanks sum_of_ranks",
    "evolution.lexicase": "selEpsilonLexicase",
    "evolution.checkpoint": "Checkpoint",
    "evolution.variation": "varExclusive",
    "evolution.archive": "RankArchive",
    "evolution.diversity": "DiversityArchive",
    "evolution.algorithms": "decay eaGenerational eaOnePlusLambda eaQualityDiversity",
    "imaging.files": "read_image sample_photo",
    "imaging.measures": "measure",
    "problems.problem": "Problem Result",
    "problems.regression": "Regression evaluate",
    "imaging.nima": "nima",
    "imaging.ssim": "ssim",
    "trees.growth": "Growth",
    "trees.text": "read_expression read_expressions",
    "trees.variation": "cxGraft mutSubtree mutTree",
    "tensors.domain": "draw evaluate_grid",
    "tensors.problem": "TensorProblem",
    "painting.painter": "Painter",
    "painting.style": "Style",
    "cluster.map": "scoop_map",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
