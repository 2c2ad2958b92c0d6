"""After AgentHerb, the winner of ANAC 2018 by social welfare."""

import numpy as np

from hyperpact.agents.bargainer import Bargainer, answer
from hyperpact.agents.opponent_models.frequency import additive_utilities
from hyperpact.model.graph import Floats
from hyperpact.model.space import Contract
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_EFFORT = 250_000  # Sizes the stock of contracts that it scans: contracts × values × opponents.
_LEARNING_RATE = 0.2  # The most that one example moves its own log odds.
_NOISE = 0.7  # The deviation of the noise in a contract's log odds, which varies the bids.


class AgentHerb(Bargainer):
    """After AgentHerb: maximises its utility plus the learnt probability that every opponent accepts."""

    def set_up(self, view: View) -> None:
        super().set_up(view)
        party, opponents = view.party, view.seats - 1
        self.tables = np.zeros((opponents, party.space.starts[-1]))  # Of the log odds of acceptance.
        count = _EFFORT // self.tables.size + 1
        self.stock = self.candidates(view, self.best / 2, np.inf, count)
        self.bid = self.favourite

    def decide(self, view: View) -> Move:
        party = view.party
        for row, turn in zip(self.opponents.moved.tolist(), view.news, strict=True):
            for contract, accepted in (turn.refused, False), (turn.contract, True):
                if contract is not None:
                    self._learn(self.tables[row], contract, accepted)
        tables = view.rng.normal(self.tables, _NOISE / len(party.space) ** 0.5)
        level = max(party.reservation, self.best * view.rng.uniform(0.5, 1))
        searched = party.queries.best_by(tables.sum(axis=0), level)
        received = self.opponents.latest[self.opponents.moved]
        points = np.vstack((self.favourite.point, self.bid.point, searched.point, received, self.stock))
        utilities = party.utilities(points)
        scores = utilities + _logistic(additive_utilities(party.space, tables, points)).prod(axis=0)
        self.bid = party.space.contract_at(
            points[np.where(utilities >= party.reservation, scores, -np.inf).argmax()]
        )
        return answer(view, self.bid, party.discount * party.utility(self.bid))

    def _learn(self, table: Floats, contract: Contract, accepted: bool) -> None:
        """One step of stochastic gradient descent on the logistic loss."""
        cells = contract.space.starts[:-1] + contract.positions
        table[cells] += _LEARNING_RATE / len(cells) * (accepted - _logistic(table[cells].sum()))


def _logistic(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2
