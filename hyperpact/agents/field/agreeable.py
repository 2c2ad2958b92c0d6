"""After AgreeableAgent2018, the winner of ANAC 2018 by individual utility."""

import numpy as np

from hyperpact.agents.bargainer import Bargainer, answer, turns_left
from hyperpact.agents.opponent_models.frequency import additive_utilities
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_HOLD, _EXPONENT, _FLOOR = 0.2, 10, 0.8
_NEAR = 0.05


class AgreeableAgent2018(Bargainer):
    """After AgreeableAgent2018: barely concedes, bids what opponents like, and takes any deal at the end."""

    def set_up(self, view: View) -> None:
        super().set_up(view)
        digits = np.log10(view.party.space.sizes).sum()
        self.modelling_from = np.interp(digits, (3, 5), (0.2, 0.4))

    def decide(self, view: View) -> Move:
        space = view.party.space
        target = self.best * (1 - (1 - _FLOOR) * (max(view.time - _HOLD, 0) / (1 - _HOLD)) ** _EXPONENT)
        if view.time < self.modelling_from:
            bid = self.random_bid(view, target, np.inf)
        else:
            points = self.candidates(view, target - _NEAR, target + _NEAR)
            wheel = additive_utilities(space, self.opponents.frequencies().sum(axis=0), points).cumsum()
            bid = space.contract_at(points[wheel.searchsorted(view.rng.random() * wheel[-1])])
        return answer(view, bid, 0 if view.time >= 0.99 or not turns_left(view) else np.inf)
