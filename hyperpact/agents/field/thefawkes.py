"""After TheFawkes, the winner of ANAC 2013."""

import numpy as np
from scipy.interpolate import CubicSpline

from hyperpact.agents.bargainer import answer, turns_left
from hyperpact.agents.field.forecast_follower import ForecastFollower
from hyperpact.model.graph import Floats
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_DAUBECHIES = (np.array([1, 3, 3, 1]) + np.sqrt(3) * np.array([1, 1, -1, -1])) / 8  # Low-pass, summing to 1.
_LEVELS = 2
_EXPONENT = 500
_INTERVALS_AHEAD = 10
_CLOSE = 0.8
_BAND = 0.05
_LAST_TURNS = 3


class TheFawkes(ForecastFollower):
    """After TheFawkes: barely concedes, unless a wavelet forecast of the offers comes near its demand."""

    def set_up(self, view: View) -> None:
        super().set_up(view)
        self.faced: list[float] = []

    def fallback(self, view: View) -> float:
        return float(self.tough_curve(view, view.time, _EXPONENT, 0))

    def choose_waypoint(self, view: View, times: Floats, offers: Floats) -> tuple[float, float] | None:
        ahead = view.time + np.arange(1, _INTERVALS_AHEAD + 1) / self.intervals
        ahead = ahead[ahead < 1 - 1 / self.intervals]  # Any forecast would beat the curve's last plunge.
        forecast = np.clip(_continued(*_smoothed(times, offers), ahead), 0, self.best)
        ratios = forecast / np.maximum(self.tough_curve(view, ahead, _EXPONENT, 0), 1e-9)
        if ratios.max(initial=0) < _CLOSE:
            return None
        chosen = (forecast * view.party.discount**ahead if ratios.max() > 1 else ratios).argmax()
        return ahead[chosen], forecast[chosen]

    def decide(self, view: View) -> Move:
        enough = demand = self.update_demand(view)
        if view.offer is not None:
            # The window of past offers is as long as the time left.
            if (left := turns_left(view)) < _LAST_TURNS:
                enough = min(demand, max(self.faced[len(self.faced) - left :], default=0))
            self.faced = [*self.faced[-_LAST_TURNS:], view.party.utility(view.offer)]
        return answer(view, self.popular_bid(view, demand, demand + _BAND), enough)


def _smoothed(times: Floats, offers: Floats) -> tuple[Floats, Floats]:
    """The wavelet approximation: each level filters, and keeps every second point from the last."""
    for _ in range(_LEVELS):
        if len(times) > len(_DAUBECHIES) + 1:
            times, offers = (
                np.convolve(series, _DAUBECHIES, "valid")[::-2][::-1] for series in (times, offers)
            )
    return times, offers


def _continued(times: Floats, offers: Floats, ahead: Floats) -> Floats:
    """A natural cubic spline, which runs straight beyond its last knot."""
    slope = CubicSpline(times, offers, bc_type="natural")(times[-1], 1)
    return offers[-1] + slope * (ahead - times[-1])
