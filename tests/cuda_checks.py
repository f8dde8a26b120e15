"""CUDA against the CPU, bit for bit. `tests/backends/test_cuda.py` runs these on a card and simulated."""

import itertools
import random
import threading
import traceback

import numba
import numpy as np
import stock
from deap import gp
from support import EDGE_VALUES, arithmetic, genomes, photo, points, tree, trees

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.brushwork import Brushwork
from deap_cgp_npr.imaging.counts import pack


def assert_same_bits(pset, batch, X):
    on_cpu, on_card = (cgp.evaluate(batch, pset, X, backend) for backend in ("cpu", "cuda"))
    assert on_cpu.tobytes() == on_card.tobytes()


def outputs(scale):
    pset = arithmetic()
    X = np.concatenate([list(itertools.product(EDGE_VALUES, repeat=2)), points(50 * scale)])
    calls = [tree(f"{each.name}({', '.join('xy'[: each.arity])})", pset) for each in pset.primitives[object]]
    for dtype in (np.float32, np.float64):
        assert_same_bits(pset, calls + trees(pset, 3 * scale), X.astype(dtype))


def errors(scale):
    pset, X = arithmetic(), points(4100 * scale, dtype=np.float32)
    batch = genomes(cgp.Grid(pset, outputs=2, columns=30), 4 * scale)
    on_cpu, on_card = (cgp.Regression(pset, X, X**2, "rmse", backend) for backend in ("cpu", "cuda"))
    assert on_cpu.map(on_cpu, batch) == on_card.map(on_card, batch)


def more_registers_than_shared_memory_holds(scale):
    pset = arithmetic()
    texts = [
        "".join(f"add(mul(x, {n}.5), " for n in range(count)) + "y" + ")" * count for count in (70, 1, 7)
    ]
    assert_same_bits(pset, [tree(text, pset) for text in texts], points(600 * scale**3))


def users_set():
    names = "leaky guarded_log guarded_pow operator_lt operator_mod operator_floordiv max entry checker"
    return stock.make_set(
        {name: (stock.BOTH_WAYS | stock.SCALAR)[name] for name in [*names.split(), "math_atan2"]}
    )


def users_primitives(scale):
    pset = users_set()
    X = np.concatenate([[[np.nan, 0], [2.5, 0.001], [1.0, 0.001], [1e20, 3]], points(60 * scale)])
    calls = [
        tree(f"{each.name}({', '.join(pset.arguments[: each.arity])})", pset)
        for each in pset.primitives[object]
    ]
    assert_same_bits(pset, calls + trees(pset, 4 * scale, 1, 3), X)


def painting(scale):
    for preset, strokes, options in (
        ("thesis", 12, {}),
        ("oil", 20, {"like": photo()[::-1, :, ::-1]}),
        ("oil", 15, {"palette": "navy,tan,ivory"}),
        ("ink", 15, {}),
        ("watercolor", 10, {}),
        ("pointillist", 15, {}),
    ):
        options |= {"size": 20 * min(scale, 10), "strokes": strokes * scale, "objectives": {"top": np.max}}
        on_cpu, on_card = (cgp.Painter(photo(), preset, backend=each, **options) for each in ("cpu", "cuda"))
        batch = genomes(on_cpu.grid, 2 * scale)
        expected, found = (each.map(each, batch) for each in (on_cpu, on_card))
        assert found == expected
        assert [getattr(each, "measures", 0) for each in found] == [
            getattr(each, "measures", 0) for each in expected
        ]
        for size in (None, 31 * scale):
            assert on_cpu.render(batch[0], size) == on_card.render(batch[0], size)


def planning(scale):
    import cuda_planning

    cuda_planning.compare()


def brushwork(scale):
    """The paintings above are too small to have any."""
    from deap_cgp_npr.compiling.cuda import cuda
    from deap_cgp_npr.painting.search.counting_cuda import CardCounter

    aim = photo(86 * min(scale, 10), 22 * min(scale, 20))
    measure, picture = Brushwork(aim), pack(aim[::-1, ::-1].copy())
    counter = CardCounter(pack(aim), aim.shape[1], len(aim), measure.reference)
    assert counter.texture(cuda.to_device(np.array([picture])))[0].tolist() == measure.sums(picture).tolist()
    assert measure.of(aim).any()


def tensors(scale):
    pset, shape = cgp.primitive_set("tensor"), (9 * scale, 14 * scale)
    batch = [gp.PrimitiveTree(nodes) for nodes in cgp.Growth(pset, max_depth=4).population(8 * scale)]
    pictures = cgp.draw(batch, pset, shape, backend="cpu")
    assert (cgp.draw(batch, pset, shape, backend="cuda") == pictures).all()
    on_cpu, on_card = (
        cgp.TensorProblem(pset, photo(), shape=shape, backend=each) for each in ("cpu", "cuda")
    )
    assert on_cpu.map(on_cpu, batch) == on_card.map(on_card, batch)

    def brightness(on_the_card):
        return on_the_card.copy_to_host().sum(axis=(1, 2, 3))

    problem = cgp.TensorProblem(pset, metric=brightness, shape=shape, backend="cuda", on_card=True)
    assert problem.map(problem, batch) == [(picture.sum(),) for picture in pictures]


def more_strokes_than_are_marked_at_once(scale):
    from deap_cgp_npr.painting.raster import cuda

    # The simulator is slow, and reads this as it runs; a card has it compiled in.
    if scale == 1:
        cuda._MARKED = 64
    on_cpu, on_card = (
        cgp.Painter(photo(), size=15, strokes=cuda._MARKED + 50, backend=each) for each in ("cpu", "cuda")
    )
    genome = on_cpu.initGenome(cgp.Genome)
    assert on_cpu.render(genome) == on_card.render(genome)


CHECKS = [
    outputs,
    errors,
    more_registers_than_shared_memory_holds,
    users_primitives,
    painting,
    planning,
    brushwork,
    tensors,
    more_strokes_than_are_marked_at_once,
]


def run_block(manager, block, *arguments):
    """In place of the simulator's own, which waits for its threads in a busy loop."""
    from numba.cuda.simulator.kernel import BlockThread

    barrier = threading.Barrier(int(np.prod(manager._block_dim)), timeout=300)

    def work():
        try:
            manager._f(*arguments)
        except threading.BrokenBarrierError:
            raise
        except Exception:
            traceback.print_exc()
            barrier.abort()
            raise

    threads = [BlockThread(work, manager, block, each, False) for each in np.ndindex(*manager._block_dim)]
    for thread in threads:
        thread.syncthreads = barrier.wait
        thread.start()
    for thread in threads:
        thread.join()
    assert not any(thread.exception for thread in threads)


if __name__ == "__main__":
    if numba.config.ENABLE_CUDASIM:
        from numba.cuda.simulator.kernel import BlockManager

        BlockManager.run = run_block
    for check in CHECKS:
        random.seed(1)
        check(scale=1)
        print(check.__name__)
