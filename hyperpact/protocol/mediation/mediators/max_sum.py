"""The max-sum mediator. See docs/mathematics/mediation.md."""

import itertools
from collections.abc import Iterator

import numpy as np

from hyperpact.model.graph import Floats, additive
from hyperpact.model.space import Point
from hyperpact.protocol.mediation.mediator import Hearing, Mediator, Network
from hyperpact.protocol.mediation.mediators.climbing import Climbers
from hyperpact.protocol.mediation.mediators.shortlist import Shortlist
from hyperpact.protocol.mediation.mediators.sieve import acceptable_points, can_sieve
from hyperpact.protocol.mediation.mediators.ties import evened
from hyperpact.search import max_sum
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.sweep import UpdateRule

_RUN_LENGTH = 12
_MOST_RUNS = 5
_PARTY_RUNS = 100  # More parties get fewer runs: their sum is smoother.
_NETWORK_RUNS = 3
_NOISE = 1e-4
_WEIGHT_STEP = 0.3
# Climbing ends after so many rounds without progress. A minimum has the most local optima.
_PATIENCE = {"sum": 30, "nash": 30, "min": 75}
_ATTEMPTS = 4


class MaxSum(Mediator):
    """Max-sum among the parties' agents, then local search on the exact objective."""

    default_rounds = 1000

    def proposals(self, hearing: Hearing) -> Iterator[Point]:
        shortlist = Shortlist(hearing.objective, len(hearing.space))
        for points, utilities in _candidates(hearing, shortlist):
            shortlist.add(points, utilities)
            yield shortlist.points[0]


Candidates = Iterator[tuple[Point, Floats]]
"""For each round, some contracts and their utilities."""


def _candidates(hearing: Hearing, shortlist: Shortlist) -> Candidates:
    for _ in range(_ATTEMPTS):
        runs = _on_network(hearing, hearing.network) if hearing.network else _pass_messages(hearing)
        yield from itertools.islice(runs, (hearing.rounds + 1) // 2)
        yield from _climb(hearing, shortlist)
        if shortlist.has_deal:
            yield from evened(hearing, shortlist)
            return
        if can_sieve(hearing.space):
            for points in acceptable_points(hearing, shortlist.utilities):
                yield points, hearing.utilities(points)
            return


def _pass_messages(hearing: Hearing) -> Candidates:
    space, weights = hearing.space, hearing.objective.shares
    issues = max_sum.MaxSum(lay_out(additive(space.sizes, np.zeros(space.starts[-1]))))
    for _ in range(np.clip(_PARTY_RUNS // len(weights), 1, _MOST_RUNS)):
        issues.restart(int(hearing.rng.integers(2**63)), noise=_NOISE / len(space))
        damping, heard = hearing.rng.uniform(0.2, 0.6), np.zeros(space.starts[-1])
        for round_ in range(_RUN_LENGTH):
            issues.iterate(UpdateRule(), max_sum.REINFORCEMENT * round_ / _RUN_LENGTH)
            beliefs = issues.beliefs
            total = np.sum(
                hearing.panel.ask("message", beliefs, damping, round_ == 0, each=weights.tolist()), 0
            )
            issues.beliefs, heard = beliefs + total - heard, total
            points = issues.decode()[None]
            utilities = hearing.utilities(points)
            yield points, utilities
            weights = _reweighted(hearing, weights, utilities[0])


def _on_network(hearing: Hearing, network: Network) -> Candidates:
    weights = hearing.objective.shares
    for _ in range(_NETWORK_RUNS):
        points = network(weights)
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


def _climb(hearing: Hearing, shortlist: Shortlist) -> Candidates:
    climbers, stalled, patience = Climbers(hearing, shortlist), 0, _PATIENCE[hearing.objective.name]
    while stalled < patience:
        best = shortlist.utilities[0]
        yield climbers.look()
        climbers.move()
        stalled = stalled + 1 if np.array_equal(best, shortlist.utilities[0]) else 0
