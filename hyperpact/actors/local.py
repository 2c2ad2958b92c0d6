"""Starting and stopping a private local Ray."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hyperpact.actors.environment import Variables
from hyperpact.errors import HyperpactError
from hyperpact.interrupts import deferring_interrupts

# Never for the nodes of a real cluster.
_SETTINGS = {
    "RAY_AUTH_MODE": "token",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this keeps Ray on loopback on Linux too.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
    "RAY_enable_metrics_collection": "0",
    # Each of these would delay Ctrl-C by up to a second.
    "RAY_get_check_signal_interval_milliseconds": "50",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_task_events_report_interval_ms": "0",
}
# Ray's other variables are meant for another cluster, and could open this one or send it elsewhere.
_ABOUT_MEMORY = re.compile("memory|object_store", re.IGNORECASE)


def private_variables() -> Variables:
    """The changes to the environment for a new private Ray and its driver, with a new token."""
    unset = [name for name in os.environ if name.startswith("RAY_") and not _ABOUT_MEMORY.search(name)]
    return dict.fromkeys(unset) | _SETTINGS | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}


@contextmanager
def node_process(variables: Variables, *program: str) -> Iterator[tuple[str, int]]:
    """Run a Python program that calls `head.hold`. Gives the cluster's address and the process's id."""
    environment = {
        **os.environ,
        **variables,
        "PYTHONHASHSEED": "0",  # A strategy that loops over a set plays alike in every actor.
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
    }
    with tempfile.TemporaryFile("w+", errors="replace") as log, ExitStack() as stack:
        with deferring_interrupts():
            head = subprocess.Popen(
                [sys.executable, "-P", *program],
                env={name: value for name, value in environment.items() if value is not None},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # Ctrl-C reaches the job alone, which then stops Ray in order.
            )
            stack.callback(_end, head)
        assert head.stdout is not None
        if not (address := head.stdout.readline().strip()):
            log.seek(0)
            raise HyperpactError(f"the local Ray did not start:\n{log.read()[-2000:]}")
        yield address, head.pid


def _end(head: subprocess.Popen[str]) -> None:
    with deferring_interrupts():
        head.terminate()
        head.communicate()
