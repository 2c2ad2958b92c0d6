"""From a graph of arrays back to constraints that a person can read."""

from collections.abc import Iterator

import numpy as np

from hyperpact.model.constraints import AnyConstraint, Bell, Condition, Cube, Plane, Table
from hyperpact.model.domains import Grid
from hyperpact.model.graph import Graph, Kind
from hyperpact.model.space import Space


def unpack(space: Space, graph: Graph) -> Iterator[AnyConstraint]:
    """Constraints that `pack` turns into this graph again. Tables come as arrays."""
    customs = iter(graph.customs)
    holes: dict[int, set[int]] = {}
    for edge, position in graph.holes.tolist():
        holes.setdefault(edge, set()).add(position)
    for number, (kind, height) in enumerate(zip(graph.kind.tolist(), graph.height.tolist(), strict=True)):
        edges = range(graph.first[number], graph.first[number + 1])
        names = [space.names[graph.issue[edge]] for edge in edges]
        if kind == Kind.CUSTOM:
            yield next(customs).constraint
        elif kind == Kind.TABLE:
            cells = graph.cells[graph.first_cell[number] : graph.first_cell[number + 1]]
            yield Table(names, cells.reshape(graph.sizes[graph.issue[np.array(edges)]]))
        else:
            box = {
                name: _condition(space, graph, edge, holes.get(edge, set()))
                for name, edge in zip(names, edges, strict=True)
            }
            if kind == Kind.PLANE:
                yield _plane(space, height, dict(zip(names, graph.slope[edges].tolist(), strict=True)), box)
            elif kind == Kind.BELL:
                yield Bell(height, box)
            else:
                yield Cube(height, when=box) if kind == Kind.CUBE else Cube(height, unless=box)


def _condition(space: Space, graph: Graph, edge: int, holes: set[int]) -> Condition:
    domain, low, high = space.domains[graph.issue[edge]], graph.low[edge], graph.high[edge]
    if isinstance(domain, Grid) and not holes:
        return {"min": domain[low], "max": domain[high]}
    return [domain[position] for position in range(low, high + 1) if position not in holes]


def _plane(space: Space, height: float, gains: dict[str, float], box: dict[str, Condition]) -> Plane:
    slopes = {}
    for name, gain in gains.items():
        if gain and isinstance(grid := space[name], Grid):
            slopes[name] = gain / grid.step
            height -= slopes[name] * grid.min
    return Plane(height, slopes, box)
