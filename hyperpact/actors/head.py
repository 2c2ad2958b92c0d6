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
from ray._private import utils
from ray._private.node import Node
from ray._private.parameter import RayParams

_PR_SET_CHILD_SUBREAPER = 36
_LONGEST_TEMP_PATH = 50  # The path of a socket holds about 100 bytes.


class _QuietNode(Node):
    def start_api_server(self, **_options: object) -> None:
        """Left out: even with the dashboard off, it asks the cloud metadata addresses where it runs."""


def _usable_cores() -> int:
    """Ray minds a container's limit, but not the cores that the process is bound to."""
    cores = int(utils.get_num_cpus())
    return min(cores, len(os.sched_getaffinity(0))) if sys.platform == "linux" else cores


def _start_node(folder: str, **options: Any) -> Node:
    """Start a node on loopback. It is the head unless `options` give a `gcs_address`."""
    # With `ray[default]` installed, the node's agent would otherwise serve metrics and jobs.
    utils.get_dashboard_dependency_error = lambda: ImportError("not wanted")
    params = RayParams(
        node_ip_address="127.0.0.1",
        temp_dir=folder,
        session_name="session",
        num_gpus=0,
        resources={"TPU": 0},  # Looking for one would ask the cloud too.
        include_dashboard=False,
        include_log_monitor=False,  # type: ignore[arg-type]
        **options,
    )
    return _QuietNode(params, head="gcs_address" not in options, shutdown_at_exit=False)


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
        node = _start_node(folder, **options)
        serve(node.address)

    hold(run)


if __name__ == "__main__":
    hold_node(num_cpus=_usable_cores(), no_monitor=True)
