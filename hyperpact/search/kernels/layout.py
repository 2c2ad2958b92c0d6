"""A graph laid out for the kernels.

Every constraint becomes a function of one total: the sum over its edges of
`rows[edge.row + x] + edge.slope * x`, where x is the position of the edge's issue. A row is infinite outside
the box. Inside it is 0, or a bell's squared distance. A table's slopes are its strides, so that its total is
the index of a cell.

Constraints on one issue are added into `unary`. A vector over an issue's values is padded to whole lanes, and
the padding scores -inf, like any value that is ruled out.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike, NDArray

from hyperpact.compiled import inline, inner, kernel
from hyperpact.errors import InputError
from hyperpact.model.graph import Floats, Graph, GraphArrays, Indices, Kind
from hyperpact.search.kernels.custom import largest_message, register
from hyperpact.search.kernels.simd import LANES

MAX_SLOTS = 1_000_000_000  # Numbers in all messages: 8 GB.
_SHARED_WIDTH = 32
_EPSILON, _ROUNDINGS = 2.0**-52, 64  # The errors of a long sum add a square root to that count.

# A BOX never pays less than 0 and a PENALTY may. A PIT is a negative bell.
BOX, PENALTY, BELL, PIT, TABLE, CUSTOM = range(6)

Records = NDArray[Any]
Record = Any


def _record(floats: str, indices: str) -> np.dtype:
    fields = [(name, np.float64) for name in floats.split()], [(name, np.uint32) for name in indices.split()]
    return np.dtype([*fields[0], *fields[1]], align=True)


# at: where its beliefs start. first, end: its part of `touching`.
ISSUE = _record("", "at width size first end")
# height: for a table its first cell, and for a custom constraint its key. first, end: its edges.
CONSTRAINT = _record("height", "kind first end")
# at, width: as its issue has them. slot: where its message starts.
EDGE = _record("slope", "issue owner at width slot row low high")


class Layout(NamedTuple):
    issues: Records
    constraints: Records
    edges: Records
    touching: NDArray[np.uint32]  # Edge numbers, grouped by issue.
    unary: Floats
    rows: Floats
    cells: Floats
    scratch: Floats  # Three equal parts: incoming messages, outgoing messages, and lanes for each edge.
    digits: NDArray[np.uint32]  # One per edge of a constraint.
    constant: float
    slots: int  # The length of all messages together.
    whole: bool  # Whether contracts' values differ by whole numbers.
    rounding: float  # How far a value or a bound can be off.


def lay_out(graph: Graph, folded: bool = True) -> Layout:
    """Unless `folded`, every constraint stays apart, which is only for `exact_values`."""
    layout = _laid_out(graph.arrays, 1 if folded else -1)
    if layout.slots > MAX_SLOTS:
        raise InputError(
            f"searching needs {layout.slots:,} numbers (one per value of each issue of each constraint), "
            f"and the limit is {MAX_SLOTS:,}; give the largest issues a larger step"
        )
    if graph.customs:
        constraints = layout.constraints
        for c, custom in zip(np.flatnonzero(constraints["kind"] == CUSTOM), graph.customs, strict=True):
            issues = layout.edges["issue"][constraints["first"][c] : constraints["end"][c]].tolist()
            constraints["height"][c] = register(custom, issues, constraints)
    return layout


def custom_rounding(layout: Layout) -> float:
    """What users' own messages have added to `rounding` so far. Their size cannot be known beforehand."""
    keys = layout.constraints["height"][layout.constraints["kind"] == CUSTOM]
    return 4 * _EPSILON * sum(largest_message(int(key)) for key in keys)


