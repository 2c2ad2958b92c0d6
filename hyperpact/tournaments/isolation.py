"""Playing sessions in forked processes, so that a strategy can spoil only its own negotiation.

A child writes down whose call it is in, and its parent watches that. No child plays on after a session with a
user's strategy, so whatever that strategy changed or left running goes with the process.
"""

import ctypes
import faulthandler
import importlib
import mmap
import multiprocessing
import os
import signal
import site
import sys
import sysconfig
import tempfile
import traceback
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from hyperpact.protocol.alternating import Outcome
from hyperpact.protocol.records import FAILURE
from hyperpact.tournaments.arena import STORING_SECONDS, Arena, gathered
from hyperpact.tournaments.plan import Session
from hyperpact.tournaments.store import Row

_NOBODY = -1
_SEAT, _TIME, _CALLS = range(3)
_BUILT_IN_SECONDS = 600  # They may need long on a huge scenario, or to compile.
_KILLS_TO_BLAME = 4
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_PR_SET_PDEATHSIG = 1
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages())


def play_isolated(arena: Arena, numbers: Iterable[int]) -> Iterator[list[Row]]:
    """Yields rows as they finish, in the order of their numbers."""
    return gathered(_supervised(arena, deque(map(arena.plan.session, numbers))))


def _supervised(arena: Arena, waiting: deque[Session]) -> Iterator[list[Row]]:
    for session in waiting:
        arena.prepare(session)
    kills: Counter[tuple[int, int]] = Counter()
    while waiting:
        with closing(_Child(arena, waiting)) as child:
            yield from child.watch()
            if not child.left:
                continue
            session = waiting[0]
            # Any process may be killed from outside, so a strategy is blamed only if that keeps happening.
            kills[session.number, child.seat] += 1
            if not child.was_killed or kills[session.number, child.seat] == _KILLS_TO_BLAME:
                yield [arena.score(waiting.popleft(), child.failure())]


class _Child:
    """A process that plays the first of the waiting sessions, which are taken off as they finish."""

    def __init__(self, arena: Arena, waiting: deque[Session]) -> None:
        self._arena, self._waiting = arena, waiting
        sessions = []
        for session in waiting:
            sessions.append(session)
            if arena.has_users_code(session):
                break
        self.left = len(sessions)
        self._hung_for = 0.0
        self._marks = memoryview(mmap.mmap(-1, 24)).cast("d")
        self._marks[_SEAT] = _NOBODY
        self._stack = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._results, sender = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.get_context("fork").Process(
            target=self._play, args=(sessions, sender)
        )
        with sender:
            self._process.start()

    @property
    def seat(self) -> int:
        return int(self._marks[_SEAT])

    @property
    def was_killed(self) -> bool:
        return not self._hung_for and -(self._process.exitcode or 0) in _FROM_OUTSIDE

    def watch(self) -> Iterator[list[Row]]:
        """Until the process has ended, by itself or because it hung."""
        # Waits are counted, not read from a clock: a machine that sleeps must not look like a hang.
        seen, waited = None, 0.0
        while self._process.is_alive():
            self._process.join(STORING_SECONDS)
            yield self._finished()
            now = self.left, self._marks[_CALLS]
            seen, waited = now, waited + STORING_SECONDS if now == seen else 0.0
            if self.left and waited >= (limit := self._limit()):
                self._hung_for = limit
                self._signal(signal.SIGABRT)  # It writes its stack first.
                self._process.join(1)
                break
        self._signal(signal.SIGKILL)
        self._process.join()
        yield [] if self._hung_for else self._finished()

    def failure(self) -> Outcome:
        code = self._process.exitcode or 0
        if self._hung_for:
            reason = f"no answer within {self._hung_for:g} s"
        elif code < 0:
            reason = f"the process died ({signal.strsignal(-code)})"
        else:
            reason = f"the process exited with status {code}"
        self._stack.seek(0)
        stack = (
            self._stack.read().removeprefix("Fatal Python error: Aborted").partition("\nExtension modules")[0]
        )
        return Outcome(
            FAILURE,
            rounds=max(0, int(self._marks[_CALLS]) - 1) // self._arena.plan.seats,
            time=self._marks[_TIME],
            culprit=None if self.seat == _NOBODY else self.seat,
            error=f"{reason}\n{stack.strip()}".strip(),
        )

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._results.close()
        self._stack.close()

    def _limit(self) -> float:
        arena, seat = self._arena, self.seat
        trusted = seat == _NOBODY or arena.is_built_in(self._waiting[0].strategies[seat])
        return max(arena.turn_seconds, trusted * _BUILT_IN_SECONDS) + (arena.deadline.seconds or 0)

    def _signal(self, number: int) -> None:
        """To the child, and to any process that a strategy has started."""
        assert self._process.pid
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def _finished(self) -> list[Row]:
        rows = []
        with suppress(EOFError, OSError):
            while self._results.poll():
                row, imported = self._results.recv()
                rows.append(row)
                self._waiting.popleft()
                self.left -= 1
                _import(imported)
        return rows

    def _play(self, sessions: Sequence[Session], sender: Connection) -> None:
        """Runs in the child."""
        marks, known = self._marks, len(sys.modules)

        def watch(seat: int, time: float) -> None:
            marks[_SEAT], marks[_TIME] = seat, time
            marks[_CALLS] += 1

        try:
            _detach()
            self._results.close()
            faulthandler.enable(self._stack, all_threads=False)
            for session in sessions:
                marks[_TIME] = marks[_CALLS] = 0
                outcome = self._arena.negotiate(session, watch)
                marks[_SEAT] = _NOBODY
                sender.send((self._arena.score(session, outcome), _libraries_after(known)))
                known = len(sys.modules)
        except BaseException:
            print(traceback.format_exc(), file=self._stack, flush=True)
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
    new = list(sys.modules.items())[known:] if len(sys.modules) > known else []
    return [name for name, module in new if str(getattr(module, "__file__", "")).startswith(_INSTALLED)]


def _import(libraries: list[str]) -> None:
    """Later children then have what a strategy imports in its methods, which can take seconds."""
    for name in libraries:
        with suppress(Exception):
            importlib.import_module(name)
