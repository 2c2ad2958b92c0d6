"""Max-sum in short runs, each pushed to a decision, with the best parts of all their contracts kept."""

from typing import NamedTuple

import numpy as np

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.chance import Chance, below, chance_from, uniform
from hyperpact.search.fusion import Marks, fuse, marks_for
from hyperpact.search.lanes import LANES, larger, load, store
from hyperpact.search.layout import Layout, aligned_zeros
from hyperpact.search.scoring import score
from hyperpact.search.standing import Standing
from hyperpact.search.sweeps import Order, Rule, add_messages, sweep, top_position, top_score
from hyperpact.search.walks import Walk, climb, move, walk_from

_SWEEPS_PER_DECODING = 3
_SHUFFLED_TOGETHER = 256  # Constraints. Shuffling further would cost a huge graph its cache.
_SYNC_DAMPING = 0.5


class Run(NamedTuple):
    length: int  # In sweeps.
    damping: float
    reinforcement: float  # By the last sweep, this share of each belief is fed back into it.
    noise: float  # As a share of the typical stake.
    memory: float  # The share of the last run's messages that it starts from.


class _State(NamedTuple):
    order: Order
    messages: Floats
    beliefs: Floats
    read: Floats  # The beliefs that constraints read: under the synchronous schedule, the last sweep's.
    feedback: Floats
    latest: Walk
    best: Walk
    marks: Marks
    chance: Chance


class MaxSum:
    def __init__(self, standing: Standing, seed: int, synchronous: bool) -> None:
        self._standing = standing
        self._synchronous = synchronous
        self._state = _first_state(standing.layout, standing.point, chance_from(seed), synchronous)

    def run(self, run: Run) -> None:
        standing, state = self._standing, self._state
        if self._synchronous:
            run = run._replace(damping=run.damping + _SYNC_DAMPING * (1 - run.damping))
        for part in standing.budget.slices(run.length):
            value = _advance(standing.layout, state, run, standing.stake, part.start, part.stop)
            standing.sweeps += len(part)
            standing.offer(state.best.point, value)


@kernel
def _first_state(layout: Layout, start: Point, chance: Chance, synchronous: bool) -> _State:
    order = np.empty(len(layout.constraints), np.uint32)
    for c in range(len(order)):
        order[c] = c
    messages, beliefs = aligned_zeros(layout.slots), aligned_zeros(len(layout.unary))
    read, feedback = aligned_zeros(len(beliefs)) if synchronous else beliefs, aligned_zeros(len(beliefs))
    latest, best = walk_from(layout, start.copy()), walk_from(layout, start.copy())
    return _State(order, messages, beliefs, read, feedback, latest, best, marks_for(layout), chance)


@inner
def _begin(layout: Layout, state: _State, memory: float, noise: float) -> None:
    for k in range(len(state.beliefs)):
        state.beliefs[k], state.feedback[k] = layout.unary[k] + noise * uniform(state.chance), 0.0
    for k in range(len(state.messages)):
        state.messages[k] *= memory
    if memory > 0:
        add_messages(layout, state.messages, state.beliefs)
    for c in range(len(state.order)):
        other = c - below(state.chance, c % _SHUFFLED_TOGETHER + 1)
        state.order[c], state.order[other] = state.order[other], state.order[c]


@inner
def _reinforce(layout: Layout, state: _State, share: float, stake: float) -> None:
    for issue in layout.issues:
        top = top_score(state.beliefs, issue.at, issue.width)
        for k in range(issue.at, issue.at + issue.width, LANES):
            belief = load(state.beliefs, k)
            feedback = larger(belief - top, -1000 * stake) * share
            store(state.beliefs, k, belief + feedback - load(state.feedback, k))
            store(state.feedback, k, feedback)


@inner
def _harvest(layout: Layout, state: _State) -> bool:
    """Polish the contract that the beliefs point to, and say whether any part of it was a gain."""
    for i in range(len(layout.issues)):
        position = top_position(state.beliefs, layout.issues[i].at, layout.issues[i].width)
        if position != state.latest.point[i]:
            move(layout, state.latest, i, position)
            state.latest.unsettled[i] = True
    climb(layout, state.latest)
    return fuse(layout, state.best, state.latest.point, state.marks) > 0


@kernel
def _advance(layout: Layout, state: _State, run: Run, stake: float, first: int, end: int) -> float:
    """Do these sweeps of the run. Returns the value of the best contract if it changed, or else -inf."""
    if first == 0:
        _begin(layout, state, run.memory, run.noise * stake)
    gained = False
    for number in range(first, end):
        for k in range(0 if state.read is state.beliefs else len(state.read)):
            state.read[k] = state.beliefs[k]
        sweep(
            layout, state.order, state.messages, state.read, state.beliefs, Rule(run.damping, 1.0, False, 0)
        )
        _reinforce(layout, state, run.reinforcement * (number + 1) / run.length, stake)
        if (run.length - 1 - number) % _SWEEPS_PER_DECODING == 0:
            gained |= _harvest(layout, state)
    if gained and end == run.length:
        climb(layout, state.best)
    return score(layout, state.best.point) if gained else -np.inf
