"""The compiled loop against the plain one, which `compiled=False` runs."""

import _thread
import functools
import itertools
import math
import operator
import random
import signal
import threading
import weakref

import numpy as np
import pytest
from deap import base, gp, tools
from stock import BOTH_WAYS, UNTRACEABLE, make_set
from support import arithmetic, genomes, points, python

import deap_cgp_npr as cgp
from deap_cgp_npr.cgp import genes
from deap_cgp_npr.compiling import cache
from deap_cgp_npr.evolution import bookkeeping, shortcut
from deap_cgp_npr.evolution.compiled import CompiledLoop
from deap_cgp_npr.problems.errors import METRICS
from deap_cgp_npr.runs.fitness import with_fitness

GATES = cgp.primitive_set("boolean", 5)
ROWS = np.array(list(itertools.product((0, 1), repeat=5)))
COUNTS = ROWS.sum(axis=1, keepdims=True) >> np.arange(3) & 1
X = points(40)
Y = np.c_[X[:, 0] ** 2 - X[:, 1], np.sin(X[:, 1]) + 0.3]


def toolbox_for(problem, mutate=cgp.mutActive, select=cgp.selSumOfRanks, mate=cgp.cxNodes):
    toolbox = base.Toolbox()
    for name, piece in {"evaluate": problem, "map": problem.map, "mutate": mutate, "select": select}.items():
        toolbox.register(name, piece)
    toolbox.register("mate", mate)
    return toolbox


def circuit(**pieces):
    return toolbox_for(cgp.Regression(GATES, ROWS, COUNTS, "wrong_bits"), **pieces), cgp.Grid(GATES, 3, 40)


def described(individuals):
    return [(type(each), list(each), each.fitness.wvalues) for each in individuals]


def outcome(toolbox, grid, ngen=150, lambda_=4, seed=3, fame=lambda: None, starts=1, weight=1, **options):
    """Return all that a search leaves behind."""
    random.seed(seed)
    weights = (weight * toolbox.evaluate.func.weights[0],)
    first, famous, options = genomes(grid, starts, weights), fame(), {"verbose": False} | options
    parents, log = cgp.eaOnePlusLambda(first, toolbox, lambda_, ngen, halloffame=famous, **options)
    assert parents is first
    return described(parents), described(famous or ()), list(log), dict(log.chapters), random.getstate()


def same_outcome(*search, **options):
    found = outcome(*search, **options, compiled=True)
    assert found == outcome(*search, **options, compiled=False)
    return found


def statistics(key=lambda each: each.fitness.values[0] + each[0]):
    each = tools.Statistics(key)
    each.register("sum", sum)
    return tools.MultiStatistics(parents=each)


def test_a_circuit_search_gives_the_same_genome_and_log_and_runs_no_python_for_a_child(monkeypatch):
    toolbox, grid = circuit()
    parents, _, log, *_ = expected = outcome(toolbox, grid, 1500, compiled=False)
    assert [row["nevals"] for row in log] == [1] + [4] * 1500
    assert parents[0][2] > (-25,)
    calls, fitnesses = [], cgp.Problem._fitnesses
    monkeypatch.setattr(cgp.Problem, "_fitnesses", lambda *given: calls.append(1) or fitnesses(*given))
    assert outcome(toolbox, grid, 1500, compiled=True) == expected
    assert len(calls) == 1
    # Left to choose, it changes over on the way.
    assert outcome(toolbox, grid, 1500) == expected
    assert 2 < len(calls) < 1000


