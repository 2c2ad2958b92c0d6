"""The questions that strategies ask of their own preferences. Levels and bands are utilities."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.random import Generator

from hyperpact.errors import InputError
from hyperpact.model.graph import Floats, Graph, additive
from hyperpact.model.space import Contract, Point
from hyperpact.preferences.utility import UtilityFunction
from hyperpact.search.kernels.layout import Layout, lay_out, restricted
from hyperpact.search.kernels.rng import rng_from
from hyperpact.search.kernels.scoring import value_of, values_of
from hyperpact.search.queries.above_level import best_above
from hyperpact.search.queries.diverse import other_local_optima
from hyperpact.search.queries.k_best import descending, points_at
from hyperpact.search.queries.sampling import sample_band
from hyperpact.search.solver import search

_SAMPLE_TRIES = 8
_PEAK_SLOTS = 100_000  # The messages of all the searches for further peaks.


class Queries(ABC):
    """Answers are exact in a space small enough to list, and come from search in the rest.

    They depend only on their arguments, never on what was asked before.
    """

    def __init__(self, party: UtilityFunction) -> None:
        self._party = party
        self._space = party.space

    def best(self, fixed: Mapping[str, object] | None = None) -> Contract:
        """The best contract, or the best in which some issues have the `fixed` values."""
        if not fixed:
            return self._space.trusted(self._best_positions)
        return self._space.contract_at(self._best_with(self._space.positions(fixed)))

    def sample(self, low: float, high: float, rng: Generator) -> Contract | None:
        """A random contract with a utility from `low` to `high`, or None if none is found."""
        points = self.sample_points(low, high, _SAMPLE_TRIES, rng)
        return self._space.contract_at(points[rng.integers(len(points))]) if len(points) else None

    def best_by(self, score: Floats | Graph, level: float) -> Contract:
        """The contract with the highest `score` among those with at least that utility, or else the best.

        `score` is a graph, or one number for each value of each issue in turn (see `Space.starts`).
        """
        if not isinstance(score, Graph):
            if np.shape(score) != (self._space.starts[-1],) or not np.isfinite(score).all():
                raise InputError(f"a score needs {self._space.starts[-1]} finite numbers, one for each value")
            score = additive(self._space.sizes, score)
        elif not np.array_equal(score.sizes, self._space.sizes):
            raise InputError("the score is a graph over other issues")
        return self._best_by(lay_out(score), level)

    def utility_cache(self) -> dict[tuple[int, ...], float]:
        """Where a negotiation may keep utilities by positions. Only a listed space bounds a shared one."""
        return {}

    @abstractmethod
    def sample_points(self, low: float, high: float, count: int, rng: Generator) -> Point:
        """Up to `count` random contracts in the band, as rows of positions. They may repeat."""

    @abstractmethod
    def just_above(self, level: float, rng: Generator) -> Contract:
        """A contract with at least that utility and as little more as can be found, or else the best."""

    @abstractmethod
    def ranked(self) -> Iterator[Contract]:
        """Each contract once, from the best down."""

    @abstractmethod
    def _best_by(self, score: Layout, level: float) -> Contract: ...

    @abstractmethod
    def _best_with(self, positions: dict[int, int]) -> Point: ...

    @cached_property
    def _best_positions(self) -> tuple[int, ...]:
        """Not the contract, which its taker could change."""
        return next(self.ranked()).positions


class ListedQueries(Queries):
    def __init__(self, party: UtilityFunction) -> None:
        super().__init__(party)
        values = party.function.all_scores()
        self._numbers = np.argsort(values, kind="stable")
        self._utilities = party.capped(values[self._numbers])
        self._positions: dict[int, tuple[int, ...]] = {}  # By rank, for those that were asked for.
        self._utility_cache: dict[tuple[int, ...], float] = {}

    def utility_cache(self) -> dict[tuple[int, ...], float]:
        return self._utility_cache

    def sample_points(self, low: float, high: float, count: int, rng: Generator) -> Point:
        first, end = self._utilities.searchsorted(low), self._utilities.searchsorted(high, "right")
        band = self._numbers[first:end]
        return points_at(
            self._space.sizes, band if len(band) <= count else band[rng.integers(len(band), size=count)]
        )

    def just_above(self, level: float, rng: Generator) -> Contract:
        return self._ranked_from_worst(min(int(self._utilities.searchsorted(level)), len(self._numbers) - 1))

    def ranked(self) -> Iterator[Contract]:
        return map(self._ranked_from_worst, reversed(range(len(self._numbers))))

    def _best_by(self, score: Layout, level: float) -> Contract:
        points = self.points_best_first[
            : max(1, len(self._numbers) - int(self._utilities.searchsorted(level)))
        ]
        return self._space.contract_at(points[values_of(score, points).argmax()])

    def _best_with(self, positions: dict[int, int]) -> Point:
        points = self.points_best_first
        return points[(points[:, list(positions)] == list(positions.values())).all(axis=1).argmax()]

    @cached_property
    def points_best_first(self) -> Point:
        return points_at(self._space.sizes, self._numbers[::-1])

    def _ranked_from_worst(self, rank: int) -> Contract:
        if rank not in self._positions:
            number, positions = self._numbers.item(rank), []
            for size in self._space.sizes.tolist()[::-1]:
                number, position = divmod(number, size)
                positions.append(position)
            self._positions[rank] = tuple(positions[::-1])
        return self._space.trusted(self._positions[rank])


class SearchedQueries(Queries):
    def __init__(self, party: UtilityFunction) -> None:
        super().__init__(party)
        best = party.optimum.point
        peaks = itertools.islice(
            other_local_optima(party.layout, best, 0.0), _PEAK_SLOTS // (party.layout.slots + 1)
        )
        self._peaks = np.array(list({peak.tobytes(): peak for peak in (best, *peaks)}.values()))
        self._peaks = self._peaks[np.argsort(-party.function.scores(self._peaks), kind="stable")]
        self._peak_utilities = party.utilities(self._peaks)

    def sample_points(self, low: float, high: float, count: int, rng: Generator) -> Point:
        points, utilities = self._sample_band(low, high, count, rng)
        return points[(low <= utilities) & (utilities <= high)]

    def just_above(self, level: float, rng: Generator) -> Contract:
        points, utilities = self._sample_band(level, level, 2, rng)
        if not (utilities >= level).any():
            return self.best()
        return self._space.contract_at(points[np.where(utilities >= level, utilities, np.inf).argmin()])

    def ranked(self) -> Iterator[Contract]:
        return map(self._space.contract_at, descending(self._party.layout, self._peaks))

    def _best_by(self, score: Layout, level: float) -> Contract:
        if level > self._peak_utilities[0]:
            return self.best()
        party, value = self._party, self._least_value(level)
        point = best_above(party.layout, score, value, self._peaks[0], rng_from(0))
        # The layout pays too much for a huge penalty, and rounds differently.
        is_above = party.capped(party.function.score(point)) >= level
        return self._space.contract_at(point) if is_above else self.best()

    def _best_with(self, positions: dict[int, int]) -> Point:
        return search(restricted(self._party.layout, positions)).point

    def _least_value(self, level: float) -> float:
        """A score that has at least this utility, whatever the rounding."""
        party = self._party
        if level == -math.inf or not party.span:
            return -math.inf
        value, nudge = party.score_at(level), math.ulp(max(abs(party.score_at(0)), party.span))
        while party.capped(value) < level:
            value, nudge = value + nudge, 2 * nudge
        return min(value, value_of(party.layout, self._peaks[0]))

    def _sample_band(self, low: float, high: float, count: int, rng: Generator) -> tuple[Point, Floats]:
        party, starts = self._party, self._peaks[self._peak_utilities >= low]
        if not len(starts):
            return starts, np.zeros(0)
        ceiling = math.inf if high >= 1 and party.cap else party.score_at(high)
        state = rng_from(rng.integers(2**63))
        points = sample_band(
            party.layout, rng.permutation(starts), self._least_value(low), ceiling, count, state
        )
        return points, party.capped(party.function.scores(points))


def queries_of(party: UtilityFunction) -> Queries:
    return ListedQueries(party) if party.function.is_listable else SearchedQueries(party)
