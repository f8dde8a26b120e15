"""Users' primitives give what stock `gp.compile` gives, through every way in."""

import functools
import itertools
import math
import operator
import pickle
import random
import types
import warnings

import numpy as np
import pytest
import stock
from deap import gp
from stock import BOTH_WAYS, make_set, on_columns, on_rows
from support import photo, points, tree, trees

import deap_cgp_npr as cgp

NAN = math.nan
EDGES = [
    0.0,
    1.0,
    -1.0,
    2.0,
    3.0,
    0.5,
    -0.25,
    2.675,
    -4.0,
    1000.0,
    1e-3,
    1e-300,
    1e20,
    math.inf,
    -math.inf,
    NAN,
]
in_python = pytest.mark.filterwarnings("ignore:.*runs in Python")


def every_way(individual, pset, X):
    """Return the values by `evaluate`, having checked that `to_function` and a problem agree."""
    values = cgp.evaluate([individual], pset, X)[0, :, 0]
    columns = [np.array(each) for each in zip(*X, strict=True)]
    np.testing.assert_allclose(cgp.to_function(individual, pset)(*columns), values, 1e-9, 1e-12)
    error = np.abs(values).mean() if np.isfinite(values).all() else math.inf
    assert cgp.Regression(pset, X, np.zeros(len(X)), "mae")(individual) == pytest.approx((error,))
    return values


def one_call(name, pset):
    arity = pset.mapping[name].arity
    return tree(f"{name}({', '.join(f'ARG{n % len(pset.arguments)}' for n in range(arity))})", pset)


@pytest.mark.parametrize("group", ["SCALAR", "NUMPY"])
def test_each_pointwise_primitive_is_compiled_and_right_at_the_edges(group):
    # The suite turns warnings into errors, so none of these runs in Python.
    primitives = getattr(stock, group)
    pset, X = make_set(primitives), [*itertools.product(EDGES, repeat=2), *points(300).tolist()]
    batch = [one_call(name, pset) for name in primitives]
    for each, values in zip(batch, cgp.evaluate(batch, pset, X)[:, :, 0], strict=True):
        expected = (on_rows if group == "SCALAR" else on_columns)(each, pset, X)
        for found in (values, cgp.to_function(each, pset)(*np.transpose(X))):
            np.testing.assert_allclose(found, expected, 1e-12, 1e-15, err_msg=str(each))


def test_numpys_functions_are_right_in_float32():
    pset = make_set(stock.NUMPY)
    X = np.array([*itertools.product(EDGES, repeat=2), *(3 * points(500))], np.float32)
    batch = [
        one_call(name, pset) for name in stock.NUMPY if name not in ("numpy_nan_to_num", "numpy_float_power")
    ]
    for each, values in zip(batch, cgp.evaluate(batch, pset, X)[:, :, 0], strict=True):
        np.testing.assert_allclose(values, on_columns(each, pset, X), 2e-5, 1e-7, err_msg=str(each))


@in_python
@pytest.mark.parametrize(
    ("groups", "reference", "rows"),
    [
        (["SCALAR"], on_rows, 30),
        (["SCALAR", "UNTRACEABLE"], on_rows, 30),
        (["SCALAR", "UNTRACEABLE"], on_rows, 250),
        (["NUMPY"], on_columns, 30),
        (["NUMPY", "WHOLE_COLUMN"], on_columns, 30),
    ],
)
def test_random_trees_match_gp_compile(groups, reference, rows):
    pset = make_set(functools.reduce(operator.or_, (getattr(stock, each) for each in groups)))
    X = np.concatenate([points(rows), [[0, 0], [1, 0], [-1, 2]]])
    batch, checked = trees(pset, 600, 1, 3), 0
    for each, values in zip(batch, cgp.evaluate(batch, pset, X)[:, :, 0], strict=True):
        expected, *nudged = (reference(each, pset, (X * (1 + step)).tolist()) for step in (0, 1e-13, -1e-13))
        # The last digit of a sine may differ, and some trees turn that into anything.
        steady = np.isclose(nudged, expected, 1e-8, 1e-8, equal_nan=True).all(axis=0)
        wrong = steady & ~np.isclose(values, expected, 1e-7, 1e-7, equal_nan=True)
        assert not wrong.any(), (str(each), X[wrong][0], values[wrong][0], expected[wrong][0])
        checked += np.isfinite(expected[steady]).sum()
    assert checked > 0.6 * len(batch) * len(X)


