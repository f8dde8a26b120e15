import json
import os
import pickle
import shutil
import signal
from pathlib import Path

import pytest
import zmq
from launching import SCRIPTS, linux_only, listeners, marked, script, started, wait_until
from support import python, refusal, spawned

pytestmark = linux_only


@pytest.mark.parametrize(
    ("text", "status", "last_error"),
    [
        ("pass", 0, []),
        ("sys.exit(3)", 3, []),
        ("1 / 0", 1, ["ZeroDivisionError: division by zero"]),
        ("os.kill(os.getpid(), signal.SIGKILL)", 137, []),
    ],
)
def test_the_scripts_status_and_streams_are_the_launchers(text, status, last_error, tmp_path):
    path = script(tmp_path, f"print(input(), *sys.argv[1:])\n{text}")
    with started("-n", 2, path, "-n", "--help") as launcher:
        output, errors = launcher.communicate("typed\n", timeout=60)
        assert (launcher.returncode, output) == (status, "typed -n --help\n")
        assert errors.splitlines()[-1:] == last_error
        assert "origin.py" not in errors
        assert marked(launcher.mark) == []


def test_a_module_can_be_launched_and_its_input_error_stays_one_line(tmp_path):
    arguments = ["-m", "deap_cgp_npr", "score", str(tmp_path / "missing.png")]
    code = f"from deap_cgp_npr.cluster.launcher import launch; raise SystemExit(launch({arguments}, 1, None))"
    result = python("-c", code, check=False)
    assert (result.returncode, result.stderr) == (1, refusal(*arguments[2:]))


def test_only_the_launchs_own_processes_count_as_launched(tmp_path):
    text = """
        import subprocess
        from deap_cgp_npr.cluster.launcher import launched
        from deap_cgp_npr.cluster.map import worker_count

        if __name__ == "__main__":
            print(launched(), worker_count(), *cgp.scoop_map(lambda _: worker_count(), [0]), flush=True)
            if launched():
                subprocess.run([sys.executable, __file__])
    """
    assert spawned("launch", "-n", 3, script(tmp_path, text)).stdout == "True 3 1\nFalse 1 1\n"


@pytest.mark.parametrize(
    ("kill", "number", "status", "output"),
    [
        (os.killpg, signal.SIGINT, 7, "interrupted\n"),
        (os.kill, signal.SIGINT, 7, "interrupted\n"),
        (os.kill, signal.SIGTERM, 143, ""),
        (os.kill, signal.SIGKILL, -9, ""),
    ],
)
def test_a_signal_ends_everything_quietly(kill, number, status, output, tmp_path):
    with started("-n", 2, SCRIPTS / "waiting.py", tmp_path / "busy") as launcher:
        wait_until((tmp_path / "busy").exists)
        # The launcher, the agent, the origin, two workers and one's child.
        assert len(marked(launcher.mark)) == 6
        kill(launcher.pid, number)
        assert launcher.communicate(timeout=30) == (output, "")
        assert launcher.returncode == status
        wait_until(lambda: not marked(launcher.mark))


class Trace:
    """Unpickling this makes a folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.makedirs, (str(self.path), 0o700, True)


@pytest.mark.skipif(not shutil.which("ss"), reason="iproute2 is not installed")
def test_listeners_are_on_loopback_and_hear_only_the_runs_key(tmp_path):
    text = """
        import json, scoop
        print(json.dumps(scoop._control.execQueue.socket._orders))
        input()
    """
    with started("-n", 2, script(tmp_path, text)) as launcher, zmq.Context() as context:
        orders = json.loads(launcher.stdout.readline())
        processes = marked(launcher.mark)
        assert sorted(f"tcp://{address}" for address in listeners(processes)) == sorted(orders["addresses"])
        assert all(address.startswith("tcp://127.0.0.1:") for address in orders["addresses"])
        keys = {name: key.encode() for name, key in orders["keys"].items()}
        for process in processes:
            for file in ("cmdline", "environ"):
                assert keys["secret"] not in Path(f"/proc/{process}/{file}").read_bytes()

        def heard(name, pair, milliseconds):
            with context.socket(zmq.DEALER) as peer:
                peer.linger = 0
                if pair:
                    peer.curve_serverkey = keys["broker"]
                    peer.curve_publickey, peer.curve_secretkey = pair
                peer.connect(orders["addresses"][0])
                # The broker unpickles the first message, and answers the second.
                peer.send_multipart([b"SU", pickle.dumps(Trace(tmp_path / name))])
                peer.send_multipart([b"I", pickle.dumps({})])
                return bool(peer.poll(milliseconds)), (tmp_path / name).exists()

        assert heard("no key", None, 700) == (False, False)
        assert heard("another key", zmq.curve_keypair(), 700) == (False, False)
        assert heard("the key", (keys["public"], keys["secret"]), 30_000) == (True, True)
        assert launcher.communicate("\n", timeout=30) == ("", "")
        assert launcher.returncode == 0
