"""The hyper-graph as flat arrays, with no Python object per constraint."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hyperpact.model.constraints import Constraint
from hyperpact.model.domains import Domain

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Kind(IntEnum):
    CUBE = 0
    PLANE = 1
    BELL = 2
    UNLESS = 3
    TABLE = 4
    CUSTOM = 5


@dataclass(frozen=True)
class Custom:
    """A user's constraint that computes its own messages, with the domains of its scope."""

    constraint: Constraint
    domains: tuple[Domain, ...]
    weight: float = 1.0


GraphArrays = tuple[Any, ...]
"""A graph's arrays in the order of its fields, as kernels take them."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Constraints over issues, with values known by position. An edge joins a constraint to one issue."""

    sizes: NDArray[np.int32]  # Per issue: its number of values.
    kind: NDArray[np.int8]  # Per constraint.
    height: Floats  # Per constraint; a plane's value where all positions are 0. Unused by tables.
    first: Indices  # Constraint c has the edges from first[c] up to first[c + 1].
    issue: NDArray[np.int32]  # Per edge.
    low: NDArray[np.int32]  # Per edge: the first position inside the box.
    high: NDArray[np.int32]  # Per edge: the last position inside the box.
    slope: Floats  # Per edge: a plane's gain per position.
    # Rows of (edge, position), sorted: positions from low to high that are outside the box all the same.
    holes: Indices = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    cells: Floats = field(default_factory=lambda: np.zeros(0))  # The tables in turn, last issue fastest.
    customs: tuple[Custom, ...] = ()  # One per constraint of kind CUSTOM, in turn.

    def __post_init__(self) -> None:
        # Arrays from Ray or a file are read-only. If all are, Numba compiles for one kind of array.
        for column in vars(self).values():
            if isinstance(column, np.ndarray):
                column.setflags(write=False)

    def __len__(self) -> int:
        return len(self.kind)

    @property
    def arrays(self) -> GraphArrays:
        boxes = self.first, self.issue, self.low, self.high, self.slope, self.holes
        return self.sizes, self.kind, self.height, *boxes, self.cells

    @property
    def arity(self) -> Indices:
        return np.diff(self.first)

    @property
    def is_box(self) -> NDArray[np.bool_]:
        """Per constraint: whether it is a cube, a plane or an `unless`."""
        return np.isin(self.kind, (Kind.CUBE, Kind.PLANE, Kind.UNLESS))

    @property
    def owner(self) -> Indices:
        """Per edge: its constraint."""
        return np.repeat(np.arange(len(self)), self.arity)

    @cached_property
    def first_cell(self) -> Indices:
        """Constraint c has the cells from first_cell[c] up to first_cell[c + 1]."""
        counts = np.zeros(len(self) + 1, np.int64)
        tables = np.flatnonzero(self.kind == Kind.TABLE)
        if len(tables):
            edges, arity = _ranges(self.first, tables), self.arity[tables]
            sizes = self.sizes[self.issue[edges]].astype(np.int64)
            counts[tables + 1] = np.multiply.reduceat(sizes, np.cumsum(arity) - arity)
        return np.cumsum(counts)

    def scaled(self, factor: float) -> "Graph":
        """The graph that pays `factor` times as much."""
        customs = tuple(replace(custom, weight=custom.weight * factor) for custom in self.customs)
        height, slope, cells = self.height * factor, self.slope * factor, self.cells * factor
        return replace(self, height=height, slope=slope, cells=cells, customs=customs)

    def select(self, constraints: Indices) -> "Graph":
        """Only these constraints, given in rising order, over the same issues."""
        edges = _ranges(self.first, constraints)
        holes = self.holes[np.isin(self.holes[:, 0], edges)] if len(self.holes) else self.holes
        custom_ids = np.flatnonzero(self.kind == Kind.CUSTOM) if self.customs else np.zeros(0, np.int64)
        return Graph(
            self.sizes,
            self.kind[constraints],
            self.height[constraints],
            _starts(self.first[constraints + 1] - self.first[constraints]),
            self.issue[edges],
            self.low[edges],
            self.high[edges],
            self.slope[edges],
            np.column_stack((np.searchsorted(edges, holes[:, 0]), holes[:, 1])),
            self.cells[_ranges(self.first_cell, constraints)] if len(self.cells) else self.cells,
            tuple(self.customs[k] for k in np.flatnonzero(np.isin(custom_ids, constraints))),
        )

    def compacted(self) -> tuple["Graph", NDArray[np.int32]]:
        """The graph over only the issues that it mentions, and the old index of each of those."""
        used, renumbered = np.unique(self.issue, return_inverse=True)
        return replace(self, sizes=self.sizes[used], issue=renumbered.astype(np.int32)), used


def joined(graphs: Sequence[Graph]) -> Graph:
    """The sum of graphs over the same issues."""

    def column(name: str) -> NDArray:
        return np.concatenate([getattr(graph, name) for graph in graphs])

    edges_before = _starts(np.array([len(graph.issue) for graph in graphs]))
    holes = [graph.holes + np.array([before, 0]) for graph, before in zip(graphs, edges_before, strict=False)]
    return Graph(
        graphs[0].sizes,
        column("kind"),
        column("height"),
        _starts(column("arity")),
        column("issue"),
        column("low"),
        column("high"),
        column("slope"),
        np.concatenate(holes),
        column("cells"),
        tuple(custom for graph in graphs for custom in graph.customs),
    )


def with_constant(graph: Graph, constant: float) -> Graph:
    """The graph that pays every contract so much more."""
    if not constant:
        return graph
    kind, height = np.append(graph.kind, np.int8(Kind.CUBE)), np.append(graph.height, constant)
    return replace(graph, kind=kind, height=height, first=np.append(graph.first, graph.first[-1]))


def additive(sizes: NDArray[np.int32], scores: Floats) -> Graph:
    """The graph with one table per issue, from one score per value of each issue in turn."""
    count = len(sizes)
    return Graph(
        sizes,
        np.full(count, Kind.TABLE, np.int8),
        np.zeros(count),
        np.arange(count + 1),
        np.arange(count, dtype=np.int32),
        np.zeros(count, np.int32),
        sizes - np.int32(1),
        np.zeros(count),
        cells=np.array(scores, np.float64),
    )


def _starts(counts: Indices) -> Indices:
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def _ranges(first: Indices, chosen: Indices) -> Indices:
    """The ranges from first[c] up to first[c + 1], one after another, for each chosen c."""
    counts = first[chosen + 1] - first[chosen]
    starts = _starts(counts)
    return np.repeat(first[chosen] - starts[:-1], counts) + np.arange(starts[-1])
