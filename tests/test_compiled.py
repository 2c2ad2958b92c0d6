"""The cache of kernels, and Ctrl-C in and around them. Each case is a process, since it may crash."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import hyperpact

PACKAGE = Path(hyperpact.__file__).parent

CALLER = """
from hyperpact.compiled import kernel
from hyperpact.helper import rate

@kernel
def priced(count: int) -> int:
    return count * rate()
"""
HELPER = """
from hyperpact.compiled import inner

@inner
def rate() -> int:
    return {}
"""
PRICE = "from hyperpact.caller import priced; print(priced(7), sum(priced.stats.cache_hits.values()))"


def run(folder, script):
    environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("NUMBA_CACHE_DIR", None)
    finished = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout.split()


@pytest.fixture
def install(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "hyperpact", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "hyperpact/caller.py").write_text(CALLER)
    (tmp_path / "hyperpact/helper.py").write_text(HELPER.format(2))
    return tmp_path


def test_a_kernel_is_compiled_again_after_an_upgrade_or_damage(install):
    assert run(install, PRICE) == ["14", "0"]
    assert run(install, PRICE) == ["14", "1"]
    (install / "hyperpact/helper.py").write_text(HELPER.format(3))
    assert run(install, PRICE) == ["21", "0"]
    (entry,) = install.rglob("*.nbc")
    stored = entry.read_bytes()
    entry.write_bytes(stored[:500] + bytes(300) + stored[800:])
    assert run(install, PRICE) == ["21", "0"]
    assert run(install, PRICE) == ["21", "1"]


def test_a_full_disk_is_no_failure(install):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert run(install, full + PRICE) == ["14", "0"]
    assert not list(install.rglob("*.nbc"))


INTERRUPTED = """
import os, signal, subprocess, sys
import numpy as np
from hyperpact.compiled import check_signals, kernel
from hyperpact.search.incumbent import Progress

@kernel
def drawn(count: int) -> tuple[np.ndarray, Progress]:
    return np.random.random(count), Progress(0.0, 1.0, 2.0)

@kernel
def endless(point: np.ndarray) -> None:
    while point[0] == 0:
        check_signals()

signal.signal(signal.SIGINT, signal.default_int_handler)

def heard(work):
    try:
        subprocess.Popen(["sh", "-c", f"sleep 0.02; kill -INT {os.getpid()}"])
        while True:
            work()
    except KeyboardInterrupt:
        return True

first = heard(lambda: drawn(100_000))  # While it is compiled.
drawn(1), endless(np.ones(1))
print(first, all(heard(lambda: drawn(100_000)) for _ in range(20)), heard(lambda: endless(np.zeros(1))))
print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


def test_ctrl_c_is_heard_while_compiling_inside_a_kernel_and_as_it_returns(tmp_path):
    (tmp_path / "script.py").write_text(INTERRUPTED)
    (tmp_path / "hyperpact").symlink_to(PACKAGE)
    assert run(tmp_path, "import runpy; runpy.run_path('script.py')") == ["True"] * 4


SWALLOWER = """
import os, signal, time
import hyperpact as hp

class Deaf(hp.Mediator):
    def proposals(self, hearing):
        try:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(60)
        except KeyboardInterrupt:
            {}
        while True:
            time.sleep(0.01)
"""


@pytest.mark.parametrize("reaction", ["pass", "raise ImportError('half loaded')"])
def test_a_command_ends_on_a_ctrl_c_that_was_swallowed_or_disguised(reaction, tmp_path):
    (tmp_path / "deaf.py").write_text(SWALLOWER.format(reaction))
    deal = Path(__file__).parent / "cases/split.yaml"
    command = [sys.executable, "-m", "hyperpact", "mediate", deal, "--mediator", f"{tmp_path}/deaf.py:Deaf"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=120, preexec_fn=_hear_ctrl_c)
    assert (finished.returncode, finished.stdout, finished.stderr) == (130, "", "")


def _hear_ctrl_c():
    """A shell makes its background jobs ignore the signal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
