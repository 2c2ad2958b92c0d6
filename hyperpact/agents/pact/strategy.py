"""`pact`, the default strategy. docs/mathematics/pact.md explains it."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from hyperpact.agents.opponent_models.frequency import floored
from hyperpact.agents.pact.acceptance import Ledger, Opponent
from hyperpact.agents.pact.candidate_scores import Outlook
from hyperpact.agents.pact.concession_forecast import Prospect
from hyperpact.agents.pact.countdown import Countdown
from hyperpact.agents.pact.population import Shortlist
from hyperpact.errors import finite, positive
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Contract
from hyperpact.protocol.negotiation.moves import Accept, Move, Offer, WalkAway
from hyperpact.protocol.negotiation.strategy import Strategy, View

_ENDGAME_OFFERS = 6
_CLOSING_OFFERS = 3
_MOST_PLANNED_OFFERS = 24
_MOST_OPPONENTS = 8
_FAIR_SLACK = 0.05  # The parties' estimates of the fair deal differ, so each asks a little less.
_DEAL_BONUS = 0.005  # A deal in hand is preferred to a prospect of the same worth.
_NOVELTY = 0.5  # In log-odds. New offers teach both sides, and some opponents repay them.
_WAITING_SHARE = 0.6  # Of the remaining time, what holding out is expected to take.
_UNSEEN_STAKE, _SEEN_PER_CONTRACT = 0.35, 5


class _Choice(NamedTuple):
    ranked: Indices  # The outlook's contracts that meet the demand, best first.
    demand: float
    gain: float  # What the most promising of them is expected to add to the worth of waiting.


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
        party, sizes = view.party, view.party.space.sizes
        self._best = party.utility(party.queries.best())
        self._typical = floored(
            party, party.utilities(view.rng.integers(sizes, size=(100, len(sizes))))
        ).mean()
        self._ledger, self._shortlist = Ledger(party.space, view.seats), Shortlist(party, view.rng)
        self._waiting = self._fair = self._best  # Our utility if we play on, and at the Nash point.
        self._credibility = 1.0  # That the others could afford that point.
        self._handed: deque[float] = deque(maxlen=4)  # What accepting would have gained on recent turns.
        self._offered: set[tuple[int, ...]] = set()
        self._planned: list[tuple[int, ...]] = []
        self._planned_demand = self._best
        self._script: list[tuple[Contract, float]] = []
        self._countdown, self._prospect = Countdown(), Prospect(view)

    def act(self, view: View) -> Move:
        party = view.party
        if self._best < party.reservation:
            return WalkAway()
        for turn in view.news:
            self._ledger.add(turn)
        utility = -math.inf if view.offer is None else party.utility(view.offer)
        support = (view.acceptances + 1) / (view.seats - 1)
        self._handed.append(max(utility - party.reservation, 0) * support**2)
        later = self._countdown.later_offers(view)
        if later < 0 and utility >= party.reservation:
            return Accept()
        if self._countdown.is_hurried:
            return self._follow_script(view, later, utility)
        self._prospect.update(view)
        self._script, enough = [], self._demand(view, later)
        if later < _ENDGAME_OFFERS or not self._planned or abs(enough - self._planned_demand) > 0.03:
            enough = self._plan(view, max(later, 0))
        if utility >= enough:
            return Accept()
        if self._should_leave(view):
            return WalkAway()
        self._offered.add(self._planned[-1])
        return Offer(Contract(party.space, self._planned.pop()))

    def _demand(self, view: View, later: int) -> float:
        """Falls from our best to the fair deal or the worth of waiting, and at the end to the latter."""
        party, left = view.party, 1 - view.time
        calm = math.exp(-self._patience_spent(view, self._fair - party.reservation))
        delay = party.discount ** (_WAITING_SHARE * left * (1 - calm))
        aim = max(self._waiting, self._fair - _FAIR_SLACK) * delay
        aim += (self._best - aim) * left ** (1 / self.firmness) * calm
        closing = min(max(later - 1, 0) / _CLOSING_OFFERS, 1)
        return min(max(party.reservation, closing * aim + (1 - closing) * self._waiting * delay), self._best)

    def _patience_spent(self, view: View, stake: float) -> float:
        return -math.log(view.party.discount) * view.time / (self.patience * max(stake, 0.01))

    def _should_leave(self, view: View) -> bool:
        party, reservation = view.party, view.party.reservation
        hope = (self._fair - reservation) * self._credibility
        if max(self._waiting, reservation + hope) * party.discount ** (1 - view.time) >= reservation:
            return False
        # While little of the space has come up, a deal may exist that the models do not show yet.
        unseen = 1 - len(self._ledger.rows) * _SEEN_PER_CONTRACT / party.space.contract_count
        stake = max(hope, _UNSEEN_STAKE * unseen * (self._best - reservation))
        return self._patience_spent(view, stake) > 2 and view.round > 2

    def _plan(self, view: View, later: int) -> float:
        """Choose the next few offers, and return the least utility that we accept now."""
        opponents = self._opponents(view)
        outlook = self._outlook(view, opponents, later)
        by_opponent, fairness = outlook.log_chances(view.time, later == 0, self.caution), outlook.fairness()
        log_chances = by_opponent.sum(axis=0)
        self._shortlist.keep(outlook.points, outlook.utilities, log_chances, fairness)
        self._foresee(view, outlook, fairness, later)
        ranked, demand, gain = self._choose(view, outlook, log_chances, later)
        count = max(1, min(later // 5, 2 * view.round, _MOST_PLANNED_OFFERS))
        self._planned = [outlook.positions[k] for k in np.resize(ranked, count)[::-1]]
        self._planned_demand = demand
        if later >= _ENDGAME_OFFERS or view.offer is None or view.offer.positions != outlook.positions[0]:
            return demand

        # Accepting must promise as much as our best offer. It needs only the seats that have yet to answer.
        silent = [(view.seat - opponent.seat) % view.seats > view.acceptances + 1 for opponent in opponents]
        return min(max(demand, self._waiting + gain / np.exp(by_opponent[silent, 0].sum())), self._best)

    def _choose(self, view: View, outlook: Outlook, log_chances: Floats, later: int) -> _Choice:
        utilities, merits = outlook.utilities, log_chances.copy()
        demand = min(self._demand(view, later), utilities.max())
        if later < _ENDGAME_OFFERS:
            merits += np.log(np.maximum(utilities - min(self._waiting, demand), _DEAL_BONUS))
        if later >= _CLOSING_OFFERS:
            merits += [_NOVELTY * (positions not in self._offered) for positions in outlook.positions]
        allowed = np.flatnonzero(utilities >= demand)
        gain = (np.exp(log_chances[allowed]) * (utilities[allowed] - self._waiting)).max()
        return _Choice(allowed[np.argsort(-merits[allowed], kind="stable")], demand, gain)

    def _write_script(self, view: View) -> list[tuple[Contract, float]]:
        """By the number of later offers: what to offer, and the least utility that promises as much."""
        outlook = self._outlook(view, self._opponents(view), 0)
        fairness, script = outlook.fairness(), []
        for later in range(_ENDGAME_OFFERS):
            self._foresee(view, outlook, fairness, later)
            log_chances = outlook.log_chances(view.time, later == 0, self.caution).sum(axis=0)
            ranked, demand, gain = self._choose(view, outlook, log_chances, later)
            offer = Contract(view.party.space, outlook.positions[ranked[0]])
            script.append((offer, min(max(demand, self._waiting + gain), self._best)))
        return script

    def _follow_script(self, view: View, later: int, utility: float) -> Move:
        """The last moves in real time are all planned at once, so that they can come as late as possible."""
        self._script = self._script or self._write_script(view)
        offer, enough = self._script[min(max(later, 0), len(self._script) - 1)]
        if later > 0 and view.acceptances + 2 < view.seats:  # Accepting would not yet close the deal.
            enough = max(enough, view.party.utility(offer))
        return Accept() if utility >= enough else Offer(offer)

    def _opponents(self, view: View) -> list[Opponent]:
        """Those that accept least, as many as there is time to model."""
        ledger = self._ledger
        seats = [seat for seat, backed in enumerate(ledger.backed) if backed]
        seats.sort(key=lambda seat: ledger.acceptance_rate(seat, view.time))
        return [Opponent(ledger, seat, view.time) for seat in seats[:_MOST_OPPONENTS]]

    def _outlook(self, view: View, opponents: list[Opponent], later: int) -> Outlook:
        """The standing offer comes first in it, unless it is below our reservation value."""
        known = [self._ledger.latest(300 if later < _ENDGAME_OFFERS else 75)]
        if view.offer is not None:
            known.insert(0, view.offer.point[None])
        liking = sum((opponent.table for opponent in opponents), np.zeros(view.party.space.starts[-1]))
        candidates = self._shortlist.candidates(known, liking, self._demand(view, later))
        return Outlook(view, self._ledger, opponents, candidates, self._typical)

    def _foresee(self, view: View, outlook: Outlook, fairness: Floats, later: int) -> None:
        fallback = view.party.reservation
        if view.seat > 0 or view.seconds is not None:  # After our last offer we can still accept one.
            fallback += sum(self._handed) / len(self._handed)
        waiting = outlook.worth_of_waiting(later, fallback, self.caution) - _DEAL_BONUS
        forecast = view.party.payoff(self._prospect.utility, 1 - view.time) if later else -math.inf
        self._waiting = min(max(waiting, forecast), self._best)
        fairest = fairness.argmax()
        self._fair = outlook.utilities[fairest]
        self._credibility = math.exp(-outlook.doubts[:, fairest].sum())
