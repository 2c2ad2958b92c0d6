"""A genetic algorithm that keeps the candidate contracts few, in a space of any size."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party

_BAND = 0.02
_KEPT_PER_BAND = 4
_LEAST_LOG_RATIO = -1.5  # Of a kept contract's probability to that of one which is better for us.
_KEPT_BY_NASH = 12
_CHILDREN = 100
_SMALL_SPACE = 5_000


class Population:
    """A population of contracts, bred towards those that are good for us and likely to be accepted."""

    def __init__(self, party: Party, rng: Generator) -> None:
        self._party, self._rng = party, rng
        self._is_small = party.space.contract_count <= _SMALL_SPACE
        lows = np.arange(max(party.reservation, 0), 1, 0.1)
        samples = [
            party.queries.sample_points(low, low + 0.1, 20 if self._is_small else 2, rng) for low in lows
        ]
        self._kept = np.concatenate([party.queries.best().point[None], *samples])

    def candidates(self, known: Sequence[Point], table: Floats, level: float) -> Point:
        """The next generation, with repeats: `known`, the survivors, new ones from `level` up, and children.

        `table` is the opponents' summed table. Children come from uniform crossover and mutation.
        """
        queries, rng = self._party.queries, self._rng
        fresh = [queries.sample_points(level, np.inf, 60 if self._is_small else 12, rng)]
        if not self._is_small:
            fresh.append(queries.best_by(table, level).point[None])
        parents = np.concatenate([*known, self._kept, *fresh])
        children = self._kept[rng.integers(len(self._kept), size=_CHILDREN)]
        mates = parents[rng.integers(len(parents), size=_CHILDREN)]
        draws, sizes = rng.random(children.shape), self._party.space.sizes
        children = np.where(draws < 0.6 * rng.random((_CHILDREN, 1)), mates, children)
        mutations = (rng.random(children.shape) * sizes).astype(np.int32)
        return np.concatenate((parents, np.where(draws > 1 - 0.5 / len(sizes), mutations, children)))

    def select(self, points: Point, utilities: Floats, log_probabilities: Floats, log_nash: Floats) -> None:
        """Keep the likeliest few in each band of utility, the highest Nash products, and our best."""
        bands = (utilities // _BAND).astype(np.int64)
        order = np.lexsort((-log_probabilities, bands))
        kept = order[np.arange(len(order)) - bands[order].searchsorted(bands[order]) < _KEPT_PER_BAND]
        likeliest_above = np.maximum.accumulate(log_probabilities[kept][::-1])[::-1]
        kept = kept[log_probabilities[kept] > likeliest_above + _LEAST_LOG_RATIO]
        self._kept = points[
            np.concatenate((kept, np.argsort(-log_nash)[:_KEPT_BY_NASH], [utilities.argmax()]))
        ]
