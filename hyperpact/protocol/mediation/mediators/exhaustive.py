"""The last resort when search finds no deal: putting every contract to the vote."""

import math
from collections.abc import Iterator

import numpy as np

from hyperpact.model.graph import Floats
from hyperpact.model.space import Point, Space
from hyperpact.protocol.mediation.mediator import Hearing
from hyperpact.search.queries.k_best import points_at

MAX_VOTED_CONTRACTS = 2**21
_BLOCK = 2**16


def can_enumerate(space: Space) -> bool:
    return np.log(space.sizes).sum() < math.log(MAX_VOTED_CONTRACTS + 0.5)


def acceptable_points(hearing: Hearing, tried: Floats) -> Iterator[Point]:
    """All the contracts that every party accepts, in batches.

    Parties vote in turn on what is left, starting with those who most often refused the `tried` utilities.
    """
    count, parties = hearing.space.contract_count, len(hearing.parties)
    strictest_first = np.argsort((tried >= hearing.objective.reservations).sum(axis=0), kind="stable")
    for first in range(0, count, _BLOCK):
        points = points_at(hearing.space.sizes, np.arange(first, min(first + _BLOCK, count)))
        for voter in strictest_first:
            if len(points) * parties <= _BLOCK:
                break
            points = points[hearing.panel.one_accepts(voter, parties, points)]
        points = points[hearing.panel.all_accept(points)]
        if len(points):
            yield points