def unpadded(layout: Layout) -> Indices:
    """Where each value of each issue, in turn, lies in a padded vector."""
    sizes = layout.issues["size"].astype(np.int64)
    return np.repeat(layout.issues["at"] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


def restricted(layout: Layout, allowed: Mapping[int, ArrayLike]) -> Layout:
    """The layout in which each of these issues may take only the given positions."""
    unary = layout.unary.copy()
    for issue, positions in allowed.items():
        scores = unary[layout.issues["at"][issue] :][: layout.issues["size"][issue]]
        scores[~np.isin(np.arange(len(scores)), positions)] = -np.inf
    return layout._replace(unary=unary)


@register_jitable
def aligned_zeros(count: int) -> Floats:
    """Zeros that start on a cache line, so that no load of lanes straddles two.

    Call it from Python for a large array: NumPy then gives huge pages, and only when they are first used.
    """
    spare = np.zeros(count + LANES)
    skip = -(int(np.int64(spare.ctypes.data)) // 8) % LANES
    return spare[skip : skip + count]


@inline
def bell_shape(squared_distance: float) -> float:
    if squared_distance < 0.25:
        return 1 - 2 * squared_distance
    return 2 * (1 - np.sqrt(squared_distance)) ** 2 if squared_distance < 1 else 0.0


@inner
def _write_row(rows: Floats, at: int, width: int, low: int, high: int, bell: bool) -> None:
    centre, radius = (low + high) / 2, (high - low + 1) / 2
    for x in range(width):
        rows[at + x] = np.inf if x < low or x > high else ((x - centre) / radius) ** 2 if bell else 0.0


@kernel
def _laid_out(graph: GraphArrays, folded_arity: int) -> Layout:
    sizes, kinds, heights, first, issue, low, high, slope, holes, cells = graph
    issues = np.zeros(len(sizes), ISSUE)
    padded = widest = 0
    for i in range(len(sizes)):
        width = (sizes[i] + LANES - 1) // LANES * LANES
        issues[i].at, issues[i].width, issues[i].size = padded, width, sizes[i]
        padded, widest = padded + width, max(widest, width)

    constraint_count = edge_count = slots = longest = 0
    for c in range(len(kinds)):
        if first[c + 1] - first[c] > folded_arity:
            before = slots
            for e in range(first[c], first[c + 1]):
                slots += issues[issue[e]].width
                issues[issue[e]].end += 1
            constraint_count, edge_count = constraint_count + 1, edge_count + first[c + 1] - first[c]
            longest = max(longest, slots - before)
    constraints, edges = np.empty(constraint_count, CONSTRAINT), np.empty(edge_count, EDGE)
    touching, digits = np.empty(edge_count, np.uint32), np.empty(longest // LANES, np.uint32)
    scratch = aligned_zeros(3 * max(longest, widest))
    if max(slots, padded) > MAX_SLOTS:
        unused = scratch, scratch, cells, scratch, digits
        return Layout(issues, constraints, edges, touching, *unused, 0.0, slots + padded, False, 0.0)

    unary = aligned_zeros(padded)
    touched = 0
    for i in range(len(sizes)):
        unary[issues[i].at + sizes[i] : issues[i].at + issues[i].width] = -np.inf
        issues[i].first, issues[i].end, touched = touched, touched, touched + issues[i].end

    # Equal intervals share a row, so that the rows of a huge graph stay in the cache.
    shared = np.full((min(widest, _SHARED_WIDTH) ** 2, 2), -1, np.int64)
    rows, row_count = aligned_zeros(2 * widest + 1024), 0
    constant, whole, magnitude = 0.0, True, 0.0
    made = edge_at = slot = hole = cell = 0
    for c in range(len(kinds)):
        kind, height, arity = kinds[c], heights[c], first[c + 1] - first[c]
        bell = kind == Kind.BELL.value and height != 0
        if kind == Kind.UNLESS.value:
            constant, height = constant + height, -height
        magnitude += abs(height)
        if arity == 0 and folded_arity > 0:
            constant += height
            continue
        whole = whole and not bell and kind != Kind.CUSTOM.value and height == np.floor(height)
        stride = 1
        if kind == Kind.TABLE.value:
            for e in range(first[c], first[c + 1]):
                stride *= sizes[issue[e]]
            height, cell, largest = cell, cell + stride, 0.0
            for k in range(cell - stride, cell):
                whole, largest = whole and cells[k] == np.floor(cells[k]), max(largest, abs(cells[k]))
            magnitude += largest
        least = height
        for e in range(first[c], first[c + 1]):
            here = issues[issue[e]]
            has_holes = hole < len(holes) and holes[hole, 0] == e
            key = low[e] * min(widest, _SHARED_WIDTH) + high[e]
            shareable = here.width <= _SHARED_WIDTH and not has_holes
            row = shared[key, int(bell)] if shareable else -1
            if row < 0:
                row, width = row_count, min(widest, _SHARED_WIDTH) if shareable else here.width
                if row + width > len(rows):
                    rows = _grown(rows)
                _write_row(rows, row, width, low[e], high[e], bell)
                while hole < len(holes) and holes[hole, 0] == e:
                    rows[row + holes[hole, 1]] = np.inf
                    hole += 1
                if shareable:
                    shared[key, int(bell)] = row
                if shareable or arity > folded_arity:
                    row_count += width
            gain = slope[e]
            magnitude += abs(gain) * high[e]
            if kind == Kind.TABLE.value:
                stride //= here.size
                gain = stride
            whole = whole and gain == np.floor(gain)
            least += min(gain * low[e], gain * high[e])
            if arity == folded_arity:
                for x in range(low[e], high[e] + 1):
                    if kind == Kind.TABLE.value:
                        unary[here.at + x] += cells[int(height) + x]
                    elif rows[row + x] < np.inf:
                        unary[here.at + x] += height * bell_shape(rows[row + x]) + gain * x
                continue
            edge = edges[edge_at]
            edge.slope, edge.issue, edge.owner = gain, issue[e], made
            edge.at, edge.width = here.at, here.width
            edge.slot, edge.row, edge.low, edge.high = slot, row, low[e], high[e]
            touching[here.end] = edge_at
            here.end += 1
            edge_at, slot = edge_at + 1, slot + here.width
        if arity > folded_arity:
            constraint = constraints[made]
            constraint.height, constraint.first, constraint.end = height, edge_at - arity, edge_at
            if kind == Kind.TABLE.value or kind == Kind.CUSTOM.value:
                constraint.kind = TABLE if kind == Kind.TABLE.value else CUSTOM
            elif bell:
                constraint.kind = BELL if height > 0 else PIT
            else:
                constraint.kind = BOX if least >= 0 else PENALTY
            made += 1
    arrays = issues, constraints, edges, touching, unary, rows, cells, scratch, digits
    return Layout(*arrays, constant, slots, whole, magnitude * _EPSILON * (_ROUNDINGS + np.sqrt(len(kinds))))


@kernel
def _grown(rows: Floats) -> Floats:
    grown = aligned_zeros(2 * len(rows))
    for k in range(len(rows)):
        grown[k] = rows[k]
    return grown
