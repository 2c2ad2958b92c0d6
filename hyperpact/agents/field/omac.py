"""After OMAC, joint third in ANAC 2012."""

import numpy as np

from hyperpact.agents.bargainer import answer
from hyperpact.agents.field.forecast_follower import ForecastFollower
from hyperpact.model.graph import Floats
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_AVERAGED = 3
_EXPONENT, _FLOOR = 27, 0.65
_BAND = 0.01


class OMAC(ForecastFollower):
    """After OMAC: holds out, then follows the higher of a very tough curve and a moving-average forecast."""

    def fallback(self, view: View) -> float:
        if self._holds(view):
            return self.best
        return float(self.tough_curve(view, view.time, _EXPONENT, _FLOOR))

    def choose_waypoint(self, view: View, times: Floats, offers: Floats) -> tuple[float, float] | None:
        averages = np.convolve(offers, np.ones(_AVERAGED) / _AVERAGED, "valid")
        forecast = averages[-1] + np.std(offers[_AVERAGED - 1 :] - averages)
        if forecast <= self.fallback(view) or self._holds(view):
            return None
        return view.time + 1 / self.intervals, min(forecast, self.best)

    def decide(self, view: View) -> Move:
        demand = self.update_demand(view)
        bid = self.random_bid(view, demand * (1 - _BAND), demand * (1 + _BAND))
        return answer(view, self.or_better_received(view, bid), demand)

    def _holds(self, view: View) -> bool:
        discount = view.party.discount
        return view.time < (discount / 3 if discount < 0.845 else 0.75)
