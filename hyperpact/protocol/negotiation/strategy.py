"""What a strategy is, and what it sees."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from hyperpact.model.space import Contract
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.moves import ACCEPT, OFFER, Move, MoveRecord, Turn, turns_of
from hyperpact.protocol.negotiation.session import Deadline

_LAPS_WATCHED = 8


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
        self._unread: list[MoveRecord] = []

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

    def advance(self, records: Sequence[MoveRecord], round: int, time: float) -> None:
        """Take in the moves made since the last call. The referee calls this; a strategy never does."""
        self.round, self.time = round, time
        self._unread += records
        accepted = 0
        for record in reversed(records):
            if record.move.kind == OFFER:
                self.offer, self.acceptances = record.move.contract(self.party.space), 0
                break
            accepted += record.move.kind == ACCEPT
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
