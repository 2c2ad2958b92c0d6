"""Simulated annealing by heat-bath moves: the baseline for max-sum."""

import math
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import Layout, aligned_zeros
from hyperpact.search.kernels.rng import Rng, below, rng_from
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.simd import LANES, load, store
from hyperpact.search.kernels.sweep import top_position
from hyperpact.search.local.moves import Assignment, assignment_at, icm, move, score_values

# The best value after adding Gumbel noise is a draw from the Boltzmann distribution, with no exponential.
_GUMBEL = np.random.default_rng(0).gumbel(size=4096)
_STAGES = 30
_SWEEPS_PER_CLIMB = 24
_QUENCHING_SWEEPS = 4


class Cooling(NamedTuple):
    """The first and last temperature, as shares of the typical factor_scale."""

    hot: float = 0.42
    cold: float = 0.1


class _Bath(NamedTuple):
    assignment: Assignment
    scores: Floats  # What each value of each issue earned when the issue was last weighed.
    climber: Assignment
    best: Point
    rng: Rng


def _bath_at(incumbent: Incumbent, seed: int) -> _Bath:
    layout, start = incumbent.layout, incumbent.point
    assignment, climber = assignment_at(layout, start.copy()), assignment_at(layout, start.copy())
    return _Bath(assignment, aligned_zeros(len(layout.unary)), climber, start.copy(), rng_from(seed))


def anneal(incumbent: Incumbent, seed: int, sweeps: int | None, share: float, cooling: Cooling) -> None:
    """Cool over so many sweeps or, for None, over a share of the time that is left."""
    budget, bath = incumbent.budget, _bath_at(incumbent, seed)
    kept_back = (1 - share) * budget.left if sweeps is None else 0.0
    stages = (
        _STAGES if sweeps else max(2, budget.affordable(_STAGES * _SWEEPS_PER_CLIMB) // _SWEEPS_PER_CLIMB)
    )
    for stage in range(stages):
        temperature = (
            incumbent.factor_scale * cooling.hot * (cooling.cold / cooling.hot) ** (stage / (stages - 1))
        )
        if sweeps is None:
            usable = (budget.left - kept_back) / budget.sweep_seconds - _QUENCHING_SWEEPS
            _soak(incumbent, bath, temperature, math.floor(usable / (stages - stage)))
        else:
            _soak(incumbent, bath, temperature, math.ceil(sweeps / stages))
    _soak(incumbent, bath, 0.0, _QUENCHING_SWEEPS)


def quench(incumbent: Incumbent) -> None:
    """Climb from the best contract for a few sweeps, as far as time allows."""
    if incumbent.budget.affordable(1):
        _soak(incumbent, _bath_at(incumbent, 0), 0.0, _QUENCHING_SWEEPS)


def _soak(incumbent: Incumbent, bath: _Bath, temperature: float, sweeps: int) -> None:
    for part in incumbent.budget.slices(sweeps):
        incumbent.offer(
            bath.best, _heat(incumbent.layout, bath, temperature, int(incumbent.sweeps), len(part))
        )
        incumbent.count(len(part))


@kernel
def _heat(layout: Layout, bath: _Bath, temperature: float, done: int, sweeps: int) -> float:
    """Sweep, climbing now and then. Leaves the highest peak in `bath.best`, and returns its value."""
    assignment, most = bath.assignment, -np.inf
    for number in range(done + 1, done + sweeps + 1):
        for i in range(len(assignment.point)):
            issue = layout.issues[i]
            if assignment.unsettled[i]:
                score_values(layout, assignment, i)
                for x in range(0, issue.width, LANES):
                    store(bath.scores, issue.at + x, load(assignment.scores, x))
            for x in range(0, issue.width, LANES):
                noise = load(_GUMBEL, below(bath.rng, len(_GUMBEL) - LANES))
                store(assignment.scores, x, load(bath.scores, issue.at + x) + noise * temperature)
            move(layout, assignment, i, top_position(assignment.scores, 0, issue.width))
            assignment.unsettled[i] = False
        climbing = number % _SWEEPS_PER_CLIMB == 0
        if climbing:
            for i in range(len(assignment.point)):
                move(layout, bath.climber, i, assignment.point[i])
            icm(layout, bath.climber)
        if climbing or temperature == 0:
            point = bath.climber.point if climbing else assignment.point
            value = score(layout, point)
            for i in range(len(point) if value > most else 0):
                bath.best[i] = point[i]
            most = max(most, value)
    return most
