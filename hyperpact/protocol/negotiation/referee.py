"""Stacked alternating offers: the referee's loop."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from time import perf_counter, sleep
from typing import Any, Protocol

from hyperpact.model.space import Contract, Space
from hyperpact.preferences.party import Party
from hyperpact.process_state import full_collections_paused
from hyperpact.protocol.negotiation.records import (
    ACCEPT,
    AGREEMENT,
    DEADLINE,
    FAILURE,
    OFFER,
    WALK_AWAY,
    Deadline,
    PlainMove,
    Record,
    contract_of,
)

LEAST_HOOK_SECONDS = 1.0
MOST_TIMED_TURNS = 200_000  # Real-time play is paced so that its trace cannot fill the memory.

Watch = Callable[[int, float], None]
"""Told the seat and the time, from 0 to 1, just before each call to a seat."""


class SeatFailure(Exception):
    """A strategy raised or made an illegal move. The message is for its author."""


class SeatLate(Exception):
    """A seat did not answer within the seconds that it was allowed."""


class Seat(Protocol):
    """An agent, wherever it runs. `records` are the moves since its last call, its own included."""

    def start(self, seconds: float | None) -> None: ...

    def act(self, records: list[Record], round: int, time: float, seconds: float | None) -> PlainMove: ...

    def end(
        self, records: list[Record], round: int, time: float, ending: str, seconds: float | None
    ) -> dict[str, Any]:
        """Returns the strategy's notes."""


@dataclass
class Outcome:
    ending: str = DEADLINE
    rounds: int = 0
    time: float = 0.0  # When it ended, from 0 to 1.
    seconds: float = 0.0
    culprit: int | None = None  # Also set, whatever the ending, by a failed end hook or a move that hangs.
    error: str | None = None
    records: list[Record] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)  # By seat.

    def contract(self, space: Space) -> Contract | None:
        if self.ending != AGREEMENT:
            return None
        return contract_of(space, next(record for record in reversed(self.records) if record[3] == OFFER))

    def scores(self, parties: Sequence[Party]) -> tuple[list[float] | None, list[float]]:
        """By seat: the utilities of the agreement, if there is one, and the payoffs."""
        contract = self.contract(parties[0].space)
        utilities = None if contract is None else [party.utility(contract) for party in parties]
        worths = utilities or [party.reservation for party in parties]
        return utilities, [p.payoff(worth, self.time) for p, worth in zip(parties, worths, strict=True)]

    def blame(self, seat: int, error: str) -> None:
        if self.culprit is None:
            self.culprit, self.error = seat, error


def referee(seats: Sequence[Seat], deadline: Deadline, watch: Watch = lambda seat, time: None) -> Outcome:
    """Run one negotiation. Every seat is started and ended once, in order, whatever happens between."""
    outcome, told, began = Outcome(), [0] * len(seats), perf_counter()
    hook_seconds = deadline.seconds and max(deadline.seconds, LEAST_HOOK_SECONDS)

    def hook(index: int, name: str, method: Callable[..., Any], *arguments: object) -> Any:
        watch(index, outcome.time)
        try:
            return method(*arguments, hook_seconds)
        except SeatFailure as failure:
            outcome.blame(index, str(failure))
        except SeatLate:
            outcome.blame(index, f"its {name} took more than {hook_seconds:g} s")

    for index, seat in enumerate(seats):
        hook(index, "set-up", seat.start)
    if deadline.seconds:
        began = perf_counter()
    with full_collections_paused() if deadline.seconds else nullcontext():
        outcome.ending = _play(seats, deadline, watch, outcome, told) if outcome.culprit is None else FAILURE
    if outcome.ending == DEADLINE:
        outcome.time = 1.0
    outcome.seconds = perf_counter() - began
    for index, seat in enumerate(seats):
        last = outcome.records[told[index] :], outcome.rounds, outcome.time, outcome.ending
        outcome.notes.append(hook(index, "end hook", seat.end, *last) or {})
    return outcome


def _play(seats: Sequence[Seat], deadline: Deadline, watch: Watch, outcome: Outcome, told: list[int]) -> str:
    """Take turns, and return the ending. `told` counts the records that each seat has had."""
    records, limit, began = outcome.records, deadline.seconds, perf_counter()
    rounds = deadline.rounds or MOST_TIMED_TURNS
    acceptances, allowed = 0, None
    for round in range(1, rounds + 1):
        time = round / (rounds + 1)
        for index, seat in enumerate(seats):
            if limit:
                if (ahead := began + limit * len(records) / MOST_TIMED_TURNS - perf_counter()) > 0:
                    sleep(ahead)
                if (time := (perf_counter() - began) / limit) >= 1:
                    return DEADLINE
                allowed = (1 - time) * limit
            outcome.rounds, outcome.time = round, time
            unseen, told[index] = records[told[index] :], len(records)
            watch(index, time)
            try:
                kind, positions, between = seat.act(unseen, round, time, allowed)
                if kind == ACCEPT and not records:
                    raise SeatFailure("illegal move: Accept() when there is no offer yet")
            except SeatFailure as failure:
                outcome.blame(index, str(failure))
                return FAILURE
            except SeatLate:
                if limit and allowed and allowed >= max(0.1, limit / 4):
                    outcome.blame(index, f"one move used up the last {allowed:.3g} s")
                return DEADLINE
            if limit:  # A move counts from when it arrives.
                outcome.time = time = (perf_counter() - began) / limit
                if time >= 1:
                    return DEADLINE
            records.append((index, round, time, kind, positions, between))
            acceptances = acceptances + 1 if kind == ACCEPT else 0
            if kind == WALK_AWAY or acceptances == len(seats) - 1:
                return WALK_AWAY if kind == WALK_AWAY else AGREEMENT
    return DEADLINE
