"""After PonPokoAgent, the winner of ANAC 2017."""

import math
from typing import NamedTuple

from hyperpact.agents.bargainer import Bargainer, answer
from hyperpact.protocol.negotiation.moves import Move
from hyperpact.protocol.negotiation.strategy import View


class Schedule(NamedTuple):
    """A band of utilities, in shares of the best."""

    top_fall: float
    bottom_fall: float
    swing: float = 0.0
    swings: int = 0
    closing_fall: float = 0.0  # Added to the bottom's fall in the last hundredth of the time.

    def band(self, time: float) -> tuple[float, float]:
        fall = self.bottom_fall + self.closing_fall * (time >= 0.99)
        return 1 - fall * time - self.swing * abs(
            math.sin(math.pi * self.swings * time)
        ), 1 - self.top_fall * time


_SCHEDULES = [
    Schedule(0.1, 0.1, swing=0.1, swings=12),
    Schedule(0.1, 0.1, swing=0.15, swings=6),
    Schedule(0.1, 0.05, swing=0.2, swings=7),
    Schedule(0.0, 0.22),
    Schedule(0.05, 0.1, closing_fall=0.2),
]


class PonPoko(Bargainer):
    """After PonPokoAgent: bids at random in a high band that follows one of five schedules, drawn by lot."""

    def set_up(self, view: View) -> None:
        super().set_up(view)
        self.schedule = _SCHEDULES[view.rng.integers(len(_SCHEDULES))]

    def decide(self, view: View) -> Move:
        low, high = (share * self.best for share in self.schedule.band(view.time))
        return answer(view, self.random_bid(view, low, high), low)
