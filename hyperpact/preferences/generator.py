"""Random scenarios: Algorithm 5 of the hyper-graph paper, as docs/mathematics/search.md repairs it."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hyperpact.errors import unknown, whole
from hyperpact.model.domains import Grid
from hyperpact.model.graph import Graph, Indices, Kind
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario

KINDS = {"cube": Kind.CUBE, "plane": Kind.PLANE, "bell": Kind.BELL}
MAX_ISSUES = 10_000_000
MAX_EDGES = 200_000_000
_BELL_DRAWS = 20


def generate(
    issues: int,
    constraints: int,
    arity: int,
    *,
    party_count: int = 1,
    values: int = 10,
    kinds: Sequence[str] = tuple(KINDS),
    seed: int = 0,
) -> Scenario:
    """Parties p1, p2, ... with `constraints` each, on 1 to `arity` of the issues i1, i2, ..."""
    domain = Grid(0, whole(values, "values", 2) - 1)
    whole(arity, "arity", 1, whole(issues, "issues", 1, MAX_ISSUES))
    edges = (
        whole(party_count, "party_count", 1, 100_000)
        * whole(constraints, "constraints", 0)
        * (arity + 1)
        // 2
    )
    whole(edges, "the number of edges (parties × constraints × mean arity)", 0, MAX_EDGES)
    for kind in set(kinds or [""]) - set(KINDS):
        raise unknown("kind", kind, KINDS)
    space = Space({f"i{number}": domain for number in range(1, issues + 1)})
    rng = np.random.default_rng(whole(seed, "seed", 0))
    graphs = (
        _graph(space, constraints, arity, [KINDS[kind] for kind in kinds], rng) for _ in range(party_count)
    )
    return Scenario(
        f"random-{issues}-{constraints}-{arity}",
        [Party(f"p{number}", space, graph) for number, graph in enumerate(graphs, 1)],
    )


def _graph(space: Space, count: int, arity: int, kinds: list[Kind], rng: Generator) -> Graph:
    kind = rng.choice(np.array(kinds, np.int8), count)
    arities = rng.integers(1, arity + 1, count)
    first = np.concatenate(([0], np.cumsum(arities)))
    owner = np.repeat(np.arange(count, dtype=np.int32), arities)
    low, high = np.empty(len(owner), np.int32), np.empty(len(owner), np.int32)
    undrawn = np.arange(len(owner))
    for _ in range(_BELL_DRAWS):
        low[undrawn] = rng.integers(0, space.sizes[0] - 1, len(undrawn))
        high[undrawn] = rng.integers(low[undrawn] + 1, space.sizes[0])
        # A bell with many narrow sides of even length has no contract within its radius.
        length, owners = high[undrawn] - low[undrawn] + 1, owner[undrawn]
        nearest = np.bincount(owners, np.where(length % 2, 0.0, 1.0 / length**2), count)
        undrawn = undrawn[((nearest >= 1) & (kind == Kind.BELL))[owners]]
    slope = np.where(kind[owner] == Kind.PLANE, rng.random(len(owner)), 0.0)
    height = rng.integers(1, 101, count).astype(np.float64)
    return Graph(space.sizes, kind, height, first, _scopes(len(space), first, rng), low, high, slope)


def _scopes(issues: int, first: Indices, rng: Generator) -> np.ndarray:
    """Distinct issues for each constraint, by Floyd's sampling, for all constraints at once."""
    scopes, arities = np.empty(first[-1], np.int32), np.diff(first)
    for place in range(arities.max(initial=0)):
        drawing = np.flatnonzero(arities > place)
        last = issues - arities[drawing] + place
        drawn = rng.integers(0, last + 1)
        taken = (scopes[first[drawing, None] + np.arange(place)] == drawn[:, None]).any(axis=1)
        scopes[first[drawing] + place] = np.where(taken, last, drawn)
    return scopes
