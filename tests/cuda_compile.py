"""Compile every CUDA kernel for an H100, with no card, and print each one's PTX as JSON."""

import json
import types

import numpy as np
from cuda_checks import users_set
from numba import cuda, typeof
from numba.cuda import dispatcher
from support import arithmetic

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.cuda import chunk_kernel
from deap_cgp_npr.backends.instructions import instructions_of
from deap_cgp_npr.compiling.cuda import CUDA
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.painting.cuda import count_kernel, paint_kernel
from deap_cgp_npr.problems.regression import squared_error, wrong_bit

H100 = (9, 0)
dispatcher.get_current_device = lambda: types.SimpleNamespace(compute_capability=H100)
f4, f8, i4, i8 = map(np.dtype, ("f4", "f8", "i4", "i8"))


def array(dtype, ndim):
    return np.zeros((2,) * ndim, dtype)


def ptx(kernel, *arguments):
    return cuda.compile_ptx(kernel.py_func, tuple(map(typeof, arguments)), cc=H100)[0]


def instructions(pset):
    found = instructions_of(Language.of(pset), CUDA)
    assert None not in found
    return found


def chunks(pset, loss, dtype, spilled=False):
    table, results = array(dtype, 2), array(f8 if loss else dtype, 3)
    kernel = chunk_kernel(instructions(pset), loss, dtype, spilled)
    return ptx(kernel, table, 0, array(i4, 2), array(i4, 1), table, table, 0, 0, results)


def paint(smooth, spilled):
    table, code = array(f4, 2), array(i4, 2)
    kernel = paint_kernel(instructions(cgp.primitive_set("painting")), smooth, spilled)
    return ptx(kernel, table, 0, code, code, table, table, array(i4, 1), True, table, 0, 0, array(i4, 3))


compiled = {
    "outputs float32": chunks(arithmetic(), None, f4),
    "errors float32": chunks(arithmetic(), squared_error, f4),
    "errors float64 spilled": chunks(arithmetic(), squared_error, f8, spilled=True),
    "bits": chunks(cgp.primitive_set("boolean", 2), wrong_bit, f8),
    "users": chunks(users_set(), None, f4),
    "paint": paint(smooth=False, spilled=False),
    "paint smooth spilled": paint(smooth=True, spilled=True),
    "count": ptx(count_kernel, array(i4, 3), array(i4, 2), 0, 0, array(i4, 2), array(i8, 2)),
}
print(json.dumps(compiled))
