"""Branch and bound, one component at a time, with the dual bound at every node.

A node is a set of open values. A value that is closed carries a level: twice the depth for one that waits as
the other side of that depth's branch, and one more for one that is done with until the search backs out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import inline, inner, kernel
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.search.exact.components import Components, components_of
from hyperpact.search.incumbent import Incumbent, to_beat
from hyperpact.search.kernels.layout import Layout, Records
from hyperpact.search.kernels.scoring import paid, value_of
from hyperpact.search.kernels.simd import LANES, load, store
from hyperpact.search.kernels.sweep import Order, UpdateRule, sweep, top_position, top_score

_OPEN = 0
_LISTED_CELLS = 16
_STALLED = 0.15  # It branches when a sweep closes less than this share of the gap.

_CURSOR = np.dtype([("component", np.int64), ("depth", np.int64), ("last_bound", np.float64)])


class _SearchTree(NamedTuple):
    cursor: Records
    split: Indices  # Per depth, from 1: the issue that it branched on.
    levels: NDArray[np.int32]
    messages: Floats
    beliefs: Floats
    duality_gap: Floats  # Per issue.
    decoded: Point
    best: Point


class BranchAndBound:
    def __init__(self, incumbent: Incumbent, messages: Floats) -> None:
        """Start from the `messages` of a `DualBound`."""
        layout = incumbent.layout
        self._incumbent = incumbent
        self._credit = 0  # Updates carried over, so that the result does not depend on the slices.
        self._components = components_of(layout)
        self._tree = _SearchTree(
            np.array([(0, 0, np.inf)], _CURSOR),
            np.zeros(len(layout.unary) + 1, np.int64),
            np.zeros(len(layout.unary), np.int32),
            messages.copy(),
            layout.unary.copy(),
            np.zeros(len(layout.issues)),
            incumbent.point.copy(),
            incumbent.point.copy(),
        )

    def advance(self, sweeps: int) -> None:
        incumbent, layout, tree = self._incumbent, self._incumbent.layout, self._tree
        for part in incumbent.budget.slices(sweeps):
            updates = self._credit + len(part) * len(layout.constraints)
            self._credit = _explore(layout, self._components, tree, incumbent.point, updates)
            incumbent.updates += updates - self._credit
            incumbent.offer(tree.best, value_of(layout, tree.best))
            if tree.cursor[0]["component"] == len(self._components.first_issue) - 1:
                incumbent.limit(incumbent.value)
                return


@inner
def _component_value(layout: Layout, issues: Order, order: Order, point: Point) -> float:
    value = 0.0
    for i in issues:
        value += layout.unary[layout.issues[i].at + point[i]]
    for c in order:
        value += paid(layout, layout.constraints[c], point)
    return value


@inner
def _update_incumbent(
    layout: Layout, issues: Order, order: Order, tree: _SearchTree, point: Point, value: float
) -> float:
    """Make `point` the component's incumbent if it is worth more than `value`, and return the larger."""
    found = _component_value(layout, issues, order, point)
    for i in issues[: len(issues) if found > value else 0]:
        tree.best[i] = point[i]
    return max(found, value)


@inner
def _node_bound(layout: Layout, issues: Order, order: Order, tree: _SearchTree) -> float:
    """Bound the current node by one sweep of MPLP over its open values, and decode a contract."""
    for i in issues:
        issue = layout.issues[i]
        for x in range(issue.size):
            is_open = tree.levels[issue.at + x] == _OPEN
            tree.beliefs[issue.at + x] = layout.unary[issue.at + x] if is_open else -np.inf
        for k in range(issue.first, issue.end):
            slot = layout.edges[layout.touching[k]].slot
            for x in range(0, issue.width, LANES):
                store(
                    tree.beliefs,
                    issue.at + x,
                    load(tree.beliefs, issue.at + x) + load(tree.messages, slot + x),
                )
    sweep(layout, order, tree.messages, tree.beliefs, tree.beliefs, UpdateRule(0.0, 1.0, True, _LISTED_CELLS))
    bound = 0.0
    for i in issues:
        tree.decoded[i] = top_position(tree.beliefs, layout.issues[i].at, layout.issues[i].width)
        bound += tree.beliefs[layout.issues[i].at + tree.decoded[i]]
    return bound


