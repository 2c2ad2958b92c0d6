"""The Pareto front of some parties, and its special points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperpact.analysis.pareto import compromises
from hyperpact.analysis.pareto.archive import TIE, non_dominated
from hyperpact.analysis.pareto.joint_graph import JointGraph, joint_graph
from hyperpact.analysis.pareto.listing import OutOfReach, exact_points, has_huge_payments
from hyperpact.analysis.pareto.searching import FrontSearch
from hyperpact.model.domains import Reals
from hyperpact.model.graph import Floats, Indices, joined
from hyperpact.model.space import Point, Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.structure import clusters
from hyperpact.search.budget import Budget

MAX_POINTS = 100_000
MAX_NUMBERS = 10_000_000  # In an exact front: a value for each issue and a utility for each party, per point.
_SEARCH_THINNING = 20  # A search keeps so many times fewer points.
_EXACT_STEPS, _SEARCH_STEPS = 5e8, 3e7
_FEWEST_SWEEPS = 12
_EXACT_SHARE = 0.7  # Of a time limit. The rest is for the search, in case the exact front is not reached.


@dataclass(frozen=True, eq=False)
class Front:
    """A row for each point, by the first party's utility from the lowest."""

    points: Point
    utilities: Floats
    exact: bool
    nash: int | None  # A row, or None if no point meets every reservation value.
    kalai: int | None
    max_welfare: int

    def distances(self, outcomes: Floats) -> Floats:
        """From each row of utilities to the nearest point."""
        gaps = (self.utilities - outcome for outcome in outcomes)
        return np.sqrt([np.einsum("ij,ij->i", gap, gap).min() for gap in gaps])

    def nash_distances(self, outcomes: Floats) -> Floats:
        """From each row of utilities to the Nash point, or NaN if there is none."""
        return np.linalg.norm(
            outcomes - (np.nan if self.nash is None else self.utilities[self.nash]), axis=-1
        )


def find_front(
    parties: Sequence[Party], *, seconds: float | None = None, effort: float = 1.0, seed: int = 0
) -> Front:
    """The front, exact if that is within reach. Without `seconds`, `effort` scales a fixed amount of work."""
    space, joint = parties[0].space, joint_graph(parties)
    groups = _clusters(parties, joint)
    limit = max(1, min(MAX_NUMBERS // (len(parties) + len(space)), MAX_POINTS))
    budget = Budget(seconds and seconds * _EXACT_SHARE, _EXACT_STEPS * effort)
    try:
        points = exact_points(parties, joint, groups, limit, budget)
        exact = not _has_contested_reals(space, joint)
    except OutOfReach:
        search_steps = effort * max(_SEARCH_STEPS, _FEWEST_SWEEPS * joint.steps.sum())
        budget = Budget(seconds and max(seconds - budget.elapsed, seconds / 10), search_steps)
        points = FrontSearch(parties, joint, limit // _SEARCH_THINNING, budget, seed).points()
        exact = False
    return _front(parties, points, exact)


def _clusters(parties: Sequence[Party], joint: JointGraph) -> list[Indices]:
    space = parties[0].space
    if not len(joint.layout.edges):
        return list(np.arange(len(space))[:, None])
    everyone = Party("", space, joined([party.graph for party in parties]))
    return [np.array([space.index(name) for name in names]) for names in clusters(everyone)]


def _has_contested_reals(space: Space, joint: JointGraph) -> bool:
    """Whether one party gains where another loses between two points of a real issue: a front without end."""
    layout = joint.layout
    for index, domain in enumerate(space.domains):
        if isinstance(domain, Reals):
            places = layout.issues["at"][index :: len(space), None] + np.arange(len(domain))
            rises = np.diff(layout.unary[places])
            if ((rises.max(axis=0) > TIE) & (rises.min(axis=0) < -TIE)).any():
                return True
    return False


def _front(parties: Sequence[Party], points: Point, exact: bool) -> Front:
    utilities = np.column_stack([party.utilities(points) for party in parties])
    rows = non_dominated(utilities) if any(map(has_huge_payments, parties)) else np.arange(len(points))
    order = rows[np.argsort(utilities[rows, 0], kind="stable")]
    points, utilities = points[order], utilities[order]
    reservations = np.array([party.reservation for party in parties])
    nash = compromises.nash_row(utilities, reservations)
    kalai = compromises.kalai_row(utilities, reservations)
    return Front(points, utilities, exact, nash, kalai, compromises.welfare_row(utilities))
