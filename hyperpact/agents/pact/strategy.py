"""`pact`, the default strategy. docs/mathematics/pact.md explains it."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from hyperpact.agents.opponent_models.frequency import random_utilities
from hyperpact.agents.pact.acceptance import AcceptanceModel, ResponseHistory
from hyperpact.agents.pact.candidate_scores import CandidateScores
from hyperpact.agents.pact.concession_forecast import ConcessionForecast
from hyperpact.agents.pact.countdown import Countdown
from hyperpact.agents.pact.population import Population
from hyperpact.errors import finite, positive
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Contract
from hyperpact.protocol.negotiation.moves import Accept, Move, Offer, WalkAway
from hyperpact.protocol.negotiation.strategy import Strategy, View

_ENDGAME_OFFERS = 6
_CLOSING_OFFERS = 3
_MOST_PLANNED_OFFERS = 24
_MOST_OPPONENTS = 8
_NASH_SLACK = 0.05  # The parties' estimates of the Nash point differ, so each asks a little less.
_DEAL_BONUS = 0.005  # A deal in hand is preferred to a gamble of the same expected utility.
_NOVELTY = 0.5  # In log-odds. New offers teach both sides, and some opponents repay them.
_WAITING_SHARE = 0.6  # Of the remaining time, what holding out is expected to take.
_UNSEEN_STAKE, _SEEN_PER_CONTRACT = 0.35, 5


class _Choice(NamedTuple):
    ranked: Indices  # The candidates that meet the demand, best first.
    demand: float
    gain: float  # What the most promising of them is expected to add to the continuation value.


class Pact(Strategy):
    """Learns what each opponent accepts, holds out for a fair deal or better, and plans its last offers.

    `caution` lowers the estimated log-odds of every acceptance. A higher `firmness` concedes later. With a
    discount, `patience` is the share of what is at stake that it spends on waiting.
    """

    def __init__(self, caution: float = 1.0, firmness: float = 4.0, patience: float = 0.2) -> None:
        self.caution = finite(caution, "caution")
        self.firmness = positive(firmness, "firmness")
        self.patience = positive(patience, "patience")

    def set_up(self, view: View) -> None:
        party = view.party
        self._best = party.utility(party.queries.best())
        self._typical = random_utilities(party, view.rng, 100).mean()
        self._history = ResponseHistory(party.space, view.seats)
        self._population = Population(party, view.rng)
        self._continuation = self._best  # Our expected utility if we play on.
        self._nash_utility = self._best  # Ours at the estimated Nash point.
        self._nash_probability = 1.0  # That the others can afford that point.
        self._recent_gains: deque[float] = deque(maxlen=4)  # Had we accepted on the last few turns.
        self._offered: set[tuple[int, ...]] = set()
        self._planned: list[tuple[int, ...]] = []
        self._planned_demand = self._best
        self._endgame: list[tuple[Contract, float]] = []
        self._countdown, self._forecast = Countdown(), ConcessionForecast(view.seats)

    def act(self, view: View) -> Move:
        party = view.party
        if self._best < party.reservation:
            return WalkAway()
        for turn in view.news:
            self._history.add(turn)
            if turn.contract is not None:
                self._forecast.series.pending.append((turn.seat, turn.time, party.utility(turn.contract)))
        utility = -math.inf if view.offer is None else party.utility(view.offer)
        support = (view.acceptances + 1) / (view.seats - 1)
        self._recent_gains.append(max(utility - party.reservation, 0) * support**2)
        later = self._countdown.later_offers(view)
        if later < 0 and utility >= party.reservation:
            return Accept()
        if self._countdown.is_hurried:
            return self._play_endgame(view, later, utility)
        self._forecast.update(view.time)
        self._endgame, enough = [], self._demand(view, later)
        if later < _ENDGAME_OFFERS or not self._planned or abs(enough - self._planned_demand) > 0.03:
            enough = self._plan(view, max(later, 0))
        if utility >= enough:
            return Accept()
        if self._should_leave(view):
            return WalkAway()
        self._offered.add(self._planned[-1])
        return Offer(Contract(party.space, self._planned.pop()))

    def _demand(self, view: View, later: int) -> float:
        """The aspiration level: the least utility that we ask for now.

        It falls from our best to the Nash point or the continuation value, and at the end to the latter.
        """
        party, left = view.party, 1 - view.time
        calm = math.exp(-self._patience_spent(view, self._nash_utility - party.reservation))
        delay = party.discount ** (_WAITING_SHARE * left * (1 - calm))
        aim = max(self._continuation, self._nash_utility - _NASH_SLACK) * delay
        aim += (self._best - aim) * left ** (1 / self.firmness) * calm
        closing = min(max(later - 1, 0) / _CLOSING_OFFERS, 1)
        demand = closing * aim + (1 - closing) * self._continuation * delay
        return min(max(party.reservation, demand), self._best)

    def _patience_spent(self, view: View, stake: float) -> float:
        """What the discount has cost so far, in units of `patience` × `stake`."""
        return -math.log(view.party.discount) * view.time / (self.patience * max(stake, 0.01))

    def _should_leave(self, view: View) -> bool:
        """Whether the reservation value now beats any deal in sight, and we have looked long enough."""
        party, reservation = view.party, view.party.reservation
        hope = (self._nash_utility - reservation) * self._nash_probability
        if max(self._continuation, reservation + hope) * party.discount ** (1 - view.time) >= reservation:
            return False
        # While little of the space has come up, a deal may exist that the models do not show yet.
        unseen = 1 - len(self._history.rows) * _SEEN_PER_CONTRACT / party.space.contract_count
        stake = max(hope, _UNSEEN_STAKE * unseen * (self._best - reservation))
        return self._patience_spent(view, stake) > 2 and view.round > 2

    def _plan(self, view: View, later: int) -> float:
        """Choose the next few offers, and return the least utility that we accept now."""
        opponents = self._models(view)
        scored = self._score_candidates(view, opponents, later)
        by_opponent = scored.log_probabilities(view.time, later == 0, self.caution)
        log_probabilities, log_nash = by_opponent.sum(axis=0), scored.log_nash_products()
        self._population.select(scored.points, scored.utilities, log_probabilities, log_nash)
        self._estimate_values(view, scored, log_nash, later)
        ranked, demand, gain = self._choose(view, scored, log_probabilities, later)
        count = max(1, min(later // 5, 2 * view.round, _MOST_PLANNED_OFFERS))
        self._planned = [scored.positions[k] for k in np.resize(ranked, count)[::-1]]
        self._planned_demand = demand
        if later >= _ENDGAME_OFFERS or view.offer is None or view.offer.positions != scored.positions[0]:
            return demand

        # Accepting must promise as much as our best offer. It needs only the seats that have yet to answer.
        silent = [(view.seat - opponent.seat) % view.seats > view.acceptances + 1 for opponent in opponents]
        return min(max(demand, self._continuation + gain / np.exp(by_opponent[silent, 0].sum())), self._best)

    def _choose(self, view: View, scored: CandidateScores, log_probabilities: Floats, later: int) -> _Choice:
        """Rank the candidates for our next offers."""
        utilities, merits = scored.utilities, log_probabilities.copy()
        demand = min(self._demand(view, later), utilities.max())
        if later < _ENDGAME_OFFERS:
            merits += np.log(np.maximum(utilities - min(self._continuation, demand), _DEAL_BONUS))
        if later >= _CLOSING_OFFERS:
            merits += [_NOVELTY * (positions not in self._offered) for positions in scored.positions]
        allowed = np.flatnonzero(utilities >= demand)
        gain = (np.exp(log_probabilities[allowed]) * (utilities[allowed] - self._continuation)).max()
        return _Choice(allowed[np.argsort(-merits[allowed], kind="stable")], demand, gain)

    def _plan_endgame(self, view: View) -> list[tuple[Contract, float]]:
        """For each number of later offers: what to offer, and the least utility to accept instead."""
        scored = self._score_candidates(view, self._models(view), 0)
        log_nash, endgame = scored.log_nash_products(), []
        for later in range(_ENDGAME_OFFERS):
            self._estimate_values(view, scored, log_nash, later)
            log_probabilities = scored.log_probabilities(view.time, later == 0, self.caution).sum(axis=0)
            ranked, demand, gain = self._choose(view, scored, log_probabilities, later)
            offer = Contract(view.party.space, scored.positions[ranked[0]])
            endgame.append((offer, min(max(demand, self._continuation + gain), self._best)))
        return endgame

    def _play_endgame(self, view: View, later: int, utility: float) -> Move:
        """Play the last moves in real time from one plan, so that they can come as late as possible."""
        self._endgame = self._endgame or self._plan_endgame(view)
        offer, enough = self._endgame[min(max(later, 0), len(self._endgame) - 1)]
        if later > 0 and view.acceptances + 2 < view.seats:  # Accepting would not yet close the deal.
            enough = max(enough, view.party.utility(offer))
        return Accept() if utility >= enough else Offer(offer)

    def _models(self, view: View) -> list[AcceptanceModel]:
        """Models of the opponents that accept least, since there is not time for all."""
        history = self._history
        seats = [seat for seat, backed in enumerate(history.backed) if backed]
        seats.sort(key=lambda seat: history.acceptance_rate(seat, view.time))
        return [AcceptanceModel(history, seat, view.time) for seat in seats[:_MOST_OPPONENTS]]

    def _score_candidates(self, view: View, opponents: list[AcceptanceModel], later: int) -> CandidateScores:
        """Breed and score candidates. The standing offer is first, if it meets our reservation value."""
        known = [self._history.latest(300 if later < _ENDGAME_OFFERS else 75)]
        if view.offer is not None:
            known.insert(0, view.offer.point[None])
        table = sum((opponent.table for opponent in opponents), np.zeros(view.party.space.starts[-1]))
        points = self._population.candidates(known, table, self._demand(view, later))
        return CandidateScores(view, self._history, opponents, points, self._typical)

    def _estimate_values(self, view: View, scored: CandidateScores, log_nash: Floats, later: int) -> None:
        """Update the continuation value and the estimate of the Nash point."""
        fallback = view.party.reservation
        if view.seat > 0 or view.seconds is not None:  # After our last offer we can still accept one.
            fallback += sum(self._recent_gains) / len(self._recent_gains)
        waiting = scored.continuation_value(later, fallback, self.caution) - _DEAL_BONUS
        forecast = view.party.payoff(self._forecast.utility, 1 - view.time) if later else -math.inf
        self._continuation = min(max(waiting, forecast), self._best)
        nash = log_nash.argmax()
        self._nash_utility = scored.utilities[nash]
        self._nash_probability = math.exp(-scored.penalties[:, nash].sum())
