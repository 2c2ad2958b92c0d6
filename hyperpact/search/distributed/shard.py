"""A part of a graph, and the steps that it takes between packets from its neighbours.

Every shard keeps its own beliefs about the issues that it mentions or owns. Links run between an issue's
owner and each other shard that mentions it, so that once all changes have arrived, all hold the same sum.
"""

import copy
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats, Graph, joined
from hyperpact.model.space import Point
from hyperpact.search.distributed.deltas import Changes, Link
from hyperpact.search.distributed.placement import Part
from hyperpact.search.kernels.layout import Layout, custom_rounding, lay_out, unpadded
from hyperpact.search.kernels.scoring import values_of
from hyperpact.search.kernels.sweep import UpdateRule
from hyperpact.search.local.crossover import differences_for, find_parts
from hyperpact.search.local.moves import move_gains
from hyperpact.search.max_sum import REINFORCEMENT, MaxSum


class Phase(IntEnum):
    BOUND = 0
    SEARCH = 1
    POLISH = 2


class Task(NamedTuple):
    """What all shards do until they have settled, or have used up the steps or the seconds."""

    phase: Phase
    steps: float  # Only those that end a round count.
    seconds: float = np.inf
    seed: int = 0
    sweeps: int = 1  # In each step.
    lockstep: bool = False


class Bound(NamedTuple):
    value: float  # No contract is worth more.
    rounding: float
    whole: bool  # Whether contracts' values differ by whole numbers.


class Delta(NamedTuple):
    changes: Changes
    positions: Point  # While polishing: the value of each issue of the link that the sender owns.


# These are in factor scales.
_SEARCH_TOLERANCE = 1e-3
_EXACT_TOLERANCE = 1e-13
_LEAST_GAIN = 1e-9
_QUIETEST_NOISE, _LOUDEST_NOISE = 0.003, 3.0

_DAMPING = 0.3


