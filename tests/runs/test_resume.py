import csv
import json
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from support import ROOT, WITH_SMALL_GALLERIES, command, refusal, spawned

import deap_cgp_npr as cgp
from deap_cgp_npr.runs.run import Run, read_run_state

pytestmark = pytest.mark.usefixtures("small_galleries")
GENERATIONS = 200
PAINT = ("paint", "--size", 48, "--strokes", 200, "--output-size", 64)
EVOLVE = (
    "evolve",
    "--maximize",
    "jpeg",
    "--size",
    16,
    "--output-size",
    32,
    "--population",
    20,
    "--max-depth",
    4,
)
# The command as it is, but checkpointing so often that kills land in the middle of that too.
EAGER = (
    "from deap_cgp_npr.evolution.checkpoint import Pace; Pace.__init__.__defaults__ = (0.05,)\n"
    + WITH_SMALL_GALLERIES
)


def begin(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-c", EAGER, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_for_growth(path, process):
    size = path.stat().st_size if path.exists() else 0
    while process.poll() is None and not (path.exists() and path.stat().st_size > size + 200):
        time.sleep(0.005)


def assert_same_results(a, b):
    names = [
        path.name
        for path in a.iterdir()
        if path.suffix in (".csv", ".txt") or path.name in ("style.json", "gallery.png")
    ]
    assert len(names) >= 3
    for name in names:
        assert (a / name).read_bytes() == (b / name).read_bytes(), name


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, small_galleries):
    folder = tmp_path_factory.mktemp("undisturbed")
    command(*PAINT, "--generations", GENERATIONS, "-o", folder)
    return folder


def test_a_run_killed_at_random_moments_ends_as_one_left_alone(undisturbed, tmp_path):
    arguments, reached = (*PAINT, "--generations", GENERATIONS, "-o", tmp_path), set()
    for _ in range(4):
        with begin(*arguments) as process:
            wait_for_growth(tmp_path / "log.csv", process)
            time.sleep(random.uniform(0, 0.2))
            process.kill()
        arguments = ("resume", tmp_path)
        reached.add(read_run_state(tmp_path).generation)
    assert any(0 < generation < GENERATIONS for generation in reached)
    command("resume", tmp_path)
    assert_same_results(undisturbed, tmp_path)
    assert not list(tmp_path.rglob("*.part"))


def test_a_disk_that_fills_during_a_checkpoint_loses_nothing(undisturbed, tmp_path):
    command(*PAINT, "--generations", 5, "-o", tmp_path)
    room = (tmp_path / "checkpoint.json").stat().st_size + 20_000

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with begin("resume", tmp_path, "--generations", GENERATIONS, preexec_fn=fill_up) as process:
        assert "checkpoint.json: File too large" in process.communicate()[1].splitlines()[-1]
    assert not list(tmp_path.glob(".*.part"))
    command("resume", tmp_path)
    assert_same_results(undisturbed, tmp_path)


def test_ctrl_c_saves_the_best_and_a_second_process_is_refused(tmp_path):
    with begin(*PAINT, "--generations", 10**7, "-o", tmp_path) as process:
        wait_for_growth(tmp_path / "log.csv", process)
        try:
            assert "another process" in refusal("resume", tmp_path)
        finally:
            process.send_signal(signal.SIGINT)
        assert f"cgp-npr resume {tmp_path}" in process.communicate(timeout=100)[0]
    assert process.returncode == 130
    assert cgp.read_image(tmp_path / "painting.png").shape == (43, 64, 3)


@pytest.mark.parametrize(
    "options", [EVOLVE, (*EVOLVE, "--graphs"), (*PAINT, "--population", 10, "--islands", 3, "--migration", 5)]
)
def test_a_finished_run_is_extended_as_if_it_had_gone_on(tmp_path, options):
    command(*options, "--generations", 22, "-o", tmp_path / "whole")
    command(*options, "--generations", 10, "-o", tmp_path / "first")
    (tmp_path / "first").rename(tmp_path / "moved")
    command("resume", tmp_path / "moved", "--generations", 22)
    assert_same_results(tmp_path / "whole", tmp_path / "moved")


