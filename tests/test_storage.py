import os
import signal

from support import python

from deap_cgp_npr.storage import write_whole

WRITE = "import os, pathlib, signal; from deap_cgp_npr.storage import write_whole\n"


def test_a_killed_writers_draft_goes_at_the_next_write_and_a_living_ones_stays(tmp_path):
    kill = "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL); write_whole(pathlib.Path('a'), b'1')"
    assert python("-c", WRITE + kill, cwd=tmp_path, check=False).returncode == -signal.SIGKILL
    assert len(list(tmp_path.glob(".*.part"))) == 1
    kept = {f".b.{os.getpid()}.part", ".film.part", "download.part"}
    for name in kept:
        (tmp_path / name).touch()
    write_whole(tmp_path / "c", b"2")
    assert {path.name for path in tmp_path.iterdir()} == {"c", *kept}
