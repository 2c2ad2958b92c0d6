"""Candidate contracts, scored by our utility, the probability of agreement and the Nash product."""

import numpy as np

from hyperpact.agents.opponent_models.frequency import floored
from hyperpact.agents.pact.acceptance import AcceptanceModel, ResponseHistory, log_odds, time_features
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.protocol.negotiation.strategy import View

_RETRY_SHARE = 0.1  # Those who refuse once mostly refuse again, so an earlier try adds only this share.
_PENALTY_PER_SHORTFALL = 50  # In log-odds.


class CandidateScores:
    def __init__(
        self,
        view: View,
        history: ResponseHistory,
        opponents: list[AcceptanceModel],
        candidates: Point,
        typical: float,
    ) -> None:
        """Keeps one of each candidate that meets our reservation value.

        A random contract is worth `typical` to us, and is supposed to be worth as much to everyone.
        """
        self._view, self._models, self._typical = view, opponents, max(typical, 1e-9)
        utilities = view.party.utilities(candidates)
        rational = np.flatnonzero(utilities >= view.party.reservation)
        distinct = dict(zip(map(tuple, candidates[rational].tolist()), rational.tolist(), strict=True))
        chosen = list(distinct.values())
        self.positions, self.points, self.utilities = list(distinct), candidates[chosen], utilities[chosen]
        rows = np.array([history.rows.get(positions, 0) for positions in distinct])
        self._scores = [opponent.scores(self.points) for opponent in opponents]
        odds = [log_odds(o.features(scores, rows)) for o, scores in zip(opponents, self._scores, strict=True)]
        self._odds = np.reshape(odds, (len(opponents), len(chosen)))
        self.penalties = self._rationality_penalties()
        self._odds -= self.penalties

    def log_probabilities(self, time: float, final: bool, caution: float) -> Floats:
        """For each opponent and contract, the log probability that it accepts an offer made at `time`.

        `final` marks our last offer that can still be answered. It reaches some seats on their last turn.
        """
        view = self._view
        last_turns = [final and (view.seat == 0 or opponent.seat < view.seat) for opponent in self._models]
        lateness = log_odds(time_features(time, np.array(last_turns, np.float64)))
        return -np.log1p(np.exp(caution - self._odds - lateness[:, None]))

    def continuation_value(self, later_offers: int, fallback: float, caution: float) -> float:
        """The expected utility of playing on, by backward induction. No agreement pays `fallback`."""
        value, step = fallback, (1 - self._view.time) / (later_offers + 1)
        for before_last in (0, 1, 3, 7, 15):
            if before_last < later_offers:
                time, final = 1 - (before_last + 1) * step, before_last == 0
                agreed = np.exp(self.log_probabilities(time, final, caution).sum(axis=0))
                value += max((agreed * (self.utilities - value)).max(), 0) * (1 if final else _RETRY_SHARE)
        return value

    def log_nash_products(self) -> Floats:
        """For each contract, from the opponents' estimated utilities."""
        logs = np.log(np.maximum(self.utilities - self._view.party.reservation, 1e-3))
        for opponent, scores in zip(self._models, self._scores, strict=True):
            logs += np.log(np.maximum(1 - (1 - self._typical) * scores / opponent.mean_score, 0.05))
        return logs - self.penalties.sum(axis=0)

    def _rationality_penalties(self) -> Floats:
        """Log-odds against the contracts that would leave an opponent below a reservation value like ours.

        The worse its favourite is for us, the more of our gain over that must be its loss.
        """
        party = self._view.party
        favourites = floored(party, [party.utilities(o.favourite[None])[0] for o in self._models])[:, None]
        opposition = np.clip(1 - favourites / self._typical, 0, 1)
        theirs = 1 - opposition * (self.utilities - favourites)
        return _PENALTY_PER_SHORTFALL * np.clip(party.reservation - theirs, 0, 0.2)
