"""The parts of a graph that share no constraint."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import kernel
from hyperpact.model.graph import Indices
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.kernels.sweep import Order


class Components(NamedTuple):
    """Part k has the issues from first_issue[k] up to first_issue[k + 1], and its constraints likewise."""

    issues: Order
    first_issue: Indices
    constraints: Order
    first_constraint: Indices


@kernel
def components_of(layout: Layout) -> Components:
    """Each part's issues and constraints come in the order in which a breadth-first walk meets them."""
    issues, met_issue = np.empty(len(layout.issues), np.uint32), np.zeros(len(layout.issues), np.bool_)
    order, met = np.empty(len(layout.constraints), np.uint32), np.zeros(len(layout.constraints), np.bool_)
    first_issue, first_constraint = np.zeros(len(issues) + 1, np.int64), np.zeros(len(issues) + 1, np.int64)
    parts = queued = taken = ordered = 0
    for root in range(len(issues)):
        if met_issue[root]:
            continue
        met_issue[root], issues[queued], queued = True, root, queued + 1
        while taken < queued:
            issue, taken = layout.issues[issues[taken]], taken + 1
            for k in range(issue.first, issue.end):
                c = layout.edges[layout.touching[k]].owner
                if not met[c]:
                    met[c], order[ordered], ordered = True, c, ordered + 1
                    for e in range(layout.constraints[c].first, layout.constraints[c].end):
                        i = layout.edges[e].issue
                        if not met_issue[i]:
                            met_issue[i], issues[queued], queued = True, i, queued + 1
        parts += 1
        first_issue[parts], first_constraint[parts] = queued, ordered
    return Components(issues, first_issue[: parts + 1], order, first_constraint[: parts + 1])


@kernel
def component_labels(count: int, one_end: NDArray[np.int32], other_end: NDArray[np.int32]) -> Indices:
    """For each of `count` nodes, the lowest node that these links connect it to (union-find)."""
    parent = np.arange(count)
    for k in range(len(one_end)):
        a, b = np.int64(one_end[k]), np.int64(other_end[k])
        while parent[a] != parent[b]:  # Rem's algorithm: climb from the side with the higher parent.
            a, b = (a, b) if parent[a] > parent[b] else (b, a)
            parent[a], a = parent[b], parent[a]
    for node in range(count):
        parent[node] = parent[parent[node]]
    return parent