@inner
def _prune_values(layout: Layout, issues: Order, tree: _SearchTree, gap: float) -> None:
    """Close each value that cannot beat the incumbent: choosing it lowers the bound by over `gap`."""
    for i in issues:
        issue = layout.issues[i]
        least = top_score(tree.beliefs, issue.at, issue.width) - gap
        for k in range(issue.at, issue.at + issue.size):
            if tree.levels[k] == _OPEN and tree.beliefs[k] < least:
                tree.levels[k] = 2 * tree.cursor[0].depth + 1


@inline
def _open_count(layout: Layout, tree: _SearchTree, i: int) -> int:
    count = 0
    for k in range(layout.issues[i].at, layout.issues[i].at + layout.issues[i].size):
        count += tree.levels[k] == _OPEN
    return count


@inner
def _branching_issue(layout: Layout, issues: Order, order: Order, tree: _SearchTree) -> int:
    """Choose the branching issue: the undecided one with the largest local duality gap, or else -1."""
    for i in issues:
        tree.duality_gap[i] = 0.0
    for c in order:
        constraint = layout.constraints[c]
        duality_gap = -paid(layout, constraint, tree.decoded)
        for e in range(constraint.first, constraint.end):
            duality_gap += tree.messages[layout.edges[e].slot + tree.decoded[layout.edges[e].issue]]
        for e in range(constraint.first, constraint.end):
            tree.duality_gap[layout.edges[e].issue] += duality_gap
    chosen, most = np.int64(-1), -np.inf
    for i in issues:
        if tree.duality_gap[i] > most and _open_count(layout, tree, i) > 1:
            chosen, most = np.int64(i), tree.duality_gap[i]
    return int(chosen)


@inner
def _branch(layout: Layout, tree: _SearchTree, i: int) -> None:
    """Split the issue's open values where its messages change most, and enter the decoded value's side."""
    issue, cursor = layout.issues[i], tree.cursor[0]
    cut, sharpest, previous = 0, -1.0, -1
    for x in range(0, issue.size):
        if tree.levels[issue.at + x] == _OPEN:
            change = 0.0
            for k in range(issue.first, issue.end if previous >= 0 else 0):
                slot = layout.edges[layout.touching[k]].slot
                change += abs(tree.messages[slot + x] - tree.messages[slot + previous])
            if previous >= 0 and change > sharpest:
                cut, sharpest = x, change
            previous = x
    cursor.depth += 1
    tree.split[cursor.depth] = i
    for x in range(issue.size):
        if tree.levels[issue.at + x] == _OPEN and (x < cut) != (tree.decoded[i] < cut):
            tree.levels[issue.at + x] = 2 * cursor.depth


@inner
def _backtrack(layout: Layout, issues: Order, tree: _SearchTree) -> None:
    """Go to the other side of the last branch, which then takes its parent's place."""
    cursor = tree.cursor[0]
    for i in issues:
        split = i == tree.split[cursor.depth]
        for k in range(layout.issues[i].at, layout.issues[i].at + layout.issues[i].size):
            if split and (tree.levels[k] == _OPEN or tree.levels[k] > 2 * cursor.depth):
                tree.levels[k] = 2 * cursor.depth - 1
            elif tree.levels[k] >= 2 * cursor.depth:
                tree.levels[k] = _OPEN
    cursor.depth -= 1


@kernel
def _explore(layout: Layout, components: Components, tree: _SearchTree, known: Point, updates: int) -> int:
    """Spend about so many constraint updates, and return how many are left. `known` is a good contract."""
    cursor = tree.cursor[0]
    while updates > 0 and cursor.component < len(components.first_issue) - 1:
        issues = components.issues[
            components.first_issue[cursor.component] : components.first_issue[cursor.component + 1]
        ]
        order = components.constraints[
            components.first_constraint[cursor.component] : components.first_constraint[cursor.component + 1]
        ]
        value = _update_incumbent(
            layout, issues, order, tree, known, _component_value(layout, issues, order, tree.best)
        )
        while updates > 0:
            updates -= len(order)
            bound = _node_bound(layout, issues, order, tree)
            value = _update_incumbent(layout, issues, order, tree, tree.decoded, value)
            gap = bound - to_beat(value, layout.rounding, layout.whole)
            progress, cursor.last_bound = cursor.last_bound - bound, bound
            if gap > 0:
                _prune_values(layout, issues, tree, gap)
                if progress > _STALLED * gap:
                    continue
            cursor.last_bound = np.inf
            branching = _branching_issue(layout, issues, order, tree) if gap > 0 else -1
            if branching >= 0:
                _branch(layout, tree, branching)
            elif cursor.depth > 0:
                _backtrack(layout, issues, tree)
            else:
                cursor.component += 1
                break
    return updates
