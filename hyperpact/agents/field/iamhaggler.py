"""After IAMhaggler2012, by Williams, Robu, Gerding and Jennings."""

import numpy as np
from scipy.special import ndtr

from hyperpact.agents.bargainer import answer
from hyperpact.agents.field.forecast_follower import ForecastFollower
from hyperpact.agents.opponent_models.forecast import truncated_means
from hyperpact.model.graph import Floats
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View

_LENGTH = 0.2
_LEAST_VARIANCE = 0.05**2
_GOODWILL = 0.1  # How much more it will concede than the opponents have.
_BAND = 0.025
_GRID = np.linspace(0, 1, 101)


class IAMhaggler2012(ForecastFollower):
    """After IAMhaggler2012: heads for the time and demand that a Gaussian process expects to pay best."""

    intervals = 36

    def choose_waypoint(self, view: View, times: Floats, offers: Floats) -> tuple[float, float]:
        ahead = view.time + (1 - view.time) * _GRID[1:]
        means, deviations = _regress(times, offers, ahead)
        when = (truncated_means(means, deviations) * view.party.discount**ahead).argmax()
        above = ndtr((means[when] - _GRID) / deviations[when])
        demand = _GRID[(_GRID * (above - above[-1])).argmax()]
        return ahead[when], max(demand, self.best - np.ptp(offers) - _GOODWILL, view.party.reservation)

    def decide(self, view: View) -> Move:
        demand = self.update_demand(view)
        bid = self.random_bid(view, demand - _BAND, demand + _BAND)
        return answer(view, self.or_better_received(view, bid), demand)


def _regress(times: Floats, offers: Floats, ahead: Floats) -> tuple[Floats, Floats]:
    """Means and deviations by an exact Gaussian process about a linear trend: half Matérn 3/2, half noise."""
    trend = np.polyfit(times, offers, 1)
    residuals = offers - np.polyval(trend, times)
    cross = _matern(times, ahead)
    weights = np.linalg.solve(_matern(times, times) + np.eye(len(times)), cross)
    variances = max(residuals.var(), _LEAST_VARIANCE) * (1 - (weights * cross).sum(axis=0) / 2)
    return np.polyval(trend, ahead) + residuals @ weights, np.sqrt(variances)


def _matern(a: Floats, b: Floats) -> Floats:
    distances = np.sqrt(3) * np.abs(a[:, None] - b) / _LENGTH
    return (1 + distances) * np.exp(-distances)