def test_random_toolboxes_give_the_same_outcome():
    choose = random.Random(0)
    for seed in range(120):
        is_circuit, scaled = seed % 2, seed % 4 == 0
        pset, data = (GATES, (ROWS, COUNTS[:, :2])) if is_circuit else (arithmetic(), (X, Y))
        metric = choose.choice(
            ["wrong_bits", "wrong_bits", "r2", "mse"] if is_circuit else ["mse", "rmse", "mae", "r2"]
        )
        shape = [choose.randint(1, high) for high in (25, 3, 30)]
        grid = cgp.Grid(pset, 2, *shape, constants=0 if is_circuit else choose.randint(0, 3), scaled=scaled)
        mutate = choose.choice(
            [
                cgp.mutActive,
                cgp.mutReorder,
                functools.partial(cgp.mutPoint, indpb=choose.random() / 4),
                functools.partial(cgp.mutConstants, sigma=0.3, indpb=0.5),
                functools.partial(cgp.mutOutputs, sigma=0.3, indpb=0.5),
            ]
            + [cgp.mutActive, functools.partial(cgp.mutPoint, indpb=0.1)] * 2
        )
        along = functools.partial(cgp.cxAlong, terminal="y", reach=0.7)
        mate = choose.choice([cgp.cxNodes, cgp.cxOutputs, *[along] * 2 * scaled])
        tournament = functools.partial(cgp.selTournamentSumOfRanks, tournsize=choose.randint(1, 4))
        select = choose.choice([cgp.selSumOfRanks, tools.selBest, tournament])
        fames = [
            lambda: None,
            lambda: tools.HallOfFame(1),
            lambda: tools.HallOfFame(4, cgp.Genome.same_active_graph),
            lambda: cgp.RankArchive(5),
            tools.ParetoFront,
        ]
        same_outcome(
            toolbox_for(cgp.Regression(pset, *data, metric), mutate, select, mate),
            grid,
            ngen=30,
            lambda_=choose.randint(1, 6),
            seed=seed,
            fame=choose.choice(fames),
            starts=choose.randint(1, 5),
            weight=choose.choice([1, 0.3]),
            mu=choose.choice([1, 1, 2, 7]),
            cxpb=choose.choice([0, 0.6]),
            reorder=choose.choice([None, None, 1, 7]),
            stats=choose.choice([None, statistics()]),
            max_evaluations=choose.choice([None, choose.randint(1, 90)]),
            log_every=choose.choice([1, 1, 4, 100]),
        )


@pytest.mark.parametrize("metric", METRICS)
def test_each_metric_on_numbers_and_on_bits(metric):
    y = Y if METRICS[metric].power else Y > 0
    same_outcome(toolbox_for(cgp.Regression(arithmetic(), X, y, metric)), cgp.Grid(arithmetic(), 2, 30))
    same_outcome(
        toolbox_for(cgp.Regression(GATES, ROWS, np.c_[ROWS[:, 0], COUNTS[:, 1]], metric)),
        cgp.Grid(GATES, 2, 9),
    )


@pytest.mark.parametrize("size", [1e-170, 1e170])
def test_errors_whose_squares_leave_a_floats_range(size):
    problem = cgp.Regression(arithmetic(), X * size, Y[:, 0] * size)
    parents, *_ = same_outcome(toolbox_for(problem), cgp.Grid(arithmetic(), columns=10), 40)
    assert 0 < -parents[0][2][0] < 10 * size


def test_a_table_of_several_chunks():
    many = points(9000)
    same_outcome(toolbox_for(cgp.Regression(arithmetic(), many, many**3)), cgp.Grid(arithmetic(), 2, 20), 40)


def test_own_primitives_and_ephemerals_in_float32():
    pset = gp.PrimitiveSet("own", 2)
    for function, arity in [(operator.mul, 2), (operator.sub, 2), (math.log, 1)]:
        pset.addPrimitive(function, arity)
    pset.addEphemeralConstant("whole", functools.partial(random.randint, -2, 2))
    pset.addEphemeralConstant("normal", functools.partial(random.gauss, 0, 1))
    problem = cgp.Regression(pset, X.astype(np.float32), Y[:, 0])
    same_outcome(toolbox_for(problem, functools.partial(cgp.mutPoint, indpb=0.1)), cgp.Grid(pset, columns=20))


@pytest.mark.parametrize("levels", [[0, 1], [0, 1] * 8 + [0.5]])
def test_own_gates_and_constants_on_a_table_of_several_tiles(levels):
    pset, rows = gp.PrimitiveSet("own", 5), np.tile(ROWS, (70, 1))[:-3]
    pset.addPrimitive(lambda a, b, c: b if a else c, 3, name="choose")
    pset.addPrimitive(operator.not_, 1)
    pset.addTerminal(1)
    pset.addEphemeralConstant(f"level{len(levels)}", functools.partial(random.choice, levels))
    problem = cgp.Regression(pset, rows, rows.sum(axis=1) % 2, "wrong_bits")
    same_outcome(toolbox_for(problem), cgp.Grid(pset, columns=30), 300)


