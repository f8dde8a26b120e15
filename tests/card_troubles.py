"""What goes wrong on real cards. `test_cuda.py` runs this on a stand-in driver with 3 MB of memory."""

import multiprocessing

import numpy as np
import pytest
from support import points, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.backends import choice, evaluator

pset, X = cgp.primitive_set("arithmetic", 2, only=["add", "mul"]), points(20_000, dtype=np.float32)
batch = trees(pset, 60, 1, 1)
expected = cgp.evaluate(batch, pset, X, "cpu")
choice._WORTH_STARTING = choice._WORTH_A_CARD = evaluator._SECONDS_PER_BYTE = 0
assert (cgp.evaluate(batch, pset, X, "cuda") == expected).all()
with pytest.raises(cgp.BackendError, match="too little free memory"):
    cgp.evaluate(batch[:1], pset, points(500_000), "cuda")

with multiprocessing.get_context("fork").Pool(1) as pool:
    problems = {
        backend: cgp.Regression(pset, X, X[:, 0], backend=backend) for backend in ("cpu", "auto", "cuda")
    }
    found = [problems[each].map(problems[each], batch, via=pool.map) for each in ("cpu", "auto")]
    assert found[0] == found[1]
    with pytest.raises(cgp.BackendError, match="spawn"):
        problems["cuda"].map(problems["cuda"], batch, via=pool.map)

assert (cgp.evaluate(batch, pset, X, "auto") == expected).all()
assert choice._too_large < np.inf
print("passed")
