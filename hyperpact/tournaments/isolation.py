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
from hyperpact.tournaments.arena import STORING_SECONDS, Arena, gathered
from hyperpact.tournaments.child import NOBODY, Marks, play
from hyperpact.tournaments.plan import Session
from hyperpact.tournaments.store import Row

_OWN_CODE_SECONDS = 600  # For the compiler, and for built-in strategies on a huge scenario.
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def play_isolated(arena: Arena, numbers: Iterable[int]) -> Iterator[list[Row]]:
    """Yields rows as they finish, in the order of `numbers`."""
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
            kills[place := (waiting[0].number, child.marks.seat)] += 1
            if not child.was_killed or kills[place] == faults.LOSSES_TO_BLAME:
                yield [child.failure(waiting.popleft())]


class _Child:
    """A process that plays the first of the waiting sessions, which are taken off as they finish."""

    def __init__(self, arena: Arena, waiting: deque[Session]) -> None:
        self._arena, self._waiting, self._hung_for = arena, waiting, 0.0
        sessions = []
        for session in waiting:
            sessions.append(session)
            if arena.has_users_code(session):
                break
        self.left = len(sessions)
        self.marks = Marks.from_buffer(mmap.mmap(-1, mmap.PAGESIZE))
        self.marks.seat = NOBODY
        self._stack = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._results, sender = multiprocessing.Pipe(duplex=False)
        arguments = arena, sessions, self.marks, sender, self._stack
        self._process = multiprocessing.get_context("fork").Process(target=play, args=arguments)
        with sender:
            self._process.start()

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
            now = self.left, self.marks.calls, self.marks.compiled
            seen, waited = now, waited + STORING_SECONDS if now == seen else 0.0
            if self.left and waited >= (limit := self._limit()):
                self._hung_for = limit
                self._signal(signal.SIGABRT)  # It writes its stack first.
                self._process.join(1)
                break
        self._signal(signal.SIGKILL)
        self._process.join()
        yield [] if self._hung_for else self._finished()

    def failure(self, session: Session) -> Row:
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
        return self._arena.failure(
            session,
            rounds=max(0, self.marks.calls - 1) // self._arena.plan.seats,
            time=self.marks.time,
            culprit=None if self.marks.seat == NOBODY else self.marks.seat,
            error=f"{reason}\n{own_frames.strip()}".strip(),
        )

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._results.close()
        self._stack.close()

    def _limit(self) -> float:
        arena, seat = self._arena, self.marks.seat
        own_code = (
            seat == NOBODY or self.marks.compiling or arena.is_built_in(self._waiting[0].strategies[seat])
        )
        return max(arena.turn_seconds, _OWN_CODE_SECONDS if own_code else 0) + (arena.deadline.seconds or 0)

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
