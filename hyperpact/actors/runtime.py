"""Connecting to Ray for the length of a job."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

import ray

from hyperpact.actors import internals
from hyperpact.actors.environment import setting
from hyperpact.actors.local import node_process, private_variables
from hyperpact.errors import HyperpactError, InputError
from hyperpact.interrupts import deferring_interrupts
from hyperpact.protocol.negotiation.seeding import globals_kept

_SECONDS_TO_ANSWER = 10

_lock = threading.Lock()
_connection = ExitStack()
_jobs: set[object] = set()


@contextmanager
def connect(where: str = "local") -> Iterator[None]:
    """Be connected to a private `local` Ray, the cluster that this machine is in (`auto`), or an address.

    Jobs inside the block share the connection. A Ray that the script has joined itself is used and kept.
    """
    if where not in ("local", "auto"):
        _host_and_port(where)
    if internals.is_client():
        raise InputError(
            "this script is connected by ray://, through which Hyperpact cannot run jobs; run it on a node "
            "of the cluster, or send it there with `ray job submit`"
        )
    job = object()
    try:
        with _lock:
            _jobs.add(job)
            if not ray.is_initialized():
                _connection.enter_context(_private_ray() if where == "local" else _joined(_reachable(where)))
            elif where not in ("local", "auto"):
                _check_is_connected_to(where)
        yield
    finally:
        with _lock, deferring_interrupts():
            _jobs.discard(job)
            if not _jobs:
                _connection.close()


@contextmanager
def _private_ray() -> Iterator[None]:
    """A new Ray on loopback, which admits only this process."""
    internals.check_stays_on_loopback()
    variables = private_variables()
    with ExitStack() as stack:
        stack.callback(internals.reread_variables)
        address, _ = stack.enter_context(node_process(variables, "-m", "hyperpact.actors.head"))
        with deferring_interrupts(), setting(variables):  # Ray cannot shut down a half-made connection.
            internals.reread_variables()
            stack.enter_context(_joined(address))
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(internals.driver_settings(on_loopback=_is_loopback(_host_and_port(address)[0])))
        on_sigterm = signal.getsignal(signal.SIGTERM) or signal.SIG_DFL
        stack.callback(_set_on_sigterm, on_sigterm)
        stack.callback(logging.getLogger("ray").setLevel, logging.getLogger("ray").level)
        stack.callback(ray.shutdown)
        try:
            with setting({"PYTHONBREAKPOINT": None}), globals_kept():  # Ray sets it, and draws from `random`.
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError) as error:
            raise HyperpactError(f"cannot join the Ray cluster at {address}: {error}") from None
        _set_on_sigterm(on_sigterm)  # Ray's own handler reports a crash.
        yield


def _set_on_sigterm(handler: Any) -> None:
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


def _host_and_port(address: object) -> tuple[str, int]:
    if isinstance(address, str) and "://" in address:
        raise InputError(
            f"ray must be local, auto or the head's HOST:PORT, not {address!r}; "
            "from outside a cluster, send the command with `ray job submit`"
        )
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"ray must be local, auto or the head's HOST:PORT, not {address!r}")


def _reachable(where: str) -> str:
    """The address, checked here because Ray would keep trying it for minutes."""
    try:
        address = internals.auto_address() if where == "auto" else where
    except ConnectionError:
        raise HyperpactError("this machine is in no Ray cluster; start one, or use --ray local") from None
    try:
        with socket.create_connection(_host_and_port(address), _SECONDS_TO_ANSWER) as peer:
            if "RAY_USE_TLS" not in os.environ and not _speaks_grpc(peer):
                raise ConnectionError("something else does, perhaps the dashboard; Ray's usual port is 6379")
    except (OSError, UnicodeError) as error:
        raise HyperpactError(f"no Ray cluster answers at {address}: {error}") from None
    if not internals.machine_is_node():
        raise HyperpactError(
            f"this machine is no node of a Ray cluster; run the command on a node of {address}, "
            "or send it there with `ray job submit`"
        )
    return address


def _speaks_grpc(peer: socket.socket) -> bool:
    """An HTTP/2 server answers this greeting with a frame of type 4."""
    peer.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
    return peer.recv(4)[3:] == b"\x04"


def _check_is_connected_to(address: str) -> None:
    current = ray.get_runtime_context().gcs_address
    (host, port), (current_host, current_port) = _host_and_port(address), _host_and_port(current)
    if port != current_port or not (_is_loopback(host) or socket.gethostbyname(host) == current_host):
        raise InputError(f"this process is connected to the Ray at {current}, so it cannot use {address}")


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")
