"""Passing messages: each constraint in turn reads its issues' beliefs and changes them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, inline, inner
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout, Record
from hyperpact.search.kernels.messages import send
from hyperpact.search.kernels.simd import (
    LANES,
    counting,
    if_below,
    larger,
    largest,
    load,
    prefetch,
    splat,
    store,
)

Order = NDArray[np.uint32]

CACHED_BELIEFS = 100_000  # More than these do not stay in the processor's cache.
_EDGES_AHEAD = 12
_CONSTRAINTS_PER_CHECK = 64


class UpdateRule(NamedTuple):
    """How a constraint updates its messages."""

    damping: float = 0.0  # The share of the old message that stays.
    weight: float = 1.0  # What the constraints' values are multiplied by.
    bounding: bool = False  # MPLP: share each constraint among its issues, so that beliefs give a bound.
    listed_cells: int = 0  # Bells with at most so many open cells get exact messages.


@inner
def sweep(
    layout: Layout, order: Order, messages: Floats, read: Floats, write: Floats, rule: UpdateRule
) -> None:
    """Update the constraints in `order`. Beliefs change at once if `read` is `write`."""
    scratch, part = layout.scratch, len(layout.scratch) // 3
    unweighted, step = 1 / rule.weight, 1 - rule.damping
    for c in order:
        if c % _CONSTRAINTS_PER_CHECK == 0:
            check_signals()
        constraint = layout.constraints[c]
        origin = layout.edges[constraint.first].slot
        for e in range(constraint.first, constraint.end):
            edge = layout.edges[e]
            if len(read) > CACHED_BELIEFS:
                coming = layout.edges[min(e + _EDGES_AHEAD, len(layout.edges) - 1)]
                prefetch(read, coming.at)
                prefetch(read, coming.at + coming.width - 1)
            at, tops = edge.slot - origin, splat(-np.inf)
            for x in range(0, edge.width, LANES):
                incoming = load(read, edge.at + x) - load(messages, edge.slot + x)
                store(scratch, at + x, incoming)
                tops = larger(tops, incoming)
            top = largest(tops)
            for x in range(0, edge.width, LANES):
                store(scratch, at + x, (load(scratch, at + x) - top) * unweighted)
        send(layout, constraint, rule.bounding, rule.listed_cells)
        share = 1 / (constraint.end - constraint.first)
        for e in range(constraint.first, constraint.end):
            edge = layout.edges[e]
            at = edge.slot - origin
            for x in range(0, edge.width, LANES):
                incoming, new = load(scratch, at + x), load(scratch, part + at + x)
                if rule.bounding:
                    new = (new + incoming) * share - incoming
                old = load(messages, edge.slot + x)
                change = if_below(-np.inf, incoming, (new * rule.weight - old) * step, 0.0)
                store(messages, edge.slot + x, old + change)
                store(write, edge.at + x, load(write, edge.at + x) + change)


@inline
def top_score(scores: Floats, at: int, width: int) -> float:
    tops = splat(-np.inf)
    for x in range(0, width, LANES):
        tops = larger(tops, load(scores, at + x))
    return largest(tops)


@inline
def top_position(scores: Floats, at: int, width: int) -> int:
    top, positions = top_score(scores, at, width), splat(0.0)
    for x in range(0, width, LANES):
        positions = larger(positions, if_below(load(scores, at + x), top, 0.0, counting(x)))
    return int(largest(positions))


@inner
def decode(layout: Layout, beliefs: Floats, point: Point) -> None:
    """Set each issue to the value that it believes best."""
    for i in range(len(point)):
        point[i] = top_position(beliefs, layout.issues[i].at, layout.issues[i].width)


@inline
def pin(issue: Record, beliefs: Floats, position: int) -> None:
    """Rule out every other value of the issue."""
    for x in range(issue.size):
        if x != position:
            beliefs[issue.at + x] = -np.inf
