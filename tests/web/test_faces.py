import pytest
from support import astronaut

from deap_cgp_npr.runs.choices import Choices
from deap_cgp_npr.runs.painting_job import PaintingJob
from deap_cgp_npr.web import media
from deap_cgp_npr.web.paintings import PaintingBench


def bench_of(folder, **options):
    usual = {"preset": "oil", "size": 32, "strokes": 40, "output_size": 32}
    return PaintingBench(PaintingJob(usual | options, {"photo": astronaut()}), Choices(folder))


def all_faces(bench):
    """Return the faces at other sizes and in another medium, and those of a search that begins there."""
    choice = next(each for each, _ in bench.bundled() if each.name == "Ink")
    jobs = [bench.job_for(choice, media.exploring() | {"size": 40}, size) for size in (40, None)]
    analyses = [
        *(bench.analysis(choice, size) for size in (32, 48)),
        *(each.problem.analysis for each in jobs),
    ]
    return {each.faces for each in analyses}


@pytest.mark.parametrize("preset", ["oil", "thesis"])
def test_all_pictures_and_searches_from_a_run_share_one_detection(preset, searches, tmp_path):
    (faces,) = all_faces(bench_of(tmp_path, preset=preset))
    assert len(faces) == len(searches) == 1


def test_runs_of_one_photo_each_keep_their_own_faces(searches, tmp_path):
    given, none = bench_of(tmp_path, faces="0,0,64,64"), bench_of(tmp_path, faces="none", preset="thesis")
    assert (all_faces(given), all_faces(none), searches) == ({((0.125, 0.125, 0.25, 0),)}, {()}, [])
