"""The max-sum mediator. See docs/mathematics/mediation.md."""

import itertools
from collections.abc import Iterator

import numpy as np

from hyperpact.model.graph import Floats, additive
from hyperpact.model.space import Point
from hyperpact.protocol.mediation.mediator import Hearing, Mediator, NodeSearch
from hyperpact.protocol.mediation.mediators.elite import EliteSet
from hyperpact.protocol.mediation.mediators.exhaustive import acceptable_points, can_enumerate
from hyperpact.protocol.mediation.mediators.local_search import LocalSearch
from hyperpact.protocol.mediation.mediators.ties import break_ties
from hyperpact.search import max_sum
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.sweep import UpdateRule

_RUN_LENGTH = 12
_MOST_RUNS = 5
_PARTY_RUNS = 100  # More parties get fewer runs: their sum is smoother.
_NODE_RUNS = 3
_NOISE = 1e-4
_WEIGHT_STEP = 0.3
# Local search ends after so many rounds without progress. A minimum has the most local optima.
_PATIENCE = {"sum": 30, "nash": 30, "min": 75}
_ATTEMPTS = 4


Candidates = Iterator[tuple[Point, Floats]]
"""For each round, some contracts and their utilities."""


class MaxSum(Mediator):
    """Max-sum among the parties' agents, then local search on the objective, then the breaking of ties."""

    default_rounds = 1000

    def proposals(self, hearing: Hearing) -> Iterator[Point]:
        elite = EliteSet(hearing.objective, len(hearing.space))
        for points, utilities in self.candidates(hearing, elite):
            elite.add(points, utilities)
            yield elite.points[0]

    def candidates(self, hearing: Hearing, elite: EliteSet) -> Candidates:
        """The phases in turn. `elite` has taken in each round's contracts before the next."""
        for _ in range(_ATTEMPTS):
            search = hearing.node_search
            runs = _on_nodes(hearing, search) if search else pass_messages(hearing)
            yield from itertools.islice(runs, (hearing.rounds + 1) // 2)
            yield from search_locally(hearing, elite)
            if elite.has_deal:
                yield from break_ties(hearing, elite)
                return
            if can_enumerate(hearing.space):
                for points in acceptable_points(hearing, elite.utilities):
                    yield points, hearing.utilities(points)
                return


def pass_messages(hearing: Hearing) -> Candidates:
    """Max-sum on a weighted sum of utilities. The agents hold the constraints, and we hold the issues."""
    space, weights = hearing.space, hearing.objective.shares
    issues = max_sum.MaxSum(lay_out(additive(space.sizes, np.zeros(space.starts[-1]))))
    for _ in range(np.clip(_PARTY_RUNS // len(weights), 1, _MOST_RUNS)):
        issues.restart(int(hearing.rng.integers(2**63)), noise=_NOISE / len(space))
        damping, heard = hearing.rng.uniform(0.2, 0.6), np.zeros(space.starts[-1])
        for round_ in range(_RUN_LENGTH):
            issues.iterate(UpdateRule(), max_sum.REINFORCEMENT * round_ / _RUN_LENGTH)
            beliefs = issues.beliefs
            total = hearing.panel.summed_messages(beliefs, damping, round_ == 0, weights)
            issues.beliefs, heard = beliefs + total - heard, total
            points = issues.decode()[None]
            utilities = hearing.utilities(points)
            yield points, utilities
            weights = _reweighted(hearing, weights, utilities[0])


def _on_nodes(hearing: Hearing, search: NodeSearch) -> Candidates:
    """The same with an actor for each node, where the weights change only between whole runs."""
    weights = hearing.objective.shares
    for _ in range(_NODE_RUNS):
        points = search(weights)
        utilities = hearing.utilities(points)
        yield points, utilities
        last, weights = weights, _reweighted(hearing, weights, utilities[0])
        if np.allclose(last, weights):
            return


def _reweighted(hearing: Hearing, weights: Floats, utilities: Floats) -> Floats:
    """A step towards the weights under which a sum behaves like the objective near these utilities."""
    objective = hearing.objective
    if objective.name == "min":
        wanted = weights * np.where(utilities < np.quantile(utilities, 0.3), 2, 1)
    else:
        wanted = objective.shares * np.where(utilities >= hearing.caps, 0.3, 1)
    if objective.name == "nash":
        gains = np.maximum(utilities - objective.reservations, 0)
        wanted /= gains + (0.1 * gains.mean() or 1)
    wanted = np.where(utilities < objective.reservations, 2 * weights, wanted / wanted.mean())
    # A weight that underflowed could never come back.
    stepped = np.maximum(weights + _WEIGHT_STEP * (wanted - weights), 1e-12)
    return stepped / stepped.mean()


def search_locally(hearing: Hearing, elite: EliteSet) -> Candidates:
    """Iterated local search, until the best contract stops improving."""
    search, stalled, patience = LocalSearch(hearing, elite), 0, _PATIENCE[hearing.objective.name]
    while stalled < patience:
        best = elite.utilities[0]
        yield search.evaluate()
        search.move()
        stalled = stalled + 1 if np.array_equal(best, elite.utilities[0]) else 0
