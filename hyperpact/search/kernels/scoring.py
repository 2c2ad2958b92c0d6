"""Exact values of contracts."""

import numpy as np

from hyperpact.compiled import check_signals, inline, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.custom import custom_value
from hyperpact.search.kernels.layout import CUSTOM, PENALTY, TABLE, Layout, Record, bell_shape


@inline
def term(layout: Layout, edge: Record, x: int) -> float:
    """What an edge adds to its constraint's total when its issue is at position x."""
    return layout.rows[edge.row + np.uint32(x)] + edge.slope * x


@inline
def payment(layout: Layout, constraint: Record, total: float) -> float:
    """What a constraint, other than a custom one, pays for a total."""
    if constraint.kind <= PENALTY:
        return constraint.height + total if total < np.inf else 0.0
    if constraint.kind == TABLE:
        return layout.cells[int(constraint.height + total)]
    return constraint.height * bell_shape(total)


@inline
def paid(layout: Layout, constraint: Record, point: Point) -> float:
    if constraint.kind == CUSTOM:
        return custom_value(int(constraint.height), point)
    total = 0.0
    for e in range(constraint.first, constraint.end):
        edge = layout.edges[e]
        total += term(layout, edge, point[edge.issue])
    return payment(layout, constraint, total)


@inner
def score(layout: Layout, point: Point) -> float:
    value = layout.constant
    for i in range(len(point)):
        value += layout.unary[layout.issues[i].at + np.uint32(point[i])]
    for constraint in layout.constraints:
        value += paid(layout, constraint, point)
    return value


@kernel
def value_of(layout: Layout, point: Point) -> float:
    return score(layout, point)


def values_of(layout: Layout, points: Point) -> Floats:
    values = np.empty(len(points))  # Here, since a kernel is slow to return an array.
    _write_values(layout, points, values)
    return values


@kernel
def _write_values(layout: Layout, points: Point, values: Floats) -> None:
    for k in range(len(points)):
        check_signals()
        values[k] = score(layout, points[k])


@inline
def _add_exactly(parts: Floats, count: int, number: float) -> int:
    """Add a number to a sum kept as `count` parts that do not overlap (Shewchuk). Returns the new count."""
    kept = 0
    for k in range(count):
        large, small = (number, parts[k]) if abs(number) >= abs(parts[k]) else (parts[k], number)
        number = large + small
        parts[kept] = small - (number - large)
        kept += parts[kept] != 0
    parts[kept] = number
    return kept + 1


@kernel
def exact_values(unfolded: Layout, points: Point, constants: Floats) -> Floats:
    """The sum of the constants and the constraints' payments, rounded only at the end."""
    values, parts = np.zeros(len(points)), np.empty(len(constants) + len(unfolded.constraints) + 1)
    for k in range(len(points)):
        check_signals()
        count = 0
        for constant in constants:
            count = _add_exactly(parts, count, constant)
        for constraint in unfolded.constraints:
            count = _add_exactly(parts, count, paid(unfolded, constraint, points[k]))
        for part in parts[:count]:
            values[k] += part
    return values


@kernel
def all_values(layout: Layout, count: int) -> Floats:
    """The values of the first `count` contracts, with the last issue changing fastest."""
    values = np.empty(count)
    point = np.zeros(len(layout.issues), np.int32)
    for k in range(count):
        values[k] = score(layout, point)
        for i in range(len(point) - 1, -1, -1):
            point[i] += 1
            if point[i] < layout.issues[i].size:
                break
            point[i] = 0
    return values
