"""Under a series of Numba that `compiling/` was not written for."""

from support import python

# The regression and the painting call kernels by address, and the fit calls a C function.
SCRIPT = """
import hashlib, sys, numba
numba.__version__ = sys.argv[1] or numba.__version__
import numpy as np, deap_cgp_npr as cgp
from support import fitting_set, photo, points, tree
from deap_cgp_npr.cli.ahead import compiling_ahead
from deap_cgp_npr.compiling.cache import NotCompiled, without_compiling

pset, X = fitting_set(), points(40)
problem = cgp.Regression(pset, X, np.sin(1.3 * X[:, 0]) + X[:, 1], backend="cpu")
formula = tree("add(sin(mul(1.0, x)), exp(y))", pset)
print(problem(formula)[0].hex())
cgp.fit_constants(formula, problem)
print(formula, problem(formula)[0].hex())
with compiling_ahead(for_search=False):
    picture = cgp.Style.bundled("oil").changed(size=32, strokes=60).paint(photo(), backend="cpu")
print(hashlib.sha256(picture.tobytes()).hexdigest())
try:
    with without_compiling():
        print("on disk", "deap_cgp_npr.compiling.linking" in sys.modules)
except NotCompiled:
    print("not on disk", "deap_cgp_npr.compiling.linking" in sys.modules)
"""


def test_plain_numba_gives_the_same_bits_and_keeps_no_kernel(tmp_path):
    *usual, state = python("-c", SCRIPT, "").stdout.splitlines()
    assert state == "on disk True"
    plain = python("-c", SCRIPT, "0.999.0", CGP_NPR_CACHE=str(tmp_path))
    assert plain.stdout.splitlines() == [*usual, "not on disk False"]
    assert plain.stderr.count("Under Numba 0.999.0") == 1
    assert not list(tmp_path.rglob("run_code*"))
