"""After MetaAgent, second in ANAC 2013."""

import numpy as np

from hyperpact.agents.bargainer import Bargainer
from hyperpact.agents.field.cuhkagent import CUHKAgent
from hyperpact.agents.field.iamhaggler import IAMhaggler2012
from hyperpact.agents.field.omac import OMAC
from hyperpact.agents.opponent_models.frequency import floored, random_utilities
from hyperpact.model.graph import Floats
from hyperpact.protocol.negotiation.moves import Move, Offer, WalkAway
from hyperpact.protocol.negotiation.strategy import Strategy, View

# Each delegate's payoff as a linear function of `features`. benchmarks/fit_metaagent.py fits them.
PORTFOLIO: dict[type[Bargainer], list[float]] = {
    CUHKAgent: [0.278, -0.049, 0.286, -0.026, -0.031, 0.285, 0.161],
    OMAC: [0.047, -0.054, 0.367, 0.036, 0.227, 0.366, 0.213],
    IAMhaggler2012: [0.248, -0.086, 0.241, 0.001, 0.093, 0.325, 0.171],
}
_SAMPLES = 64


class MetaAgent(Strategy):
    """After MetaAgent: hands the session to the agent of 2012 that it predicts will earn the most."""

    def set_up(self, view: View) -> None:
        self.delegate: Bargainer | None = None

    def act(self, view: View) -> Move:
        party = view.party
        if self.delegate is None and view.offer is not None:
            measured = features(view)
            self.delegate = max(PORTFOLIO, key=lambda delegate: measured @ PORTFOLIO[delegate])()
            self.delegate.set_up(view)
            view.notes["delegate"] = type(self.delegate).__name__
        move = self.delegate.act(view) if self.delegate else Offer(party.queries.best())
        if isinstance(move, Offer) and party.utility(move.contract) <= party.reservation:
            return WalkAway()
        return move


def features(view: View) -> Floats:
    """What the choice of a delegate rests on, after a constant."""
    party, sizes = view.party, view.party.space.sizes
    size = min(np.log10(sizes).sum(), 10) / 10
    spread = random_utilities(party, view.rng, _SAMPLES).std()
    first_offer = floored(party, party.utility(view.offer or party.queries.best()))
    return np.array([1, size, party.discount, party.reservation, spread, first_offer, view.seats == 2])