@pytest.mark.parametrize(
    ("options", "workers"),
    [((*PAINT, "--population", 24), 4), ((*EVOLVE, "--runs", 2, "--islands", 2, "--migration", 3), 2)],
)
def test_workers_change_nothing(tmp_path, options, workers):
    spawned(*options, "--generations", 8, "-o", tmp_path / "alone")
    spawned(*options, "--generations", 8, "-o", tmp_path / "spread", "--workers", workers)
    assert_same_results(tmp_path / "alone", tmp_path / "spread")


def test_several_runs_are_the_single_runs_of_their_seeds_and_are_summed_up(tmp_path):
    command(*EVOLVE, "--generations", 5, "-o", tmp_path / "all", "--runs", 3, "--seed", 7)
    command(*EVOLVE, "--generations", 5, "-o", tmp_path / "second", "--seed", 8)
    assert (tmp_path / "all/gallery/run-02.txt").read_text() == (tmp_path / "second/best.txt").read_text()
    summary = {
        row["run"]: float(row["jpeg"])
        for row in csv.DictReader((tmp_path / "all/summary.csv").read_text().splitlines())
    }
    values = [summary[run] for run in "123"]
    assert (summary["mean"], summary["sd"]) == pytest.approx((np.mean(values), np.std(values, ddof=1)))


def test_islands_pass_their_best_around_the_ring(tmp_path):
    command(*EVOLVE, "--generations", 6, "-o", tmp_path, "--islands", 3, "--migration", 2)
    leaders = np.loadtxt(tmp_path / "log.csv", delimiter=",", skiprows=1)[:, 3].reshape(7, 3)
    assert np.ptp(leaders[2]) > 0
    assert (leaders[3] >= np.roll(leaders[2], 1)).all()


def assert_true_fitnesses(folder):
    run_state = read_run_state(folder)
    individuals, problem = run_state.islands[0].individuals(), run_state.job.problem
    assert [each.fitness.values for each in individuals] == [
        pytest.approx(problem(each)) for each in individuals
    ]
    return individuals


@pytest.mark.parametrize("kind", ["paint", "evolve", "evolve-graphs"])
def test_version_1_run_folders_score_and_go_on_exactly_as_they_did(tmp_path, kind):
    run = shutil.copytree(ROOT / "tests/runs/version1" / kind, tmp_path / "run")
    stored = json.loads((run / "checkpoint.json").read_text())["islands"][0]["individuals"]
    assert [list(each.fitness.wvalues) for each in assert_true_fitnesses(run)] == [
        each["fitness"] for each in stored
    ]
    command("resume", run, "--generations", 12)
    assert (run / "log.csv").read_text() == (run / "resumed/log.csv").read_text()
    (picture,) = (run / "resumed").glob("*.png")
    np.testing.assert_array_equal(cgp.read_image(run / picture.name), cgp.read_image(picture))


def test_a_version_1_run_with_a_mask_is_scored_with_its_finer_marks_and_goes_on(tmp_path):
    run = shutil.copytree(ROOT / "tests/runs/version1/paint-masked", tmp_path / "run")
    stored = json.loads((run / "checkpoint.json").read_text())["islands"][0]["individuals"]
    earlier = (run / "log.csv").read_text()
    assert len(assert_true_fitnesses(run)) == len(stored)
    command("resume", run, "--generations", 12)
    log = (run / "log.csv").read_text()
    assert log.startswith(earlier)
    assert log.count("\n") == (run / "resumed/log.csv").read_text().count("\n")


