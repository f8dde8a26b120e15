"""Each kind of search, for long enough that its steps hold many generations and try the compiled loop."""

import csv

import pytest
from support import command

import deap_cgp_npr as cgp

THESIS = ("paint", "--preset", "thesis", "--size", 16, "--strokes", 5)
EVOLVE = ("evolve", "--target", cgp.sample_photo(), "--size", 8)


@pytest.mark.usefixtures("small_galleries")
@pytest.mark.parametrize(
    "arguments",
    [THESIS, (*THESIS, "--population", 6), (*EVOLVE, "--graphs"), (*EVOLVE, "--population", 6)],
    ids=["paint 1+4", "paint a population", "evolve graphs", "evolve trees"],
)
def test_a_long_run_reaches_its_last_generation(tmp_path, arguments):
    command(*arguments, "--generations", 150, "--output-size", 16, "-o", tmp_path / "run")
    with open(tmp_path / "run/log.csv", newline="") as log:
        assert list(csv.DictReader(log))[-1]["generation"] == "150"
