"""Max-sum in short runs, each pushed to a decision, with the best parts of all their contracts kept."""

from typing import NamedTuple

import numpy as np

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import Layout, aligned_zeros
from hyperpact.search.kernels.rng import Rng, below, rng_from, uniform
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.simd import LANES, larger, load, store
from hyperpact.search.kernels.sweep import (
    CACHED_BELIEFS,
    Order,
    UpdateRule,
    add_messages,
    sweep,
    top_position,
    top_score,
)
from hyperpact.search.local.crossover import Marks, fuse, marks_for
from hyperpact.search.local.moves import Assignment, assignment_at, icm, move

_SWEEPS_PER_DECODING = 3
_SYNC_DAMPING = 0.5


class Run(NamedTuple):
    length: int  # In sweeps.
    damping: float
    reinforcement: float  # By the last sweep, this share of each belief is fed back into it.
    noise: float  # As a share of the typical factor_scale.
    memory: float  # The share of the last run's messages that it starts from.


class _State(NamedTuple):
    order: Order
    messages: Floats
    beliefs: Floats
    read: Floats  # The beliefs that constraints read: under the synchronous schedule, the last sweep's.
    feedback: Floats
    latest: Assignment
    best: Assignment
    marks: Marks
    rng: Rng


class MaxSum:
    def __init__(self, incumbent: Incumbent, seed: int, synchronous: bool) -> None:
        self._incumbent = incumbent
        self._synchronous = synchronous
        layout = incumbent.layout
        beliefs = aligned_zeros(len(layout.unary))
        self._state = _State(
            np.arange(len(layout.constraints), dtype=np.uint32),
            aligned_zeros(layout.slots),
            beliefs,
            np.zeros(len(beliefs)) if synchronous else beliefs,
            np.zeros(len(beliefs)),
            assignment_at(layout, incumbent.point.copy()),
            assignment_at(layout, incumbent.point.copy()),
            marks_for(layout),
            rng_from(seed),
        )

    def run(self, run: Run, share: float = 1.0) -> bool:
        """Do the run, cut down to that share of the time that is left, and say whether it gained."""
        incumbent, state, before = self._incumbent, self._state, self._incumbent.value
        run = run._replace(length=incumbent.budget.affordable(run.length, share))
        if self._synchronous:
            run = run._replace(damping=run.damping + _SYNC_DAMPING * (1 - run.damping))
        for part in incumbent.budget.slices(run.length):
            value = _advance(incumbent.layout, state, run, incumbent.factor_scale, part.start, part.stop)
            incumbent.count(len(part))
            incumbent.offer(state.best.point, value)
        return incumbent.value > before


@inner
def _begin(layout: Layout, state: _State, memory: float, noise: float) -> None:
    for k in range(len(state.beliefs)):
        state.beliefs[k], state.feedback[k] = layout.unary[k] + noise * uniform(state.rng), 0.0
    for k in range(len(state.messages)):
        state.messages[k] *= memory
    if memory > 0:
        add_messages(layout, state.messages, state.beliefs)
    # A huge graph keeps its order, which lets memory be read ahead.
    for c in range(len(state.order) if len(state.beliefs) <= CACHED_BELIEFS else 0):
        other = below(state.rng, c + 1)
        state.order[c], state.order[other] = state.order[other], state.order[c]


@inner
def _reinforce(layout: Layout, state: _State, share: float, factor_scale: float) -> None:
    for issue in layout.issues:
        top = top_score(state.beliefs, issue.at, issue.width)
        for k in range(issue.at, issue.at + issue.width, LANES):
            belief = load(state.beliefs, k)
            feedback = larger(belief - top, -1000 * factor_scale) * share
            store(state.beliefs, k, belief + feedback - load(state.feedback, k))
            store(state.feedback, k, feedback)


@inner
def _harvest(layout: Layout, state: _State) -> bool:
    """Polish the contract that the beliefs point to, and say whether any part of it was a gain."""
    for i in range(len(layout.issues)):
        move(
            layout, state.latest, i, top_position(state.beliefs, layout.issues[i].at, layout.issues[i].width)
        )
    icm(layout, state.latest)
    gained = fuse(layout, state.best, state.latest.point, state.marks) > 0
    if gained:
        icm(layout, state.best)
    return gained


@kernel
def _advance(layout: Layout, state: _State, run: Run, factor_scale: float, first: int, end: int) -> float:
    """Do these sweeps of the run. Returns the value of the best contract if it changed, or else -inf."""
    if first == 0:
        _begin(layout, state, run.memory, run.noise * factor_scale)
    gained = False
    for number in range(first, end):
        for k in range(0 if state.read is state.beliefs else len(state.read)):
            state.read[k] = state.beliefs[k]
        sweep(
            layout,
            state.order,
            state.messages,
            state.read,
            state.beliefs,
            UpdateRule(run.damping, 1.0, False, 0),
        )
        _reinforce(layout, state, run.reinforcement * (number + 1) / run.length, factor_scale)
        if (run.length - 1 - number) % _SWEEPS_PER_DECODING == 0:
            gained |= _harvest(layout, state)
    return score(layout, state.best.point) if gained else -np.inf
