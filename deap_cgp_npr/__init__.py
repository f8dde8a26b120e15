"""Cartesian GP for DEAP, a fast evaluator for graphs and trees, and an evolving painter."""

import lazy_loader

# It notes the state of the source before any of it is loaded.
from .compiling import sources  # noqa: F401

__version__ = "0.3.0.dev0"

# The names are in `__init__.pyi`. They load on first use, so that `cgp-npr --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `import *` must work without scikit-learn, which only these need.
__all__ = [name for name in __all__ if name not in ("CGPClassifier", "CGPRegressor")]
