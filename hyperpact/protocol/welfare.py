"""How good a contract is for all parties together.

`utilities` has one party in each place of its last axis, and any axes before it list contracts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.graph import Floats
from hyperpact.search.local.scalarisation import MIN, NASH, SUM, exact_welfares

OBJECTIVES = ("sum", "nash", "min")

_DIGITS = 11  # Utilities that agree in so many differ only by rounding.
_MOST_COMPARED = 64


def acceptable(utilities: Floats, reservations: Floats) -> NDArray[np.bool_]:
    """Whether every party gets at least its reservation value."""
    return np.all(utilities >= reservations, axis=-1)


def _exact(kind: int, utilities: Floats, floors: Floats | None, weights: Floats | None) -> Floats:
    *shape, count = np.shape(utilities)
    weights = np.full(count, 1.0 if weights is None else weights, np.float64)  # Checks the length.
    floors = np.full(count, 0.0 if floors is None else floors, np.float64)
    by_party = np.ascontiguousarray(np.reshape(utilities, (-1, count)).T, np.float64)
    return exact_welfares(kind, weights, floors, by_party).reshape(shape)[()]


def utilitarian(utilities: Floats, weights: Floats | None = None) -> Floats:
    return _exact(SUM, utilities, None, weights)


def nash(utilities: Floats, reservations: Floats, weights: Floats | None = None) -> Floats:
    """The geometric mean of the gains over the reservation values, and 0 if a party gains nothing.

    It orders contracts as the Nash product does, which is its N-th power and underflows with many parties.
    """
    total = len(reservations) if weights is None else weights.sum()
    return np.exp(_exact(NASH, utilities, reservations, weights) / total)


def egalitarian(utilities: Floats) -> Floats:
    return _exact(MIN, utilities, None, None)


def rank_weighted(utilities: Floats) -> Floats:
    """A sum whose weights have the mean 1, and fall evenly from the worst-off party to the best-off."""
    count = utilities.shape[-1]
    return utilitarian(np.sort(utilities, axis=-1), np.arange(count, 0, -1) * 2 / (count + 1))


def evenness_keys(utilities: Floats) -> Floats:
    """Keys by which `np.lexsort` puts the most even row first: the worst-off party decides, then the next."""
    return -np.sort(utilities, axis=-1)[:, :_MOST_COMPARED].round(_DIGITS).T[::-1]


@dataclass(frozen=True, eq=False)
class Objective:
    """One of `OBJECTIVES`, among the contracts that meet every reservation value."""

    name: str
    reservations: Floats
    weights: Floats | None = None

    @property
    def shares(self) -> Floats:
        """The weights, with the mean 1."""
        return np.ones(len(self.reservations)) if self.weights is None else self.weights / self.weights.mean()

    def welfare(self, utilities: Floats) -> Floats:
        if self.name == "nash":
            return nash(utilities, self.reservations, self.weights)
        return egalitarian(utilities) if self.name == "min" else utilitarian(utilities, self.weights)

    def ranking(self, utilities: Floats) -> NDArray[np.intp]:
        """The rows from best to worst: by how far parties fall short, then by welfare, then by evenness."""
        shortfall = np.maximum(self.reservations - utilities, 0.0).sum(axis=-1)
        welfare = utilitarian(utilities, self.shares) if self.name == "sum" else self.welfare(utilities)
        return np.lexsort((*evenness_keys(utilities), -welfare.round(_DIGITS), shortfall))
