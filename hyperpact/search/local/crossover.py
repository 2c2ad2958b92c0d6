"""Partition crossover: the best parts of two contracts.

The issues in which they differ fall into parts that share no paying constraint, so each part can be taken
from whichever contract is better there. On a large graph that keeps every local gain of a contract that is
worse as a whole.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import inline, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import CUSTOM, Layout, Record
from hyperpact.search.kernels.scoring import paid, term
from hyperpact.search.local.moves import LEAST_GAIN, Assignment, move

SAME = -1


class Differences(NamedTuple):
    root: NDArray[np.int32]  # Per issue: the first issue of its part, or SAME.
    gain: Floats  # Per root: what its part gains from the other contract, less any rounding.
    queue: NDArray[np.int32]
    is_counted: NDArray[np.bool_]  # Per constraint.


def differences_for(layout: Layout) -> Differences:
    count, is_counted = len(layout.issues), np.empty(len(layout.constraints), np.bool_)
    return Differences(np.empty(count, np.int32), np.empty(count), np.empty(count, np.int32), is_counted)


@inline
def _can_pay(layout: Layout, constraint: Record, one: Point, other: Point) -> bool:
    """False if no mix of the two contracts is inside the box."""
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        if min(term(layout, edge, one[edge.issue]), term(layout, edge, other[edge.issue])) == np.inf:
            return False
    return True


@inline
def _tells_apart(layout: Layout, edge: Record, one: Point, other: Point) -> bool:
    if layout.constraints[edge.owner].kind == CUSTOM:
        return one[edge.issue] != other[edge.issue]
    return term(layout, edge, one[edge.issue]) != term(layout, edge, other[edge.issue])


@inner
def _find_parts(layout: Layout, one: Point, other: Point, found: Differences) -> None:
    for c in range(len(found.is_counted)):
        found.is_counted[c] = False
    for i in range(len(one)):
        found.root[i], found.gain[i] = SAME, 0.0
    for root in range(len(one)):
        if found.root[root] != SAME or one[root] == other[root]:
            continue
        found.root[root], found.queue[0] = root, root
        taken, queued, gain, size = 0, 1, 0.0, 0.0
        while taken < queued:
            i, taken = found.queue[taken], taken + 1
            issue = layout.issues[i]
            gain += layout.unary[issue.at + other[i]] - layout.unary[issue.at + one[i]]
            size += abs(layout.unary[issue.at + other[i]])
            for k in range(issue.first, issue.end):
                edge = layout.edges[layout.touching[k]]
                if found.is_counted[edge.owner] or not _tells_apart(layout, edge, one, other):
                    continue
                found.is_counted[edge.owner], constraint = True, layout.constraints[edge.owner]
                if not _can_pay(layout, constraint, one, other):
                    continue
                for e in range(constraint.first, constraint.end):
                    side = layout.edges[e]
                    if found.root[side.issue] == SAME and _tells_apart(layout, side, one, other):
                        found.root[side.issue], found.queue[queued] = root, side.issue
                        queued += 1
                old, new = paid(layout, constraint, one), paid(layout, constraint, other)
                gain, size = gain + (new - old), size + abs(new)
        found.gain[root] = gain - LEAST_GAIN * size


@inner
def cross_over(layout: Layout, best: Assignment, other: Point, found: Differences) -> bool:
    """Move `best` to `other` in every part where that gains, and say whether there was one."""
    _find_parts(layout, best.point, other, found)
    gained = False
    for i in range(len(other)):
        if found.root[i] != SAME and found.gain[found.root[i]] > 0:
            move(layout, best, i, other[i])
            gained = True
    return gained


@kernel
def find_parts(layout: Layout, one: Point, other: Point, found: Differences) -> None:
    _find_parts(layout, one, other, found)
