"""Simulated annealing by heat-bath moves: the baseline for max-sum."""

import math
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.chance import Chance, below, chance_from
from hyperpact.search.lanes import LANES, load, store
from hyperpact.search.layout import Layout, aligned_zeros
from hyperpact.search.scoring import score
from hyperpact.search.standing import Standing
from hyperpact.search.sweeps import top_position
from hyperpact.search.walks import Walk, climb, move, walk_from, weigh

# The best value after adding Gumbel noise is a draw from the Boltzmann distribution, with no exponential.
_GUMBEL = np.random.default_rng(0).gumbel(size=4096)
_STAGES = 30
_SWEEPS_PER_CLIMB = 24
_QUENCHING_SWEEPS = 4


class Cooling(NamedTuple):
    """The first and last temperature, as shares of the typical stake."""

    hot: float = 0.42
    cold: float = 0.1


class _Bath(NamedTuple):
    walk: Walk
    earnings: Floats  # What each value of each issue earned when the issue was last weighed.
    climber: Walk
    best: Point
    chance: Chance


def _bath_at(standing: Standing, seed: int) -> _Bath:
    layout, start = standing.layout, standing.point
    walk, climber = walk_from(layout, start.copy()), walk_from(layout, start.copy())
    return _Bath(walk, aligned_zeros(len(layout.unary)), climber, start.copy(), chance_from(seed))


def anneal(standing: Standing, seed: int, sweeps: int | None, share: float, cooling: Cooling) -> None:
    """Cool over so many sweeps or, for None, over a share of the time that is left."""
    budget, bath = standing.budget, _bath_at(standing, seed)
    kept_back = (1 - share) * budget.left if sweeps is None else 0.0
    stages = (
        _STAGES if sweeps else max(2, budget.affordable(_STAGES * _SWEEPS_PER_CLIMB) // _SWEEPS_PER_CLIMB)
    )
    for stage in range(stages):
        temperature = standing.stake * cooling.hot * (cooling.cold / cooling.hot) ** (stage / (stages - 1))
        if sweeps is None:
            usable = (budget.left - kept_back) / budget.sweep_seconds - _QUENCHING_SWEEPS
            _soak(standing, bath, temperature, math.floor(usable / (stages - stage)))
        else:
            _soak(standing, bath, temperature, math.ceil(sweeps / stages))
    _soak(standing, bath, 0.0, _QUENCHING_SWEEPS)


def quench(standing: Standing) -> None:
    """Climb from the best contract for a few sweeps, as far as time allows."""
    if standing.budget.affordable(1):
        _soak(standing, _bath_at(standing, 0), 0.0, _QUENCHING_SWEEPS)


def _soak(standing: Standing, bath: _Bath, temperature: float, sweeps: int) -> None:
    for part in standing.budget.slices(sweeps):
        standing.offer(bath.best, _heat(standing.layout, bath, temperature, int(standing.sweeps), len(part)))
        standing.count(len(part))


@kernel
def _heat(layout: Layout, bath: _Bath, temperature: float, done: int, sweeps: int) -> float:
    """Sweep, climbing now and then. Leaves the highest peak in `bath.best`, and returns its value."""
    walk, most = bath.walk, -np.inf
    for number in range(done + 1, done + sweeps + 1):
        for i in range(len(walk.point)):
            issue = layout.issues[i]
            if walk.unsettled[i]:
                weigh(layout, walk, i)
                for x in range(0, issue.width, LANES):
                    store(bath.earnings, issue.at + x, load(walk.earnings, x))
            for x in range(0, issue.width, LANES):
                noise = load(_GUMBEL, below(bath.chance, len(_GUMBEL) - LANES))
                store(walk.earnings, x, load(bath.earnings, issue.at + x) + noise * temperature)
            move(layout, walk, i, top_position(walk.earnings, 0, issue.width))
            walk.unsettled[i] = False
        climbing = number % _SWEEPS_PER_CLIMB == 0
        if climbing:
            for i in range(len(walk.point)):
                move(layout, bath.climber, i, walk.point[i])
            climb(layout, bath.climber)
        if climbing or temperature == 0:
            point = bath.climber.point if climbing else walk.point
            value = score(layout, point)
            for i in range(len(point) if value > most else 0):
                bath.best[i] = point[i]
            most = max(most, value)
    return most
