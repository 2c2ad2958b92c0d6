"""What the strategies that steer by a forecast of the least generous opponent have in common."""

from abc import abstractmethod

import numpy as np

from hyperpact.agents.bargainer import Bargainer
from hyperpact.agents.opponent_models.frequency import News, Timeline
from hyperpact.model.graph import Floats
from hyperpact.protocol.negotiation.strategy import View

_LEAST_WINDOWS = 3
_HASTE = 0.2  # A tough curve starts from the best utility times the discount to this power.


class Steering(Bargainer):
    """Chooses a goal whenever a window of time closes, and moves its demand straight towards it."""

    windows = 100

    def set_up(self, view: View) -> None:
        super().set_up(view)
        self.timeline = Timeline(view.seats - 1, self.windows)
        self.demand, self.demand_time = self.best, 0.0
        self.goal: tuple[float, float] | None = None

    @abstractmethod
    def choose_goal(self, view: View, times: Floats, offers: Floats) -> tuple[float, float] | None:
        """A time and the demand to reach by then, or None for the fallback."""

    def fallback(self, view: View) -> float:
        return self.best

    def steer(self, view: View, news: News) -> float:
        """This turn's demand."""
        if self.timeline.add(news, view.time):
            times, offers = self.timeline.toughest()
            if len(times) >= _LEAST_WINDOWS:
                self.goal = self.choose_goal(view, times, offers)
        if self.goal is None:
            self.demand = self.fallback(view)
        else:
            self.demand = float(
                np.interp(view.time, (self.demand_time, self.goal[0]), (self.demand, self.goal[1]))
            )
        self.demand_time = view.time
        return self.demand

    def tough_curve(self, view: View, times: float | Floats, exponent: float, floor: float) -> Floats:
        floor = min(max(floor, view.party.reservation), self.best)
        top = max(self.best * view.party.discount**_HASTE, floor)
        return top - (top - floor) * np.power(times, exponent)
