"""The functions that plan a stroke, in a card's kernel with a thread for each site."""

import numba
import numpy as np
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.backends.card import launch
from deap_cgp_npr.compiling.cuda import CUDA, SIMULATED, cuda
from deap_cgp_npr.compiling.target import CPU
from deap_cgp_npr.painting.layout.sites import LINE
from deap_cgp_npr.painting.marks.shape import Mark
from deap_cgp_npr.painting.planning.course import Course, stroke_planner
from deap_cgp_npr.painting.planning.split import STROKE_OUTPUTS
from deap_cgp_npr.painting.planning.trails import MOST_STEPS, lay_trail

SITES, on_cpu, on_card = CUDA.threads, stroke_planner(CPU), stroke_planner(CUDA)


@numba.njit
def in_vectors(tables, first, layer, outputs, course, trails, marks):
    for slot in range(0, SITES, 16):
        on_cpu(tables, first + slot, layer, outputs, slot, course)
    for slot in range(SITES):
        lay_trail(tables.guide, course, slot, layer == LINE, trails[slot], marks, 2 * MOST_STEPS * slot)


@cuda.jit
def in_threads(tables, first, layer, outputs, course, trails, marks):
    slot = cuda.threadIdx.x
    on_card(tables, first + slot, layer, outputs, slot, course)
    # The simulator's threads are Python, which cannot call a part of a kernel.
    if not SIMULATED:
        lay_trail(tables.guide, course, slot, layer == LINE, trails[slot], marks, 2 * MOST_STEPS * slot)


def compare():
    tables = (
        cgp.Style.load("oil").changed(size=48, strokes=150, palette="navy,tan,ivory").easel(photo()).tables
    )
    outputs = np.random.default_rng(0).uniform(-1, 1, len(STROKE_OUTPUTS) * CUDA.tile).astype(np.float32)
    held = tables._make(map(cuda.to_device, tables))
    for first, _, layer in tables.groups.tolist():
        first = min(first, tables.sites.shape[1] - SITES)
        course, trails = (
            np.zeros((Course.ROWS, SITES), np.float32),
            np.zeros((SITES, 2, 2 * MOST_STEPS + 1), complex),
        )
        marks = np.zeros((Mark.ROWS, 2 * MOST_STEPS * SITES), np.float32)
        found = list(map(cuda.to_device, (course, trails, marks)))
        launch(in_threads, 1, 0, held, first, layer, cuda.to_device(outputs), *found)
        in_vectors(tables, first, layer, outputs, course, trails, marks)
        assert found[0].copy_to_host().tobytes() == course.tobytes()
        # A card fuses the products and sums of a trail's complex numbers.
        assert SIMULATED or np.allclose(found[2].copy_to_host(), marks, atol=1e-4)