@in_python
def test_random_trees_over_integers_keep_every_digit():
    pset = make_set(BOTH_WAYS | stock.INTEGER)
    pset.addEphemeralConstant("digit", functools.partial(random.randint, -3, 9))
    X = [*np.random.default_rng(0).integers(-5, 60_000, (20, 2)).tolist(), [0, 0], [3, 1]]
    batch = trees(pset, 500, 1, 4)
    for each, values in zip(batch, cgp.evaluate(batch, pset, X)[:, :, 0], strict=True):
        np.testing.assert_allclose(values, on_rows(each, pset, X), 1e-9, err_msg=str(each))


def in_place(a):
    a[a < 2] = 0
    return a


@in_python
@pytest.mark.parametrize(
    ("function", "X", "expected"),
    [
        (lambda a: a - np.mean(a), [[1], [2], [6]], [-2, -1, 3]),
        (np.cumsum, [[1], [2], [6]], [1, 3, 9]),
        (np.std, [[1.0], [3.0]], [1, 1]),
        (lambda a: np.convolve(a, [0.25, 0.5, 0.25], "same"), [[1], [2], [6]], [1, 2.75, 3.5]),
        (lambda a: a * stock.LEVELS, [[1.0], [2.0], [10.0]], [0.1, 0.8, 9]),
        (lambda a: a @ stock.LEVELS, [[1.0], [2.0], [10.0]], [9.9] * 3),
        (lambda a: [each * 2 for each in a], [[1.0], [2.0]], [2, 4]),
        (lambda a, b: np.linalg.norm([a, b]), [[3.0, 4.0], [0.0, 1.0]], [5, 1]),
        (in_place, [[1.0], [2.0], [6.0]], [0, 2, 6]),
        (np.invert, [[False], [True]], [1, 0]),
        (operator.invert, [[False], [True]], [1, 0]),
        (np.invert, [[0], [1]], [-1, -2]),
        (lambda a, b: np.where(abs(b) > 1e-3, a / b, 1.0), [[3.0, 0.0]], [1]),
        (stock.numpy_div, [[3.0, 0.0], [0.0, 0.0], [1.0, 2.0]], [1, 1, 0.5]),
        (lambda i, x: stock.WEIGHTS[i] * x, [[1, 1.75], [-1, 0.5], [3, 1.0]], [35, 15, NAN]),
        (lambda i, x: stock.WEIGHTS[i] * x, [[1.0, 1.75], [1.5, 1.0]], [35, NAN]),
        (lambda i: stock.TABLE[int(i)], [[2.5], [3.0], [1e12]], [6, NAN, NAN]),
        (lambda i: {0: 1.5, 1: 2.5}[i], [[1.0], [3.0]], [2.5, NAN]),
        (math.floor, [[1e20]], [1e20]),
        (math.ceil, [[1e20]], [1e20]),
        (round, [[1e20], [2.5]], [1e20, 2]),
        (lambda a: round(a, 2), [[2.675], [0.125], [1.115], [8.345]], [2.67, 0.12, 1.11, 8.35]),
        (lambda a, b: a // b, [[1.0, 0.0], [1.0, 0.001]], [NAN, 999]),
        (lambda a: max(1, math.sqrt(a)), [[-1.5]], [NAN]),
        (lambda a: a**40 % 10, [[3]], [1]),
        (lambda a, b: a**b % 10, [[7, 400]], [1]),
        (lambda a, b: abs(a**b), [[-4.0, 0.5]], [2]),
        (stock.unguarded_pow, [[-4.0, 0.5]], [NAN]),
        (operator.pow, [[-4.0, 0.5], [2.0, 10.0]], [NAN, 1024]),
        (operator.and_, [[3.0, 6.0], [1.5, 1.0]], [2, NAN]),
        (lambda a: math.floor(math.log10(a)), [[1000.0], [1e15]], [3, 15]),
        (stock.endless, [[3.0], [1.0]], [NAN, 1]),
    ],
)
def test_a_primitive_gives_its_right_value(function, X, expected):
    pset = make_set({"f": (function, len(X[0]))}, len(X[0]))
    np.testing.assert_allclose(every_way(one_call("f", pset), pset, X), expected, 1e-12)


def test_an_exception_ends_the_whole_tree_and_a_nan_does_not():
    pset = make_set({"max": (max, 2), "sqrt": (math.sqrt, 1), "nan_sqrt": (np.sqrt, 1)})
    for text, expected in [("max(1, sqrt(ARG0))", [NAN, 2]), ("max(1, nan_sqrt(ARG0))", [1, 2])]:
        np.testing.assert_array_equal(every_way(tree(text, pset), pset, [[-1.0, 0.0], [4.0, 0.0]]), expected)


def test_plain_division_follows_the_rest_of_its_set():
    shared = {"div": (operator.truediv, 2), "tanh": (np.tanh, 1)}
    for witness, expected in (((math.sin, 1), NAN), ((np.cumsum, 1), 1)):
        pset = make_set(shared | {"witness": witness})
        values = every_way(tree("tanh(div(ARG0, ARG1))", pset), pset, [[1.0, 0.0], [0.0, 1.0]])
        np.testing.assert_array_equal(values, [expected, 0])


def test_numpys_bools_keep_their_meaning_among_floats():
    pset = make_set(stock.named(less=np.less, invert=np.invert, add=np.add, cumsum=lambda a: np.cumsum(a)))
    X = [[1.0, 2.0], [2.0, 1.0], [0.0, 1.0]]
    for text in ("invert(less(ARG0, ARG1))", "add(less(ARG0, ARG1), less(ARG0, ARG1))", "add(ARG0, ARG1)"):
        np.testing.assert_array_equal(
            every_way(tree(text, pset), pset, X), on_columns(tree(text, pset), pset, X)
        )


def test_a_terminal_that_is_an_array_is_a_column():
    pset = make_set(BOTH_WAYS, 1)
    pset.addTerminal(np.array([1.0, 2.0, 6.0]), "prior")
    assert every_way(tree("operator_mul(prior, ARG0)", pset), pset, [[2.0], [2.0], [3.0]]).tolist() == [
        2,
        4,
        18,
    ]


def test_a_primitive_that_writes_into_its_argument_spoils_no_other_node():
    pset = make_set(BOTH_WAYS | {"wipe": (lambda a: in_place(a) - a.mean(), 1)}, 1)
    individual = tree("operator_add(wipe(ARG0), ARG0)", pset)
    assert every_way(individual, pset, [[1.0], [2.0], [4.0]]).tolist() == [-1, 2, 6]


def test_typed_sets_with_one_name_for_two_types():
    def if_then_else(condition, a, b):
        return a if condition else b

    pset = gp.PrimitiveSetTyped("typed", [bool, float, int], float)
    for kind in (float, int, bool):
        pset.addPrimitive(if_then_else, [bool, kind, kind], kind)
    for kind in (float, int):
        pset.addPrimitive(operator.mul, [kind, kind], kind)
        pset.addPrimitive(operator.lt, [kind, kind], bool)
    pset.addPrimitive(operator.mod, [int, int], int)
    pset.addPrimitive(lambda n, x: stock.WEIGHTS[n % 3] * x, [int, float], float, "weighted")
    pset.addTerminal(7, int)
    X = [[True, 2.5, 0], [False, -0.5, 999_983], [True, 1.0, 2]]
    for each in trees(pset, 200, 1, 5):
        np.testing.assert_allclose(
            cgp.evaluate([each], pset, X).ravel(), on_rows(each, pset, X), err_msg=str(each)
        )


GAIN, SETTINGS = 3, {"k": 2}


class Config:
    offset = 0


def amplified(a):
    return a * GAIN * SETTINGS["k"] / 2 + Config.offset


def amplified_in_python(a):
    return float(str(amplified(a)))


@in_python
@pytest.mark.parametrize("function", [amplified, amplified_in_python])
def test_a_problem_keeps_the_globals_that_it_was_made_with(monkeypatch, function):
    pset, problems = make_set({"f": (function, 1)}, 1), []
    for change in (
        lambda: None,
        lambda: monkeypatch.setitem(globals(), "GAIN", 5),
        lambda: monkeypatch.setitem(SETTINGS, "k", 4),
        lambda: monkeypatch.setattr(Config, "offset", 1),
    ):
        change()
        problems.append(cgp.Regression(pset, [1.0], [0], "mae"))
    for group in (problems, pickle.loads(pickle.dumps(problems))):
        assert [each(tree("f(ARG0)", pset))[0] for each in group] == [3, 5, 10, 11]
        assert [each(tree("f(f(ARG0))", pset))[0] for each in group] == [9, 25, 100, 111]


def test_changes_to_modules_arrays_and_objects_are_seen():
    settings, table, holder = types.ModuleType("settings"), np.ones(2), types.SimpleNamespace()
    pset = make_set({"f": (lambda a: settings.gain * table[1] * holder.more * a, 1)}, 1)
    for settings.gain, table[1], holder.more in ((2, 1, 1), (3, 1, 1), (3, 5, 1), (3, 5, 7)):
        assert (
            cgp.evaluate([tree("f(ARG0)", pset)], pset, [1.0]).item()
            == settings.gain * table[1] * holder.more
        )


@in_python
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a: a + random.random(), "different values for the same arguments"),
        (lambda a: math.sin(a) * random.gauss(0, 1), "different values for the same arguments"),
        (lambda a, b: a, "cannot take 1 argument"),
        (lambda a: undefined(a), "cannot run.*undefined"),  # noqa: F821
        (lambda a: f"{a}!", "not a number"),
    ],
)
def test_what_has_no_value_is_refused_by_name(function, message):
    pset = make_set({"odd": (function, 1)}, 1)
    with pytest.raises(cgp.InputError, match=f"'odd'.*{message}"):
        cgp.evaluate([tree("odd(ARG0)", pset)], pset, [1.0, 2.0])


