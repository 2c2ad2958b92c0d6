"""The best contract by one graph among those that reach a level in another."""

import numpy as np

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import TABLE, Layout, aligned_zeros
from hyperpact.search.kernels.rng import Rng, uniform
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.sweep import UpdateRule, decode, sweep
from hyperpact.search.local.moves import LEAST_GAIN, Assignment, assignment_at, move, restart, score_values

_ROUNDS = 24


@inner
def _trade(own: Layout, other: Layout, mine: Assignment, theirs: Assignment, level: float) -> None:
    """Buy the level at the best rates, then spend what is left over, by single-issue moves."""
    spare = score(own, mine.point) - level
    for _ in range(4 * len(mine.point)):
        check_signals()
        best_rate, best_issue, best_position, best_change = -np.inf, -1, 0, 0.0
        for i in range(len(mine.point)):
            score_values(own, mine, i)
            score_values(other, theirs, i)
            own_now, other_now = mine.scores[mine.point[i]], theirs.scores[mine.point[i]]
            for x in range(own.issues[i].size):
                change, gain = mine.scores[x] - own_now, theirs.scores[x] - other_now
                if spare < 0 and change > LEAST_GAIN * abs(own_now):
                    rate = gain / min(change, -spare)
                elif spare >= 0 and change >= -spare and gain > LEAST_GAIN * abs(other_now):
                    rate = gain
                else:
                    continue
                if rate > best_rate:
                    best_rate, best_issue, best_position, best_change = rate, i, x, change
        if best_issue < 0:
            return
        move(own, mine, best_issue, best_position)
        move(other, theirs, best_issue, best_position)
        spare += best_change


@inner
def _spread(layout: Layout) -> float:
    """The order of magnitude of what is at factor_scale."""
    spread = 0.0
    for issue in layout.issues:
        for x in range(1, issue.size):
            spread += abs(layout.unary[issue.at + x] - layout.unary[issue.at]) / issue.size
    for constraint in layout.constraints:
        spread += abs(constraint.height) / 2 if constraint.kind < TABLE else 0.0
    for cell in layout.cells:
        spread += abs(cell) * len(layout.constraints) / len(layout.cells) / 2
    return spread if spread > 0 else 1.0


@inner
def _add_unary(beliefs: Floats, layout: Layout, weight: float) -> None:
    for issue in layout.issues:
        for k in range(issue.at, issue.at + issue.size):
            beliefs[k] += weight * layout.unary[k]


@kernel
def best_above(own: Layout, other: Layout, level: float, start: Point, rng: Rng) -> Point:
    """Max-sum on own + weight × other, with the weight homing in on the level, which `start` must reach."""
    best, best_score, last = start.copy(), score(other, start), start.copy()
    mine, theirs = assignment_at(own, start.copy()), assignment_at(other, start.copy())
    own_messages, other_messages = aligned_zeros(own.slots), aligned_zeros(other.slots)
    own_order = np.arange(len(own.constraints)).astype(np.uint32)
    other_order = np.arange(len(other.constraints)).astype(np.uint32)
    beliefs, noise = aligned_zeros(len(own.unary)), 1e-6 * _spread(own) / len(start)
    for k in range(len(beliefs)):
        beliefs[k] = own.unary[k] + noise * uniform(rng)
    weight, leap, was_above = _spread(own) / _spread(other), 2.0, True
    _add_unary(beliefs, other, weight)
    for round_ in range(_ROUNDS):
        if round_ > 0:
            for _ in range(2):
                sweep(own, own_order, own_messages, beliefs, beliefs, UpdateRule(0.3, 1.0, False, 0))
                sweep(other, other_order, other_messages, beliefs, beliefs, UpdateRule(0.3, weight, False, 0))
            decode(own, beliefs, mine.point)
            above = score(own, mine.point) >= level
            if above != was_above and round_ > 1:
                leap = max(leap**0.6, 1.02)
            reweighted = weight * leap if above else weight / leap
            _add_unary(beliefs, other, reweighted - weight)
            weight, was_above, changed = reweighted, above, False
            for i in range(len(last)):
                changed |= last[i] != mine.point[i]
                last[i] = theirs.point[i] = mine.point[i]
            if not changed:
                continue
            restart(own, mine)
            restart(other, theirs)
        _trade(own, other, mine, theirs, level)
        if score(other, mine.point) > best_score and score(own, mine.point) >= level:
            best, best_score = mine.point.copy(), score(other, mine.point)
    return best
