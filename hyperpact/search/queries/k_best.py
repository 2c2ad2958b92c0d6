"""Contracts from the best downwards."""

import heapq
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from hyperpact.compiled import check_signals, kernel
from hyperpact.model.graph import Indices
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.scoring import value_of
from hyperpact.search.local.moves import move_gains

_FIRST_BATCH = 16


def points_at(sizes: Point, numbers: Indices) -> Point:
    """The contracts with these numbers in the order of `all_values`."""
    strides = np.cumprod(sizes[::-1], dtype=np.int64)[::-1] // sizes
    return (np.asarray(numbers)[..., None] // strides % sizes).astype(np.int32)


@kernel
def first_apart(ranked: Point, top: int, apart: int) -> Point:
    """The first `top` rows that differ in `apart` issues or more from every row chosen before them."""
    chosen, count = np.empty((min(top, len(ranked)), ranked.shape[1]), np.int32), 0
    for row in range(len(ranked)):
        check_signals()
        differing = apart
        for k in range(count - 1, -1, -1):  # A near contract tends to have a near rank.
            differing = 0
            for i in range(ranked.shape[1]):
                differing += ranked[row, i] != chosen[k, i]
            if differing < apart:
                break
        if differing >= apart:
            for i in range(ranked.shape[1]):
                chosen[count, i] = ranked[row, i]
            count += 1
            if count == top:
                break
    return chosen[:count]


def _best_moves(layout: Layout, point: Point, firsts: Indices, count: int) -> list[tuple[int, float]]:
    losses = -move_gains(layout, point)
    losses[firsts + point] = np.inf
    cheap = np.flatnonzero(losses <= np.partition(losses, count - 1)[count - 1])
    cheapest = cheap[np.argsort(losses[cheap], kind="stable")[:count]]
    return list(zip(cheapest.tolist(), (-losses[cheapest]).tolist(), strict=True))


def descending(layout: Layout, starts: Iterable[Point]) -> Iterator[Point]:
    """Yield every contract once, by best-first search over single moves from `starts`.

    The order is exact for an additive graph from its optimum. Otherwise a better contract can come late, when
    it lies on a peak that no start is on.
    """
    sizes = layout.issues["size"].astype(np.int64)
    firsts, issue_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def neighbours(point: Point) -> Iterator[tuple[float, Point]]:
        value, count, done = value_of(layout, point), len(issue_of) - len(point), 0
        while done < count:
            # Few neighbours are ever asked for, so they are worked out in growing batches.
            end = min(count, _FIRST_BATCH + 4 * done)
            for k, gain in _best_moves(layout, point, firsts, end)[done:]:
                neighbour = point.copy()
                neighbour[issue_of[k]] = k - firsts[issue_of[k]]
                yield value + gain, neighbour
            done = end

    queue: list[tuple[float, int, Point, Iterator[tuple[float, Point]]]] = []
    arrivals, seen = itertools.count(), set()

    def queue_next(source: Iterator[tuple[float, Point]]) -> None:
        for value, point in itertools.islice(source, 1):
            heapq.heappush(queue, (-value, next(arrivals), point, source))

    for start in starts:
        queue_next(iter([(value_of(layout, start), start)]))
    while queue:
        _, _, point, source = heapq.heappop(queue)
        queue_next(source)
        if (key := point.tobytes()) not in seen:
            seen.add(key)
            yield point
            queue_next(neighbours(point))
