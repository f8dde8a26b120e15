"""Keep one worker busy and the others idle, until a signal comes: waiting.py FILE"""

import signal
import subprocess
import sys
import time
from pathlib import Path

import deap_cgp_npr as cgp


def work(file):
    child = subprocess.Popen(["sleep", "120"])
    Path(file).touch()
    child.wait()


def save_and_leave(number, frame):
    print("interrupted")
    # Long enough for a second signal to show.
    time.sleep(0.5)
    sys.exit(7)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, save_and_leave)
    cgp.scoop_map(work, [sys.argv[1]])
