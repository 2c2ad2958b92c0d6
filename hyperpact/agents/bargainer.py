"""What `spgp` and the strategies of the field have in common."""

from abc import abstractmethod

import numpy as np

from hyperpact.agents.opponent_models.frequency import OpponentHistory, additive_utilities
from hyperpact.model.space import Contract, Point
from hyperpact.protocol.negotiation.moves import Accept, Move, Offer, WalkAway
from hyperpact.protocol.negotiation.strategy import Strategy, View

_CANDIDATES = 32
_FINEST_PACE = 1000  # In real time, closing moves are timed as if there were at most this many rounds.


class Bargainer(Strategy):
    """A strategy with a frequency model, and ways to bid that never go below the reservation value."""

    intervals = 100  # Of `opponents.series`.

    def set_up(self, view: View) -> None:
        self.favourite = view.party.queries.best()
        self.best = view.party.utility(self.favourite)
        self.opponents = OpponentHistory(view, self.intervals)

    def act(self, view: View) -> Move:
        if self.best < view.party.reservation:
            return WalkAway()
        self.opponents.read(view)
        return self.decide(view)

    @abstractmethod
    def decide(self, view: View) -> Move: ...

    def candidates(self, view: View, low: float, high: float, count: int = _CANDIDATES) -> Point:
        """Random contracts with a utility from `low` to `high`, or else the nearest one above."""
        low = max(min(low, self.best), view.party.reservation)
        points = view.party.queries.sample_points(low, max(low, high), count, view.rng)
        return points if len(points) else view.party.queries.just_above(low, view.rng).point[None]

    def random_bid(self, view: View, low: float, high: float) -> Contract:
        points = self.candidates(view, low, high, count=2)
        return view.party.space.contract_at(points[view.rng.integers(len(points))])

    def popular_bid(self, view: View, low: float, high: float) -> Contract:
        """The candidate whose values the opponents have used most."""
        points, space = self.candidates(view, low, high), view.party.space
        return space.contract_at(
            points[additive_utilities(space, self.opponents.frequencies().sum(axis=0), points).argmax()]
        )

    def or_better_received(self, view: View, bid: Contract) -> Contract:
        """`bid`, unless every opponent has already backed a contract that is as good."""
        most_backed = self.opponents.most_backed
        if most_backed and self.opponents.unanimous and most_backed.utility >= view.party.utility(bid):
            return most_backed.contract
        return bid


def answer(view: View, bid: Contract, enough: float = np.inf) -> Move:
    """Accept an offer that is worth `enough`, or as much as `bid` (AC_next); otherwise offer `bid`."""
    party = view.party
    if view.offer is not None:
        offered = party.utility(view.offer)
        if offered >= party.reservation and (offered >= enough or offered >= party.utility(bid)):
            return Accept()
    return Offer(bid)


def turns_left(view: View) -> int:
    """`view.turns_left`, with a margin in real time, where one pause can cost thousands of turns."""
    return view.turns_left if view.rounds else min(view.turns_left, int((1 - view.time) * _FINEST_PACE))
