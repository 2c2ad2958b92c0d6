"""Taking the best parts of two contracts.

The issues in which they differ fall into parts that share no paying constraint, so each part can be taken
from whichever contract is better there. On a large graph that keeps every local gain of a contract that is
worse as a whole.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import inline, inner
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import CUSTOM, Layout, Record
from hyperpact.search.kernels.scoring import paid, term
from hyperpact.search.local.moves import LEAST_GAIN, Assignment, move


class Marks(NamedTuple):
    """Room for `fuse` to work in."""

    issues: NDArray[np.bool_]
    constraints: NDArray[np.bool_]
    part: NDArray[np.int32]


def marks_for(layout: Layout) -> Marks:
    issues, constraints = len(layout.issues), len(layout.constraints)
    return Marks(np.empty(issues, np.bool_), np.empty(constraints, np.bool_), np.empty(issues, np.int32))


@inline
def _can_pay(layout: Layout, constraint: Record, one: Point, other: Point) -> bool:
    """False if no mix of the two contracts is inside the box."""
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        if min(term(layout, edge, one[edge.issue]), term(layout, edge, other[edge.issue])) == np.inf:
            return False
    return True


@inner
def fuse(layout: Layout, best: Assignment, other: Point, marks: Marks) -> float:
    """Move `best` to `other` in every part where that gains, and return the gain."""
    for c in range(len(marks.constraints)):
        marks.constraints[c] = False
    for i in range(len(other)):
        marks.issues[i] = other[i] == best.point[i]
    total_gain = 0.0
    for root in range(len(other)):
        if marks.issues[root]:
            continue
        marks.issues[root], marks.part[0] = True, root
        taken, size, gain, factor_scale = 0, 1, 0.0, 0.0
        while taken < size:
            i, taken = marks.part[taken], taken + 1
            issue = layout.issues[i]
            gain += layout.unary[issue.at + other[i]] - layout.unary[issue.at + best.point[i]]
            factor_scale += abs(layout.unary[issue.at + other[i]])
            for k in range(issue.first, issue.end):
                edge = layout.edges[layout.touching[k]]
                constraint = layout.constraints[edge.owner]
                is_custom = constraint.kind == CUSTOM
                if marks.constraints[edge.owner] or (
                    term(layout, edge, other[i]) == term(layout, edge, best.point[i]) and not is_custom
                ):
                    continue
                marks.constraints[edge.owner] = True
                if not _can_pay(layout, constraint, best.point, other):
                    continue
                for e in range(constraint.first, constraint.end):
                    side = layout.edges[e]
                    here = term(layout, side, best.point[side.issue])
                    there = term(layout, side, other[side.issue])
                    if (here != there or is_custom) and not marks.issues[side.issue]:
                        marks.issues[side.issue], marks.part[size] = True, side.issue
                        size += 1
                old, new = paid(layout, constraint, best.point), paid(layout, constraint, other)
                gain, factor_scale = gain + (new - old), factor_scale + abs(new)
        if gain > LEAST_GAIN * factor_scale:
            for k in range(size):
                move(layout, best, marks.part[k], other[marks.part[k]])
            total_gain += gain
    return total_gain
