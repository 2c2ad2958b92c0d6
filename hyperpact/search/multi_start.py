"""Short runs of max-sum in one process. Their contracts are polished, and crossed with the incumbent."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import inner, kernel
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import Layout, aligned_zeros
from hyperpact.search.kernels.rng import rng_from
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.sweep import UpdateRule, top_position
from hyperpact.search.local.crossover import Differences, cross_over, differences_for
from hyperpact.search.local.moves import Assignment, icm, move, recount, uncounted
from hyperpact.search.max_sum import REINFORCEMENT, State, iterate, new_state, restart

_SWEEPS_PER_DECODING = 3
_SYNC_DAMPING = 0.5


class Run(NamedTuple):
    length: int  # In sweeps.
    damping: float
    reinforcement: float  # At the last sweep.
    noise: float  # In factor scales.
    memory: float  # The share of the last run's messages that it starts from.


def runs() -> Iterator[Run]:
    """Short runs first. Later ones vary, since no one setting suits every graph."""
    yield Run(9, 0.1, REINFORCEMENT, 1e-4, 0.0)
    for _ in range(2):
        yield Run(15, 0.1, REINFORCEMENT, 0.08, 0.5)
        yield Run(15, 0.1, REINFORCEMENT / 4, 0.08, 0.0)
        yield Run(15, 0.3, REINFORCEMENT, 0.02, 0.5)
    lengths, dampings = itertools.cycle((30, 15, 60, 15, 30, 120, 15)), itertools.cycle((0.1, 0.3, 0.0, 0.5))
    noises, memories = itertools.cycle((0.08, 0.02, 0.05, 0.3, 0.12)), itertools.cycle((0.5, 0.5, 0.0))
    yield from map(Run, lengths, dampings, itertools.repeat(REINFORCEMENT), noises, memories)


class _Contracts(NamedTuple):
    latest: Assignment
    best: Assignment
    differences: Differences


class MultiStart:
    def __init__(self, incumbent: Incumbent, seed: int, synchronous: bool) -> None:
        self._incumbent, self._synchronous = incumbent, synchronous
        layout, start = incumbent.layout, incumbent.point
        state = new_state(layout, aligned_zeros(len(layout.unary)), rng_from(seed), incumbent.factor_scale)
        self._state = state._replace(read=np.zeros(len(layout.unary))) if synchronous else state
        latest, best = uncounted(layout, start.copy()), uncounted(layout, start.copy())
        self._contracts = _Contracts(latest, best, differences_for(layout))
        _recount(layout, self._contracts)

    def run(self, run: Run, share: float = 1.0) -> bool:
        """Do the run, cut down to that share of the time that is left, and say whether it gained."""
        incumbent, before = self._incumbent, self._incumbent.value
        run = run._replace(length=incumbent.budget.affordable(run.length, share))
        if self._synchronous:
            run = run._replace(damping=run.damping + _SYNC_DAMPING * (1 - run.damping))
        for part in incumbent.budget.slices(run.length):
            value = _advance(incumbent.layout, self._state, self._contracts, run, part.start, part.stop)
            incumbent.count(len(part))
            incumbent.offer(self._contracts.best.point, value)
        return incumbent.value > before


@kernel
def _recount(layout: Layout, contracts: _Contracts) -> None:
    recount(layout, contracts.latest)
    recount(layout, contracts.best)


@inner
def _decode_and_cross(layout: Layout, state: State, contracts: _Contracts) -> bool:
    """Polish the contract that the beliefs point to, and say whether any part of it improved the best."""
    for i in range(len(layout.issues)):
        issue = layout.issues[i]
        move(layout, contracts.latest, i, top_position(state.beliefs, issue.at, issue.width))
    icm(layout, contracts.latest)
    gained = cross_over(layout, contracts.best, contracts.latest.point, contracts.differences)
    if gained:
        icm(layout, contracts.best)
    return gained


@kernel
def _advance(layout: Layout, state: State, contracts: _Contracts, run: Run, first: int, end: int) -> float:
    """Do these sweeps of the run. Returns the value of the best contract if it changed, or else -inf."""
    if first == 0:
        restart(layout, state, 1.0, run.noise, run.memory)
    gained, rule = False, UpdateRule(run.damping, 1.0, False, 0)
    for number in range(first, end):
        iterate(layout, state, rule, run.reinforcement * (number + 1) / run.length)
        if (run.length - 1 - number) % _SWEEPS_PER_DECODING == 0:
            gained |= _decode_and_cross(layout, state, contracts)
    return score(layout, contracts.best.point) if gained else -np.inf
