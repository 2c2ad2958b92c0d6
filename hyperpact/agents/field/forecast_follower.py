"""What the strategies that follow a forecast of the least generous opponent have in common."""

from abc import abstractmethod

import numpy as np

from hyperpact.agents.bargainer import Bargainer
from hyperpact.model.graph import Floats
from hyperpact.protocol.negotiation.strategy import View

_LEAST_INTERVALS = 3
_HASTE = 0.2  # A tough curve starts from the best utility times the discount to this power.


class ForecastFollower(Bargainer):
    """Chooses a waypoint whenever an interval of time ends, and moves its demand straight towards it."""

    def set_up(self, view: View) -> None:
        super().set_up(view)
        self.demand, self.demand_time = self.best, 0.0
        self.waypoint: tuple[float, float] | None = None

    @abstractmethod
    def choose_waypoint(self, view: View, times: Floats, offers: Floats) -> tuple[float, float] | None:
        """A time and the demand to reach by then, or None for the fallback."""

    def fallback(self, view: View) -> float:
        """The demand while there is no waypoint."""
        return self.best

    def update_demand(self, view: View) -> float:
        """This turn's demand."""
        if self.opponents.series.advance(view.time):
            times, offers = self.opponents.series.toughest()
            if len(times) >= _LEAST_INTERVALS:
                self.waypoint = self.choose_waypoint(view, times, offers)
        if self.waypoint is None:
            self.demand = self.fallback(view)
        else:
            self.demand = float(
                np.interp(view.time, (self.demand_time, self.waypoint[0]), (self.demand, self.waypoint[1]))
            )
        self.demand_time = view.time
        return self.demand

    def tough_curve(self, view: View, times: float | Floats, exponent: float, floor: float) -> Floats:
        """A boulware curve down to `floor`."""
        floor = min(max(floor, view.party.reservation), self.best)
        top = max(self.best * view.party.discount**_HASTE, floor)
        return top - (top - floor) * np.power(times, exponent)
