"""`frontier`: the contracts that cannot be improved for one party without harming another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from hyperpact.analysis.frontier import Front, find_front
from hyperpact.api.scenarios import as_scenario
from hyperpact.api.shown import Shown
from hyperpact.errors import InputError, finite, positive, whole
from hyperpact.files import PathLike, check_report
from hyperpact.model.domains import Value
from hyperpact.model.graph import Floats
from hyperpact.preferences.scenario import Scenario

_EFFORT = 10


@dataclass(frozen=True)
class FrontPoint:
    contract: dict[str, Value]
    utilities: dict[str, float]


class Outcome(Protocol):
    """A negotiation, a mediation or a point of a front."""

    @property
    def utilities(self) -> Mapping[str, float] | None: ...


@dataclass(frozen=True)
class Frontier(Shown):
    exact: bool
    points: list[FrontPoint]
    nash: FrontPoint | None  # None, like `kalai`, if no point meets every reservation value.
    kalai: FrontPoint | None
    max_welfare: FrontPoint
    scenario: Scenario = field(repr=False, compare=False)
    front: Front = field(repr=False, compare=False)

    def __repr__(self) -> str:
        return f"<Frontier of {len(self.points):,} points, exact={self.exact}, nash={self.nash}>"

    def distance(self, outcome: Outcome | Mapping[str, float]) -> float:
        """From a result or utilities to the nearest point. No agreement lies at the reservation values."""
        return float(self.front.distances(self._vector(outcome)[None])[0])

    def nash_distance(self, outcome: Outcome | Mapping[str, float]) -> float | None:
        return None if self.nash is None else float(self.front.nash_distances(self._vector(outcome)[None])[0])

    def _vector(self, outcome: Outcome | Mapping[str, float]) -> Floats:
        parties = self.scenario.parties
        utilities = outcome if isinstance(outcome, Mapping) else outcome.utilities
        if utilities is None:
            return np.array([party.reservation for party in parties.values()])
        for name in utilities:
            self.scenario.party(name)
        for name in parties.keys() - utilities.keys():
            raise InputError(f"there is no utility for the party {name!r}")
        return np.array([finite(utilities[name], "a utility") for name in parties])


def frontier(
    scenario: Scenario | PathLike,
    *,
    parties: Sequence[str] | None = None,
    seconds: float | None = None,
    seed: int = 0,
    report: PathLike | None = None,
) -> Frontier:
    """The Pareto front, with its Nash, Kalai-Smorodinsky and best-welfare points.

    Without `seconds` the effort is fixed, and the same seed gives the same result.
    """
    scenario = as_scenario(scenario, parties)
    if len(scenario.parties) < 2:
        raise InputError("a frontier needs at least two parties; `solve` finds one party's best contract")
    seconds = None if seconds is None else positive(seconds, "seconds")
    check_report(report)
    front = find_front(
        list(scenario.parties.values()), seconds=seconds, effort=_EFFORT, seed=whole(seed, "seed", 0)
    )
    points = [
        FrontPoint(scenario.space.values_at(point), dict(zip(scenario.parties, utilities, strict=True)))
        for point, utilities in zip(front.points.tolist(), front.utilities.tolist(), strict=True)
    ]
    nash, kalai = (None if row is None else points[row] for row in (front.nash, front.kalai))
    result = Frontier(front.exact, points, nash, kalai, points[front.max_welfare], scenario, front)
    if report is not None:
        result.save_report(report)
    return result
