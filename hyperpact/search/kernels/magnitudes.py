"""The sizes of a graph's payments, and equivalent graphs in which huge ones do not drown the rest."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import inline, kernel
from hyperpact.model.graph import Floats, Graph, GraphArrays, Indices, Kind

_DOMINANT = 1024  # A table's common part is taken out if it is so many times its range.
_NOISE = 2.0**-50
# In powers of two: a span of sizes that is wide in any case, and one that is wide if it has a gap.
_WIDE_SPAN, _GAPPED_SPAN, _GAP = 30, 16, 10
_EXPONENTS, _BIAS = 2048, 1023


class Magnitudes(NamedTuple):
    """Per constraint, but for the last. Payments are counted from the constraint's `constant`."""

    constant: Floats  # A part that every contract gets.
    height: Floats
    least: Floats  # In the box, or in the table. For `unless`, outside the box.
    most: Floats
    exponents: Indices  # The binary exponents of the payments and of their differences, rising.

    @property
    def is_wide(self) -> bool:
        """Whether the largest numbers would round the smallest away, or nearly so."""
        exponents = self.exponents.tolist()
        span = exponents[-1] - exponents[0] if exponents else 0
        return span >= _WIDE_SPAN or (span >= _GAPPED_SPAN and bool(np.diff(exponents).max() >= _GAP))

    def has_sizes_between(self, low: float, high: float) -> bool:
        sizes = 2.0**self.exponents
        return bool(((2 * sizes > low) & (sizes < high)).any())


def centred(graph: Graph) -> tuple[Graph, Magnitudes]:
    """The graph without the constants of its constraints."""
    sizes = _measured(graph.arrays)
    cells = graph.cells
    if len(cells) and sizes.constant[graph.kind == Kind.TABLE].any():
        cells = cells - per_cell(graph, sizes.constant)
    return replace(graph, height=sizes.height, cells=cells), sizes


def per_cell(graph: Graph, per_constraint: NDArray) -> NDArray:
    return np.repeat(per_constraint, np.diff(graph.first_cell))


def extremes(graph: Graph, sizes: Magnitudes) -> tuple[Floats, Floats]:
    """The least and the most that each constraint of a centred graph pays, in or out of its box."""
    can_miss = graph.kind != Kind.TABLE
    return (
        np.where(can_miss, np.minimum(sizes.least, 0), sizes.least),
        np.where(can_miss, np.maximum(sizes.most, 0), sizes.most),
    )


def compressed(graph: Graph, sizes: Magnitudes, depth: float) -> tuple[Graph, Floats]:
    """A centred graph in which losses beyond `depth` grow only as their logarithm, and its constants.

    A loss is what a constraint pays below its most. No contract is worth less than before, and one whose
    losses are each within `depth` is worth the same.
    """
    depth = 2.0 ** math.ceil(math.log2(depth))  # Whole numbers stay whole.

    def shrunk(losses: Floats) -> Floats:
        return depth * (1 + np.floor(np.log2(np.maximum(losses / depth, 1))))

    is_box, is_table = graph.is_box, graph.kind == Kind.TABLE
    is_penalty = is_box & (sizes.most < -depth)
    is_bonus = is_box & (sizes.least > 2 * depth) & (sizes.most - sizes.least <= depth)
    constants = np.where(is_table & (np.abs(sizes.most) > depth), sizes.most, 0.0)
    # A bonus is a constant, and a penalty outside its box. Inside, its slopes count from its height.
    bonus = np.minimum(shrunk(sizes.least), graph.height)
    constants = np.where(is_bonus, graph.height, constants)
    height = np.where(is_penalty, -shrunk(-sizes.most), np.where(is_bonus, bonus, graph.height))

    tops = per_cell(graph, sizes.most)
    losses, shifts = tops - graph.cells, per_cell(graph, constants)
    cells = np.where(losses > depth, tops - shifts - shrunk(losses), graph.cells - shifts)
    slope = np.where(is_penalty[graph.owner], 0.0, graph.slope)
    return replace(graph, height=height, slope=slope, cells=cells), np.append(constants, -bonus[is_bonus])


@inline
def _note(seen: NDArray[np.bool_], number: float) -> None:
    seen[np.float64(abs(number)).view(np.int64) >> 52] = True


@kernel
def _measured(graph: GraphArrays) -> Magnitudes:
    sizes, kinds, heights, first, issue, low, high, slope, holes, cells = graph
    count = len(kinds)
    constant, height, least, most = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count)
    seen, hole, cell = np.zeros(_EXPONENTS, np.bool_), 0, 0
    for c in range(count):
        is_everywhere, cell_count, falls, rises = True, 1, 0.0, 0.0
        for e in range(first[c], first[c + 1]):
            is_everywhere &= low[e] == 0 and high[e] == sizes[issue[e]] - 1
            cell_count *= sizes[issue[e]]
            falls += min(slope[e] * low[e], slope[e] * high[e])
            rises += max(slope[e] * low[e], slope[e] * high[e])
        while hole < len(holes) and holes[hole, 0] < first[c + 1]:
            is_everywhere, hole = False, hole + 1
        if kinds[c] == Kind.TABLE.value:
            bottom = top = cells[cell]
            for k in range(cell, cell + cell_count):
                bottom, top = min(bottom, cells[k]), max(top, cells[k])
            constant[c] = top if abs(top) > _DOMINANT * (top - bottom) else 0.0
            least[c], most[c] = bottom - constant[c], top - constant[c]
            for k in range(cell, cell + cell_count):
                _note(seen, cells[k] - constant[c])
                _note(seen, top - cells[k] if top - cells[k] > _NOISE * abs(top) else 0.0)
            cell += cell_count
            continue
        if not is_everywhere or (kinds[c] == Kind.BELL.value and first[c + 1] > first[c]):
            height[c] = heights[c]
        elif kinds[c] != Kind.UNLESS.value:
            constant[c] = heights[c]
        least[c], most[c] = height[c] + falls, height[c] + rises
        _note(seen, height[c])
        _note(seen, rises - falls)
    exponents, found = np.empty(_EXPONENTS, np.int64), 0
    for exponent in range(1, _EXPONENTS):
        exponents[found] = exponent - _BIAS
        found += seen[exponent]
    return Magnitudes(constant, height, least, most, exponents[:found].copy())
