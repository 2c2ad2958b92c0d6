"""Strategies that concede with time alone, after Faratin, Sierra and Jennings (1998)."""

from hyperpact.errors import positive
from hyperpact.protocol.negotiation.moves import Accept, Move, Offer, WalkAway
from hyperpact.protocol.negotiation.strategy import Strategy, View

# It repeats its offer until its demand has fallen by this much, times the time left.
_LEAST_CONCESSION = 0.02


class TimeBased(Strategy):
    """Lowers its demand from its best utility to its reservation value as time to the power `exponent`."""

    def __init__(self, exponent: float) -> None:
        self.exponent = positive(exponent, "exponent")

    def set_up(self, view: View) -> None:
        self.best = view.party.utility(view.party.queries.best())
        self._offer, self._offered_at = Offer(view.party.queries.best()), self.best

    def act(self, view: View) -> Move:
        party = view.party
        if self.best < party.reservation:
            return WalkAway()
        demand = self.best - (self.best - party.reservation) * view.time**self.exponent
        if view.offer is not None and party.utility(view.offer) >= demand:
            return Accept()
        if self._offered_at - demand > _LEAST_CONCESSION * (1 - view.time):
            self._offer, self._offered_at = Offer(party.queries.just_above(demand, view.rng)), demand
        return self._offer


class Boulware(TimeBased):
    """Holds out, and concedes to its reservation value only near the deadline."""

    def __init__(self, exponent: float = 5.0) -> None:
        super().__init__(exponent)


class Linear(TimeBased):
    """Concedes to its reservation value at a steady rate."""

    def __init__(self, exponent: float = 1.0) -> None:
        super().__init__(exponent)


class Conceder(TimeBased):
    """Concedes most of the way to its reservation value early."""

    def __init__(self, exponent: float = 0.5) -> None:
        super().__init__(exponent)
