"""How many more offers a seat can count on."""

import math

from hyperpact.protocol.strategy import View

_STEPS = 400  # A longer negotiation is counted as if it had this many rounds.
_LEAST_MARGIN_SECONDS = 0.001
_LEAST_MARGIN, _MOST_MARGIN = 0.0005, 0.1
_FADING_TIME = 0.3


class Countdown:
    """Whoever yields first loses, so in real time it keeps no more in hand than the pauses it has seen."""

    def __init__(self) -> None:
        self._time = self._pause = 0.0

    def later_offers(self, view: View) -> int:
        """How many offers after this one can still be answered by all; below 0 if not even this one can.

        Call it once a turn.
        """
        later = _STEPS
        if view.rounds is not None:
            later = view.rounds - view.round - (view.seat > 0)
            later = min(later, math.ceil(later * _STEPS / view.rounds)) if later > 0 else later
        if view.seconds is not None:
            lap, self._time = view.time - self._time, view.time
            self._pause = max(lap, self._pause * math.exp(-lap / _FADING_TIME))
            margin = min(max(self._pause, _LEAST_MARGIN_SECONDS / view.seconds, _LEAST_MARGIN), _MOST_MARGIN)
            later = min(later, view.turns_left - 1, math.floor((1 - margin - view.time) * _STEPS))
        return later
