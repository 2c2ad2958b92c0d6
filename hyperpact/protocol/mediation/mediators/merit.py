"""What guides a climber: the objective, with a slope towards the reservation values where it has none."""

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.graph import Floats, Indices
from hyperpact.protocol.mediation.mediator import Hearing
from hyperpact.protocol.mediation.mediators.shortlist import Shortlist

Changes = NDArray[np.float32]
"""Changes of utility, by party, climber and move."""

_TIE_BREAK = 0.01
_LARGEST = 1e30  # Sums of such numbers fit in single precision.


class Merit:
    """Each climber has a penalty rate and a margin of its own, so that between them they try many."""

    def __init__(self, hearing: Hearing, shortlist: Shortlist, climbers: int) -> None:
        self._hearing, self._shortlist = hearing, shortlist
        self._rates, self._margins = np.empty(climbers, np.float32), np.empty(climbers)
        self.redraw(np.arange(climbers))

    def redraw(self, climbers: Indices) -> None:
        self._rates[climbers] = 10 ** self._hearing.rng.uniform(-0.5, 1.5, len(climbers))
        self._margins[climbers] = 10 ** self._hearing.rng.uniform(-2, 0.3, len(climbers))

    def of(self, utilities: Floats, changes: Changes, unit: float) -> NDArray[np.float32]:
        """By climber and move, up to a constant for each climber.

        `utilities` are uncapped, by party and climber. `unit` is the size of a typical change.
        """
        objective, caps, has_deal = self._hearing.objective, self._hearing.caps, self._shortlist.has_deal
        best, shares = self._shortlist.utilities[0], objective.shares
        floors = reservations = objective.reservations[:, None]
        if not has_deal:
            floors = np.minimum(reservations + 0.3 * unit * self._margins, caps[:, None])
        elif objective.name == "min":
            floors = np.maximum(reservations, best.min() + unit * self._margins)
        shortfalls = np.maximum(_by_move(floors - utilities) - changes, 0).sum(axis=0)

        if np.isfinite(caps).any():
            changes = np.minimum(changes, _by_move(caps[:, None] - utilities))
        if not has_deal or objective.name == "min":
            shares = shares * _TIE_BREAK / len(shares)
        elif objective.name == "nash":
            typical = max(np.median(best - objective.reservations), 0.01 * unit)
            gains = np.maximum(_by_move(utilities - reservations) + changes, 0)
            gains += _by_move(0.1 * typical * self._margins)
            shares, changes = shares * typical, np.log(gains, out=gains)
        return np.einsum("p,pcm->cm", shares.astype(np.float32), changes) - self._rates[:, None] * shortfalls


def _by_move(numbers: Floats) -> NDArray[np.float32]:
    return numbers.clip(-_LARGEST, _LARGEST).astype(np.float32)[..., None]
