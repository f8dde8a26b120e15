import json
import os

import pytest
from launching import SCRIPTS, script
from support import ROOT, python, spawned

import deap_cgp_npr as cgp
from deap_cgp_npr.cluster.launcher import launched
from deap_cgp_npr.cluster.map import worker_count
from deap_cgp_npr.cluster.resources import core_count


def test_outside_scoop_it_is_a_plain_map():
    assert cgp.scoop_map(lambda item: (item, os.getpid()), iter("ab")) == [
        (each, os.getpid()) for each in "ab"
    ]
    assert worker_count() == 1
    assert not launched()


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_any_number_of_workers_gives_the_same_fitnesses(workers, digest):
    result = spawned("launch", "-n", workers, SCRIPTS / "search.py", "spread")
    assert result.stdout.split()[0] == digest
    assert result.stderr == ""


def test_an_archive_of_paintings_is_the_same_on_workers(tmp_path):
    text = """
        import random
        from deap import base, creator

        creator.create("Fitness", base.Fitness, weights=(-1, -1))
        creator.create("Individual", cgp.Genome, fitness=creator.Fitness)

        if __name__ == "__main__":
            random.seed(0)
            painter, toolbox = cgp.Painter(cgp.sample_photo(), "ink", 100, 200), base.Toolbox()
            toolbox.evaluate, toolbox.mutate = painter, painter.mutate
            toolbox.register("map", painter.map, via=cgp.scoop_map)
            starts = [painter.initGenome(creator.Individual, 0.2) for _ in range(12)]
            kinds, _ = cgp.eaQualityDiversity(starts, toolbox, cgp.DiversityArchive(5), 8, 4, verbose=False)
            print(*(each.measures for each in kinds), sep="\\n")
    """
    alone = python(script(tmp_path, text)).stdout
    assert len(set(alone.splitlines())) == 5
    assert spawned("launch", "-n", 2, script(tmp_path, text)).stdout == alone


@pytest.mark.parametrize(("how", "workers"), [("busy", 2), ("idle", 2), ("busy", 1)])
def test_a_killed_worker_changes_nothing(how, workers, digest, tmp_path):
    result = spawned("launch", "-n", workers, SCRIPTS / "search.py", how, tmp_path / "killed")
    found, slowest = result.stdout.split()
    assert found == digest
    assert float(slowest) < 10
    assert result.stderr.startswith("cgp-npr: lost worker localhost/")
    assert result.stderr.endswith(f"; {workers - 1} left\n")


def test_an_item_that_kills_its_workers_does_not_take_them_all(tmp_path):
    text = """
        if __name__ == "__main__":
            try:
                cgp.scoop_map(os._exit, [1])
            except RuntimeError as error:
                print(error, cgp.scoop_map(lambda _: os.getpid(), [0]) != [os.getpid()])
    """
    result = spawned("launch", "-n", 4, script(tmp_path, text))
    assert result.stdout == "3 workers died while working on item 0 True\n"


@pytest.mark.parametrize("workers", [1, 2])
def test_an_item_that_kills_the_last_worker_spares_the_origin(tmp_path, workers):
    text = """
        if __name__ == "__main__":
            try:
                cgp.scoop_map(os._exit, [1])
            except RuntimeError as error:
                print(type(error).__name__, cgp.scoop_map(abs, [-1]))
    """
    assert spawned("launch", "-n", workers, script(tmp_path, text)).stdout == "WorkerError [1]\n"


def test_errors_reach_the_origin_and_the_pool_goes_on(tmp_path):
    text = """
        import json, threading, traceback

        class Awkward(Exception):
            def __init__(self, one, two):
                super().__init__(f"{one} and {two}")

        def task(how):
            if how == "input":
                raise cgp.InputError("no such brush")
            if how == "unpicklable":
                raise ValueError("holds", threading.Lock())
            if how == "unloadable":
                raise Awkward(1, 2)
            if how == "exit":
                sys.exit(4)
            if how == "result":
                return threading.Lock()
            time.sleep(0.2)
            return "stale"

        if __name__ == "__main__":
            for how in ("input", "unpicklable", "unloadable", "exit", "result"):
                try:
                    cgp.scoop_map(task, [how, "slow"])
                except BaseException as error:
                    print(json.dumps([type(error).__name__, str(error), traceback.format_exc()]))
            print(cgp.scoop_map(str, range(4)))
    """
    result = spawned("launch", "-n", 2, script(tmp_path, text))
    *lines, last = result.stdout.splitlines()
    kinds, messages, traces = zip(*map(json.loads, lines), strict=True)
    assert kinds == ("InputError", "WorkerError", "WorkerError", "SystemExit", "TypeError")
    assert messages[0] == "no such brush"
    assert messages[1].startswith("ValueError: ('holds'")
    assert messages[2].endswith("Awkward: 1 and 2")
    assert all(", in task\n" in trace for trace in traces[:4])
    assert 'raise cgp.InputError("no such brush")' in traces[0]
    assert last == "['0', '1', '2', '3']"
    assert result.stderr == ""