def test_limits():
    *_, log, _, _ = same_outcome(*circuit(), None, target=28, fame=lambda: tools.HallOfFame(3))
    assert 3 < len(log) < 5000
    *_, log, _, _ = same_outcome(*circuit(), None, max_evaluations=1003)
    assert sum(row["nevals"] for row in log) == 1003
    assert len(outcome(*circuit(), None, max_seconds=0.05, compiled=True)[2]) > 1


def test_fewer_rows_in_the_log_add_up_their_evaluations():
    log = same_outcome(*circuit(), 250, log_every=100)[2]
    assert [(row["gen"], row["nevals"]) for row in log] == [(0, 1), (100, 400), (200, 400), (250, 200)]


def test_a_huge_log_is_thinned_unless_every_row_is_asked_for(monkeypatch, caplog):
    monkeypatch.setattr(bookkeeping, "_FULLY_LOGGED", 200)
    monkeypatch.setattr(bookkeeping, "_THEN_EVERY", 100)
    assert len(outcome(*circuit(), 450, compiled=True, log_every=1)[2]) == 451
    assert "log_every" not in caplog.text
    log = same_outcome(*circuit(), 450)[2]
    assert [row["gen"] for row in log] == [*range(201), 300, 400, 450]
    assert sum(row["nevals"] for row in log) == 1 + 4 * 450
    assert caplog.text.count("log_every") == 2


def test_a_logbook_is_freed_at_once():
    toolbox, grid = circuit()
    log = weakref.ref(cgp.eaOnePlusLambda(genomes(grid, 1), toolbox, 4, 9, verbose=False, compiled=True)[1])
    assert log() is None


