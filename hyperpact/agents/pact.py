"""`pact`, the default strategy. docs/mathematics/pact.md explains it."""

import math
from collections import deque

import numpy as np

from hyperpact.agents.acceptance import Ledger, Opponent
from hyperpact.agents.countdown import Countdown
from hyperpact.agents.outlook import Outlook
from hyperpact.agents.shortlist import Shortlist
from hyperpact.errors import finite, positive
from hyperpact.model.graph import Floats
from hyperpact.model.space import Contract
from hyperpact.protocol.strategy import Accept, Move, Offer, Strategy, View, WalkAway

_ENDGAME_OFFERS = 6
_CLOSING_OFFERS = 3
_MOST_PLANNED_OFFERS = 24
_MOST_OPPONENTS = 8
_FAIR_SLACK = 0.05  # The parties' estimates of the fair deal differ, so each asks a little less.
_DEAL_BONUS = 0.005  # A deal in hand is preferred to a prospect of the same worth.
_NOVELTY = 0.5  # In log-odds. New offers teach both sides, and some opponents repay them.
_WAITING_SHARE = 0.6  # Of the remaining time, what holding out is expected to take.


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
        self._typical = party.utilities(view.rng.integers(sizes, size=(100, len(sizes)))).mean()
        self._ledger, self._shortlist = Ledger(party.space, view.seats), Shortlist(party, view.rng)
        self._waiting = self._fair = self._best  # Our utility if we play on, and at the Nash point.
        self._handed: deque[float] = deque(maxlen=4)  # What accepting would have gained on recent turns.
        self._offered: set[tuple[int, ...]] = set()
        self._planned: list[tuple[int, ...]] = []
        self._planned_demand = self._best
        self._countdown = Countdown()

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
        enough = self._demand(view, later)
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
        party, left, calm = view.party, 1 - view.time, math.exp(-self._patience_spent(view))
        delay = party.discount ** (_WAITING_SHARE * left * (1 - calm))
        aim = max(self._waiting, self._fair - _FAIR_SLACK) * delay
        aim += (self._best - aim) * left ** (1 / self.firmness) * calm
        closing = min(max(later - 1, 0) / _CLOSING_OFFERS, 1)
        return min(max(party.reservation, closing * aim + (1 - closing) * self._waiting * delay), self._best)

    def _patience_spent(self, view: View) -> float:
        stake = max(self._fair - view.party.reservation, 0.01)
        return -math.log(view.party.discount) * view.time / (self.patience * stake)

    def _should_leave(self, view: View) -> bool:
        hoped = max(self._waiting, self._fair) * view.party.discount ** (1 - view.time)
        return hoped < view.party.reservation and self._patience_spent(view) > 2 and view.round > 2

    def _plan(self, view: View, later: int) -> float:
        """Choose the next few offers, and return the least utility that we accept now."""
        opponents = self._opponents(view)
        outlook = self._outlook(view, opponents, later)
        utilities, by_opponent = outlook.utilities, outlook.log_chances(view.time, later == 0, self.caution)
        log_chances, fairness = by_opponent.sum(axis=0), outlook.fairness()
        self._shortlist.keep(outlook.points, utilities, log_chances, fairness)
        self._foresee(view, outlook, fairness, later)
        self._planned_demand = demand = min(self._demand(view, later), utilities.max())

        merits, endgame = log_chances.copy(), later < _ENDGAME_OFFERS
        if endgame:
            merits += np.log(np.maximum(utilities - min(self._waiting, demand), _DEAL_BONUS))
        if later >= _CLOSING_OFFERS:
            merits += [_NOVELTY * (positions not in self._offered) for positions in outlook.positions]
        allowed = np.flatnonzero(utilities >= demand)
        count = max(1, min(later // 5, 2 * view.round, _MOST_PLANNED_OFFERS))
        ranked = allowed[np.argsort(-merits[allowed], kind="stable")]
        self._planned = [outlook.positions[k] for k in np.resize(ranked, count)[::-1]]
        if not endgame or view.offer is None or view.offer.positions != outlook.positions[0]:
            return demand

        # Accepting must promise as much as our best offer. It needs only the seats that have yet to answer.
        gain = (np.exp(log_chances[allowed]) * (utilities[allowed] - self._waiting)).max()
        silent = [(view.seat - opponent.seat) % view.seats > view.acceptances + 1 for opponent in opponents]
        return min(max(demand, self._waiting + gain / np.exp(by_opponent[silent, 0].sum())), self._best)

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
        self._waiting = min(outlook.worth_of_waiting(later, fallback, self.caution) - _DEAL_BONUS, self._best)
        self._fair = outlook.utilities[fairness.argmax()]
