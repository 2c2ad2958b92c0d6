"""The best contract by one graph among those that reach a level in another, by Lagrangian relaxation."""

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import TABLE, Layout, aligned_zeros
from hyperpact.search.kernels.rng import Rng
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.sweep import UpdateRule, decode
from hyperpact.search.local.constrained import trade
from hyperpact.search.local.moves import assignment_at, recount
from hyperpact.search.max_sum import iterate, new_state, restart

_ROUNDS = 24


@inner
def _spread(layout: Layout) -> float:
    """The order of magnitude of the differences between contracts' values."""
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
    """Maximise `other` among the contracts worth `level` in `own`, of which `start` must be one.

    It runs max-sum on own + weight × other, and adjusts the weight until the contract is at the level.
    """
    best, best_score, last = start.copy(), score(other, start), start.copy()
    mine, theirs = assignment_at(own, start.copy()), assignment_at(other, start.copy())
    beliefs = aligned_zeros(len(own.unary))
    own_state = new_state(own, beliefs, rng, _spread(own) / len(start))
    other_state = new_state(other, beliefs, rng, 1.0)
    restart(own, own_state, 1.0, 1e-6, 0.0)
    weight, leap, was_above = _spread(own) / _spread(other), 2.0, True
    _add_unary(beliefs, other, weight)
    for round_ in range(_ROUNDS):
        if round_ > 0:
            for _ in range(2):
                iterate(own, own_state, UpdateRule(0.3, 1.0, False, 0), 0.0)
                iterate(other, other_state, UpdateRule(0.3, weight, False, 0), 0.0)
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
            recount(own, mine)
            recount(other, theirs)
        trade(own, other, mine, theirs, level, False)
        if score(other, mine.point) > best_score and score(own, mine.point) >= level:
            best, best_score = mine.point.copy(), score(other, mine.point)
    return best
