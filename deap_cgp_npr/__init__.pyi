# The public names. `lazy_loader` reads this file too, and imports each when it is first used.

from .backends.threads import set_threads
from .cgp.genome import Genome, initGenome
from .cgp.grid import Grid
from .cgp.variation import (
    cxAlong,
    cxNodes,
    cxOutputs,
    mutActive,
    mutConstants,
    mutOutputs,
    mutPoint,
    mutReorder,
)
from .cluster.map import scoop_map
from .errors import BackendError, InputError
from .evolution.algorithms import decay, eaGenerational, eaOnePlusLambda, eaQualityDiversity
from .evolution.archive import RankArchive
from .evolution.checkpoint import Checkpoint
from .evolution.diversity import DiversityArchive
from .evolution.lexicase import selEpsilonLexicase
from .evolution.ranks import selSumOfRanks, selTournamentSumOfRanks, sum_of_ranks
from .evolution.variation import varExclusive
from .imaging.files import read_image, sample_photo
from .imaging.measures import measure
from .imaging.nima import nima
from .imaging.ssim import ssim
from .individuals.reading import formulas, graph, to_tree
from .language.sets import primitive_set
from .learning.estimators import CGPClassifier, CGPRegressor
from .learning.search import find_formulas
from .models.drawing import draw_graph
from .models.model import Model, to_function
from .models.printing import to_infix, to_latex
from .models.symbolic import to_sympy
from .painting.search.painter import Painter
from .painting.styles.style import Style
from .problems.constants import fit_constants
from .problems.problem import Problem, Result
from .problems.regression import Regression, evaluate
from .tensors.domain import draw, evaluate_grid
from .tensors.problem import TensorProblem
from .trees.growth import Growth
from .trees.text import read_expression, read_expressions
from .trees.variation import cxGraft, mutSubtree, mutTree

__version__: str
__all__ = [
    "BackendError",
    "CGPClassifier",
    "CGPRegressor",
    "Checkpoint",
    "DiversityArchive",
    "Genome",
    "Grid",
    "Growth",
    "InputError",
    "Model",
    "Painter",
    "Problem",
    "RankArchive",
    "Regression",
    "Result",
    "Style",
    "TensorProblem",
    "cxAlong",
    "cxGraft",
    "cxNodes",
    "cxOutputs",
    "decay",
    "draw",
    "draw_graph",
    "eaGenerational",
    "eaOnePlusLambda",
    "eaQualityDiversity",
    "evaluate",
    "evaluate_grid",
    "find_formulas",
    "fit_constants",
    "formulas",
    "graph",
    "initGenome",
    "measure",
    "mutActive",
    "mutConstants",
    "mutOutputs",
    "mutPoint",
    "mutReorder",
    "mutSubtree",
    "mutTree",
    "nima",
    "primitive_set",
    "read_expression",
    "read_expressions",
    "read_image",
    "sample_photo",
    "scoop_map",
    "selEpsilonLexicase",
    "selSumOfRanks",
    "selTournamentSumOfRanks",
    "set_threads",
    "ssim",
    "sum_of_ranks",
    "to_function",
    "to_infix",
    "to_latex",
    "to_sympy",
    "to_tree",
    "varExclusive",
]
