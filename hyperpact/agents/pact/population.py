"""The few contracts that are worth thinking about, in a space of any size."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party

_BAND = 0.02
_KEPT_PER_BAND = 4
_LEAST_LOG_RATIO = -1.5  # Of a kept contract's chance to that of one which is better for us.
_FAIREST_KEPT = 12
_CHILDREN = 100
_SMALL_SPACE = 5_000


class Shortlist:
    """A population of contracts, bred towards those that are good for us and likely to be accepted."""

    def __init__(self, party: Party, rng: Generator) -> None:
        self._party, self._rng = party, rng
        self._is_small = party.space.contract_count <= _SMALL_SPACE
        lows = np.arange(max(party.reservation, 0), 1, 0.1)
        samples = [
            party.queries.sample_points(low, low + 0.1, 20 if self._is_small else 2, rng) for low in lows
        ]
        self._kept = np.concatenate([party.queries.best().point[None], *samples])

    def candidates(self, known: Sequence[Point], liking: Floats, level: float) -> Point:
        """`known`, then those kept, fresh ones from `level` up, and crosses of them all. They may repeat."""
        queries, rng = self._party.queries, self._rng
        fresh = [queries.sample_points(level, np.inf, 60 if self._is_small else 12, rng)]
        if not self._is_small:
            fresh.append(queries.best_by(liking, level).point[None])
        parents = np.concatenate([*known, self._kept, *fresh])
        children = self._kept[rng.integers(len(self._kept), size=_CHILDREN)]
        mates = parents[rng.integers(len(parents), size=_CHILDREN)]
        draws, sizes = rng.random(children.shape), self._party.space.sizes
        children = np.where(draws < 0.6 * rng.random((_CHILDREN, 1)), mates, children)
        strangers = (rng.random(children.shape) * sizes).astype(np.int32)
        return np.concatenate((parents, np.where(draws > 1 - 0.5 / len(sizes), strangers, children)))

    def keep(self, points: Point, utilities: Floats, log_chances: Floats, fairness: Floats) -> None:
        """Keep the likeliest few in each band of utility, the fairest few, and the best."""
        bands = (utilities // _BAND).astype(np.int64)
        order = np.lexsort((-log_chances, bands))
        kept = order[np.arange(len(order)) - bands[order].searchsorted(bands[order]) < _KEPT_PER_BAND]
        likeliest_above = np.maximum.accumulate(log_chances[kept][::-1])[::-1]
        kept = kept[log_chances[kept] > likeliest_above + _LEAST_LOG_RATIO]
        self._kept = points[
            np.concatenate((kept, np.argsort(-fairness)[:_FAIREST_KEPT], [utilities.argmax()]))
        ]
