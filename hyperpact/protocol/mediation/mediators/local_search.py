"""Iterated local search from many contracts at once, with one question to the parties a round.

A *move* gives one issue another value. Moves are numbered like the values of all the issues in turn.
"""

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.protocol.mediation.mediator import Hearing
from hyperpact.protocol.mediation.mediators.elite import EliteSet
from hyperpact.search.local.scalarisation import NASH, SUM, Scalarisation, scalarise

_FEWEST, _MOST = 4, 96  # Climbers.
_PARTY_CLIMBERS = 800
_USUAL_NUMBERS, _MOST_NUMBERS = 500_000, 4_000_000  # In one round's answers.
_LEAST_GAIN = 1e-5  # In typical changes. Less may be rounding.
_LONGEST_CLIMB = 30
_FROM_ELITE, _CROSSED = 0.4, 0.4  # Shares of the fresh starts.
_MOST_PERTURBED = 6
_TIE_BREAK = 0.01


class LocalSearch:
    """Hill climbers. At a local optimum, each restarts near its own best contract or an elite one."""

    def __init__(self, hearing: Hearing, elite: EliteSet) -> None:
        self._hearing, self._elite, self._rng = hearing, elite, hearing.rng
        space, parties = hearing.space, len(hearing.parties)
        numbers = parties * space.starts[-1]
        wanted = np.clip(min(_PARTY_CLIMBERS // parties, _USUAL_NUMBERS // numbers), _FEWEST, _MOST)
        count = int(np.clip(_MOST_NUMBERS // numbers, 1, wanted))
        self._penalties, self._margins = self._drawn_settings(count)
        self._rows, self._issue_of = np.arange(count)[:, None], space.issue_of

        self._points = self._rng.integers(space.sizes, size=(count, len(space)), dtype=np.int32)
        seeds = elite.points[: (count + 1) // 2]
        self._points[: len(seeds)] = seeds
        self._best_points, self._best_utilities = self._points.copy(), np.full((count, parties), -1e200)
        self._held = np.zeros(self._points.shape, bool)  # Perturbed issues, until the others have adapted.
        self._ages = np.zeros(count, int)

    def evaluate(self) -> tuple[Point, Floats]:
        """Ask the parties about each climber's contract. Returns the contracts and their utilities."""
        self._utilities, self._changes = self._hearing.panel.nearby(self._points)
        typical = np.abs(self._changes[:, 0]).clip(max=1).mean()  # A huge penalty must not count for more.
        # The size of a typical change, which is the unit of margins.
        self._unit = float(typical or min(np.abs(self._changes).max(), 1) or 1)
        utilities = np.minimum(self._utilities.T, self._hearing.caps)
        ranking = self._hearing.objective.ranking(np.vstack((utilities, self._best_utilities)))
        rank_here, rank_of_best = np.argsort(ranking).reshape(2, -1)
        better = rank_here < rank_of_best
        self._best_points[better], self._best_utilities[better] = self._points[better], utilities[better]
        return self._points.copy(), utilities

    def move(self) -> None:
        """Make each climber's best few moves together, as far as their changes add up to a gain."""
        rows, space = self._rows, self._hearing.space
        gains, moves = self._best_moves()
        gaining = gains > _LEAST_GAIN * self._unit
        self._held &= (gaining & ~self._held).any(axis=1, keepdims=True)
        gaining &= ~self._held
        most = max(1, len(space) // 2)
        issues = np.argsort(-gains * gaining, axis=1, kind="stable")[:, :most]
        moves, places = moves[rows, issues], np.arange(most)
        # Issues interact, so the sum of changes is a guess. A random limit keeps a bad one from recurring.
        taken = gaining[rows, issues] & (places < (most + 1) ** self._rng.random(rows.shape))
        together = self._merits(self._changes[:, rows, moves].cumsum(axis=2))
        taken &= places <= np.where(taken, together, -np.inf).argmax(axis=1, keepdims=True)
        self._points[rows, issues] = np.where(taken, moves - space.starts[issues], self._points[rows, issues])
        self._ages += 1
        self._restart(np.flatnonzero(~taken.any(axis=1) | (self._ages > _LONGEST_CLIMB)))

    def _best_moves(self) -> tuple[NDArray[np.float32], Indices]:
        """By climber and issue: the most merit that a move gains, and that move."""
        starts = self._hearing.space.starts[:-1]
        after = self._merits(self._changes)
        now = after[self._rows, self._points[:, :1]]  # The first issue's own value is no move at all.
        merits = (after - now).astype(np.float32)
        merits *= 1 + 1e-3 * self._rng.random(merits.shape, np.float32)  # Breaks ties.
        gains = np.maximum.reduceat(merits, starts, axis=1)
        places = (merits == gains[:, self._issue_of]) * np.arange(len(self._issue_of))
        return gains, np.maximum.reduceat(places, starts, axis=1)

    def _restart(self, climbers: Indices) -> None:
        """Cross a good contract with another, or give a few of its issues random values."""
        rng, sizes, count = self._rng, self._hearing.space.sizes, len(climbers)
        listed = self._elite.points
        column, shape = (count, 1), (count, len(sizes))
        favourites = listed[(len(listed) * rng.random(count) ** 2).astype(int)]
        points = np.where(rng.random(column) < _FROM_ELITE, favourites, self._best_points[climbers])
        crossed = rng.random(column) < _CROSSED
        points = np.where(crossed & (rng.random(shape) < 0.5), rng.choice(self._best_points, count), points)
        perturbed = ~crossed & (rng.random(shape) * len(sizes) < rng.uniform(0, _MOST_PERTURBED, column))
        perturbed[np.arange(count), rng.integers(len(sizes), size=count)] = True
        self._points[climbers] = np.where(perturbed, rng.integers(sizes, size=shape), points)
        self._held[climbers], self._ages[climbers] = perturbed, 0
        self._penalties[climbers], self._margins[climbers] = self._drawn_settings(count)

    def _drawn_settings(self, count: int) -> tuple[Floats, Floats]:
        """Each climber has a penalty and a margin of its own, so that between them they try many."""
        return 10 ** self._rng.uniform(-0.5, 1.5, count), 10 ** self._rng.uniform(-2, 0.3, count)

    def _merits(self, changes: NDArray[np.float32]) -> Floats:
        """By climber and move: the smoothed objective, less a penalty on shortfalls from some floors."""
        objective, caps, margins = self._hearing.objective, self._hearing.caps, self._unit * self._margins
        best, kind, weights = self._elite.utilities[0], SUM, objective.shares
        floors, smoothing = np.tile(objective.reservations, (len(margins), 1)), self._margins
        if not self._elite.has_deal:
            floors, weights = floors + 0.3 * margins[:, None], weights * _TIE_BREAK / len(best)
        elif objective.name == "min":  # Unlike the minimum, shortfalls reward a gain to any of the worst off.
            floors = np.maximum(floors, best.min() + margins[:, None])
            weights = weights * _TIE_BREAK / len(best)
        elif objective.name == "nash":
            typical = max(np.median(best - objective.reservations), 0.01 * self._unit)
            kind, weights, smoothing = NASH, weights * typical, 0.1 * typical * self._margins
        settings = kind, weights, floors, caps, self._penalties, smoothing
        return _scalarised(*settings, self._utilities.T.copy(), np.ascontiguousarray(changes))


@kernel
def _scalarised(
    kind: int,
    weights: Floats,
    floors: Floats,
    caps: Floats,
    penalties: Floats,
    smoothing: Floats,
    utilities: Floats,
    changes: NDArray[np.float32],
) -> Floats:
    """`changes` is by party, climber and move. Floors, penalties, smoothing and utilities are by climber."""
    _, climbers, moves = changes.shape
    merits, scratch, flat = np.empty((climbers, moves)), np.empty(moves), changes.ravel()
    for c in range(climbers):
        welfare = Scalarisation(kind, weights, floors[c], caps, penalties[c], smoothing[c])
        scalarise(welfare, utilities[c], flat[c * moves :], climbers * moves, merits[c], scratch)
    return merits
