"""The loop that asks seats for their moves, and steps a session with them."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from time import sleep
from typing import Any, Protocol

from hyperpact.model.space import Space
from hyperpact.process_state import full_collections_paused
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord, SeatFailure
from hyperpact.protocol.negotiation.session import DEADLINE, Deadline, NegotiationSession

LEAST_HOOK_SECONDS = 1.0
MOST_TIMED_TURNS = 200_000  # Real-time play is paced so that its trace cannot fill the memory.

Watch = Callable[[int, float], None]
"""Told the seat and the time, from 0 to 1, just before each call to a seat."""


class SeatLate(Exception):
    """A seat did not answer within the seconds that it was allowed."""


class Seat(Protocol):
    """An agent, wherever it runs. `records` are the moves since its last call, its own included."""

    def start(self, seconds: float | None) -> None: ...

    def act(
        self, records: list[MoveRecord], round: int, time: float, seconds: float | None
    ) -> CheckedMove: ...

    def end(
        self, records: list[MoveRecord], round: int, time: float, ending: str, seconds: float | None
    ) -> dict[str, Any]:
        """Returns the strategy's notes."""


def referee(
    seats: Sequence[Seat], space: Space, deadline: Deadline, watch: Watch = lambda seat, time: None
) -> NegotiationSession:
    """Run one negotiation. Every seat is started and ended once, in order, whatever happens between."""
    session, told = NegotiationSession(space, len(seats), deadline), [0] * len(seats)
    hook_seconds = deadline.seconds and max(deadline.seconds, LEAST_HOOK_SECONDS)

    def hook(index: int, name: str, method: Callable[..., Any], *arguments: object) -> Any:
        watch(index, session.time)
        try:
            return method(*arguments, hook_seconds)
        except SeatFailure as failure:
            session.fail(index, str(failure))
        except SeatLate:
            session.fail(index, f"its {name} took more than {hook_seconds:g} s")

    for index, seat in enumerate(seats):
        hook(index, "set-up", seat.start)
    if not session.ending:
        with full_collections_paused() if deadline.seconds else nullcontext():
            _play(session, seats, watch, told)
    for index, seat in enumerate(seats):
        last = session.records[told[index] :], session.round, session.time, session.ending
        session.notes.append(hook(index, "end hook", seat.end, *last) or {})
    return session


def _play(session: NegotiationSession, seats: Sequence[Seat], watch: Watch, told: list[int]) -> None:
    """Take turns until the session ends. `told` counts the records that each seat has had."""
    records, limit, allowed = session.records, session.deadline.seconds, None
    session.start()
    while not session.ending:
        if limit:
            session.seconds_left()
            if (ahead := len(records) / MOST_TIMED_TURNS - session.time) > 0:
                sleep(ahead * limit)
            if not (allowed := session.seconds_left()):
                return
        index = session.seat
        unseen, told[index] = records[told[index] :], len(records)
        watch(index, session.time)
        try:
            session.step(seats[index].act(unseen, session.round, session.time, allowed))
        except SeatFailure as failure:
            session.fail(index, str(failure))
        except SeatLate:
            session.end(DEADLINE)
            if limit and allowed and allowed >= max(0.1, limit / 4):
                session.fail(index, f"one move used up the last {allowed:.3g} s")
