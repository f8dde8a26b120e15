import shutil

from support import ROOT, python

SCRIPT = """
import numpy, deap_cgp_npr as cgp
from deap import gp
from numba.core import event
GAIN = {gain}
def helper(a): return a * GAIN
def own(a): return helper(a) if a > 0 else 0.0
pset = cgp.primitive_set("arithmetic", ["x"], only=["neg"])
pset.addPrimitive(own, 1)
with event.install_recorder("numba:compile") as compiles:
    value = cgp.evaluate([gp.PrimitiveTree.from_string("neg(own(x))", pset)], pset, [2.0], "cpu").item()
print(value, any("run_jobs" in str(each.data["dispatcher"]) for _, each in compiles.buffer))
"""


def test_kernels_are_reused_until_a_primitive_changes(tmp_path):
    shutil.copytree(ROOT / "deap_cgp_npr", tmp_path / "deap_cgp_npr")

    def value_and_compiled(gain):
        result = python("-c", SCRIPT.format(gain=gain), cwd=tmp_path, CGP_NPR_CACHE=str(tmp_path / "cache"))
        return result.stdout.split()

    assert value_and_compiled(3) == ["-6.0", "True"]
    assert value_and_compiled(3) == ["-6.0", "False"]
    assert value_and_compiled(5) == ["-10.0", "True"]
    source = tmp_path / "deap_cgp_npr/language/arithmetic.py"
    source.write_text(source.read_text().replace("return -a", "return -a - 1"))
    assert value_and_compiled(5) == ["-11.0", "True"]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    script = (
        "import deap_cgp_npr as c; print(len(c.initGenome(c.Genome, c.Grid(c.primitive_set('boolean', 1)))))"
    )
    assert python("-c", script, CGP_NPR_CACHE=str(tmp_path / "file/cache")).stdout == "301\n"
