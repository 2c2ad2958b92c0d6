"""Random contracts within a band of values, without listing any."""

import numpy as np

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.rng import Rng, below
from hyperpact.search.kernels.scoring import score
from hyperpact.search.local.moves import Assignment, assignment_at, move, score_values


@inner
def _step(layout: Layout, assignment: Assignment, value: float, low: float, high: float, rng: Rng) -> float:
    """Give a random issue a random value that lands in the band, or failing that, above it and no higher."""
    i = below(rng, len(assignment.point))
    score_values(layout, assignment, i)
    rest = value - assignment.scores[assignment.point[i]]
    for ceiling in (high, value):
        count = 0
        for x in range(layout.issues[i].size):
            count += low <= rest + assignment.scores[x] <= ceiling
        skips = below(rng, count)
        for x in range(layout.issues[i].size if count else 0):
            if low <= rest + assignment.scores[x] <= ceiling:
                if skips == 0:
                    move(layout, assignment, i, x)
                    return rest + assignment.scores[x]
                skips -= 1
    return value


@kernel
def sample_band(layout: Layout, starts: Point, low: float, high: float, count: int, rng: Rng) -> Point:
    """Sample `count` contracts worth from `low` to `high`, by random walks. Some may stay above `high`.

    The walks begin at `starts`, which must be worth `low` or more.
    """
    issues = len(layout.issues)
    points = np.empty((count, issues), np.int32)
    for chain in range(min(count, len(starts))):
        assignment = assignment_at(layout, starts[chain].copy())
        value = score(layout, assignment.point)
        for k in range(chain, count, len(starts)):
            check_signals()
            for _ in range(2 * issues if k == chain else issues):
                value = _step(layout, assignment, value, low, np.inf, rng)
            for _ in range(4 * issues):
                if value <= high:
                    break
                value = _step(layout, assignment, value, low, high, rng)
            for i in range(issues):
                points[k, i] = assignment.point[i]
    return points
