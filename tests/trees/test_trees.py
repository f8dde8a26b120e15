import copy
import random
from collections import Counter

import pytest
from deap import base, gp, tools
from support import individual_class

import deap_cgp_npr as cgp

PSET = cgp.primitive_set("tensor")
GROWTH = cgp.Growth(PSET, max_depth=5)


def grown(growth, size, **options):
    return [individual_class(kind=gp.PrimitiveTree)(nodes) for nodes in growth.population(size, **options)]


def leaf_depths(tree):
    waiting, depths = [0], set()
    for node in tree:
        depth = waiting.pop()
        waiting += [depth + 1] * node.arity
        depths |= set() if node.arity else {depth}
    assert not waiting
    return depths


def test_full_grow_and_ramped_blocks():
    growth = cgp.Growth(PSET, 2, 5, terminal_prob=0.3)
    assert set().union(*map(leaf_depths, grown(growth, 30, method="full"))) == {5}
    assert set().union(*map(leaf_depths, grown(growth, 30, method="grow"))) == {2, 3, 4, 5}
    ramped = grown(growth, 40)
    assert [leaf_depths(tree) for tree in ramped[::2]] == [
        {depth} for depth in (2, 3, 4, 5) for _ in range(5)
    ]
    assert any(len(leaf_depths(tree)) > 1 for tree in ramped[1::2])


def test_size_and_terminal_settings():
    assert 25 < max(map(len, grown(cgp.Growth(PSET, max_depth=30, max_nodes=30), 100))) <= 30
    growth = cgp.Growth(PSET, scalar_prob=0.6, uniform_scalar_prob=0.25)
    kinds = Counter(type(growth.terminal().value).__name__ for _ in range(4000))
    assert [kinds[name] / 4000 for name in ("str", "Scalar", "Color")] == pytest.approx(
        [0.4, 0.15, 0.45], abs=0.03
    )


def test_crossover_makes_one_child_and_follows_kozas_rule():
    terminals = 0
    for _ in range(1000):
        child, donor = (cgp.read_expression(text, PSET) for text in ("add(x, x)", "sin(cos(y))"))
        cgp.cxGraft(child, donor)
        assert str(donor) == "sin(cos(y))"
        assert str(child).replace("x, ", "").replace(", x", "") in (
            "add(y)",
            "add(cos(y))",
            "add(sin(cos(y)))",
        )
        terminals += len(child) == 3
    assert terminals == pytest.approx(100, abs=30)


def test_operators_leave_whole_trees_that_read_back():
    growth_in_depth = set()
    for tree in grown(GROWTH, 400) + grown(cgp.Growth(PSET, 0, 0), 20):
        assert cgp.mutSubtree(copy.deepcopy(tree), GROWTH)[0].height == tree.height
        (mutant,) = cgp.mutTree(copy.deepcopy(tree), GROWTH)
        growth_in_depth.add(mutant.height - tree.height)
        for changed in (mutant, cgp.cxGraft(tree, mutant)[0]):
            assert leaf_depths(changed)
            assert str(cgp.read_expression(str(changed), PSET)) == str(changed)
    assert growth_in_depth >= {-1, 0, 1}


@pytest.fixture
def toolbox():
    toolbox, problem = base.Toolbox(), cgp.TensorProblem(PSET, "mult(x, add(x, y))", shape=(8, 8))
    toolbox.register("individual", lambda: grown(GROWTH, 1)[0])
    toolbox.register("evaluate", problem)
    toolbox.register("map", problem.map)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", cgp.cxGraft)
    toolbox.register("mutate", cgp.mutTree, growth=GROWTH)
    return toolbox


def test_algorithm_5_1_applies_one_operator_and_falls_back_to_the_parent(toolbox):
    population, _ = cgp.eaGenerational(grown(GROWTH, 20), toolbox, 0, 0, 0, verbose=False)
    used = Counter()
    for name in ("mate", "mutate"):
        toolbox.register(name, lambda *parents, name=name: used.update([name]) or parents)
    children = cgp.varExclusive(population, toolbox, 2000, 0.6, 0.3)
    assert [used["mate"], used["mutate"]] == pytest.approx([1200, 600], abs=70)
    assert sum(not child.fitness.valid for child in children) == used.total()
    used.clear()
    children = cgp.varExclusive(population, toolbox, 10, 1, 0, accept=lambda child: False, tries=3)
    assert used["mate"] == 30
    assert all(child.fitness.valid and child in population for child in children)


def test_elites_depth_limits_and_immigration(toolbox):
    bests, newcomers = [], []
    make = toolbox.individual
    toolbox.register("individual", lambda: newcomers.append(len(bests)) or make())

    def watch(generation, population):
        assert len(population) == 40
        assert max(tree.height for tree in population) <= 5
        bests.append(min(tree.fitness.values for tree in population))

    options = {"elites": 1, "accept": GROWTH.allows, "immigration": 10, "immigrants": 2, "callback": watch}
    cgp.eaGenerational(grown(GROWTH, 40), toolbox, 0.6, 0.4, 25, verbose=False, **options)
    assert bests == sorted(bests, reverse=True)
    assert bests[-1] < bests[0]
    assert newcomers == [10, 10, 20, 20]


def test_text_as_tensorgp_writes_it():
    tree = cgp.read_expression(" if ( or(x,y), _and(x, 2), scalar(.5, -1e-3) ) ", PSET)
    assert str(tree) == "_if(_or(x, y), _and(x, scalar(2.0)), scalar(0.5, -0.001, -0.001))"


def test_a_pictures_warp_leaves_time_alone():
    pset = cgp.primitive_set("tensor", list("xyz"))
    assert str(cgp.read_expression("add(warp(z, x, sin(y)), x)", pset)) == "add(warp(z, x, sin(y), z), x)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("add(x, tanh(y))", "line 3, column 8: there is no function tanh"),
        ("sin(x, y)", "line 3, column 1: sin takes 1 argument, not 2"),
        ("add(x, sin)", "column 8: sin takes 1 argument, not 0"),
        ("x(y)", "x takes 0 arguments"),
        ("scalar(x)", "column 8: scalar takes only numbers"),
        ("scalar(1, 2, 3, 4)", "1 to 3 numbers"),
        ("add(x,, y)", "column 7: expected a name"),
        ("__import__('os')", "column 12"),
    ],
)
def test_mistakes_are_reported_with_line_and_column(tmp_path, text, message):
    (tmp_path / "file").write_text(f"x\n\n{text}\n")
    with pytest.raises(cgp.InputError, match=message):
        cgp.read_expressions(tmp_path / "file", PSET)


def test_damaged_text_is_drawn_or_refused():
    refused = 0
    for tree in grown(GROWTH, 1500):
        text = list(str(tree))
        text[random.randrange(len(text))] = random.choice(["", *"(), \0-.e9xé"])
        try:
            cgp.draw([cgp.read_expression("".join(text), PSET)], PSET, (2, 2))
        except cgp.InputError:
            refused += 1
    assert 500 < refused < 1500
