"""How much a graph's constraints can pay, each taken by itself."""

import numpy as np

from hyperpact.compiled import inline, inner, kernel
from hyperpact.search.kernels.layout import CUSTOM, TABLE, Layout, Record
from hyperpact.search.kernels.sweep import top_score


@inline
def _extremes(layout: Layout, constraint: Record) -> tuple[float, float]:
    """No contract gets less or more than these from the constraint."""
    if constraint.kind == CUSTOM:
        return -np.inf, np.inf
    if constraint.kind == TABLE:
        outermost, first = layout.edges[constraint.first], int(constraint.height)
        least = most = layout.cells[first]
        for k in range(first, first + int(outermost.slope) * layout.issues[outermost.issue].size):
            least, most = min(least, layout.cells[k]), max(most, layout.cells[k])
        return least, most
    least = most = constraint.height
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        least += min(edge.slope * edge.low, edge.slope * edge.high)
        most += max(edge.slope * edge.low, edge.slope * edge.high)
    return min(least, 0.0), max(most, 0.0)


@inner
def ceiling(layout: Layout) -> float:
    """An upper bound that costs no messages: every constraint pays its most."""
    total = layout.constant
    for issue in layout.issues:
        total += top_score(layout.unary, issue.at, issue.width)
    for constraint in layout.constraints:
        total += _extremes(layout, constraint)[1]
    return total


@kernel
def factor_scale_of(layout: Layout) -> float:
    """The geometric mean of the constraints' ranges, which a few huge penalties do not swamp."""
    logarithms, count = 0.0, 0
    for c in range(0, len(layout.constraints), 1 + len(layout.constraints) // 64):
        least, most = _extremes(layout, layout.constraints[c])
        if 0 < most - least < np.inf:
            logarithms, count = logarithms + np.log(most - least), count + 1
    for i in range(0, 0 if count else len(layout.issues), 1 + len(layout.issues) // 64):
        issue, least = layout.issues[i], np.inf
        for k in range(issue.at, issue.at + issue.size):
            least = min(least, layout.unary[k] if layout.unary[k] > -np.inf else np.inf)
        most = top_score(layout.unary, issue.at, issue.width)
        if most > least:
            logarithms, count = logarithms + np.log(most - least), count + 1
    return np.exp(logarithms / max(count, 1))
