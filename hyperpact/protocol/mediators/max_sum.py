"""The max-sum mediator. See docs/mathematics/mediation.md."""

import itertools
from collections.abc import Iterator

import numpy as np

from hyperpact.model.space import Point
from hyperpact.protocol.mediator import Hearing, Mediator
from hyperpact.protocol.mediators.climbing import Climbers
from hyperpact.protocol.mediators.shortlist import Shortlist

STARTS, LENGTH, PATIENCE, ETA = 3, 12, 30, 0.3


class MaxSum(Mediator):
    """Max-sum among the parties' agents, then local search on the exact objective."""

    default_rounds = 1000

    def proposals(self, hearing: Hearing) -> Iterator[Point]:
        shortlist = Shortlist(hearing)
        for _ in itertools.chain(_pass_messages(hearing, shortlist), _climb(hearing, shortlist)):
            yield shortlist.points[0]


def _pass_messages(hearing: Hearing, shortlist: Shortlist) -> Iterator[None]:
    count, objective = len(hearing.parties), hearing.objective
    base = np.ones(count) if objective.weights is None else objective.weights / objective.weights.mean()
    weights = base.copy()
    for damping in (0.5, 0.3, 0.7, 0.5, 0.6, 0.4)[: STARTS if count < 30 else 1]:
        issues = hearing.issue_group(hearing.space.sizes)
        issues.hear("noise", hearing.rng.random(hearing.space.starts[-1]) * 1e-4 / len(hearing.space))
        for round_ in range(LENGTH):
            messages = hearing.panel.ask("message", issues.beliefs, damping, round_ == 0, each=weights)
            for party, message in enumerate(messages):
                issues.hear(party, message)
            point = issues.decode()[None]
            utilities = hearing.utilities(point)
            shortlist.add(point, utilities)
            u = utilities[0]
            if objective.name == "nash":
                gains = np.maximum(u - objective.reservations, 0)
                target = base / (gains + 0.1 * gains.mean() + 1e-12)
            elif objective.name == "min":
                target = weights * np.where(u < np.quantile(u, 0.3), 2, 1)
            else:
                target = base * np.where(hearing.capped & (u >= 1), 0.3, 1)
            target = np.where(u < objective.reservations, 2 * weights, target / target.mean())
            weights = weights + ETA * (target - weights)
            weights /= weights.mean()
            yield


def _climb(hearing: Hearing, shortlist: Shortlist) -> Iterator[None]:
    climbers, stalled = Climbers(hearing, shortlist), 0
    while stalled < PATIENCE * (1 if shortlist.has_deal else 5):
        before = shortlist.utilities[0]
        climbers.step()
        stalled = stalled + 1 if np.array_equal(before, shortlist.utilities[0]) else 0
        yield
