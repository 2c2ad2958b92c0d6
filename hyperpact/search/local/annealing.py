"""Simulated annealing by heat-bath (Gibbs) moves: the baseline for max-sum, and the search for a front.

A chain maximises one graph's value, or a welfare function of several parties' utilities. For that, the
layout has a copy of the issues for each party, and the copies move together.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from hyperpact.compiled import check_signals, inline, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.incumbent import Incumbent
from hyperpact.search.kernels.layout import Layout, aligned_zeros
from hyperpact.search.kernels.rng import Rng, below, rng_from
from hyperpact.search.kernels.scoring import score
from hyperpact.search.kernels.simd import LANES, load, store
from hyperpact.search.kernels.sweep import top_position
from hyperpact.search.local.moves import Assignment, assignment_at, icm, move, score_values
from hyperpact.search.local.scalarisation import Scalarisation, scalarise

# The best value after adding Gumbel noise is a draw from the Boltzmann distribution, with no exponential.
_GUMBEL = np.random.default_rng(0).gumbel(size=4096)
_STAGES = 30
_SWEEPS_PER_CLIMB = 24
_QUENCHING_SWEEPS = 4
_LEAST_GAIN = 1e-11  # In welfare. Less may be rounding.


class Cooling(NamedTuple):
    """The first and last temperature, as shares of the factor scale."""

    hot: float = 0.42
    cold: float = 0.1


class _Chain(NamedTuple):
    assignment: Assignment
    scores: Floats  # The conditional scores of each issue, which hold until it is unsettled.
    best: Point
    rng: Rng


class _Parties(NamedTuple):
    """What a chain needs in order to maximise welfare."""

    welfare: Scalarisation
    utilities: Floats  # Of the chain's contract, before caps.
    bases: Floats  # The same without the issue that is being moved.
    welfares: Floats  # For each value of that issue.
    most: Floats  # One number: the welfare of the chain's best contract.


@register_jitable
def _chain(layout: Layout, assignment: Assignment, best: Point, rng: Rng) -> _Chain:
    return _Chain(assignment, aligned_zeros(len(layout.unary)), best.copy(), rng)


def _started(incumbent: Incumbent, seed: int) -> tuple[_Chain, Assignment]:
    """A chain at the incumbent, and a second assignment on which ICM climbs from it."""
    layout, start = incumbent.layout, incumbent.point
    chain = _chain(layout, assignment_at(layout, start.copy()), start, rng_from(seed))
    return chain, assignment_at(layout, start.copy())


def anneal(incumbent: Incumbent, seed: int, sweeps: int | None, share: float, cooling: Cooling) -> None:
    """Cool over so many sweeps or, for None, over a share of the time that is left."""
    budget, state = incumbent.budget, _started(incumbent, seed)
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
            _hold(incumbent, state, temperature, math.floor(usable / (stages - stage)))
        else:
            _hold(incumbent, state, temperature, math.ceil(sweeps / stages))
    _hold(incumbent, state, 0.0, _QUENCHING_SWEEPS)


def quench(incumbent: Incumbent) -> None:
    """Climb from the best contract for a few sweeps, as far as time allows."""
    if incumbent.budget.affordable(1):
        _hold(incumbent, _started(incumbent, 0), 0.0, _QUENCHING_SWEEPS)


def _hold(incumbent: Incumbent, state: tuple[_Chain, Assignment], temperature: float, sweeps: int) -> None:
    """Hold one temperature for so many sweeps, as far as time allows."""
    chain, climber = state
    for part in incumbent.budget.slices(sweeps):
        value = _sample(incumbent.layout, chain, climber, temperature, int(incumbent.sweeps), len(part))
        incumbent.offer(chain.best, value)
        incumbent.count(len(part))


@kernel
def _sample(
    layout: Layout, chain: _Chain, climber: Assignment, temperature: float, done: int, sweeps: int
) -> float:
    """Sweep, with ICM now and then. Leaves the best local optimum in `chain.best`, and returns its value."""
    assignment, most = chain.assignment, -np.inf
    for number in range(done + 1, done + sweeps + 1):
        _sweep(layout, chain, temperature, None)
        climbing = number % _SWEEPS_PER_CLIMB == 0
        if climbing:
            for i in range(len(assignment.point)):
                move(layout, climber, i, assignment.point[i])
            icm(layout, climber)
        if climbing or temperature == 0:
            point = climber.point if climbing else assignment.point
            value = score(layout, point)
            for i in range(len(point) if value > most else 0):
                chain.best[i] = point[i]
            most = max(most, value)
    return most


@kernel
def anneal_welfare(
    layout: Layout,
    start: Assignment,
    utilities: Floats,
    welfare: Scalarisation,
    heat: float,
    sweeps: int,
    rng: Rng,
) -> Point:
    """The contract of most welfare met while cooling from `start`, which has these utilities.

    The temperature falls evenly to 0, from `heat` times what a random change of one issue loses.
    """
    chain = _chain(layout, start, start.point[: len(start.point) // len(utilities)], rng)
    parties = _Parties(welfare, utilities, utilities.copy(), np.empty(len(start.scores)), np.full(1, -np.inf))
    loss = _sweep(layout, chain, 0.0, parties)
    for done in range(sweeps + 1):
        check_signals()
        _sweep(layout, chain, heat * loss * (1 - done / sweeps), parties)
    return chain.best


@inner
def _sweep(layout: Layout, chain: _Chain, temperature: float, parties: _Parties | None) -> float:
    """Draw each issue's value in turn. With `parties`, returns the mean welfare that a random value loses."""
    assignment, count, loss = chain.assignment, len(chain.best), 0.0
    copies = 1 if parties is None else len(parties.utilities)
    for i in range(count):
        for p in range(copies):
            _refresh(layout, chain, p * count + i)
        issue = layout.issues[i]
        scores, at = chain.scores, np.int64(issue.at)
        if parties is not None:
            loss += _score_welfare(layout, chain, parties, i) / count
            scores, at = parties.welfares, np.int64(0)
        for x in range(0, issue.width, LANES):
            noise = load(_GUMBEL, below(chain.rng, len(_GUMBEL) - LANES))
            store(assignment.scores, x, load(scores, at + x) + noise * temperature)
        drawn = top_position(assignment.scores, 0, issue.width)
        for p in range(copies):
            move(layout, assignment, p * count + i, drawn)
            assignment.unsettled[p * count + i] = False
            if parties is not None:
                parties.utilities[p] = (
                    parties.bases[p] + chain.scores[layout.issues[p * count + i].at + drawn]
                )
    return loss


