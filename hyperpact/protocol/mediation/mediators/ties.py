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
_MOST_NUMBERS = 300_000  # In the combinations of moves from one contract.
_CHECKED = 16  # The candidates whose exact utilities are asked for, from each contract.


def break_ties(hearing: Hearing, elite: EliteSet) -> Iterator[tuple[Point, Floats]]:
    """Contracts that seem to tie with the best few, with their utilities, for as long as the best changes."""
    before = np.zeros(0)
    while elite.has_deal and not np.array_equal(before, elite.utilities[0]):
        before, welfare = elite.utilities[0], hearing.objective.welfare(elite.utilities)
        starts = elite.points[welfare >= welfare[0] - _PRECISION]
        starts = starts[: max(1, _MOST_NUMBERS // (len(before) * hearing.space.starts[-1]))]
        utilities, changes = hearing.panel.nearby(starts)
        around = [
            _Neighbourhood(hearing, start, utilities[:, k], changes[:, k].T) for k, start in enumerate(starts)
        ]
        points = np.vstack([around[0].combinations(), *(each.singles_and_pairs() for each in around)])
        if len(points):
            yield points, hearing.utilities(points)


class _Neighbourhood:
    """Finds the most even contracts that tie with `start`, on the guess that moves' changes add up."""

    def __init__(self, hearing: Hearing, start: Point, utilities: Floats, changes: NDArray) -> None:
        """`changes` has a row for each move."""
        self._hearing, self._start, self._utilities, self._changes = hearing, start, utilities, changes
        self._issue_of = hearing.space.issue_of
        self._moves = np.flatnonzero(changes.any(axis=1))
        self._differences = np.abs(self._losses(changes[self._moves]))  # In welfare, by each of those moves.

    def singles_and_pairs(self) -> Point:
        moves, changes, issue_of = self._moves, self._changes, self._issue_of
        count = int((2 * _MOST_NUMBERS / len(self._utilities)) ** 0.5)
        paired = moves[np.argsort(self._differences, kind="stable")[:count]]
        first, second = (paired[side] for side in np.nonzero(issue_of[paired][:, None] < issue_of[paired]))
        singles, pairs = self._most_even(changes[moves]), self._most_even(changes[first] + changes[second])
        return np.vstack((self._moved(moves[singles]), self._moved(first[pairs], second[pairs])))

    def combinations(self) -> Point:
        """Any number of the moves that tie by themselves, on as many issues as can be listed."""
        tied, stays = (
            self._moves[self._differences <= _PRECISION],
            self._hearing.space.starts[:-1] + self._start,
        )
        sums, choices = np.zeros((1, len(self._utilities))), []
        for issue in self._hearing.rng.permutation(np.unique(self._issue_of[tied])):
            own = np.append(tied[self._issue_of[tied] == issue], stays[issue])
            if sums.size * len(own) <= _MOST_NUMBERS:
                sums = (sums[:, None] + self._changes[own]).reshape(-1, sums.shape[1])
                choices.append(own)
        if len(choices) < 3:
            return self._moved(tied[:0])
        chosen = np.unravel_index(self._most_even(sums), [len(own) for own in choices])
        return self._moved(*(own[k] for own, k in zip(choices, chosen, strict=True)))

    def _after(self, changes: NDArray | float) -> Floats:
        return np.minimum(self._utilities + changes, self._hearing.caps)

    def _losses(self, changes: NDArray) -> Floats:
        welfare = self._hearing.objective.welfare
        return welfare(self._after(0.0)) - welfare(self._after(changes))

    def _most_even(self, changes: NDArray) -> Indices:
        """The few best of the rows that keep the deal and the welfare."""
        after = self._after(changes)
        is_deal = acceptable(after + _PRECISION, self._hearing.objective.reservations)
        rows = np.flatnonzero(is_deal & (self._losses(changes) <= _PRECISION * len(self._utilities)))
        return rows[np.lexsort(evenness_keys(after[rows]))[:_CHECKED]]

    def _moved(self, *columns: Indices) -> Point:
        """Contract k is `start` after move k of each column."""
        points = np.tile(self._start, (len(columns[0]), 1))
        for moves in columns:
            issues = self._issue_of[moves]
            points[np.arange(len(moves)), issues] = moves - self._hearing.space.starts[issues]
        return points
