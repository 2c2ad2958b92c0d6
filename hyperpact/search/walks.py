"""A contract that changes one issue at a time, with its constraints' totals kept up to date."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.custom import custom_value
from hyperpact.search.lanes import LANES, counting, if_below, larger, load, root, store
from hyperpact.search.layout import CUSTOM, PENALTY, PIT, TABLE, Layout
from hyperpact.search.scoring import term
from hyperpact.search.sweeps import top_position

# A move must gain this share of what the issue earns, or rounding could undo and redo it for ever.
LEAST_GAIN = 1e-12


class Walk(NamedTuple):
    point: Point
    misses: NDArray[np.int32]  # Per constraint: how many of its issues are outside its box.
    totals: Floats  # Per constraint: the total over the issues inside.
    earnings: Floats  # What `weigh` last wrote.
    unsettled: NDArray[
        np.bool_
    ]  # Per issue: whether its earnings may have changed since it was last settled.


@kernel
def walk_from(layout: Layout, point: Point) -> Walk:
    """A walk that changes `point` in place."""
    count = len(layout.constraints)
    earnings, unsettled = np.empty(len(layout.scratch) // 3), np.empty(len(point), np.bool_)
    walk = Walk(point, np.empty(count, np.int32), np.empty(count), earnings, unsettled)
    restart(layout, walk)
    return walk


@inner
def restart(layout: Layout, walk: Walk) -> None:
    """Catch up with a point that was overwritten."""
    for c in range(len(layout.constraints)):
        misses, total = 0, 0.0
        for e in range(layout.constraints[c].first, layout.constraints[c].end):
            edge = layout.edges[e]
            own = term(layout, edge, walk.point[edge.issue])
            misses += own == np.inf
            total += own if own < np.inf else 0.0
        walk.misses[c], walk.totals[c] = misses, total
    for i in range(len(walk.point)):
        walk.unsettled[i] = True


@inner
def weigh(layout: Layout, walk: Walk, i: int) -> None:
    """Write to `walk.earnings` what the constraints on issue i pay for each of its values."""
    issue, earnings, now = layout.issues[i], walk.earnings, walk.point[i]
    for x in range(0, issue.width, LANES):
        store(earnings, x, load(layout.unary, issue.at + x))
    for k in range(issue.first, issue.end):
        edge = layout.edges[layout.touching[k]]
        own = term(layout, edge, now)
        if walk.misses[edge.owner] > (own == np.inf):
            continue
        constraint = layout.constraints[edge.owner]
        others = walk.totals[edge.owner] - (own if own < np.inf else 0.0)
        if constraint.kind <= PENALTY:
            for x in range(0, issue.width, LANES):
                paid = counting(x) * edge.slope + (constraint.height + others)
                store(
                    earnings,
                    x,
                    load(earnings, x) + if_below(load(layout.rows, edge.row + x), np.inf, paid, 0.0),
                )
        elif constraint.kind <= PIT:
            for x in range(0, issue.width if others < 1 else 0, LANES):
                total = load(layout.rows, edge.row + x) + others
                nearness = larger(1.0 - root(total), 0.0)
                shape = if_below(total, 0.25, 0.5 - total, nearness * nearness)
                store(earnings, x, load(earnings, x) + shape * (2 * constraint.height))
        elif constraint.kind == TABLE:
            for x in range(issue.size):
                earnings[x] += layout.cells[int(constraint.height + others + edge.slope * x)]
        else:
            for x in range(issue.size):
                walk.point[i] = x
                earnings[x] += custom_value(int(constraint.height), walk.point)
            walk.point[i] = now


@inner
def move(layout: Layout, walk: Walk, i: int, position: int) -> None:
    """Change issue i, and unsettle it and the issues whose earnings that may change."""
    if position == walk.point[i]:
        return
    walk.unsettled[i] = True
    for k in range(layout.issues[i].first, layout.issues[i].end):
        edge = layout.edges[layout.touching[k]]
        old, new = term(layout, edge, walk.point[i]), term(layout, edge, position)
        constraint = layout.constraints[edge.owner]
        if old == new and constraint.kind != CUSTOM:
            continue
        others_missing = walk.misses[edge.owner] - np.int32(old == np.inf)
        walk.misses[edge.owner] = others_missing + np.int32(new == np.inf)
        walk.totals[edge.owner] += (new if new < np.inf else 0.0) - (old if old < np.inf else 0.0)
        if others_missing <= 1:
            for e in range(constraint.first, constraint.end):
                walk.unsettled[layout.edges[e].issue] = True
    walk.point[i] = position


@inner
def climb(layout: Layout, walk: Walk) -> None:
    """Move single issues until no such move gains."""
    for _ in range(100 + len(walk.point)):
        check_signals()
        moved = False
        for i in range(len(walk.point)):
            if walk.unsettled[i]:
                weigh(layout, walk, i)
                best = top_position(walk.earnings, 0, layout.issues[i].width)
                now = walk.earnings[walk.point[i]]
                if walk.earnings[best] - now > LEAST_GAIN * abs(now):
                    move(layout, walk, i, best)
                    moved = True
                walk.unsettled[i] = False
        if not moved:
            return


@kernel
def move_gains(layout: Layout, point: Point) -> Floats:
    """For each value of each issue in turn, what changing only that issue to it would gain."""
    walk = walk_from(layout, point.copy())
    gains, at = np.empty(len(layout.unary)), 0
    for i in range(len(point)):
        weigh(layout, walk, i)
        for x in range(layout.issues[i].size):
            gains[at] = walk.earnings[x] - walk.earnings[point[i]]
            at += 1
    return gains[:at]
