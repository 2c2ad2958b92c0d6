"""What a strategy is, what it sees, and the moves that it can make."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from hyperpact.model.space import Contract, Space
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.records import ACCEPT, OFFER, Deadline, Record, contract_of

_LAPS_WATCHED = 8


@dataclass(frozen=True, slots=True)
class Offer:
    """Replace the standing offer with a contract, given as any mapping from issue to value."""

    contract: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Accept:
    """Accept the standing offer. It is agreed once every other seat has accepted it."""


@dataclass(frozen=True, slots=True)
class WalkAway:
    """End the negotiation now. Every party gets its reservation value."""


Move = Offer | Accept | WalkAway


class Turn(NamedTuple):
    """A move that some seat has made."""

    seat: int
    round: int
    time: float
    kind: str  # "offer", "accept" or "walk-away".
    contract: Contract | None  # What was offered or accepted.
    refused: Contract | None  # The standing offer that this move turned down.


def turns_of(records: Iterable[Record], space: Space, standing: Contract | None = None) -> Iterator[Turn]:
    """`standing` is the offer that stood before the first of the records."""
    for record in records:
        seat, round, time, kind, _, _ = record
        refused = None if kind == ACCEPT else standing
        if kind != ACCEPT:
            standing = contract_of(space, record) if kind == OFFER else None
        yield Turn(seat, round, time, kind, standing, refused)


class View:
    """What one seat knows: its own preferences, the deadline, and the public moves."""

    def __init__(self, party: Party, seat: int, seats: int, deadline: Deadline, seed: int) -> None:
        self.party = party
        self.seat = seat  # From 0, in the order of play.
        self.seats = seats
        self.rounds, self.seconds = deadline  # One of them is None.
        self.round = 0  # From 1; 0 during set-up.
        self.time = 0.0  # From 0 to 1.
        self.offer: Contract | None = None  # The standing offer.
        self.acceptances = 0  # How many seats have accepted it, not counting the one that made it.
        self.ending: str | None = None
        self.notes: dict[str, Any] = {}  # Plain data put here appears in the result.
        self._seed = seed
        self._turns: list[Turn] = []
        self._unread: list[Record] = []

    @cached_property
    def rng(self) -> Generator:
        """This seat's random generator, which depends on the seed and the seat alone."""
        return np.random.default_rng([self._seed, self.seat])

    @property
    def history(self) -> Sequence[Turn]:
        """Every move so far, this seat's own included."""
        # Turns are built on demand: many strategies never look at them.
        if self._unread:
            standing = self._turns[-1].contract if self._turns else None
            self._turns += turns_of(self._unread, self.party.space, standing)
            self._unread.clear()
        return self._turns

    @property
    def news(self) -> Sequence[Turn]:
        """The other seats' moves since this seat's last."""
        latest = self.history[-self.seats :]
        own = [index for index, turn in enumerate(latest) if turn.seat == self.seat]
        return latest[own[0] + 1 :] if own else latest

    @property
    def turns_left(self) -> int:
        """How many turns this seat has after this one. In real time, if the recent pace holds."""
        left = math.inf if self.rounds is None else max(self.rounds - self.round, 0)
        if self.seconds is not None:
            laps = min(len(self.history) // self.seats, _LAPS_WATCHED)
            pace = (self.time - self.history[-laps * self.seats].time) / laps if laps else self.time
            left = min(left, max(1 - self.time, 0) / max(pace, 1e-6))
        return int(left)

    def advance(self, records: Sequence[Record], round: int, time: float) -> None:
        """Take in the moves made since the last call. The referee calls this; a strategy never does."""
        self.round, self.time = round, time
        self._unread += records
        accepted = 0
        for record in reversed(records):
            if record[3] == OFFER:
                self.offer, self.acceptances = contract_of(self.party.space, record), 0
                break
            accepted += record[3] == ACCEPT
        self.acceptances += accepted


class Strategy(ABC):
    """A way to negotiate. A fresh instance plays each seat; its parameters are constructor keywords."""

    def set_up(self, view: View) -> None:  # noqa: B027
        """Called once, before the clock starts."""

    @abstractmethod
    def act(self, view: View) -> Move:
        """Make a move."""

    def end(self, view: View) -> None:  # noqa: B027
        """Called once, however it ends. If `view.ending` is "agreement", `view.offer` is the contract."""
