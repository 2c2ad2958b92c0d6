"""What runs in a forked process: some sessions, and a heartbeat that tells the parent whose call it is."""

import ctypes
import faulthandler
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import IO

from numba.core import event

from hyperpact.tournaments.plan import PlannedSession
from hyperpact.tournaments.runner import SessionRunner
from hyperpact.user_code.sources import is_installed, module_file

NOBODY = -1
_PR_SET_PDEATHSIG = 1


class Heartbeat(ctypes.Structure):
    """Kept in shared memory, so that the parent can read it however the child hangs or dies."""

    _fields_ = (
        ("seat", ctypes.c_int),
        ("compiling", ctypes.c_int),  # How many functions Numba is at work on.
        ("compiled", ctypes.c_int),
        ("calls", ctypes.c_int64),
        ("time", ctypes.c_double),
    )

    def watch(self, seat: int, time: float) -> None:
        self.seat, self.time = seat, time
        self.calls += 1


class _Compiling(event.Listener):
    def __init__(self, heartbeat: Heartbeat) -> None:
        self._heartbeat = heartbeat

    def on_start(self, _: event.Event) -> None:
        self._heartbeat.compiling += 1

    def on_end(self, _: event.Event) -> None:
        self._heartbeat.compiling -= 1
        self._heartbeat.compiled += 1


def play(
    runner: SessionRunner,
    sessions: Sequence[PlannedSession],
    heartbeat: Heartbeat,
    sender: Connection,
    stack: IO[str],
) -> None:
    """Send each session's row with the libraries that it imported, and exit. A crash goes to `stack`."""
    try:
        _detach()
        faulthandler.enable(stack, all_threads=False)
        event.register("numba:compiler_lock", _Compiling(heartbeat))
        for session in sessions:
            heartbeat.calls, heartbeat.time, known = 0, 0.0, len(sys.modules)
            outcome = runner.negotiate(session, heartbeat.watch)
            heartbeat.seat = NOBODY
            sender.send((runner.score(session, outcome), _libraries_after(known)))
    except BaseException:
        print(traceback.format_exc(), file=stack, flush=True)
        os._exit(1)
    os._exit(0)  # Without waiting for threads that a strategy left running.


def _detach() -> None:
    """Leave the parent's process group, signal handlers and logs, but die with it."""
    os.setpgid(0, 0)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    faulthandler.disable()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGABRT, signal.SIGSEGV):
        signal.signal(number, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def _libraries_after(known: int) -> list[str]:
    """The installed modules that were imported after the first `known`."""
    new = list(sys.modules)[known:] if len(sys.modules) > known else []
    return [name for name in new if is_installed(module_file(name))]