@inline
def _refresh(layout: Layout, chain: _Chain, i: int) -> None:
    if chain.assignment.unsettled[i]:
        issue = layout.issues[i]
        score_values(layout, chain.assignment, i)
        for x in range(0, issue.width, LANES):
            store(chain.scores, issue.at + x, load(chain.assignment.scores, x))


@inline
def _score_welfare(layout: Layout, chain: _Chain, parties: _Parties, i: int) -> float:
    """Fill `parties.welfares` for issue i, and keep a new best contract. Returns the top less the mean."""
    issue, point, welfares = layout.issues[i], chain.assignment.point, parties.welfares
    scores, stride = chain.scores[issue.at :], len(chain.scores) // len(parties.bases)
    for p in range(len(parties.bases)):
        parties.bases[p] = parties.utilities[p] - scores[p * stride + point[i]]
    scalarise(parties.welfare, parties.bases, scores, stride, welfares[: issue.size], chain.assignment.scores)
    total = 0.0
    for x in range(issue.size):
        total += welfares[x]
    for x in range(issue.size, issue.width):
        welfares[x] = -np.inf
    top = top_position(welfares, 0, issue.width)
    if welfares[top] > parties.most[0] + _LEAST_GAIN:
        parties.most[0] = welfares[top]
        for k in range(len(chain.best)):
            chain.best[k] = top if k == i else point[k]
    return welfares[top] - total / issue.size
