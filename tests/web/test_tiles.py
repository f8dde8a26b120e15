from support import photo

from deap_cgp_npr.runs.choices import Choices
from deap_cgp_npr.runs.painting_job import PaintingJob
from deap_cgp_npr.web.paintings import PaintingBench


def test_a_shelfs_tile_is_painted_once_for_each_photo_size_and_change(tmp_path):
    benches = []

    def tile(pixels, side=30, **changes):
        job = PaintingJob({"preset": "oil", "size": 20, "strokes": 20, "output_size": 20}, {"photo": pixels})
        benches.append(bench := PaintingBench(job, Choices(tmp_path)))
        choice = bench.bundled()[0][0].with_changes({"settings": {"size": 32, "strokes": 50}} | changes)
        return bench.tile(choice, side)

    first = tile(photo())
    assert tile(photo()) is first
    for other in (tile(photo()[::-1]), tile(photo(), 31), tile(photo(), seed=5)):
        assert other != first
