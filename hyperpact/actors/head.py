"""The process that holds a private local Ray.

It prints the address, and ends all of Ray's processes when it is terminated or its standard input closes. The
input closes even if the job that started it is killed outright.
"""

import ctypes
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from hyperpact.actors.internals import core_count, start_node

_PR_SET_CHILD_SUBREAPER = 36
_LONGEST_TEMP_PATH = 50  # The path of a socket holds about 100 bytes.


def _usable_cores() -> int:
    """Ray minds a container's limit, but not the cores that the process is bound to."""
    cores = core_count()
    return min(cores, len(os.sched_getaffinity(0))) if sys.platform == "linux" else cores


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(descendants, timeout=1)


def hold(run: Callable[[str], None]) -> None:
    """Call `run` with a temporary folder. On its return, or on SIGTERM, end all that it started, and exit."""
    if sys.platform == "linux":  # Orphans stay our descendants.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    parent = "/tmp" if len(tempfile.gettempdir()) > _LONGEST_TEMP_PATH else None
    with tempfile.TemporaryDirectory(prefix="hyperpact-", dir=parent, ignore_cleanup_errors=True) as folder:
        # In a thread, since a starting Ray hears no signal for a second at a time.
        thread = threading.Thread(target=run, args=[folder], daemon=True)
        thread.start()
        while thread.is_alive() and not stop.is_set():
            thread.join(0.05)
        _end_descendants()
    os.killpg(os.getpid(), signal.SIGKILL)  # This process, with any that the thread has started meanwhile.


def serve(address: str) -> None:
    """Tell the job where Ray is, and wait until the job has ended."""
    print(address, flush=True)
    sys.stdin.read()


def hold_node(**options: Any) -> None:
    def run(folder: str) -> None:
        node = start_node(folder, **options)
        serve(node.address)

    hold(run)


if __name__ == "__main__":
    hold_node(num_cpus=_usable_cores(), no_monitor=True)