def test_long_tasks_run_once_each_on_all_workers_with_their_shares(tmp_path):
    text = """
        import functools, json
        from deap import creator

        creator.create("Result", list)

        def task(ballast, seconds):
            from deap_cgp_npr.backends.threads import thread_count
            with open(sys.argv[1], "a") as file:
                print(seconds, file=file)
            time.sleep(seconds)
            return creator.Result([seconds, os.getpid(), thread_count(), os.environ["CUDA_VISIBLE_DEVICES"]])

        if __name__ == "__main__":
            print(json.dumps(cgp.scoop_map(functools.partial(task, bytes(8_000_000)), [5, 0.1, 0.2])))
    """
    log = tmp_path / "log"
    result = spawned("launch", "-n", 2, script(tmp_path, text), log, CUDA_VISIBLE_DEVICES="4,6")
    seconds, processes, threads, cards = zip(*json.loads(result.stdout), strict=True)
    assert seconds == (5, 0.1, 0.2)
    assert sorted(log.read_text().split()) == ["0.1", "0.2", "5"]
    assert len(set(processes)) == 2
    assert max(threads) <= max(1, core_count() // 2)
    assert set(cards) == {"4", "6"}


def test_the_data_is_pickled_once_and_sent_to_each_worker_once(tmp_path):
    text = """
        import support, zmq

        class Counted(cgp.Regression):
            def _rebuilder(self):
                print("pickled")
                return super()._rebuilder()

        def noting(socket, frames, send=zmq.Socket.send_multipart):
            print("data" if sum(map(len, frames)) > 1_000_000 else "chunk")
            send(socket, frames)

        if __name__ == "__main__":
            zmq.Socket.send_multipart = noting
            problem = Counted(support.arithmetic(), support.points(50_000), support.points(50_000)[:, 0])
            for _ in range(3):
                population = support.genomes(cgp.Grid(support.arithmetic(), 1, 30), 40)
                problem.map(problem, population, via=cgp.scoop_map)
    """
    result = spawned("launch", "-n", 2, script(tmp_path, text))
    assert result.stdout.split() == ["pickled"] + ["data"] * 2 + ["chunk"] * 4


def test_a_worker_is_sent_a_function_again_after_forgetting_it(tmp_path):
    text = """
        if __name__ == "__main__":
            print(*(cgp.scoop_map(lambda x, n=n: x * n, [1])[0] for n in [*range(12), 0, 11]))
    """
    assert spawned("launch", "-n", 1, script(tmp_path, text)).stdout == "0 1 2 3 4 5 6 7 8 9 10 11 0 11\n"


def test_scoops_own_map_outlives_a_worker_under_the_launcher(tmp_path):
    text = """
        import contextlib
        from scoop import IS_ORIGIN, futures

        def task(item):
            if not IS_ORIGIN:
                with contextlib.suppress(FileExistsError), open(sys.argv[1], "x"):
                    os._exit(1)
            time.sleep(0.1)
            return -item

        if __name__ == "__main__":
            print(*futures.map(task, range(1, 9)))
    """
    result = spawned("launch", "-n", 2, script(tmp_path, text), tmp_path / "killed", timeout=60)
    assert result.stdout == "-1 -2 -3 -4 -5 -6 -7 -8\n"
    assert "lost worker" in result.stderr


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    result = spawned("launch", "-n", 1, script(tmp_path, "cgp.scoop_map(abs, [1])"), check=False)
    assert result.returncode == 1
    assert 'put its work under `if __name__ == "__main__":`' in result.stderr.splitlines()[-1]


def test_the_example_paints_the_same_with_workers_as_without(tmp_path):
    example, picture = tmp_path / "example.py", tmp_path / "painting.png"
    text = (ROOT / "examples/cluster.py").read_text()
    assert "0.3), 100)" in text
    example.write_text(text.replace("0.3), 100)", "0.3), 12)"))
    alone = python(example, cwd=tmp_path).stdout, picture.read_bytes()
    picture.unlink()
    assert (spawned("launch", "-n", 2, example, cwd=tmp_path).stdout, picture.read_bytes()) == alone
