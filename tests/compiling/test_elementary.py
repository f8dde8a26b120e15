"""The error bounds that docs/api.md states."""

import numpy as np
import pytest
from deap import gp
from stock import make_set
from support import tree

import deap_cgp_npr as cgp

FUNCTIONS = [np.sin, np.cos, np.tan, np.tanh, np.exp, np.log, np.log10]
PSET = gp.PrimitiveSet("elementary", 1)
for each in FUNCTIONS:
    PSET.addPrimitive(each, 1)


def computed(function, x):
    return cgp.evaluate([tree(f"{function.__name__}(ARG0)", PSET)], PSET, x, "cpu")[0, :, 0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_error_is_bounded_over_the_whole_range(function, dtype):
    random = np.random.default_rng(0)
    every_size = np.frombuffer(random.bytes(400_000), dtype)
    quarter_turns = np.arange(-2000, 2000) * np.pi / 2
    x = np.concatenate(
        [
            every_size,
            random.uniform(-750, 750, 50_000),
            random.uniform(-2, 2, 20_000),
            quarter_turns,
            [np.inf, -np.inf],
        ],
        dtype=dtype,
    )
    with np.errstate(all="ignore"):
        exact = function(x.astype(np.longdouble))
        rounded, ours = exact.astype(dtype), computed(function, x)
        finite = np.isfinite(rounded)
        allowed = 4 * np.spacing(np.abs(rounded)).astype(np.longdouble)
        if function in (np.sin, np.cos, np.tan):
            huge = np.abs(x) > (2.0**18 if dtype == np.float32 else 2.0**42)
            allowed[huge] = (2 * np.finfo(dtype).eps * (1 + exact**2 if function is np.tan else exact**0))[
                huge
            ]
        assert (np.abs(ours - exact) <= allowed)[finite].all()
    np.testing.assert_array_equal(ours[~finite], rounded[~finite])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_round_values_are_exact(dtype):
    zero, one = np.zeros(1, dtype), np.ones(1, dtype)
    assert computed(np.cos, zero) == computed(np.exp, zero) == 1
    assert computed(np.sin, zero) == computed(np.log, one) == 0
    assert computed(np.sin, np.linspace(1.57, 1.572, 100_000, dtype=dtype)).max() <= 1


OTHERS = [np.expm1, np.log1p, np.exp2, np.log2, np.cbrt, np.sinh, np.cosh]
OTHERS += [np.arcsin, np.arccos, np.arctan, np.arcsinh, np.arccosh, np.arctanh]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_other_functions_lose_only_their_last_digit(dtype):
    pset, random = make_set({each.__name__: (each, 1) for each in OTHERS}, 1), np.random.default_rng(0)
    x = np.concatenate([random.uniform(-3, 3, 20_000), 10 ** random.uniform(-30, 1.8, 20_000)], dtype=dtype)
    found = cgp.evaluate([tree(f"{each.__name__}(ARG0)", pset) for each in OTHERS], pset, x, "cpu")[:, :, 0]
    for function, ours in zip(OTHERS, found, strict=True):
        with np.errstate(all="ignore"):
            exact = function(x.astype(np.longdouble))
        np.testing.assert_allclose(ours, exact, 8 * np.finfo(dtype).eps, err_msg=function.__name__)
