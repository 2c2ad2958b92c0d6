"""What waiting until the deadline can be relied on to bring."""

import numpy as np

from hyperpact.agents.opponent_models.forecast import LEAST_OBSERVATIONS, Forecaster
from hyperpact.agents.opponent_models.frequency import Opponents, Timeline
from hyperpact.protocol.negotiation.strategy import View

_INTERVALS = 50


class Prospect:
    """The SPGP forecast of the least generous opponent's last offers, less one standard deviation."""

    def __init__(self, view: View) -> None:
        self.utility = -np.inf
        self._opponents, self._timeline = Opponents(view), Timeline(view.seats - 1, _INTERVALS)
        self._forecaster = Forecaster()

    def update(self, view: View) -> None:
        """Call it once a turn."""
        if self._timeline.add(self._opponents.read(view), view.time):
            times, utilities = self._timeline.toughest()
            if len(times) >= LEAST_OBSERVATIONS:
                mean, deviation = self._forecaster.fit(times, utilities).predict(np.ones(1))
                self.utility = mean[0] - deviation[0]
