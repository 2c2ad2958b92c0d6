"""Max-sum with reinforcement: the one state and update that every job uses.

One process holds a whole factor graph in it, and a shard holds its part. In a mediation, each agent holds its
party's constraints, and the mediator holds the issues with no constraints. See docs/mathematics/search.md.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats, Indices
from hyperpact.model.space import Point
from hyperpact.search.kernels.layout import Layout, aligned_zeros, unpadded
from hyperpact.search.kernels.rng import Rng, below, rng_from, uniform
from hyperpact.search.kernels.simd import LANES, larger, load, store
from hyperpact.search.kernels.sweep import CACHED_BELIEFS, Order, UpdateRule, decode, sweep, top_score

REINFORCEMENT = 0.2  # The share of a belief that is fed back into it by the end of a run.
_DEEPEST_FEEDBACK = 1000  # In factor scales. A value that is ruled out has the belief -inf.


class State(NamedTuple):
    order: Order  # In which the constraints are updated.
    messages: Floats
    beliefs: Floats
    read: Floats  # The beliefs that constraints read: under the synchronous schedule, the last sweep's.
    feedback: Floats  # What reinforcement has added to the beliefs.
    loudness: Floats  # Per issue: its share of the noise. At 0, another holder reinforces it.
    rng: Rng
    factor_scale: float


@register_jitable
def new_state(layout: Layout, beliefs: Floats, rng: Rng, factor_scale: float) -> State:
    """States that share `beliefs` search the sum of their graphs."""
    order, loudness = np.arange(len(layout.constraints), dtype=np.uint32), np.ones(len(layout.issues))
    messages, feedback = aligned_zeros(layout.slots), np.zeros(len(beliefs))
    return State(order, messages, beliefs, beliefs, feedback, loudness, rng, factor_scale)


@inner
def restart(layout: Layout, state: State, weight: float, noise: float, memory: float) -> None:
    """Begin a run from `memory` times the last messages, with `noise` in factor scales to break ties."""
    for i in range(len(layout.issues)):
        issue, loudness = layout.issues[i], noise * state.factor_scale * state.loudness[i]
        for k in range(issue.at, issue.at + issue.width):
            state.beliefs[k] = weight * layout.unary[k] + loudness * uniform(state.rng)
            state.feedback[k] = 0.0
    for k in range(len(state.messages)):
        state.messages[k] *= memory
    for edge in layout.edges[: len(layout.edges) if memory > 0 else 0]:
        for x in range(0, edge.width, LANES):
            at = edge.at + x
            store(state.beliefs, at, load(state.beliefs, at) + load(state.messages, edge.slot + x))
    # A huge graph keeps its order, which lets memory be read ahead.
    for c in range(len(state.order) if len(state.beliefs) <= CACHED_BELIEFS else 0):
        other = below(state.rng, c + 1)
        state.order[c], state.order[other] = state.order[other], state.order[c]


@inner
def iterate(layout: Layout, state: State, rule: UpdateRule, reinforcement: float) -> None:
    """Update every message, then feed that share of each belief back into it, to force a decision."""
    for k in range(0 if state.read is state.beliefs else len(state.read)):
        state.read[k] = state.beliefs[k]
    sweep(layout, state.order, state.messages, state.read, state.beliefs, rule)
    for i in range(len(layout.issues) if reinforcement > 0 else 0):
        issue = layout.issues[i]
        top = top_score(state.beliefs, issue.at, issue.width)
        for k in range(issue.at, issue.at + issue.width * (state.loudness[i] > 0), LANES):
            belief = load(state.beliefs, k)
            feedback = larger(belief - top, -_DEEPEST_FEEDBACK * state.factor_scale) * reinforcement
            store(state.beliefs, k, belief + feedback - load(state.feedback, k))
            store(state.feedback, k, feedback)


class MaxSum:
    """A state for callers that exchange beliefs with other holders between iterations."""

    def __init__(self, layout: Layout, factor_scale: float = 1.0) -> None:
        self.layout = layout
        self.state = new_state(layout, aligned_zeros(len(layout.unary)), rng_from(0), factor_scale)
        self.state.beliefs[:] = layout.unary

    def restart(self, seed: int, weight: float = 1.0, noise: float = 0.0) -> None:
        self.state.rng[:], self.state.order[:] = rng_from(seed), np.arange(len(self.state.order))
        _restart(self.layout, self.state, weight, noise)

    def iterate(self, rule: UpdateRule, reinforcement: float = 0.0, sweeps: int = 1) -> None:
        """Reinforcement follows the last of the sweeps."""
        _iterate(self.layout, self.state, rule, reinforcement, sweeps)

    def respond(self, beliefs: Floats, rule: UpdateRule, earlier_weight: float) -> Floats:
        """Iterate from another holder's beliefs, and return by how much this one's share of them changes."""
        changes = np.array(beliefs, np.float64)
        _respond(self.layout, self.state, rule, rule.weight - earlier_weight, self._values, changes)
        return changes

    def decode(self) -> Point:
        """Each issue's value with the highest belief."""
        return _decode(self.layout, self.state.beliefs)

    @cached_property
    def _values(self) -> Indices:
        return unpadded(self.layout)

    @property
    def beliefs(self) -> Floats:
        """One number for each value of each issue in turn, as `Space.starts` describes."""
        return self.state.beliefs[self._values]

    @beliefs.setter
    def beliefs(self, beliefs: Floats) -> None:
        self.state.beliefs[self._values] = beliefs


@kernel
def _restart(layout: Layout, state: State, weight: float, noise: float) -> None:
    restart(layout, state, weight, noise, 0.0)


@kernel
def _iterate(layout: Layout, state: State, rule: UpdateRule, reinforcement: float, sweeps: int) -> None:
    for left in range(sweeps - 1, -1, -1):
        iterate(layout, state, rule, 0.0 if left else reinforcement)


@kernel
def _respond(
    layout: Layout, state: State, rule: UpdateRule, added: float, at: Indices, beliefs: Floats
) -> None:
    for k in range(len(at)):
        state.beliefs[at[k]] = beliefs[k] + added * layout.unary[at[k]]
    iterate(layout, state, rule, 0.0)
    for k in range(len(at)):
        beliefs[k] = state.beliefs[at[k]] - beliefs[k] if beliefs[k] > -np.inf else 0.0


@kernel
def _decode(layout: Layout, beliefs: Floats) -> Point:
    point = np.empty(len(layout.issues), np.int32)
    decode(layout, beliefs, point)
    return point
