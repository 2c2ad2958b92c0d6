"""How many more offers a seat can count on."""

import math
from collections import deque

from hyperpact.protocol.negotiation.strategy import View

_STEPS = 400  # A longer negotiation is counted as if it had this many rounds.
_LAPS_WATCHED = 16
_MARGIN_LAPS = 1.3
_LEAST_MARGIN_SECONDS = 0.0001
_LEAST_MARGIN, _MOST_MARGIN = 0.0003, 0.25
_LEAST_STEP = 0.0001
_HURRY_LAPS = 6
_FADING_TIME = 0.05


class Countdown:
    """Counts the offers left. In real time its margin is about one round, since yielding early loses."""

    def __init__(self) -> None:
        self.is_hurried = False  # Whether too little time is left to plan at every turn.
        self._time = self._longest_lap = 0.0
        self._laps: deque[float] = deque(maxlen=_LAPS_WATCHED)

    def later_offers(self, view: View) -> int:
        """How many offers after this one can still be answered by all; below 0 if not even this one can.

        Call it once a turn.
        """
        later = _STEPS
        if view.rounds is not None:
            later = view.rounds - view.round - (view.seat > 0)
            later = min(later, math.ceil(later * _STEPS / view.rounds)) if later > 0 else later
        if view.seconds is not None:
            later = min(later, self._later_in_real_time(view.time, view.seconds))
        return later

    def _later_in_real_time(self, time: float, seconds: float) -> int:
        """From the recent laps: the times between this seat's turns."""
        lap, self._time = time - self._time, time
        self._laps.append(lap)
        self._longest_lap = max(lap, self._longest_lap * math.exp(-lap / _FADING_TIME))
        laps = sorted(self._laps)
        usual, slow = laps[len(laps) // 2], laps[len(laps) * 2 // 3]
        margin = max(_MARGIN_LAPS * slow, _LEAST_MARGIN_SECONDS / seconds, _LEAST_MARGIN)
        left = 1 - time - min(margin, _MOST_MARGIN)
        self.is_hurried = left < _HURRY_LAPS * self._longest_lap
        return math.floor(left / max(usual, _LEAST_STEP))
