"""Compile every CUDA kernel for an H100, with no card, and print each one's PTX as JSON."""

import json
import types

import numpy as np
from cuda_checks import users_set
from numba import typeof
from numba.cuda import codegen, dispatcher
from support import arithmetic

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.chunks import Data
from deap_cgp_npr.backends.cuda import chunk_kernel, unpack_kernel
from deap_cgp_npr.backends.instructions import instructions_of
from deap_cgp_npr.compiling.shelf import cache_folder
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.painting.marks.medium import Medium
from deap_cgp_npr.painting.raster.cuda import _Batch, _View, paint_kernel
from deap_cgp_npr.painting.search.counting_cuda import count_kernel, texture_kernel
from deap_cgp_npr.painting.settings.declarations import Settings
from deap_cgp_npr.painting.settings.preset import read_preset
from deap_cgp_npr.problems.errors import squared_error, wrong_bit
from deap_cgp_npr.programs.schedule import Code

H100 = (9, 0)
codegen.devices.get_context = lambda: types.SimpleNamespace(device=dispatcher.get_current_device())
dispatcher.get_current_device = lambda: types.SimpleNamespace(compute_capability=H100)
f4, f8, i4, i8 = map(np.dtype, ("f4", "f8", "i4", "i8"))


def array(dtype, ndim):
    return np.zeros((2,) * ndim, dtype)


def ptx(kernel, *arguments):
    assert kernel._cache.cache_path.startswith(str(cache_folder()))
    # As a launch would build it: linked with libdevice and optimised again.
    library = dispatcher._Kernel(
        kernel.py_func, tuple(map(typeof, arguments)), **kernel.targetoptions
    ).library
    assert library._lto
    return library.get_lto_ptx(cc=H100)


def instructions(pset):
    found = instructions_of(Language.of(pset))
    assert found.count(None) == 2 * (pset.name == "tensor")
    return found


def chunks(pset, loss, dtype, spilled=False, results=None):
    table, results = array(dtype, 2), array(results or (f8 if loss else dtype), 3)
    kernel = chunk_kernel(instructions(pset), loss, dtype, spilled)
    code = Code(array(i4, 2), array(i4, 1), table, 0)
    return ptx(kernel, table, (0, 0, 0), code, Data(table, table, 0), 1.0, results)


def paint(preset, smooth, spilled, from_paints=False):
    table, code = array(f4, 2), array(i4, 2)
    medium = Medium.of(Settings(**read_preset(preset)["settings"]), from_paints)
    kernel = paint_kernel(instructions(cgp.primitive_set("painting")), medium, smooth, spilled)
    batch, view = _Batch(code, code, table.T, table.T), _View(array(i4, 1), array(f4, 1), table, 0, 0)
    return ptx(kernel, table, (0, 0, 0), batch, view, array(i4, 3))


compiled = {
    "outputs float32": chunks(arithmetic(), None, f4),
    "errors float32": chunks(arithmetic(), squared_error, f4),
    "errors float64 spilled": chunks(arithmetic(), squared_error, f8, spilled=True),
    "bits": chunks(cgp.primitive_set("boolean", 2), wrong_bit, f8),
    "users": chunks(users_set(), None, f4),
    "paint": paint("oil", smooth=False, spilled=False),
    "paint smooth spilled": paint("thesis", smooth=True, spilled=True),
    "palette": paint("oil", smooth=False, spilled=False, from_paints=True),
    "glaze": paint("charcoal", smooth=True, spilled=False),
    "wet": paint("oil", smooth=True, spilled=False),
    "wash": paint("watercolor", smooth=True, spilled=False),
    "pixels": chunks(cgp.primitive_set("tensor"), None, f4, results=i4),
    "unpack": ptx(unpack_kernel, array(i4, 3), array(np.uint8, 3)),
    "count": ptx(count_kernel, array(i4, 3), array(i4, 2), 0, 0, 0, array(i4, 2), array(i8, 2)),
    "texture": ptx(
        texture_kernel,
        0,
        (0, 0, 0),
        array(i4, 3),
        array(f4, 2),
        (array(f4, 1), array(f4, 1), array(i4, 2)),
        array(i8, 2),
    ),
}
print(json.dumps(compiled))
