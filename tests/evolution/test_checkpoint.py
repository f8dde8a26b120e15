import operator
import random
import shutil

import numpy as np
import pytest
from deap import base, gp, tools
from support import ROOT, arithmetic, genomes, individual_class, points, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.evolution.encoding import decode, encode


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
    elif kind == "kinds":
        toolbox.register("mutate", cgp.mutPoint, indpb=0.1)
        toolbox.register("mate", cgp.cxOutputs)
        toolbox.register("evaluate", lambda each: cgp.Result(problem(each), each.genes[:3].tolist()))
        first, archive = genomes(cgp.Grid(pset, scaled=True), 4, (-0.3,)), cgp.DiversityArchive(6)
        population, log = cgp.eaQualityDiversity(first, toolbox, archive, 5, cxpb=0.5, **common)
        assert list(archive) == population
    else:
        toolbox.register("mutate", cgp.mutPoint, indpb=0.1)
        population, log = cgp.eaOnePlusLambda(genomes(cgp.Grid(pset), 1, (-0.3,)), toolbox, 4, **common)
    outcome = [(str(each), each.fitness.values) for each in [*population, *best]]
    return made, (outcome, list(log), log.chapters["error"].select("min"))


@pytest.mark.parametrize("kind", ["genomes", "trees", "kinds"])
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


def script(path, y=(2, 6, 12, 20), generations=8, only=None, inputs=("x", "z"), columns=20):
    random.seed(0)
    pset, toolbox = cgp.primitive_set("arithmetic", inputs, only), base.Toolbox()
    table = {"x": [1, 2, 3, 4], "z": [5, 0, 1, 9], "w": [7, 3, 3, 2]}
    problem = cgp.Regression(pset, np.transpose([table[name] for name in inputs]), y)
    toolbox.register("mutate", cgp.mutActive)
    toolbox.register("select", cgp.selSumOfRanks)
    toolbox.register("evaluate", problem)
    first, famous = genomes(cgp.Grid(pset, columns=columns), 1), cgp.RankArchive(3)
    (best,), _ = cgp.eaOnePlusLambda(
        first, toolbox, 4, generations, halloffame=famous, verbose=False, checkpoint=cgp.Checkpoint(path)
    )
    assert [each.fitness.values for each in (best, *famous)] == list(map(problem, (best, *famous)))
    return str(best), best.fitness.values


def test_an_edited_script_gets_the_same_formulas_and_their_true_fitness(tmp_path, caplog):
    path, names = tmp_path / "state.json", ["add", "sub", "mul", "div"]
    formula, fitness = script(path, only=names, generations=60)
    assert script(path, only=[*names[::-1], "neg"], inputs=("z", "x")) == (formula, fitness)
    assert script(path, only=names, inputs=("w", "z", "x")) == (formula, fitness)
    assert "scored anew" not in caplog.text
    assert script(path, only=names, y=(1, 2, 3, 4))[1] > fitness
    assert "scored anew" in caplog.text
    for change, message in [({"only": names[1:]}, "differs in add"), ({"columns": 21}, "columns=20")]:
        with pytest.raises(cgp.InputError, match=message):
            script(path, **{"only": names} | change)


def test_a_version_1_checkpoint_goes_on(tmp_path):
    path = shutil.copy(ROOT / "tests/evolution/version1/search.json", tmp_path)
    expected = "t1 = mul(x, x)\nout0 = max(add(min(x, t1), x), t1)", (2.692582403567252,)
    assert script(path, inputs=("x",)) == expected
    assert script(path, inputs=("x",), generations=200)[1] < expected[1]


def test_a_typed_trees_nodes_keep_their_types():
    pset = gp.PrimitiveSetTyped("typed", [float, int], bool)
    for kind in (float, int):
        pset.addPrimitive(operator.lt, [kind, kind], bool)
    individual = individual_class((1.0,), gp.PrimitiveTree)(
        [pset.primitives[bool][0], *[pset.mapping["ARG0"]] * 2]
    )
    individual.fitness.values = (1,)
    assert decode(encode(individual, pset), individual, pset, None)[0].args == [float, float]
