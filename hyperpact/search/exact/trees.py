"""The optimum of a graph without cycles, in one pass from the leaves and one back."""

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats, Graph
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import BELL, PIT, Layout, aligned_zeros
from hyperpact.search.kernels.messages import BELL_EXCESS
from hyperpact.search.kernels.scoring import value_of
from hyperpact.search.kernels.sweep import Order, UpdateRule, pin, sweep, top_position

_LISTED_CELLS = 200_000  # Of one bell.
_CELLS_IN_ALL = 500_000_000
_CELLS_PER_SECOND = 50_000_000  # Well below any recent machine's rate.
_SWEEP_COST = 6


def may_be_forest(graph: Graph) -> bool:
    """False if the graph has too many edges to be without cycles."""
    return len(graph.issue) - int(np.count_nonzero(graph.arity)) < len(graph.sizes)


def must_have_cycle(layout: Layout) -> bool:
    return len(layout.edges) - len(layout.constraints) >= len(layout.issues)


def solve_forest(incumbent: Incumbent) -> None:
    """Does nothing if the graph has a cycle."""
    layout, budget = incumbent.layout, incumbent.budget
    if must_have_cycle(layout):
        return
    order = _leaves_first(layout)
    if len(order) < len(layout.constraints) or budget.affordable(_SWEEP_COST) < _SWEEP_COST:
        return
    listed, excess = _listing(layout, min(_CELLS_IN_ALL, budget.left * _CELLS_PER_SECOND))
    point = np.full(len(layout.issues), -1, np.int32)
    _up_and_down(layout, order, listed, point)
    incumbent.updates += len(order) + len(layout.edges)
    value = value_of(layout, point)
    incumbent.offer(point, value)
    incumbent.limit(value + excess)


def _listing(layout: Layout, affordable_cells: float) -> tuple[int, float]:
    """Up to how many cells a bell is listed, and by how much the other bells can mislead."""
    constraints, edges = layout.constraints, layout.edges
    curved = np.isin(constraints["kind"], (BELL, PIT))
    sides = np.log(edges["high"] - edges["low"] + 1.0)
    cells = np.exp(np.add.reduceat(sides, constraints["first"])[curved].clip(max=100)).round()
    rising = np.sort(cells[cells <= _LISTED_CELLS])
    listed = int(rising[np.cumsum(rising) <= affordable_cells].max(initial=0))
    heights: Floats = constraints["height"][curved][cells > listed]
    return listed, float(np.where(heights > 0, BELL_EXCESS * heights, np.inf).sum())


@kernel
def _leaves_first(layout: Layout) -> Order:
    """An elimination order: each constraint shares at most one issue with those after it."""
    degrees = np.empty(len(layout.issues), np.int64)
    for i in range(len(degrees)):
        degrees[i] = layout.issues[i].end - layout.issues[i].first
    joints, order = np.zeros(len(layout.constraints), np.int64), np.empty(len(layout.constraints), np.uint32)
    for edge in layout.edges:
        joints[edge.owner] += degrees[edge.issue] > 1
    queued = removed = 0
    for c in range(len(joints)):
        if joints[c] <= 1:
            order[queued], queued = c, queued + 1
    while removed < queued:
        constraint, removed = layout.constraints[order[removed]], removed + 1
        for e in range(constraint.first, constraint.end):
            i = layout.edges[e].issue
            degrees[i] -= 1
            for k in range(layout.issues[i].first, layout.issues[i].end if degrees[i] == 1 else 0):
                owner = layout.edges[layout.touching[k]].owner
                joints[owner] -= 1
                if joints[owner] == 1:
                    order[queued], queued = owner, queued + 1
    return order[:queued]


@kernel
def _up_and_down(layout: Layout, order: Order, listed: int, point: NDArray[np.int32]) -> None:
    messages, beliefs = aligned_zeros(layout.slots), layout.unary.copy()
    rule = UpdateRule(0.0, 1.0, False, listed)
    sweep(layout, order, messages, beliefs, beliefs, rule)
    for k in range(len(order) - 1, -1, -1):
        constraint = layout.constraints[order[k]]
        for e in range(constraint.first, constraint.end):
            i = layout.edges[e].issue
            if point[i] < 0:
                # Each choice is told to the constraint before the next, so that ties are broken consistently.
                sweep(layout, order[k : k + 1], messages, beliefs, beliefs, rule)
                point[i] = top_position(beliefs, layout.issues[i].at, layout.issues[i].width)
                pin(layout.issues[i], beliefs, point[i])
    for i in range(len(point)):
        point[i] = top_position(beliefs, layout.issues[i].at, layout.issues[i].width)
