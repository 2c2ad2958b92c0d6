"""From constraints as users describe them to a graph of arrays, checking them on the way."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hyperpact.errors import InputError, at, finite, unknown
from hyperpact.model.constraints import AnyConstraint, Bell, Box, Condition, Constraint, Cube, Plane, Table
from hyperpact.model.domains import Domain, Grid, Reals
from hyperpact.model.graph import Custom, Floats, Graph, Kind
from hyperpact.model.space import Space

MAX_TABLE_CELLS = 10_000_000
MAX_CELLS = 100_000_000  # In all the tables of a party.
MAX_LISTED_CUSTOM_CELLS = 1_000_000


class _Edge(NamedTuple):
    issue: int
    inside: Sequence[int]  # Rising.
    slope: float = 0.0


class _Packed(NamedTuple):
    kind: Kind
    height: float
    edges: list[_Edge]
    cells: Floats | None = None
    custom: Custom | None = None


def pack(space: Space, constraints: Iterable[AnyConstraint]) -> Graph:
    packed, cell_count = [], 0
    for number, constraint in enumerate(constraints):
        with at("constraints", number):
            packed.append(one := _packed(space, constraint))
            cell_count += 0 if one.cells is None else one.cells.size
            if cell_count > MAX_CELLS:
                raise InputError(f"a party's tables can have at most {MAX_CELLS:,} cells in all")
    edges = [edge for one in packed for edge in one.edges]
    holes = [_holes(number, edge.inside) for number, edge in enumerate(edges) if _has_holes(edge.inside)]
    return Graph(
        space.sizes,
        np.array([one.kind for one in packed], np.int8),
        np.array([one.height for one in packed], np.float64),
        np.cumsum([0, *(len(one.edges) for one in packed)], dtype=np.int64),
        np.array([edge.issue for edge in edges], np.int32),
        np.array([edge.inside[0] for edge in edges], np.int32),
        np.array([edge.inside[-1] for edge in edges], np.int32),
        np.array([edge.slope for edge in edges], np.float64),
        np.concatenate([np.zeros((0, 2), np.int64), *holes]),
        np.concatenate([np.zeros(0), *(one.cells.ravel() for one in packed if one.cells is not None)]),
        tuple(one.custom for one in packed if one.custom),
    )


def _has_holes(inside: Sequence[int]) -> bool:
    return inside[-1] - inside[0] >= len(inside)


def _holes(edge: int, inside: Sequence[int]) -> np.ndarray:
    missing = np.setdiff1d(np.arange(inside[0], inside[-1]), inside)
    return np.column_stack((np.full(len(missing), edge), missing))


def _packed(space: Space, constraint: AnyConstraint) -> _Packed:
    match constraint:
        case Cube(value, when, None):
            return _Packed(Kind.CUBE, finite(value, "value"), _box(space, when or {}, "when"))
        case Cube(value, None, unless):
            return _Packed(Kind.UNLESS, finite(value, "value"), _box(space, unless or {}, "unless"))
        case Cube():
            raise InputError("a cube has `when` or `unless`, not both")
        case Plane():
            return _plane(space, constraint)
        case Bell():
            return _bell(space, constraint)
        case Table():
            return _table(space, constraint)
        case Constraint():
            return _custom(space, constraint)
    raise InputError(f"a {type(constraint).__name__} is not a constraint")


def _box(space: Space, box: Box, key: str) -> list[_Edge]:
    edges = []
    for name, condition in box.items():
        with at(key, name):
            issue = space.index(name)
            edges.append(_Edge(issue, _inside(space.domains[issue], condition)))
    return edges


def _inside(domain: Domain, condition: Condition) -> Sequence[int]:
    if isinstance(domain, Reals):
        raise InputError("a real issue can only be in a table of its own")
    inside: Sequence[int]
    if isinstance(condition, Mapping):
        for key in condition.keys() - {"min", "max"}:
            raise unknown("key", key, ["min", "max"])
        inside = _interval(domain, condition)
    elif isinstance(condition, list | tuple | set | range):
        inside = sorted({domain.position(value) for value in condition})
    else:
        inside = [domain.position(condition)]
    if not inside:
        raise InputError(f"the interval is empty: no value fits {condition}")
    return inside


def _interval(domain: Domain, bounds: Mapping[str, Any]) -> Sequence[int]:
    if isinstance(domain, Grid):
        return domain.between(bounds.get("min", domain.min), bounds.get("max", domain.max))
    if domain.ordered:
        low, high = (finite(bounds[key], key) if key in bounds else None for key in ("min", "max"))
        numbers = np.array(list(domain))
        return np.flatnonzero(numbers == np.clip(numbers, low, high)).tolist() if _rising(low, high) else []
    first, last = bounds.get("min", domain[0]), bounds.get("max", domain[len(domain) - 1])
    return range(domain.position(first), domain.position(last) + 1)


def _rising(low: float | None, high: float | None) -> bool:
    return low is None or high is None or low <= high


def _grid(space: Space, name: str, needer: str) -> Grid:
    domain = space.domains[space.index(name)]
    if not isinstance(domain, Grid):
        raise InputError(f"{needer} needs an issue with a min and a max; use a table for a list of values")
    return domain


def _plane(space: Space, plane: Plane) -> _Packed:
    edges = {edge.issue: edge for edge in _box(space, plane.when, "when")}
    height = finite(plane.value, "value")
    for name, slope in plane.slopes.items():
        with at("slopes", name):
            grid, issue = _grid(space, name, "a slope"), space.index(name)
            height += finite(slope, "a slope") * grid.min
            inside = edges[issue].inside if issue in edges else range(len(grid))
            edges[issue] = _Edge(issue, inside, slope * grid.step)
    return _Packed(Kind.PLANE, height, list(edges.values()))


def _bell(space: Space, bell: Bell) -> _Packed:
    edges = _box(space, bell.when, "when")
    for (name, condition), edge in zip(bell.when.items(), edges, strict=True):
        with at("when", name):
            grid = _grid(space, name, "a bell")
            if _has_holes(edge.inside):
                raise InputError("a bell needs an interval without gaps")
            # A side between two values would move the centre.
            for bound in condition.values() if isinstance(condition, Mapping) else ():
                grid.position(bound)
    return _Packed(Kind.BELL, finite(bell.value, "value"), edges)


def _scope(space: Space, names: str | Sequence[str]) -> tuple[list[_Edge], list[Domain]]:
    issues = [space.index(name) for name in ([names] if isinstance(names, str) else names)]
    if not issues or len(set(issues)) < len(issues):
        raise InputError("it needs at least one issue, and none twice")
    domains = [space.domains[issue] for issue in issues]
    if len(issues) > 1 and any(isinstance(domain, Reals) for domain in domains):
        raise InputError("a real issue can only be in a table of its own")
    return [_Edge(issue, range(space.sizes[issue])) for issue in issues], domains


def _table(space: Space, table: Table) -> _Packed:
    edges, domains = _scope(space, table.issues)
    shape = tuple(len(domain) for domain in domains)
    if math.prod(shape) > MAX_TABLE_CELLS or len(shape) > 32:
        raise InputError(f"a table can have at most 32 issues and {MAX_TABLE_CELLS:,} cells")
    with at("values"):
        if isinstance(table.values, Mapping):
            cells = np.zeros(shape)
            _fill(cells, domains, table.values)
        else:
            cells = np.asarray(table.values, np.float64)
            if cells.shape != shape:
                raise InputError(f"the table must have the shape {shape}, not {cells.shape}")
            finite(np.abs(cells).max(), "each cell")
    return _Packed(Kind.TABLE, 0.0, edges, cells)


def _fill(cells: Floats, domains: Sequence[Domain], values: Any) -> None:
    if not isinstance(values, Mapping):
        raise InputError("expected a mapping from the values of the table's next issue")
    seen = set()
    for value, entry in values.items():
        with at(str(value)):
            position = domains[0].position(value)
            if position in seen:
                raise InputError(f"the value {value!r} is listed twice")
            seen.add(position)
            if len(domains) == 1:
                cells[position] = finite(entry, "a cell")
            else:
                _fill(cells[position], domains[1:], entry)


def _custom(space: Space, constraint: Constraint) -> _Packed:
    name = type(constraint).__name__
    edges, domains = _scope(space, getattr(constraint, "scope", ()))
    if type(constraint).message is not Constraint.message and len(edges) > 1:
        return _Packed(Kind.CUSTOM, 0.0, edges, custom=Custom(constraint, tuple(domains)))
    if math.prod(len(domain) for domain in domains) > MAX_LISTED_CUSTOM_CELLS:
        raise InputError(
            f"{name} has over {MAX_LISTED_CUSTOM_CELLS:,} combinations of values; give it a `message` method"
        )
    cells = [finite(constraint.value(*values), f"{name}.value") for values in itertools.product(*domains)]
    return _Packed(Kind.TABLE, 0.0, edges, np.array(cells))