def test_what_is_printed(capsys):
    same_outcome(*circuit(), 120, verbose=True, stats=statistics())
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) > 240
    assert lines[: len(lines) // 2] == lines[len(lines) // 2 :]


@pytest.mark.parametrize("schedule", [cgp.decay(0.5, 0.01, 100), lambda generation: random.random() / 5])
def test_schedules(schedule):
    same_outcome(*circuit(mutate=cgp.mutPoint), schedule=schedule)


def test_callbacks_and_statistics_may_draw_and_a_callback_may_change_the_parents():
    def meddle(generation, parents):
        if random.random() < 0.1:
            parents[0].fitness.values = toolbox.evaluate(cgp.mutPoint(parents[0], 0.2)[0])
        return generation == 77

    toolbox, grid = circuit()
    assert len(same_outcome(toolbox, grid, callback=meddle)[2]) == 78
    same_outcome(toolbox, grid, stats=statistics(lambda each: random.random()), log_every=7)


@pytest.mark.parametrize(
    "edit",
    [
        lambda toolbox: toolbox.register("mutate", cgp.mutActive),
        lambda toolbox: toolbox.mutate.keywords.update(indpb=0.2),
    ],
)
def test_a_toolbox_that_changes_on_the_way_is_followed(edit):
    def search(compiled):
        toolbox, grid = circuit(mutate=functools.partial(cgp.mutPoint, indpb=0.05))

        def change(generation, parents):
            if generation == 400:
                edit(toolbox)

        return outcome(toolbox, grid, 450, callback=change, compiled=compiled)

    with pytest.raises(cgp.InputError, match="changed during the search"):
        search(True)
    assert search(None) == search(False)


@pytest.mark.parametrize("log_every", [1, 30])
@pytest.mark.parametrize("compiled", [True, False])
def test_ctrl_c_leaves_a_checkpoint_from_which_either_loop_goes_on(
    tmp_path, monkeypatch, compiled, log_every
):
    options = {"fame": lambda: cgp.RankArchive(3), "log_every": log_every}
    checkpoint, save = cgp.Checkpoint(tmp_path / "state.json", seconds=0), cgp.Checkpoint.save

    def save_and_interrupt(self, population, famous, log):
        save(self, population, famous, log)
        if log[-1]["gen"] == 60:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(cgp.Checkpoint, "save", save_and_interrupt)
        outcome(*circuit(), 100, checkpoint=checkpoint, compiled=compiled, **options)
    resumed = outcome(*circuit(), 100, checkpoint=checkpoint, compiled=not compiled, **options)
    assert resumed == outcome(*circuit(), 100, compiled=False, **options)


@pytest.mark.parametrize("calls_python", [False, True])
def test_ctrl_c_ends_an_endless_search_and_leaves_its_parents(monkeypatch, calls_python):
    toolbox, grid = circuit()
    if calls_python:
        pset = cgp.primitive_set("boolean", 5)
        pset.addEphemeralConstant("bit", functools.partial(random.randint, 0, 1))
        toolbox, grid = toolbox_for(cgp.Regression(pset, ROWS, COUNTS, "wrong_bits")), cgp.Grid(pset, 3, 40)
    timer, burst = threading.Timer(0.1, _thread.interrupt_main), CompiledLoop.burst
    monkeypatch.setattr(CompiledLoop, "burst", lambda loop: (burst(loop), timer.ident or timer.start()))
    (first,), famous = (parents := genomes(grid, 1)), tools.HallOfFame(1)
    with pytest.raises(KeyboardInterrupt):
        cgp.eaOnePlusLambda(parents, toolbox, 4, None, None, famous, False, target=-1, compiled=True)
    assert parents[0].fitness.values == toolbox.evaluate(parents[0]) < first.fitness.values
    assert famous[0].fitness >= parents[0].fitness


class Doubled(cgp.Regression):
    def score(self, programs):
        return [(2 * error,) for (error,) in super().score(programs)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda toolbox: toolbox.decorate("mutate", lambda f: lambda each: f(*f(each))), "toolbox.mutate"),
        (lambda toolbox: toolbox.register("select", tools.selRandom), "toolbox.select"),
        (lambda toolbox: toolbox.register("mate", tools.cxTwoPoint), "toolbox.mate"),
        (lambda toolbox: toolbox.register("map", toolbox.map, via=map), "toolbox.map"),
        (lambda toolbox: toolbox.register("evaluate", Doubled(GATES, ROWS, COUNTS)), "Doubled|more than"),
    ],
)
def test_other_pieces_get_the_plain_loop_or_are_named(change, cause):
    toolbox, grid = circuit()
    change(toolbox)
    assert outcome(toolbox, grid, 60, cxpb=0.5) == outcome(toolbox, grid, 60, cxpb=0.5, compiled=False)
    with pytest.raises(cgp.InputError, match=cause):
        outcome(toolbox, grid, cxpb=0.5, compiled=True)


def test_a_fitness_with_weights_of_its_own_gets_the_plain_loop():
    toolbox, grid = circuit()
    parents = [with_fitness(cgp.initGenome(cgp.Genome, grid), (-1.0,))]
    assert cgp.eaOnePlusLambda(parents, toolbox, 4, 60, verbose=False)[1][-1]["gen"] == 60
    with pytest.raises(cgp.InputError, match="fitness is not a plain"):
        cgp.eaOnePlusLambda(parents, toolbox, 4, 60, verbose=False, compiled=True)


def test_mistakes_are_refused_before_the_kernel_can_follow_them():
    toolbox, grid = circuit()
    options = {"verbose": False, "compiled": True, "start": 1}
    (parent,), (narrow,) = genomes(grid, 1), genomes(cgp.Grid(GATES, 1), 1)
    parent.fitness.values = narrow.fitness.values = (50,)
    with pytest.raises(cgp.InputError, match="outputs=3"):
        cgp.eaOnePlusLambda([narrow], toolbox, 4, 5, **options)
    other = toolbox.clone(parent)
    other[1] = 900
    with pytest.raises(cgp.InputError, match="gene 1 is 900"):
        cgp.eaOnePlusLambda([parent, other], toolbox, 4, 5, mu=2, **options)
    for wrong in ({"log_every": 0}, {"reorder": 0}, {"compiled": "yes"}, {"target": [0, 0]}):
        with pytest.raises(cgp.InputError, match=next(iter(wrong))):
            cgp.eaOnePlusLambda([parent], toolbox, 4, 5, **options | wrong)
    toolbox.register("mutate", cgp.mutPoint, indpb=4)
    with pytest.raises(cgp.InputError, match="probability"):
        cgp.eaOnePlusLambda([parent], toolbox, 4, 5, **options)
    with pytest.raises(cgp.InputError, match="probability"):
        cgp.eaOnePlusLambda([parent], toolbox, 4, 5, schedule=lambda generation: generation / 2, **options)


