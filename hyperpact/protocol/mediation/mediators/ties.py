"""Among contracts that tie on the objective, moving to the most even one.

Local search sees a tie as a plateau, and cannot tell the last steps of a wide issue from rounding.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.protocol.mediation.mediator import Hearing
from hyperpact.protocol.mediation.mediators.elite import EliteSet
from hyperpact.protocol.welfare import acceptable, evenness_keys

_PRECISION = 1e-6  # Of the changes that agents tell, in utility.
_MOST_NUMBERS = 300_000  # In the pairs of moves from one contract.
_CHECKED = 16  # The candidates whose exact utilities are asked for, from each contract.


def break_ties(hearing: Hearing, elite: EliteSet) -> Iterator[tuple[Point, Floats]]:
    """Contracts one or two moves from the best few, with their utilities, for as long as the best changes."""
    before = np.zeros(0)
    while elite.has_deal and not np.array_equal(before, elite.utilities[0]):
        before, welfare = elite.utilities[0], hearing.objective.welfare(elite.utilities)
        starts = elite.points[welfare >= welfare[0] - _PRECISION]
        starts = starts[: max(1, _MOST_NUMBERS // (len(before) * hearing.space.starts[-1]))]
        utilities, changes = hearing.panel.nearby(starts)
        points = np.vstack(
            [_candidates(hearing, start, utilities[:, k], changes[:, k].T) for k, start in enumerate(starts)]
        )
        if len(points):
            yield points, hearing.utilities(points)


def _candidates(hearing: Hearing, start: Point, utilities: Floats, changes: NDArray) -> Point:
    """The most even of the contracts that seem to tie with `start`. `changes` has a row for each move."""
    space, objective = hearing.space, hearing.objective

    def losses(changed: Floats) -> Floats:
        return now - objective.welfare(np.minimum(utilities + changed, hearing.caps))

    def most_even(changed: Floats) -> Indices:
        after = np.minimum(utilities + changed, hearing.caps)
        is_deal = acceptable(after + _PRECISION, objective.reservations)
        rows = np.flatnonzero(is_deal & (losses(changed) <= _PRECISION * len(utilities)))
        return rows[np.lexsort(evenness_keys(after[rows]))[:_CHECKED]]

    def moved(*columns: Indices) -> Point:
        points = np.tile(start, (len(columns[0]), 1))
        for column in columns:
            points[np.arange(len(column)), issue_of[column]] = column - space.starts[issue_of[column]]
        return points

    now = objective.welfare(np.minimum(utilities, hearing.caps))
    issue_of, moves = np.repeat(np.arange(len(space)), space.sizes), np.flatnonzero(changes.any(axis=1))
    count = int((2 * _MOST_NUMBERS / len(utilities)) ** 0.5)
    paired = moves[np.argsort(np.abs(losses(changes[moves])), kind="stable")[:count]]
    first, second = (paired[side] for side in np.nonzero(issue_of[paired][:, None] < issue_of[paired]))
    pairs = most_even(changes[first] + changes[second])
    return np.vstack((moved(moves[most_even(changes[moves])]), moved(first[pairs], second[pairs])))
