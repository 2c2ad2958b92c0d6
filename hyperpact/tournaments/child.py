"""What runs in a forked process: some sessions, and the marks that tell its parent whose call it is in."""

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

from hyperpact.tournaments.arena import Arena
from hyperpact.tournaments.plan import Session
from hyperpact.user_code.sources import is_installed, module_file

NOBODY = -1
_PR_SET_PDEATHSIG = 1


class Marks(ctypes.Structure):
    """Kept in shared memory, so that the parent can read them however the child hangs or dies."""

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
    def __init__(self, marks: Marks) -> None:
        self._marks = marks

    def on_start(self, _: event.Event) -> None:
        self._marks.compiling += 1

    def on_end(self, _: event.Event) -> None:
        self._marks.compiling -= 1
        self._marks.compiled += 1


def play(arena: Arena, sessions: Sequence[Session], marks: Marks, sender: Connection, stack: IO[str]) -> None:
    """Send each session's row with the libraries that it imported, and exit. A crash goes to `stack`."""
    try:
        _detach()
        faulthandler.enable(stack, all_threads=False)
        event.register("numba:compiler_lock", _Compiling(marks))
        for session in sessions:
            marks.calls, marks.time, known = 0, 0.0, len(sys.modules)
            outcome = arena.negotiate(session, marks.watch)
            marks.seat = NOBODY
            sender.send((arena.score(session, outcome), _libraries_after(known)))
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
