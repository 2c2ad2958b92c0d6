"""After CUHKAgent, the winner of ANAC 2012."""

import numpy as np

from hyperpact.agents.bargainer import Bargainer, answer, turns_left
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_SLACK = 0.1  # By the deadline it bids this far below its threshold.
_LAST_TURNS = 3


class CUHKAgent(Bargainer):
    """After CUHKAgent: concedes what the discount would take anyway, and closes a deal at the last moment."""

    def decide(self, view: View) -> Move:
        most_backed, left = self.opponents.most_backed, turns_left(view)
        if left < _LAST_TURNS and most_backed:
            return answer(view, most_backed.contract, most_backed.utility if left else 0)
        threshold = self._threshold(view)
        bid = self.popular_bid(view, threshold - _SLACK * view.time, np.inf)
        return answer(view, self.or_better_received(view, bid), threshold if left else 0)

    def _threshold(self, view: View) -> float:
        discount = view.party.discount
        patience = 0.08 + 0.92 * discount ** (1.8 if discount > 0.75 else 1.5 if discount > 0.5 else 1.2)
        # Opponents who keep showing new contracts are conceding, and worth a longer wait.
        patience += (1 - patience) * (min(self.opponents.distinct) / view.round) ** 10 * view.time
        if view.time >= patience:
            return self.best * discount ** (1 - view.time)
        return self.best * (1 - (1 - discount ** (1 - patience)) * (view.time / patience) ** 2)
