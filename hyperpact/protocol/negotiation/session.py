"""The state and the rules of stacked alternating offers. Whatever runs a negotiation steps a session."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple

from hyperpact.errors import InputError, positive, whole
from hyperpact.model.space import Contract, Space
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.moves import (
    OFFER,
    WALK_AWAY,
    CheckedMove,
    IllegalMove,
    Move,
    MoveRecord,
    check_move,
)

AGREEMENT, DEADLINE, FAILURE = "agreement", "deadline", "failure"  # The fourth ending is WALK_AWAY.

DEFAULT_ROUNDS = 180
MAX_ROUNDS = 10_000_000
MAX_SECONDS = 1_000_000


class Deadline(NamedTuple):
    """Either rounds or seconds."""

    rounds: int | None
    seconds: float | None


def deadline_of(rounds: int | None, seconds: float | None) -> Deadline:
    """The deadline that a user's options ask for."""
    if seconds is None:
        return Deadline(DEFAULT_ROUNDS if rounds is None else whole(rounds, "rounds", most=MAX_ROUNDS), None)
    if rounds is not None:
        raise InputError("give the deadline in rounds or in seconds, not both")
    if positive(seconds, "seconds") > MAX_SECONDS:
        raise InputError(f"seconds must be at most {MAX_SECONDS:,}")
    return Deadline(None, float(seconds))


@dataclass(eq=False, slots=True)
class NegotiationSession:
    """One negotiation: `start` it, then `step` the move of the seat in turn until there is an `ending`.

    It knows no strategy and no preferences.
    """

    space: Space
    seats: int
    deadline: Deadline
    clock: Callable[[], float] = perf_counter
    seat: int = 0  # Whose turn it is.
    round: int = 0  # From 1; 0 before the start.
    time: float = 0.0  # From 0 to 1.
    acceptances: int = 0  # Of the standing offer, not counting the seat that made it.
    records: list[MoveRecord] = field(default_factory=list)
    ending: str | None = None
    seconds: float = 0.0  # How long it took, once it has ended.
    culprit: int | None = None  # Also set, whatever the ending, by a failed end hook or a move that hangs.
    error: str | None = None
    notes: list[dict[str, Any]] = field(default_factory=list)  # By seat.
    _standing: CheckedMove | None = None
    _began: float | None = None

    def start(self) -> None:
        """Start the clock, and give seat 0 its first turn."""
        self._began, self.round = self.clock(), 1
        self.time = 1 / (self.deadline.rounds + 1) if self.deadline.rounds else 0.0

    def step(self, move: Move | CheckedMove) -> None:
        """Make the move of the seat in turn. One that is illegal raises `IllegalMove`, and changes nothing.

        In real time a move counts from when it arrives, so a late one only ends the session.
        A `CheckedMove` is trusted, so give what a stranger has sent as a `Move`.
        """
        if self.ending or not self.round:
            raise IllegalMove(f"the negotiation has {'ended' if self.ending else 'not started'}")
        if type(move) is not CheckedMove:
            move = check_move(move, self.space)
        kind, rounds = move.kind, self.deadline.rounds
        if self._standing is None and kind not in (OFFER, WALK_AWAY):
            raise IllegalMove("illegal move: Accept() when there is no offer yet")
        if not rounds and not self.seconds_left():
            return None
        self.records.append(MoveRecord(self.seat, self.round, self.time, move))
        if kind == OFFER:
            self._standing, self.acceptances = move, 0
        elif kind == WALK_AWAY:
            return self.end(WALK_AWAY)
        else:
            self.acceptances += 1
            if self.acceptances == self.seats - 1:
                return self.end(AGREEMENT)
        if self.seat + 1 < self.seats:
            self.seat += 1
        elif self.round == rounds:
            self.end(DEADLINE)
        else:
            self.seat, self.round = 0, self.round + 1
            if rounds:
                self.time = self.round / (rounds + 1)

    def seconds_left(self) -> float | None:
        """Under a deadline in seconds, bring `time` up to now, and end the session if none are left."""
        if (limit := self.deadline.seconds) is None:
            return None
        if not self.ending and self._began is not None:
            self.time = (self.clock() - self._began) / limit
            if self.time >= 1:
                self.end(DEADLINE)
        return (1 - self.time) * limit

    def end(self, ending: str) -> None:
        self.ending = ending
        self.seconds = 0.0 if self._began is None else self.clock() - self._began
        if ending == DEADLINE:
            self.time = 1.0

    def fail(self, seat: int | None, error: str) -> None:
        """Blame a seat, unless one is blamed already, and end the session, unless it has ended."""
        if self.error is None:
            self.culprit, self.error = seat, error
        if not self.ending:
            self.end(FAILURE)

    @property
    def offer(self) -> Contract | None:
        """The standing offer."""
        return None if self._standing is None else self._standing.contract(self.space)

    @property
    def agreement(self) -> Contract | None:
        return self.offer if self.ending == AGREEMENT else None

    def scores(self, parties: Sequence[Party]) -> tuple[list[float] | None, list[float]]:
        """By seat: the utilities of the agreement, if there is one, and the payoffs."""
        contract = self.agreement
        utilities = None if contract is None else [party.utility(contract) for party in parties]
        worths = utilities or [party.reservation for party in parties]
        return utilities, [p.payoff(worth, self.time) for p, worth in zip(parties, worths, strict=True)]
