"""Whether arrays from a file are a graph that `pack` could have made: kernels check no bounds."""

import numpy as np
from numpy.typing import NDArray

from hyperpact.errors import InputError
from hyperpact.model.domains import Grid, Reals
from hyperpact.model.graph import Graph, Kind
from hyperpact.model.packing import MAX_CELLS, MAX_TABLE_CELLS
from hyperpact.model.space import Space

_BATCH = 50_000  # Constraints checked at a time, which keeps the working arrays small.
_LARGEST = 1e210  # A plane's height sums products of two numbers that users give.
_MAX_TABLE_ISSUES = 32


def check_graph(space: Space, graph: Graph) -> None:
    _check_lengths(graph)
    grids, reals = (np.array([type(domain) is kind for domain in space.domains]) for kind in (Grid, Reals))
    starts = range(0, len(graph), _BATCH)
    cell_count = sum(_checked_batch(graph, start, grids, reals) for start in starts)
    _require(cell_count == len(graph.cells) <= MAX_CELLS, "the tables do not match their cells")
    _require(_finite(graph.cells), "a table's cell is not a finite number")
    _check_holes(graph)


def _require(condition: bool | np.bool_ | NDArray[np.bool_], problem: str) -> None:
    if not np.all(condition):
        raise InputError(problem)


def _finite(numbers: NDArray[np.float64]) -> bool:
    return bool(numbers.min(initial=0) >= -_LARGEST and numbers.max(initial=0) <= _LARGEST)


def _check_lengths(graph: Graph) -> None:
    first, problem = graph.first, "the lengths of the arrays do not match"
    _require(len(graph.kind) == len(graph.height) == len(first) - 1, problem)
    _require(first[-1] == len(graph.issue) == len(graph.low) == len(graph.high) == len(graph.slope), problem)
    _require(first[0] == 0 and (first[:-1] <= first[1:]).all(), "`first` must rise from 0")


def _checked_batch(graph: Graph, start: int, grids: NDArray[np.bool_], reals: NDArray[np.bool_]) -> int:
    """Check the constraints from `start` on, and count the cells of the tables among them."""
    kind, height = graph.kind[start : start + _BATCH], graph.height[start : start + _BATCH]
    first = graph.first[start : start + _BATCH + 1]
    edges, arity = slice(first[0], first[-1]), np.diff(first)
    issue, low, high, slope = graph.issue[edges], graph.low[edges], graph.high[edges], graph.slope[edges]
    _require((kind >= 0) & (kind <= Kind.TABLE), "a constraint has an unknown kind")
    _require(_finite(height) and _finite(slope), "a value or a slope is not a finite number")
    _require((issue >= 0) & (issue < len(graph.sizes)), "a constraint has an unknown issue")

    owner, size, kinds = np.repeat(np.arange(len(kind)), arity), graph.sizes[issue], np.repeat(kind, arity)
    _require(np.diff(np.sort(owner * len(graph.sizes) + issue)) > 0, "a constraint has an issue twice")
    _require((low >= 0) & (low <= high) & (high < size), "an interval is empty or outside its issue")
    _require((slope == 0) | (kinds == Kind.PLANE), "only a plane has slopes")
    on_grid = grids[issue] | ((slope == 0) & (kinds != Kind.BELL))
    _require(on_grid, "a slope or a bell needs an issue with a min and a max")

    tables, listed = kind == Kind.TABLE, kinds == Kind.TABLE
    alone = listed & np.repeat(arity == 1, arity)
    _require(alone | ~reals[issue], "a real issue can only be in a table of its own")
    _require(~listed | ((low == 0) & (high == size - 1)), "a table must cover its issues")
    widths = arity[tables]
    _require(height[tables] == 0, "a table has no height")
    _require((widths > 0) & (widths <= _MAX_TABLE_ISSUES), f"a table has 1 to {_MAX_TABLE_ISSUES} issues")
    cells = np.multiply.reduceat(size[listed].astype(np.float64), np.cumsum(widths) - widths)
    _require(cells <= MAX_TABLE_CELLS, f"a table can have at most {MAX_TABLE_CELLS:,} cells")
    return int(cells.sum())


def _check_holes(graph: Graph) -> None:
    edge, position = graph.holes.T
    _require((edge >= 0) & (edge < len(graph.issue)), "a hole has an unknown edge")
    _require((graph.low[edge] < position) & (position < graph.high[edge]), "a hole is outside its interval")
    _require(np.diff(edge * 2**31 + position) > 0, "the holes must be sorted, and none listed twice")
    kinds = graph.kind[np.searchsorted(graph.first, edge, "right") - 1]
    _require((kinds != Kind.BELL) & (kinds != Kind.TABLE), "a bell or a table has no holes")
