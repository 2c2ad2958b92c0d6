"""The result of `frontier`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from hyperpact.analysis.frontier import Front
from hyperpact.errors import InputError, finite
from hyperpact.model.domains import Value
from hyperpact.model.graph import Floats
from hyperpact.preferences.scenario import Scenario
from hyperpact.results.reportable import Reportable


@dataclass(frozen=True)
class FrontPoint:
    contract: dict[str, Value]
    utilities: dict[str, float]


class HasUtilities(Protocol):
    """A negotiation, a mediation or a point of a front."""

    @property
    def utilities(self) -> Mapping[str, float] | None: ...


@dataclass(frozen=True)
class Frontier(Reportable):
    exact: bool
    points: list[FrontPoint]
    nash: FrontPoint | None  # None, like `kalai`, if no point meets every reservation value.
    kalai: FrontPoint | None
    max_welfare: FrontPoint
    scenario: Scenario = field(repr=False, compare=False)
    front: Front = field(repr=False, compare=False)

    def __repr__(self) -> str:
        return f"<Frontier of {len(self.points):,} points, exact={self.exact}, nash={self.nash}>"

    @property
    def special_points(self) -> dict[str, FrontPoint]:
        """Those of `nash`, `kalai` and `max_welfare` that exist, by their titles."""
        points = {"Nash": self.nash, "Kalai-Smorodinsky": self.kalai, "Best welfare": self.max_welfare}
        return {title: point for title, point in points.items() if point is not None}

    def distance(self, outcome: HasUtilities | Mapping[str, float]) -> float:
        """From a result or utilities to the nearest point. No agreement lies at the reservation values."""
        return float(self.front.distances(self._vector(outcome)[None])[0])

    def nash_distance(self, outcome: HasUtilities | Mapping[str, float]) -> float | None:
        return None if self.nash is None else float(self.front.nash_distances(self._vector(outcome)[None])[0])

    def _vector(self, outcome: HasUtilities | Mapping[str, float]) -> Floats:
        parties = self.scenario.parties
        utilities = outcome if isinstance(outcome, Mapping) else outcome.utilities
        if utilities is None:
            return self.scenario.reservations
        for name in utilities:
            self.scenario.party(name)
        for name in parties.keys() - utilities.keys():
            raise InputError(f"there is no utility for the party {name!r}")
        return np.array([finite(utilities[name], "a utility") for name in parties])
