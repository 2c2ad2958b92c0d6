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


class JointGraph(NamedTuple):
    """Issue i of party p is the layout's issue p * issues + i."""

    layout: Layout
    origin: Floats  # The utilities, before caps, where all positions are 0.
    caps: Floats
    steps: Floats  # Per issue: the work of scoring and changing it.


class JointState(NamedTuple):
    """One contract, with every party's utility for it kept up to date."""

    assignment: Assignment
    point: Point
    utilities: Floats  # Before caps.
    options: Floats  # What `score_issue` last wrote.


def utility_graph(party: Party, weight: float = 1.0) -> Graph:
    """The graph that pays `weight` times the party's utility, but for a constant and the cap."""
    return party.search_graph.scaled(party.span and weight / party.span)


def joint_graph(parties: Sequence[Party]) -> JointGraph:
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
    return JointGraph(layout, np.array(origin), caps, per_value * (sizes + 20.0))


@kernel
def new_state(joint: JointGraph) -> JointState:
    """A state in which every position is 0."""
    layout, parties = joint.layout, len(joint.origin)
    assignment = assignment_at(layout, np.zeros(len(layout.issues), np.int32))
    widest = 0
    for i in range(len(joint.steps)):
        widest = max(widest, layout.issues[i].size)
    point = np.zeros(len(joint.steps), np.int32)
    return JointState(assignment, point, joint.origin.copy(), np.empty((widest, parties)))


@inner
def score_issue(joint: JointGraph, state: JointState, i: int) -> int:
    """Write to `state.options` the utilities, before caps, for each value of issue i; return how many."""
    size, scores = np.int64(joint.layout.issues[i].size), state.assignment.scores
    for p in range(len(state.utilities)):
        score_values(joint.layout, state.assignment, p * len(state.point) + i)
        for x in range(size):
            state.options[x, p] = state.utilities[p] + (scores[x] - scores[state.point[i]])
    return int(size)


@inner
def set_issue(joint: JointGraph, state: JointState, i: int, x: int) -> None:
    """Give position x to the issue that was just scored."""
    if x != state.point[i]:
        for p in range(len(state.utilities)):
            move(joint.layout, state.assignment, p * len(state.point) + i, x)
            state.utilities[p] = state.options[x, p]
        state.point[i] = x


@inner
def go_to(joint: JointGraph, state: JointState, point: Point) -> None:
    for i in range(len(point)):
        if point[i] != state.point[i]:
            score_issue(joint, state, i)
            set_issue(joint, state, i, point[i])
