"""Playing sessions in forked processes, so that a strategy can spoil only its own negotiation.

No child plays on after a session with a user's strategy, so whatever that strategy changed or left running
goes with the process.
"""

import importlib
import mmap
import multiprocessing
import os
import signal
import tempfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from hyperpact import faults
from hyperpact.protocol.negotiation import seats
from hyperpact.tournaments.child import NOBODY, Heartbeat, play
from hyperpact.tournaments.plan import PlannedSession
from hyperpact.tournaments.runner import STORING_SECONDS, SessionRunner, coalesced
from hyperpact.tournaments.store import Row

_OWN_CODE_SECONDS = 600  # For the compiler, and for built-in strategies on a huge scenario.
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def play_isolated(runner: SessionRunner, numbers: Iterable[int]) -> Iterator[list[Row]]:
    """Yields rows as they finish, in the order of `numbers`."""
    return coalesced(_supervised(runner, deque(map(runner.plan.session, numbers))))


def _supervised(runner: SessionRunner, waiting: deque[PlannedSession]) -> Iterator[list[Row]]:
    for session in waiting:
        runner.prepare(session)
    kills: Counter[tuple[int, int]] = Counter()
    while waiting:
        with closing(_Watchdog(runner, waiting)) as watchdog:
            yield from watchdog.watch()
            if not watchdog.left:
                continue
            kills[place := (waiting[0].number, watchdog.heartbeat.seat)] += 1
            if not watchdog.was_killed or kills[place] == faults.LOSSES_TO_BLAME:
                yield [watchdog.failure(waiting.popleft())]


class _Watchdog:
    """Forks a child to play waiting sessions, takes each off as it ends, and kills a hung child."""

    def __init__(self, runner: SessionRunner, waiting: deque[PlannedSession]) -> None:
        self._runner, self._waiting, self._hung_for = runner, waiting, 0.0
        sessions = []
        for session in waiting:
            sessions.append(session)
            if runner.has_users_code(session):
                break
        self.left = len(sessions)
        self.heartbeat = Heartbeat.from_buffer(mmap.mmap(-1, mmap.PAGESIZE))
        self.heartbeat.seat = NOBODY
        self._stack = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._results, sender = multiprocessing.Pipe(duplex=False)
        arguments = runner, sessions, self.heartbeat, sender, self._stack
        self._process = multiprocessing.get_context("fork").Process(target=play, args=arguments)
        with sender:
            self._process.start()

    @property
    def was_killed(self) -> bool:
        return not self._hung_for and -(self._process.exitcode or 0) in _FROM_OUTSIDE

    def watch(self) -> Iterator[list[Row]]:
        """Yield rows as they finish, until the child has ended or has been killed for hanging."""
        # Waits are counted, not read from a clock: a machine that sleeps must not look like a hang.
        seen, waited = None, 0.0
        while self._process.is_alive():
            self._process.join(STORING_SECONDS)
            yield self._finished()
            now = self.left, self.heartbeat.calls, self.heartbeat.compiled
            seen, waited = now, waited + STORING_SECONDS if now == seen else 0.0
            if self.left and waited >= (limit := self._limit()):
                self._hung_for = limit
                self._signal(signal.SIGABRT)  # It writes its stack first.
                self._process.join(1)
                break
        self._signal(signal.SIGKILL)
        self._process.join()
        yield [] if self._hung_for else self._finished()

    def failure(self, session: PlannedSession) -> Row:
        code = self._process.exitcode or 0
        if self._hung_for:
            reason = faults.no_answer(self._hung_for)
        elif code < 0:
            reason = f"the process died ({signal.strsignal(-code)})"
        else:
            reason = f"the process exited with status {code}"
        self._stack.seek(0)
        stack = self._stack.read().removeprefix("Fatal Python error: Aborted")
        own_frames = stack.partition(f'  File "{seats.__file__}"')[0]
        return self._runner.failure(
            session,
            rounds=max(0, self.heartbeat.calls - 1) // self._runner.plan.seats,
            time=self.heartbeat.time,
            culprit=None if self.heartbeat.seat == NOBODY else self.heartbeat.seat,
            error=f"{reason}\n{own_frames.strip()}".strip(),
        )

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._results.close()
        self._stack.close()

    def _limit(self) -> float:
        """How long the child's present call may take before it counts as a hang."""
        runner, seat, strategies = self._runner, self.heartbeat.seat, self._waiting[0].strategies
        is_users_call = seat != NOBODY and not runner.factories[strategies[seat]].is_built_in
        own_code = self.heartbeat.compiling or not is_users_call
        return max(runner.turn_seconds, _OWN_CODE_SECONDS if own_code else 0) + (runner.deadline.seconds or 0)

    def _signal(self, number: int) -> None:
        """To the child, and to any process that a strategy has started."""
        assert self._process.pid
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def _finished(self) -> list[Row]:
        rows = []
        with suppress(EOFError, OSError):
            while self._results.poll():
                row, libraries = self._results.recv()
                rows.append(row)
                self._waiting.popleft()
                self.left -= 1
                # Later children then have what a strategy imports in its methods, which can take seconds.
                for name in libraries:
                    with suppress(Exception):
                        importlib.import_module(name)
        return rows
