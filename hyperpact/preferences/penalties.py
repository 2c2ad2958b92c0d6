"""Penalties so large that they mean "never". docs/reference/scenario-file.md has the rule."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hyperpact.model.graph import Floats, Graph, Indices, Kind
from hyperpact.search.kernels.magnitudes import extremes, per_cell
from hyperpact.search.value_function import ValueFunction

NEVER, UNCLEAR = 100, 10  # As multiples of the range of everything else.
_ROUNDING = 1 + 1e-9
_WORTH_A_SEARCH = 4  # Of the largest other constraint, which the rest may partly cancel.
_COSTS_ALL_ROUND = 10  # A cell is no penalty if the table's best is a cost of a tenth its size.
# Where nothing else varies, these stand in for its range. Penalties that differ look like a list of costs.
_RANGE_IF_ALL_EQUAL, _RANGE_IF_GRADED = 10.0, 10_000.0


class Split(NamedTuple):
    """A graph, with the penalties from some size up taken out."""

    constraints: Indices  # Those that have such a penalty.
    incurred: Graph  # Pays -1 for each.
    rest: ValueFunction
    least: float  # The values of the rest.
    most: float
    proved: bool
    spread: float  # What the penalties are compared with.
    ratio: float  # Of the smallest penalty to that.


class Penalties(NamedTuple):
    never: Split | None
    unclear: dict[int, float]  # By constraint: its penalty's ratio to everything else.


def find_penalties(function: ValueFunction) -> Penalties:
    unclear: dict[int, float] = {}
    for split in _splits(function):
        if split.ratio * _ROUNDING >= NEVER:
            return Penalties(split, _without(unclear, split))
        if split.ratio * _ROUNDING >= UNCLEAR:
            unclear = dict.fromkeys(split.constraints.tolist(), split.ratio) | unclear
    return Penalties(None, unclear)


def _without(unclear: dict[int, float], never: Split) -> dict[int, float]:
    """A table can hold both kinds, so it stays unclear if the rest of it is."""
    least, most = extremes(never.rest.graph, never.rest.magnitudes)
    decided = set(never.constraints[(most - least)[never.constraints] < never.spread / 2].tolist())
    return {number: ratio for number, ratio in unclear.items() if number not in decided}


def _splits(function: ValueFunction) -> Iterator[Split]:
    """At each gap in the sizes of the penalties, from the smallest up."""
    graph, magnitudes = function.graph, function.magnitudes
    if graph.customs or not (magnitudes.least < 0).any():
        return
    of_boxes = np.where(graph.is_box, np.maximum(-magnitudes.most, 0), 0.0)
    tops = per_cell(graph, magnitudes.most + magnitudes.constant)
    is_penalty = (graph.cells < 0) & (graph.cells <= np.minimum(-tops, _COSTS_ALL_ROUND * tops))
    of_cells = np.where(is_penalty, np.maximum(tops, 0) - graph.cells, 0.0)
    sizes = np.unique(np.concatenate(([0.0], of_boxes, of_cells)))
    for size in sizes[1:][sizes[1:] >= _WORTH_A_SEARCH * sizes[:-1]].tolist():
        boxes, cells = of_boxes >= size, of_cells >= size
        rest = ValueFunction(_rest(graph, boxes, cells))
        least, most = extremes(rest.graph, rest.magnitudes)
        if size < _WORTH_A_SEARCH * (most - least).max():
            continue
        best, worst = rest.maximum(), rest.minimum()
        spread = best.value - rest.score(worst.point)
        spread = spread if spread > 0 else _RANGE_IF_ALL_EQUAL if size == sizes[-1] else _RANGE_IF_GRADED
        constraints, incurred = _incurred(graph, boxes, cells)
        values = rest.value(worst.point), rest.value(best.point)
        yield Split(constraints, incurred, rest, *values, best.proved and worst.proved, spread, size / spread)


def _rest(graph: Graph, boxes: np.ndarray, cells: np.ndarray) -> Graph:
    """A box that is taken out pays nothing, and a cell pays the least of its table's other cells."""
    lowest: Floats = np.zeros(len(graph))
    if len(tables := np.flatnonzero(graph.kind == Kind.TABLE)):
        lowest[tables] = np.minimum.reduceat(np.where(cells, np.inf, graph.cells), graph.first_cell[tables])
    return replace(
        graph,
        height=np.where(boxes, 0.0, graph.height),
        slope=np.where(boxes[graph.owner], 0.0, graph.slope),
        cells=np.where(cells, per_cell(graph, lowest), graph.cells),
    )


def _incurred(graph: Graph, boxes: np.ndarray, cells: np.ndarray) -> tuple[Indices, Graph]:
    tables = per_cell(graph, np.arange(len(graph)))[cells]
    constraints = np.union1d(np.flatnonzero(boxes), tables)
    counting = replace(graph, height=-1.0 * boxes, slope=np.zeros(len(graph.slope)), cells=-1.0 * cells)
    return constraints, counting.select(constraints)
