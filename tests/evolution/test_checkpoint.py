import random

import numpy as np
import pytest
from deap import base, gp, tools
from support import arithmetic, genomes, individual_class, points, trees

import deap_cgp_npr as cgp


class Crash(Exception):
    pass


def search(kind, checkpoint=None, crash_at=None):
    random.seed(5)
    pset, X, toolbox = arithmetic(), points(20), base.Toolbox()
    problem = cgp.Regression(pset, X, X[:, 0] ** 3 + X[:, 1])
    toolbox.register("evaluate", problem)
    toolbox.register("select", cgp.selSumOfRanks)
    statistics = tools.MultiStatistics(error=tools.Statistics(lambda each: each.fitness.values))
    statistics.register("min", np.min)
    made = []

    def callback(generation, population):
        made.append(generation)
        if generation == crash_at:
            raise Crash

    best = tools.HallOfFame(3) if kind == "trees" else cgp.RankArchive(3)
    common = {
        "ngen": 30,
        "stats": statistics,
        "halloffame": best,
        "verbose": False,
        "callback": callback,
        "checkpoint": checkpoint,
    }
    if kind == "trees":
        toolbox.register("select", tools.selTournament, tournsize=3)
        toolbox.register("mate", gp.cxOnePoint)
        toolbox.register("mutate", gp.mutEphemeral, mode="all")
        first = [individual_class((-0.3,), gp.PrimitiveTree)(tree) for tree in trees(pset, 20)]
        population, log = cgp.eaGenerational(first, toolbox, 0.3, 0.5, **common)
    else:
        toolbox.register("mutate", cgp.mutPoint, indpb=0.1)
        population, log = cgp.eaOnePlusLambda(genomes(cgp.Grid(pset), 1, (-0.3,)), toolbox, 4, **common)
    outcome = [(str(each), each.fitness.values) for each in [*population, *best]]
    return made, (outcome, list(log), log.chapters["error"].select("min"))


@pytest.mark.parametrize("kind", ["genomes", "trees"])
def test_a_script_run_again_goes_on_to_the_same_end(tmp_path, kind):
    checkpoint = cgp.Checkpoint(tmp_path / "state.json", arithmetic(), seconds=0)
    with pytest.raises(Crash):
        search(kind, checkpoint, crash_at=17)
    expected = search(kind)[1]
    assert search(kind, checkpoint) == (list(range(17, 31)), expected)
    assert search(kind, checkpoint) == ([], expected)


def test_another_runs_checkpoint_is_refused_and_kept(tmp_path):
    checkpoint = cgp.Checkpoint(tmp_path / "state.json", arithmetic())
    search("trees", checkpoint)
    stored = checkpoint.path.read_bytes()
    with pytest.raises(cgp.InputError, match="another kind of run"):
        search("genomes", checkpoint)
    assert checkpoint.path.read_bytes() == stored
