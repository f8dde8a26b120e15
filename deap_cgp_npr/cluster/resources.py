"""Sharing a host's cores and cards among its workers."""

import os
import subprocess

_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def core_count() -> int:
    """Return the cores that this process may use, which a batch system may have narrowed."""
    return os.process_cpu_count() or 1


def _cards() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return visible.replace(",", " ").split()
    # By UUID, since CUDA and nvidia-smi may number the cards differently.
    command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=20).stdout.split()
    except OSError, subprocess.SubprocessError:
        return []


def shares(workers: int) -> list[dict[str, str]]:
    """Return the environment variables that give each worker its threads and its card."""
    threads = max(1, core_count() // workers)
    limits = {}
    for name in _THREAD_LIMITS:
        asked = os.environ.get(name, "")
        limits[name] = asked if asked.isdecimal() and 0 < int(asked) < threads else str(threads)
    cards = _cards()
    own_card = [{"CUDA_VISIBLE_DEVICES": card} for card in cards] or [{}]
    return [limits | own_card[index % len(own_card)] for index in range(workers)]
