"""All parties' utilities at once, as a contract changes one issue at a time.

Each party gets its own copy of the issues in one graph, scaled to pay utility, so one state serves them all.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats, Graph, joined
from hyperpact.model.space import Point
from hyperpact.preferences.party import Party
from hyperpact.search.kernels.layout import CUSTOM, Layout, lay_out
from hyperpact.search.kernels.scoring import value_of
from hyperpact.search.local.moves import Assignment, assignment_at, move, score_values

_CUSTOM_STEPS = 500  # A call to Python, for each value of an issue.


class Assembly(NamedTuple):
    layout: Layout
    origin: Floats  # The utilities, before caps, where all positions are 0.
    caps: Floats
    steps: Floats  # Per issue: the work of weighing and changing it.


class Tour(NamedTuple):
    assignment: Assignment
    point: Point
    utilities: Floats  # Before caps.
    options: Floats  # What `survey` last wrote.


def utility_graph(party: Party, weight: float = 1.0) -> Graph:
    """The graph that pays `weight` times the party's utility, but for a constant and the cap."""
    return party.search_graph.scaled(party.span and weight / party.span)


def assembled(parties: Sequence[Party]) -> Assembly:
    sizes, count = parties[0].space.sizes, len(parties)
    copies, zero = np.tile(sizes, count), np.zeros(len(sizes), np.int32)
    graphs = [
        replace(utility_graph(party), sizes=copies, issue=party.search_graph.issue + np.int32(p * len(sizes)))
        for p, party in enumerate(parties)
    ]
    layout = lay_out(joined(graphs))
    origin = [party.uncapped(value_of(party.layout, zero)) for party in parties]
    caps = np.array([1.0 if party.cap else np.inf for party in parties])
    per_edge = np.where(layout.constraints["kind"][layout.edges["owner"]] == CUSTOM, _CUSTOM_STEPS, 0.1)
    per_value = np.bincount(layout.edges["issue"] % len(sizes), per_edge, len(sizes)) + count
    return Assembly(layout, np.array(origin), caps, per_value * (sizes + 20.0))


@kernel
def new_tour(assembly: Assembly) -> Tour:
    """A tour at the origin."""
    layout, parties = assembly.layout, len(assembly.origin)
    assignment = assignment_at(layout, np.zeros(len(layout.issues), np.int32))
    widest = 0
    for i in range(len(assembly.steps)):
        widest = max(widest, layout.issues[i].size)
    point = np.zeros(len(assembly.steps), np.int32)
    return Tour(assignment, point, assembly.origin.copy(), np.empty((widest, parties)))


@inner
def survey(assembly: Assembly, tour: Tour, i: int) -> int:
    """Write to `tour.options` the utilities, before caps, for each value of issue i; return how many."""
    size, scores = np.int64(assembly.layout.issues[i].size), tour.assignment.scores
    for p in range(len(tour.utilities)):
        score_values(assembly.layout, tour.assignment, p * len(tour.point) + i)
        for x in range(size):
            tour.options[x, p] = tour.utilities[p] + (scores[x] - scores[tour.point[i]])
    return int(size)


@inner
def choose(assembly: Assembly, tour: Tour, i: int, x: int) -> None:
    """Give position x to the issue that was just surveyed."""
    if x != tour.point[i]:
        for p in range(len(tour.utilities)):
            move(assembly.layout, tour.assignment, p * len(tour.point) + i, x)
            tour.utilities[p] = tour.options[x, p]
        tour.point[i] = x


@inner
def go_to(assembly: Assembly, tour: Tour, point: Point) -> None:
    for i in range(len(point)):
        if point[i] != tour.point[i]:
            survey(assembly, tour, i)
            choose(assembly, tour, i, point[i])
