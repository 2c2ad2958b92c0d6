"""A cautious forecast of what the opponents will offer at the deadline."""

import numpy as np

from hyperpact.agents.opponent_models.forecast import LEAST_OBSERVATIONS, Forecaster
from hyperpact.agents.opponent_models.offer_series import OfferSeries

_INTERVALS = 50


class ConcessionForecast:
    """`utility` is the forecast of the least generous opponent's last offer, less one standard deviation."""

    def __init__(self, seats: int) -> None:
        self.utility = -np.inf
        self.series, self._forecaster = OfferSeries(seats, _INTERVALS), Forecaster()

    def update(self, now: float) -> None:
        """Refit, if an interval of `series` has ended."""
        if self.series.advance(now):
            times, utilities = self.series.toughest()
            if len(times) >= LEAST_OBSERVATIONS:
                mean, deviation = self._forecaster.fit(times, utilities).predict(np.ones(1))
                self.utility = mean[0] - deviation[0]