def test_a_short_search_compiles_no_loop_and_a_long_one_does(monkeypatch):
    def load_or_compile(*search):
        if not cache._may_compile.get():
            raise cache.NotCompiled
        compiled.append(CompiledLoop(*search))
        return compiled[-1]

    compiled = []
    monkeypatch.setattr(shortcut, "CompiledLoop", load_or_compile)
    monkeypatch.setattr(shortcut, "_waited", 0.0)
    outcome(*circuit(), 200)
    assert not compiled
    outcome(*circuit(), 300_000, log_every=1000)
    assert len(compiled) == 1


def test_a_search_goes_back_to_the_plain_loop_if_that_was_faster(monkeypatch):
    expected, bursts, burst = outcome(*circuit(), compiled=True), [], CompiledLoop.burst
    monkeypatch.setattr(CompiledLoop, "burst", lambda loop: bursts.append(burst(loop)))
    monkeypatch.setattr(shortcut, "_TRIAL_SECONDS", -1)
    monkeypatch.setattr(shortcut, "_SLOWEST", -1)
    assert outcome(*circuit(), callback=lambda *_: False) == expected
    assert len(bursts) == 1


def test_a_kernel_that_is_not_on_disk_can_be_done_without(tmp_path, monkeypatch):
    monkeypatch.setenv("CGP_NPR_CACHE", str(tmp_path))
    with pytest.raises(cache.NotCompiled), cache.without_compiling():
        cache.kernel(genes.uniform.py_func)(0, 0)
    value = cache.kernel(genes.uniform.py_func)(0, 0)
    with cache.without_compiling():
        assert cache.kernel(genes.uniform.py_func)(0, 0) == value


@pytest.mark.parametrize("compiled", [False, True])
def test_a_parent_whose_fitness_a_callback_deletes_is_scored_again(compiled):
    toolbox, grid = circuit()

    def scramble(generation, parents):
        parents[0][:] = genomes(grid, 1)[0]
        del parents[0].fitness.values

    ((_, genes, fitness),), *_ = outcome(toolbox, grid, 5, callback=scramble, compiled=compiled)
    (last,) = genomes(grid, 1)
    last[:] = genes
    assert (-fitness[0],) == toolbox.evaluate(last)


def test_parents_on_equal_grids_run_compiled():
    toolbox, grid = circuit()
    parents = genomes(grid, 1) + genomes(circuit()[1], 1)
    assert len(cgp.eaOnePlusLambda(parents, toolbox, 4, 9, verbose=False, compiled=True)[1]) == 10


@pytest.mark.filterwarnings("ignore:.*runs in Python")
def test_the_primitive_that_cannot_be_compiled_is_named():
    pset = make_set(UNTRACEABLE | BOTH_WAYS)
    with pytest.raises(cgp.InputError, match="'halvings' runs in Python"):
        outcome(toolbox_for(cgp.Regression(pset, X, Y[:, 0])), cgp.Grid(pset), compiled=True)


INTERRUPTED = """
import signal, random, collections
from support import arithmetic, points, trees
import deap_cgp_npr as cgp

pset, X, endings = arithmetic(), points(8), collections.Counter()
batch = trees(pset, 4)
cgp.evaluate(batch, pset, X)
problem = cgp.Regression(pset, X, X[:, 0])
programs = [problem.key(each) for each in batch]
problem.score(programs)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(1500):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-4, 4e-4))
        for _ in range(10_000):
            problem.score(programs)
    except BaseException as error:
        endings[type(error).__name__] += 1
print(*endings)
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers that signal")
def test_ctrl_c_at_any_moment_is_a_keyboard_interrupt():
    assert python("-c", INTERRUPTED).stdout == "KeyboardInterrupt\n"