def test_fitnesses_follow_an_edited_photo_and_genes_an_edited_order_of_operators(tmp_path):
    command(
        "evolve", "--target", cgp.sample_photo(), *EVOLVE[3:], "--graphs", "--generations", 3, "-o", tmp_path
    )
    before, document = assert_true_fitnesses(tmp_path), json.loads((tmp_path / "checkpoint.json").read_text())
    document["options"]["operators"].reverse()
    (tmp_path / "checkpoint.json").write_text(json.dumps(document))
    assert list(map(str, assert_true_fitnesses(tmp_path))) == list(map(str, before))
    Image.fromarray(255 - cgp.read_image(tmp_path / "inputs/target.png")).save(tmp_path / "inputs/target.png")
    assert assert_true_fitnesses(tmp_path)[0].fitness.values != before[0].fitness.values


def test_results_that_were_edited_survive(tmp_path):
    command(*PAINT, "--generations", 3, "-o", tmp_path)
    edited = {
        name: (tmp_path / name).read_bytes() + b" "
        for name in ("style.json", "painting.png", "gallery/01.json")
    }
    for name, content in edited.items():
        (tmp_path / name).write_bytes(content)
    for generations in (6, 9):
        said = command("resume", tmp_path, "--generations", generations).stdout
    assert {name: (tmp_path / name).read_bytes() for name in edited} == edited
    assert sorted(path.name for path in tmp_path.glob("*.new*")) == ["painting.new.png", "style.new.json"]
    assert "style.json is yours" in said


def test_results_in_a_version_1_folder_are_kept(tmp_path):
    run = shutil.copytree(ROOT / "tests/runs/version1/evolve", tmp_path / "run")
    (run / "best.txt").write_text("perhaps edited")
    command("resume", run)
    assert (
        (run / "earlier-results/best.txt").read_text() == "perhaps edited" != (run / "best.txt").read_text()
    )


@pytest.mark.parametrize("change", ["deleted", "CRLF", "no last newline", "spreadsheet"])
def test_a_run_goes_on_whatever_happened_to_its_log(tmp_path, change):
    command(*EVOLVE, "--generations", 5, "-o", tmp_path / "whole")
    command(*EVOLVE, "--generations", 3, "-o", tmp_path / "run")
    log, whole = tmp_path / "run/log.csv", (tmp_path / "whole/log.csv").read_text().splitlines()
    content = log.read_bytes()
    log.unlink()
    forms = {"CRLF": b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"), "no last newline": content.strip()}
    forms["spreadsheet"] = content.replace(b",", b";")
    if change in forms:
        log.write_bytes(forms[change])
    command("resume", log.parent)
    command("resume", log.parent, "--generations", 5)
    assert log.read_text().splitlines() == (
        whole[:1] + whole[5:] if change in ("deleted", "spreadsheet") else whole
    )
    assert [path.read_bytes() for path in log.parent.glob("log.edited.csv")] == [forms["spreadsheet"]] * (
        change == "spreadsheet"
    )


@pytest.mark.parametrize("kind", ["paint", "evolve"])
def test_any_wrong_value_in_a_checkpoint_runs_or_is_refused(tmp_path, kind):
    original = ROOT / "tests/runs/version1" / kind
    odd = [None, True, -1, 0, 2, 0.5, 10**40, float("nan"), "", "x", "../x", [], [[]], {}]
    outcomes = set()
    for _ in range(150):
        shutil.copytree(original, tmp_path, dirs_exist_ok=True)
        holder = document = json.loads((original / "checkpoint.json").read_text())
        while True:
            key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key]) or random.random() < 0.15:
                break
            holder = holder[key]
        holder[key] = random.choice(odd)
        (tmp_path / "checkpoint.json").write_text(json.dumps(document))
        try:
            with Run.reopen(tmp_path) as run:
                run.run_state.change(generations=run.run_state.generation + 1)
                run.step()
            outcomes.add("ran")
        except cgp.InputError:
            outcomes.add("refused")
    assert outcomes == {"ran", "refused"}


def test_a_folder_with_no_run(tmp_path):
    assert "holds no run" in refusal("resume", tmp_path)
    assert not list(tmp_path.iterdir())
