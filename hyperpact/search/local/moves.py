"""Changing a contract one issue at a time, and iterated conditional modes (ICM)."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.custom import custom_value
from hyperpact.search.kernels.layout import CUSTOM, PENALTY, PIT, TABLE, Layout
from hyperpact.search.kernels.scoring import term
from hyperpact.search.kernels.simd import LANES, counting, if_below, larger, load, root, store
from hyperpact.search.kernels.sweep import top_position

# A move must gain this share of the issue's score, or rounding could undo and redo it for ever.
LEAST_GAIN = 1e-12


class Assignment(NamedTuple):
    """A contract, with its constraints' totals kept up to date."""

    point: Point
    misses: NDArray[np.int32]  # Per constraint: how many of its issues are outside its box.
    totals: Floats  # Per constraint: the total over the issues inside.
    scores: Floats  # What `score_values` last wrote.
    unsettled: NDArray[np.bool_]  # Per issue: whether its scores may have changed since ICM last saw it.


@register_jitable
def uncounted(layout: Layout, point: Point) -> Assignment:
    """An assignment that changes `point` in place, and needs `recount` first."""
    count = len(layout.constraints)
    scores, unsettled = np.empty(len(layout.scratch) // 3), np.empty(len(point), np.bool_)
    return Assignment(point, np.empty(count, np.int32), np.empty(count), scores, unsettled)


@kernel
def assignment_at(layout: Layout, point: Point) -> Assignment:
    assignment = uncounted(layout, point)
    recount(layout, assignment)
    return assignment


@inner
def recount(layout: Layout, assignment: Assignment) -> None:
    """Compute the totals afresh, after `point` was overwritten."""
    for c in range(len(layout.constraints)):
        misses, total = 0, 0.0
        for e in range(layout.constraints[c].first, layout.constraints[c].end):
            edge = layout.edges[e]
            own = term(layout, edge, assignment.point[edge.issue])
            misses += own == np.inf
            total += own if own < np.inf else 0.0
        assignment.misses[c], assignment.totals[c] = misses, total
    for i in range(len(assignment.point)):
        assignment.unsettled[i] = True


@inner
def score_values(layout: Layout, assignment: Assignment, i: int) -> None:
    """Write the conditional scores of issue i: what its constraints pay for each value, the rest held."""
    issue, scores, now = layout.issues[i], assignment.scores, assignment.point[i]
    for x in range(0, issue.width, LANES):
        store(scores, x, load(layout.unary, issue.at + x))
    for k in range(issue.first, issue.end):
        edge = layout.edges[layout.touching[k]]
        own = term(layout, edge, now)
        if assignment.misses[edge.owner] > (own == np.inf):
            continue
        constraint = layout.constraints[edge.owner]
        others = assignment.totals[edge.owner] - (own if own < np.inf else 0.0)
        if constraint.kind <= PENALTY:
            for x in range(0, issue.width, LANES):
                paid = counting(x) * edge.slope + (constraint.height + others)
                store(
                    scores,
                    x,
                    load(scores, x) + if_below(load(layout.rows, edge.row + x), np.inf, paid, 0.0),
                )
        elif constraint.kind <= PIT:
            for x in range(0, issue.width if others < 1 else 0, LANES):
                total = load(layout.rows, edge.row + x) + others
                nearness = larger(1.0 - root(total), 0.0)
                shape = if_below(total, 0.25, 0.5 - total, nearness * nearness)
                store(scores, x, load(scores, x) + shape * (2 * constraint.height))
        elif constraint.kind == TABLE:
            for x in range(issue.size):
                scores[x] += layout.cells[int(constraint.height + others + edge.slope * x)]
        else:
            for x in range(issue.size):
                assignment.point[i] = x
                scores[x] += custom_value(int(constraint.height), assignment.point)
            assignment.point[i] = now


@inner
def move(layout: Layout, assignment: Assignment, i: int, position: int) -> None:
    """Change issue i, and unsettle it and the issues whose scores that may change."""
    if position == assignment.point[i]:
        return
    assignment.unsettled[i] = True
    for k in range(layout.issues[i].first, layout.issues[i].end):
        edge = layout.edges[layout.touching[k]]
        old, new = term(layout, edge, assignment.point[i]), term(layout, edge, position)
        constraint = layout.constraints[edge.owner]
        if old == new and constraint.kind != CUSTOM:
            continue
        others_missing = assignment.misses[edge.owner] - np.int32(old == np.inf)
        assignment.misses[edge.owner] = others_missing + np.int32(new == np.inf)
        assignment.totals[edge.owner] += (new if new < np.inf else 0.0) - (old if old < np.inf else 0.0)
        if others_missing <= 1:
            for e in range(constraint.first, constraint.end):
                assignment.unsettled[layout.edges[e].issue] = True
    assignment.point[i] = position


@inner
def icm(layout: Layout, assignment: Assignment) -> None:
    """Move single issues until no such move gains."""
    for _ in range(100 + len(assignment.point)):
        check_signals()
        moved = False
        for i in range(len(assignment.point)):
            if assignment.unsettled[i]:
                score_values(layout, assignment, i)
                best = top_position(assignment.scores, 0, layout.issues[i].width)
                now = assignment.scores[assignment.point[i]]
                if assignment.scores[best] - now > LEAST_GAIN * min(abs(now), abs(assignment.scores[best])):
                    move(layout, assignment, i, best)
                    moved = True
                assignment.unsettled[i] = False
        if not moved:
            return


@kernel
def move_gains(layout: Layout, point: Point) -> Floats:
    """For each value of each issue in turn, what changing only that issue to it would gain."""
    assignment = assignment_at(layout, point.copy())
    gains, at = np.empty(len(layout.unary)), 0
    for i in range(len(point)):
        score_values(layout, assignment, i)
        for x in range(layout.issues[i].size):
            gains[at] = assignment.scores[x] - assignment.scores[point[i]]
            at += 1
    return gains[:at]


@kernel
def local_optimum(layout: Layout, start: Point) -> Point:
    assignment = assignment_at(layout, start.copy())
    icm(layout, assignment)
    return assignment.point
