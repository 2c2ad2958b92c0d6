"""After Atlas3, the winner of ANAC 2015."""

import heapq

import numpy as np

from hyperpact.agents.bargainer import Bargainer, answer, turns_left
from hyperpact.model.space import Contract
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_MOST_SWAPS = 16
_MOST_FALLBACKS = 5


class Atlas3(Bargainer):
    """After Atlas3: concedes steadily to the value of a last-moment game, then replays what others backed."""

    def decide(self, view: View) -> Move:
        left, opponents = turns_left(view), self.opponents
        threshold = self._threshold(view)
        if left <= _MOST_FALLBACKS and opponents.most_backed:
            fallbacks = heapq.nlargest(
                _MOST_FALLBACKS, opponents.unanimous, key=lambda backed: backed.utility
            )
            fallbacks = fallbacks or [opponents.most_backed]
            if left <= len(fallbacks):
                return answer(view, fallbacks[-max(left, 1)].contract, threshold if left else 0)
        return answer(view, self._bid(view, threshold), threshold if left else 0)

    def _threshold(self, view: View) -> float:
        reservation, discount = view.party.reservation, view.party.discount
        yielding = max(self.opponents.best.min(), reservation)
        floor = stable_payoff(reservation, yielding, self.best)
        if discount == 1:
            return self.best - (self.best - floor) * view.time
        return max(self.best * (1 - view.time / discount), floor * discount ** (1 - view.time), reservation)

    def _bid(self, view: View, threshold: float) -> Contract:
        """A random contract, with the opponents' commonest values swapped in while it meets the threshold."""
        space, counts = view.party.space, self.opponents.counts.sum(axis=0)
        point = self.random_bid(view, threshold, np.inf).point
        for issue in view.rng.permutation(len(space))[:_MOST_SWAPS].tolist():
            commonest = counts[space.starts[issue] : space.starts[issue + 1]].argmax()
            if (before := point[issue]) != commonest:
                point[issue] = commonest
                if view.party.utility(space.contract_at(point)) < threshold:
                    point[issue] = before
        return space.contract_at(point)


def stable_payoff(failure: float, yielding: float, winning: float) -> float:
    """The payoff at the stable mix when each side holds or yields, and two who yield toss a coin."""
    toss = (yielding + winning) / 2
    if toss >= winning:
        return winning
    holding = (winning - toss) / (winning - toss + yielding - failure)
    return holding * yielding + (1 - holding) * toss