def test_a_jitted_function_cannot_read_stray_memory():
    import numba

    table = np.arange(1000.0)
    pset = make_set({"f": (numba.njit(lambda i: table[int(i)]), 1)}, 1)
    with pytest.warns(UserWarning, match="'f' runs in Python"):
        np.testing.assert_array_equal(
            cgp.evaluate([tree("f(ARG0)", pset)], pset, [3, 1e12]).ravel(), [3, NAN]
        )


def test_a_primitive_in_python_warns_once():
    pset = make_set({"once": (lambda a: stock.thirds(a), 1)}, 1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        every_way(tree("once(once(ARG0))", pset), pset, [[0.3], [0.7]])
    assert len(caught) == 1


def test_on_a_grid_a_column_is_the_whole_grid():
    pset = cgp.primitive_set("tensor", only=["mult"])
    pset.addPrimitive(lambda a: np.roll(a, 1, axis=0), 1, "down")
    pset.addPrimitive(math.sqrt, 1, "root")
    plain, rolled = cgp.draw([tree(text, pset) for text in ("y", "down(y)")], pset, (4, 3))
    assert (rolled == np.roll(plain, 1, axis=0)).all()
    assert cgp.draw([tree("root(y)", pset)], pset, (4, 3))[0, :, 0, 0].tolist() == [127, 127, 201, 255]
    warped = cgp.primitive_set("tensor")
    warped.addPrimitive(np.cumsum, 1)
    warped.addPrimitive(np.flip, 1)
    with pytest.raises(cgp.InputError, match="'cumsum' needs the whole grid"):
        cgp.TensorProblem(warped, photo())


def test_painting_takes_tables_and_guards_and_names_what_it_cannot():
    pset = cgp.primitive_set("painting")
    pset.addPrimitive(lambda a: stock.LEVELS[min(int(a * 3), 2)], 1, "level")
    pset.addPrimitive(stock.guarded_log, 1)
    cgp.Painter(photo(), "thesis", 20, pset=pset)
    pset.addPrimitive(stock.thirds, 1)
    with pytest.raises(cgp.InputError, match="'thirds' cannot be compiled"):
        cgp.Painter(photo(), "thesis", 20, pset=pset)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_primitives_exception_gets_past_a_max(dtype):
    pset, X = make_set(stock.SCALAR), np.array(list(itertools.product([-2, -0.5, 0, 2, 3], repeat=2)), dtype)
    batch = [tree(f"max(1, {one_call(name, pset)})", pset) for name in stock.SCALAR]
    for each, values in zip(batch, cgp.evaluate(batch, pset, X)[:, :, 0], strict=True):
        assert (np.isnan(values) == np.isnan(on_rows(each, pset, X.tolist()))).all(), str(each)
