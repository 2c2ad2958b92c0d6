import os
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address

import psutil
import pytest

from hyperpact.actors.runtime import connect
from hyperpact.errors import HyperpactError, InputError
from hyperpact.interrupts import deferring_interrupts

WAITING_JOB = """
import os, signal, time
from hyperpact.actors.capacity import Role
from hyperpact.actors.supervisor import supervising
signal.signal(signal.SIGINT, signal.default_int_handler)
class Idle: pass
with supervising("local") as supervisor:
    supervisor.start([(Role("agent", Idle), ())])
    print(flush=True)
    while True:  # A signal that lands on one of Ray's threads would not end a long sleep.
        time.sleep(0.05)
"""

TWO_JOBS = """
import os, signal, time
before = dict(os.environ), signal.getsignal(signal.SIGTERM)
from hyperpact.actors.capacity import Role
from hyperpact.actors.supervisor import LOST, supervising
import psutil, ray
class Doomed:
    def die(self):
        print("chatter")
        os._exit(1)
for _ in range(2):
    with supervising("local") as supervisor:
        assert before[0] == dict(os.environ)
        try:
            ray.get(supervisor.start([(Role("agent", Doomed), ())])[0].die.remote())
        except LOST:
            time.sleep(0.3)
    assert not ray.is_initialized() and not psutil.Process().children()
    assert before == (dict(os.environ), signal.getsignal(signal.SIGTERM))
"""

JOB_THAT_SHOWS_ITS_ADDRESS = """
import sys, ray
from hyperpact.actors.runtime import connect
with connect("local"):
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
    print(ray.get(ray.remote(lambda: 6 * 7).remote()))
"""

VISITOR = """
import sys
from ray._raylet import GcsClient
GcsClient(address=sys.argv[1]).internal_kv_keys(b"", None)
"""

STARTING_JOB = """
import signal, psutil, ray
from hyperpact.actors.runtime import connect
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with connect("local"):
        signal.pause()
except KeyboardInterrupt:
    print(ray.is_initialized(), psutil.Process().children(recursive=True))
"""


@pytest.fixture
def script(tmp_path_factory):
    """Starts Python with an empty folder for its home and its temporary files, which must stay empty."""
    folder = tmp_path_factory.mktemp("h")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    environment |= {"HOME": str(folder), "TMPDIR": str(folder)}
    started = []

    def start(code, *arguments, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", code, *arguments]
        started.append(subprocess.Popen(command, env=environment | variables, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
    assert list(folder.iterdir()) == []


def is_loopback(address):
    parsed = ip_address(address.ip)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_local_ray_stays_on_loopback_and_ends_with_its_job(script, number):
    job = script(WAITING_JOB)
    assert job.stdout.readline(), job.stderr.read()
    processes = psutil.Process(job.pid).children(recursive=True)
    sockets = [
        each for process in (psutil.Process(job.pid), *processes) for each in process.net_connections()
    ]
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) >= 4
    assert all(is_loopback(address) for each in sockets for address in (each.laddr, each.raddr) if address)
    job.send_signal(number)
    job.wait(60)
    if number == signal.SIGKILL:
        psutil.wait_procs(processes, timeout=10)
    assert list(filter(is_running, processes)) == []


def test_two_local_rays_in_one_script_leave_no_trace(script):
    job = script(TWO_JOBS)
    assert job.communicate(timeout=200) == ("", "")
    assert job.returncode == 0


def test_a_local_ray_needs_its_token_whatever_the_environment_says(script):
    job = script(
        JOB_THAT_SHOWS_ITS_ADDRESS,
        RAY_AUTH_MODE="disabled",
        RAY_AUTH_TOKEN="known",
        RAY_AUTH_TOKEN_PATH="missing",
        RAY_ENABLE_K8S_TOKEN_AUTH="true",
        RAY_USE_TLS="1",
    )
    address = job.stdout.readline().strip()
    assert address, job.stderr.read()
    visitors = [
        script(VISITOR, address, RAY_AUTH_MODE=mode, RAY_AUTH_TOKEN="known") for mode in ("disabled", "token")
    ]
    for visitor in visitors:
        assert "AuthenticationError" in visitor.communicate(timeout=200)[1]
    assert job.communicate(timeout=200) == ("42\n", "")


def test_ctrl_c_while_a_local_ray_starts_leaves_nothing(script):
    job = script(STARTING_JOB)
    while len(processes := psutil.Process(job.pid).children(recursive=True)) < 2:
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)
    job.send_signal(signal.SIGINT)
    assert job.communicate(timeout=200) == ("False []\n", "")
    assert list(filter(is_running, processes)) == []


def test_ctrl_c_waits_for_a_step_that_cannot_be_left_half_done():
    done, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), deferring_interrupts():
        signal.raise_signal(signal.SIGINT)
        done.append(True)
    assert done and signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize("where", ["local", "auto", "127.0.0.1:1"])
def test_a_script_connected_by_ray_client_is_told_what_to_do(monkeypatch, where):
    monkeypatch.setattr("ray.util.client.ray.is_connected", lambda: True)  # A real one needs `ray[client]`.
    with pytest.raises(InputError, match=r"connected by ray://.*ray job submit"), connect(where):
        pass


@pytest.mark.parametrize(
    "where", ["", "lokal", "localhost", "localhost:port", "a:1/b", "ray://localhost:1", True]
)
def test_what_is_no_address_is_refused(where):
    with pytest.raises(InputError, match="local, auto or the head's HOST:PORT"), connect(where):
        pass


def test_an_address_where_nothing_listens_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(HyperpactError, match=f"no Ray cluster answers at {address}"), connect(address):
            pass


def test_a_web_server_is_not_taken_for_ray():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request).start()
        address = f"127.0.0.1:{server.server_port}"
        with pytest.raises(HyperpactError, match="perhaps the dashboard"), connect(address):
            pass
