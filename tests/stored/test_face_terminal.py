"""What was stored before programs had the terminal `face` means what it meant."""

import json
import shutil
from pathlib import Path

import pytest
from deap import base, tools
from support import command, genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.planning.vocabulary import MANNER_OUTPUTS, painting_set
from deap_cgp_npr.runs.run import read_run_state

STORED = Path(__file__).with_name("0.2.0")
RUN = json.loads((STORED / "paint/checkpoint.json").read_text())


def earlier_grid():
    pset = painting_set(None, tuple(RUN["grid"]["terminals"]), RUN["grid"]["functions"])
    return cgp.Grid(pset, MANNER_OUTPUTS, RUN["grid"]["shape"]["columns"], scaled=True)


@pytest.mark.usefixtures("small_galleries")
def test_a_runs_genomes_keep_their_formulas_and_its_faces_are_sought_once(tmp_path, searches):
    run, grid = shutil.copytree(STORED / "paint", tmp_path / "paint"), earlier_grid()
    formulas = [str(cgp.Genome(each["parts"], grid)) for each in RUN["islands"][0]["individuals"]]
    command("resume", run)
    individuals = read_run_state(run).islands[0].individuals()
    assert "face" in set(individuals[0].grid.pset.arguments) - set(grid.pset.arguments)
    assert sorted(map(str, individuals)) == sorted(formulas)
    command("resume", run, "--generations", 5)
    log = (run / "log.csv").read_text()
    assert log.startswith((STORED / "paint/log.csv").read_text())
    assert log.splitlines()[-1].startswith("5,")
    assert len(searches) == 1


def test_a_scripts_checkpoint_keeps_its_formulas(tmp_path):
    painter, toolbox = cgp.Painter(photo(), size=32, strokes=40, nodes=8), base.Toolbox()
    toolbox.register("evaluate", painter)
    earlier, checkpoint = genomes(earlier_grid(), 10, painter.weights), cgp.Checkpoint(tmp_path / "a.json")
    for each in earlier:
        each.fitness.values = painter(each)
    checkpoint.save(earlier, None, logbook := tools.Logbook())
    checkpoint.restore(later := genomes(painter.grid, 1, painter.weights), None, logbook, toolbox)
    assert [(str(each), each.fitness) for each in later] == [(str(each), each.fitness) for each in earlier]


def loaded(folder, formulas, pset=None):
    document = json.loads((STORED / "styles/washes.json").read_text())
    (folder / "style.json").write_text(json.dumps(document | {"formulas": formulas}))
    return cgp.Style.load(folder / "style.json", pset)


@pytest.mark.parametrize(
    "formulas",
    [
        ["face = neg(calm)", "swirl = add(face, ridge)"],
        [" FACE=neg(calm)", "swirl = add(Face, ridge)"],
        ["Face = neg(calm)", "face = ridge", "swirl = add(Face, face)"],
        ["face = neg(calm)", "own_face = ridge", "swirl = add(face, own_face)"],
        ["surface = neg(calm)", "face = ridge", "swirl = add(surface, face)"],
    ],
)
def test_a_styles_own_step_named_face_keeps_its_meaning(formulas, tmp_path):
    assert loaded(tmp_path, formulas).program == loaded(tmp_path, ["swirl = add(neg(calm), ridge)"]).program


def test_an_earlier_style_can_be_edited_to_read_faces(tmp_path):
    assert loaded(tmp_path, ["swirl = Face"]).formulas == ["swirl = face"]


def test_a_users_primitive_named_face_is_refused_with_advice(tmp_path):
    pset = cgp.primitive_set("painting")
    pset.addPrimitive(lambda value: value * value, 1, "face")
    with pytest.raises(cgp.InputError, match="'face'; rename that primitive"):
        loaded(tmp_path, ["swirl = face(calm)"], pset)
