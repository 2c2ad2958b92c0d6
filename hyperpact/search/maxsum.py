"""Max-sum in short runs, each pushed to a decision, with the best parts of all their contracts kept."""

from typing import NamedTuple

import numpy as np

from hyperpact.compiled import inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.search.chance import Chance, below, chance_from, uniform
from hyperpact.search.fusion import Marks, fuse, marks_for
from hyperpact.search.lanes import LANES, larger, load, store
from hyperpact.search.layout import Layout, aligned_zeros
from hyperpact.search.scoring import score
from hyperpact.search.standing import Standing
from hyperpact.search.sweeps import CACHED_BELIEFS, Order, Rule, add_messages, sweep, top_position, top_score
from hyperpact.search.walks import Walk, climb, move, walk_from

_SWEEPS_PER_DECODING = 3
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
        layout = standing.layout
        beliefs = aligned_zeros(len(layout.unary))
        self._state = _State(
            np.arange(len(layout.constraints), dtype=np.uint32),
            aligned_zeros(layout.slots),
            beliefs,
            np.zeros(len(beliefs)) if synchronous else beliefs,
            np.zeros(len(beliefs)),
            walk_from(layout, standing.point.copy()),
            walk_from(layout, standing.point.copy()),
            marks_for(layout),
            chance_from(seed),
        )

    def run(self, run: Run, share: float = 1.0) -> bool:
        """Do the run, cut down to that share of the time that is left, and say whether it gained."""
        standing, state, before = self._standing, self._state, self._standing.value
        run = run._replace(length=standing.budget.affordable(run.length, share))
        if self._synchronous:
            run = run._replace(damping=run.damping + _SYNC_DAMPING * (1 - run.damping))
        for part in standing.budget.slices(run.length):
            value = _advance(standing.layout, state, run, standing.stake, part.start, part.stop)
            standing.count(len(part))
            standing.offer(state.best.point, value)
        return standing.value > before


@inner
def _begin(layout: Layout, state: _State, memory: float, noise: float) -> None:
    for k in range(len(state.beliefs)):
        state.beliefs[k], state.feedback[k] = layout.unary[k] + noise * uniform(state.chance), 0.0
    for k in range(len(state.messages)):
        state.messages[k] *= memory
    if memory > 0:
        add_messages(layout, state.messages, state.beliefs)
    # A huge graph keeps its order, which lets memory be read ahead.
    for c in range(len(state.order) if len(state.beliefs) <= CACHED_BELIEFS else 0):
        other = below(state.chance, c + 1)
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
        move(
            layout, state.latest, i, top_position(state.beliefs, layout.issues[i].at, layout.issues[i].width)
        )
    climb(layout, state.latest)
    gained = fuse(layout, state.best, state.latest.point, state.marks) > 0
    if gained:
        climb(layout, state.best)
    return gained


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
    return score(layout, state.best.point) if gained else -np.inf
