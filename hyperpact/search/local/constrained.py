"""Greedy local search on one graph, subject to a least value in another."""

import numpy as np

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.scoring import score
from hyperpact.search.local.moves import LEAST_GAIN, Assignment, assignment_at, move, score_values


@inner
def trade(
    own: Layout, other: Layout, mine: Assignment, theirs: Assignment, level: float, thrifty: bool
) -> None:
    """Raise the value in `other` by single moves, keeping the value in `own` at `level` or above.

    Below the level, it takes the moves that regain it at the least loss per unit. Above, it takes the largest
    gain or, if `thrifty`, the largest gain on the issue with the best gain per unit of `own`.
    """
    spare = score(own, mine.point) - level
    for _ in range(4 * len(mine.point)):
        check_signals()
        best_rate, best_issue, best_position, best_change = -np.inf, -1, 0, 0.0
        for i in range(len(mine.point)):
            score_values(own, mine, i)
            score_values(other, theirs, i)
            own_now, other_now = mine.scores[mine.point[i]], theirs.scores[mine.point[i]]
            rate, most, position = -np.inf, -np.inf, 0
            for x in range(0, own.issues[i].size):
                change, gain = mine.scores[x] - own_now, theirs.scores[x] - other_now
                if spare < 0 and change > LEAST_GAIN * abs(own_now):
                    gain /= min(change, -spare)
                elif spare < 0 or change < -spare or gain <= LEAST_GAIN * abs(other_now):
                    continue
                rate = max(rate, change / gain if thrifty and spare >= 0 else gain)
                if gain > most:
                    most, position = gain, x
            if rate > best_rate:
                best_rate, best_issue, best_position = rate, i, position
                best_change = mine.scores[position] - own_now
        if best_issue < 0:
            return
        move(own, mine, best_issue, best_position)
        move(other, theirs, best_issue, best_position)
        spare += best_change


@kernel
def conceded_from(own: Layout, other: Layout, level: float, start: Point) -> Point:
    mine = assignment_at(own, start.copy())
    trade(own, other, mine, assignment_at(other, start.copy()), level, True)
    return mine.point
