"""Starting and stopping a private local Ray."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from hyperpact.errors import HyperpactError

# Never for the nodes of a real cluster.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # A strategy that loops over a set plays alike in every actor.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this keeps Ray on loopback on Linux too.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
    "RAY_enable_metrics_collection": "0",
}
_OF_ANOTHER_CLUSTER = ("RAY_ADDRESS", "RAY_REDIS_ADDRESS", "RAY_GCS_SERVER_PORT", "RAY_OVERRIDE_RESOURCES")


@contextmanager
def local_ray() -> Iterator[str]:
    """The address of a new Ray on loopback, which admits only this process."""
    with own_token(), node_process("-m", "hyperpact.actors.head") as (address, _):
        yield address


@contextmanager
def node_process(*program: str) -> Iterator[tuple[str, int]]:
    """Run a Python program that calls `head.hold`. Gives the cluster's address and the process's id."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_CLUSTER}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        head = subprocess.Popen(
            [sys.executable, "-P", *program],
            env=inherited | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,  # Ctrl-C reaches the job alone, which then stops Ray in order.
        )
        try:
            assert head.stdout is not None
            if not (address := head.stdout.readline().strip()):
                log.seek(0)
                raise HyperpactError(f"the local Ray did not start:\n{log.read()[-2000:]}")
            yield address, head.pid
        finally:
            head.terminate()
            head.communicate()


@contextmanager
def restoring_variable(name: str) -> Iterator[None]:
    """Put an environment variable back as it was when the block ends."""
    before = os.environ.get(name)
    try:
        yield
    finally:
        os.environ.pop(name, None)
        if before is not None:
            os.environ[name] = before


@contextmanager
def own_token() -> Iterator[None]:
    """Ray would otherwise save a token in the user's home."""
    with restoring_variable("RAY_AUTH_TOKEN"):
        os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
        AuthenticationTokenLoader.instance().reset_cache()
        try:
            yield
        finally:
            AuthenticationTokenLoader.instance().reset_cache()
