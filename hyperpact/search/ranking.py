"""Contracts from the best downwards."""

import heapq
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from hyperpact.model.graph import Indices
from hyperpact.model.space import Point
from hyperpact.search.layout import Layout
from hyperpact.search.scoring import value_of
from hyperpact.search.walks import move_gains


def points_at(sizes: Point, numbers: Indices) -> Point:
    """The contracts with these numbers in the order of `all_values`."""
    strides = np.cumprod(sizes[::-1], dtype=np.int64)[::-1] // sizes
    return (np.asarray(numbers)[..., None] // strides % sizes).astype(np.int32)


def descending(layout: Layout, starts: Iterable[Point]) -> Iterator[Point]:
    """Every contract once: always the best one that is a single move from one already given, or a start.

    The order is exact for an additive graph from its optimum. Otherwise a better contract can come late, when
    it lies on a peak that no start is on.
    """
    sizes = layout.issues["size"].astype(np.int64)
    firsts, issue_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def neighbours(point: Point) -> Iterator[tuple[float, Point]]:
        gains, value = move_gains(layout, point), value_of(layout, point)
        gains[firsts + point] = -np.inf
        for k in np.argsort(-gains, kind="stable")[: len(gains) - len(point)]:
            neighbour = point.copy()
            neighbour[issue_of[k]] = k - firsts[issue_of[k]]
            yield value + gains[k], neighbour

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
