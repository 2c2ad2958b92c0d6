"""Random contracts within a band of values, without listing any."""

import numpy as np

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.space import Point
from hyperpact.search.chance import Chance, below
from hyperpact.search.layout import Layout
from hyperpact.search.scoring import score
from hyperpact.search.walks import Walk, move, walk_from, weigh


@inner
def _step(layout: Layout, walk: Walk, value: float, low: float, high: float, chance: Chance) -> float:
    """Give a random issue a random value that lands in the band, or failing that, above it and no higher."""
    i = below(chance, len(walk.point))
    weigh(layout, walk, i)
    rest = value - walk.earnings[walk.point[i]]
    for ceiling in (high, value):
        count = 0
        for x in range(layout.issues[i].size):
            count += low <= rest + walk.earnings[x] <= ceiling
        skips = below(chance, count)
        for x in range(layout.issues[i].size if count else 0):
            if low <= rest + walk.earnings[x] <= ceiling:
                if skips == 0:
                    move(layout, walk, i, x)
                    return rest + walk.earnings[x]
                skips -= 1
    return value


@kernel
def wander(layout: Layout, starts: Point, low: float, high: float, count: int, chance: Chance) -> Point:
    """`count` contracts worth about `low` or more, as many as it can worth `high` or less.

    It wanders from each of `starts`, which must be worth `low` or more, in turn.
    """
    issues = len(layout.issues)
    points = np.empty((count, issues), np.int32)
    for chain in range(min(count, len(starts))):
        walk = walk_from(layout, starts[chain].copy())
        value = score(layout, walk.point)
        for k in range(chain, count, len(starts)):
            check_signals()
            for _ in range(2 * issues if k == chain else issues):
                value = _step(layout, walk, value, low, np.inf, chance)
            for _ in range(4 * issues):
                if value <= high:
                    break
                value = _step(layout, walk, value, low, high, chance)
            for i in range(issues):
                points[k, i] = walk.point[i]
    return points
