"""After MiCRO, by de Jonge, in its multilateral form."""

import itertools

from hyperpact.agents.bargainer import Bargainer, answer
from hyperpact.model.space import Contract
from hyperpact.protocol.negotiation.moves import Move, Offer
from hyperpact.protocol.negotiation.strategy import View


class MiCRO(Bargainer):
    """After MiCRO: offers its next best contract only when each opponent has shown as many."""

    def set_up(self, view: View) -> None:
        super().set_up(view)
        self.ranked: list[Contract] = []
        self.listed = 0  # How many were asked for: `ranked` is shorter once it has all that are acceptable.
        self.shown = 0
        self.least = self.best  # The least utility that it has shown.

    def decide(self, view: View) -> Move:
        party = view.party
        if self.shown == self.listed:
            self.listed = 2 * self.listed + 32
            acceptable = itertools.takewhile(
                lambda c: party.utility(c) >= party.reservation, party.queries.ranked()
            )
            self.ranked = list(itertools.islice(acceptable, self.listed))
        if self.shown > min(self.opponents.distinct) or self.shown == len(self.ranked):
            return answer(view, self.ranked[view.rng.integers(self.shown)], self.least)
        bid = self.ranked[self.shown]
        move = answer(view, bid, self.least)
        if isinstance(move, Offer):
            self.shown, self.least = self.shown + 1, min(self.least, party.utility(bid))
        return move