class Shard:
    def __init__(self, part: Part, constraints: Graph) -> None:
        self._part, count = part, len(part.issues)
        graph = part.renumbered(constraints)
        self._single = lay_out(graph)
        self._layout = layout = self._single if part.copies == 1 else lay_out(_repeated(graph, part.copies))
        self._max_sum = MaxSum(layout, part.factor_scale)
        self._beliefs, self._owned = self._max_sum.state.beliefs, np.tile(part.owned, part.copies)
        # Each copy has more noise than the one before, and so ends in another place.
        loudness = np.geomspace(_QUIETEST_NOISE, _LOUDEST_NOISE, part.copies)
        self._max_sum.state.loudness[:] = np.repeat(loudness, count) * self._owned
        self._first_copy = copy.copy(self._max_sum)  # One is enough for a bound.
        order = np.arange(len(self._single.constraints), dtype=np.uint32)
        self._first_copy.state = self._max_sum.state._replace(order=order)
        offsets = count * np.arange(part.copies)[:, None]
        self._linked = {other: (offsets + issues).ravel() for other, issues in part.links.items()}
        self._links = {other: Link(layout.issues[issues]) for other, issues in self._linked.items()}
        # A link to nobody shows whether the issues that no neighbour shares are still changing.
        interior = self._owned.copy()
        for issues in self._linked.values():
            interior[issues] = False
        self._interior = Link(layout.issues[interior])
        self._point = np.zeros(len(layout.issues), np.int32)
        self.neighbours, self.owns_issues = tuple(part.links), bool(part.owned.any())

    def begin(self, task: Task, start: Point | None = None, weight: float = 1.0) -> None:
        """Forget all messages. Polishing begins at `start`, which has a row for each copy."""
        self._task, self._weight, self._exact = task, weight, task.phase != Phase.SEARCH
        self._tolerance = self._part.factor_scale * (_EXACT_TOLERANCE if self._exact else _SEARCH_TOLERANCE)
        self._rng = np.random.default_rng((task.seed, *self._part.issues[:1], *self.neighbours))
        for link in self._interior, *self._links.values():
            link.forget()
        self._max_sum.restart(int(self._rng.integers(2**63)), weight, 1.0 * (task.phase == Phase.SEARCH))
        self._own = self._max_sum.state.feedback  # What this shard adds, besides messages and `unary`.
        if start is not None:
            self._point, self._scored = start.flatten(), start.flatten() - 1
            self._sent_positions = {
                other: self._point[issues[self._owned[issues]]] for other, issues in self._linked.items()
            }
            self._beliefs[self._beliefs > -np.inf] = 0

    def step(self, progress: float | None) -> bool:
        """Take a step, and say whether another is needed even if no packet comes.

        `progress`, from 0 to 1, is given only for a step that ends a round.
        """
        if self._task.phase == Phase.POLISH:
            return self._polish(may_move=progress is not None)
        if self._task.phase == Phase.BOUND:
            self._tighten()
        else:
            reinforcement = REINFORCEMENT * (progress or 0.0)
            self._max_sum.iterate(UpdateRule(_DAMPING, self._weight), reinforcement, self._task.sweeps)
        return len(self._interior.send(self._beliefs, self._tolerance, self._exact).issues) > 0

    def send(self, other: int) -> Delta | None:
        changes = self._links[other].send(self._beliefs, self._tolerance, self._exact)
        positions = self._point[:0]
        if self._task.phase == Phase.POLISH:
            issues = self._linked[other]
            if not np.array_equal(
                now := self._point[issues[self._owned[issues]]], self._sent_positions[other]
            ):
                self._sent_positions[other] = positions = now
        return Delta(changes, positions) if len(changes.issues) or len(positions) else None

    def receive(self, other: int, delta: Delta) -> None:
        self._links[other].receive(self._beliefs, delta.changes, self._exact)
        if len(delta.positions):
            issues = self._linked[other]
            self._point[issues[~self._owned[issues]]] = delta.positions

    def positions(self) -> Point:
        """The values of the issues that this shard owns, with a row for each copy."""
        point = self._point if self._task.phase == Phase.POLISH else self._max_sum.decode()
        return point[self._owned].reshape(self._part.copies, -1)

    def values(self, points: Point) -> Floats:
        """What this shard's constraints pay for each row."""
        return values_of(self._single, points)

    def differences(self, one: Point, other: Point) -> tuple[Point, Floats]:
        """This shard's parts for a crossover: each issue's root, and each root's gain."""
        found = differences_for(self._single)
        find_parts(self._single, one, other, found)
        return found.root, found.gain

    def bound(self) -> Bound:
        """This shard's share of the bound, once that task has settled."""
        count, layout = len(self._part.issues), self._layout
        best = self._beliefs[layout.issues["at"][:count] + self._max_sum.decode()[:count]]
        unsent, single = self._tolerance * count, self._single
        value = single.constant + float(best[self._part.owned].sum()) + unsent + custom_rounding(self._layout)
        return Bound(value, single.rounding + 4 * unsent, single.whole)

    def _tighten(self) -> None:
        """Shards sweep at the same time, so each may hand out only its share of a belief."""
        _set_aside(self._layout, 1 - 1 / np.maximum(self._part.holders, 1), self._beliefs, self._own)
        self._first_copy.iterate(UpdateRule(bounding=True), sweeps=self._task.sweeps)
        self._beliefs += self._own

    def _polish(self, may_move: bool) -> bool:
        """A round of parallel ICM: beliefs are conditional scores, and half the issues that gain move."""
        if not np.array_equal(self._scored, self._point):
            gains = np.zeros(len(self._own))
            gains[unpadded(self._layout)] = move_gains(self._layout, self._point)
            self._beliefs += gains - self._own
            self._own, self._scored = gains, self._point.copy()
        if not may_move:
            return False
        best, at = self._max_sum.decode(), self._layout.issues["at"]
        now = self._beliefs[at + self._point]
        gain = self._beliefs[at + best] - now
        gaining = np.flatnonzero(self._owned & (gain > _LEAST_GAIN * (self._part.factor_scale + np.abs(now))))
        moving = gaining[self._rng.random(len(gaining)) < 0.5]
        self._point[moving] = best[moving]
        return len(gaining) > 0


def _repeated(graph: Graph, copies: int) -> Graph:
    sizes, count = np.tile(graph.sizes, copies), len(graph.sizes)
    return joined([replace(graph, sizes=sizes, issue=graph.issue + k * count) for k in range(copies)])


@kernel
def _set_aside(layout: Layout, shares: Floats, beliefs: Floats, aside: Floats) -> None:
    for i in range(len(shares)):
        for k in range(layout.issues[i].at, layout.issues[i].at + layout.issues[i].size):
            aside[k] = shares[i] * beliefs[k]
            beliefs[k] -= aside[k]
