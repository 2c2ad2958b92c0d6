"""Replicator dynamics: a population in which strategies that earn more than the average spread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperpact.analysis.statistics import ROUNDING, resampled_means
from hyperpact.model.graph import Floats, Indices

_HORIZON = 200  # In units of one over the spread of the payoffs.
_POINTS = 201
_RESAMPLES = 200
_TAIL = 0.01  # Not 0.025: shares jump where strategies nearly tie, and percentiles then cover too little.


@dataclass(frozen=True)
class Replicator:
    """`low` and `high` are the 95% intervals of `shares`, and likewise for `regret`."""

    times: list[float]
    shares: dict[str, list[float]]  # From equal shares, by the mean payoffs.
    low: dict[str, list[float]]
    high: dict[str, list[float]]
    regret: dict[str, float]  # How far each strategy is behind the best against the last population.
    regret_low: dict[str, float]
    regret_high: dict[str, float]


def replicate(strategies: list[str], opponents: Indices, samples: Sequence[Floats]) -> Replicator:
    """For every mix of opponents: each strategy's seats in it, and its payoff in each draw against it."""
    means = np.array([rows.mean(axis=0) for rows in samples])
    games = np.concatenate([means[None], resampled_means(samples, _RESAMPLES)])
    spreads = np.ptp(games, axis=(1, 2))
    spreads[spreads <= ROUNDING] = 1
    times = np.linspace(0, _HORIZON, _POINTS)
    shares, regrets = _integrate(opponents, games / spreads[:, None, None], times)

    def with_interval(by_game: Floats) -> list[dict]:
        low, high = np.quantile(by_game, [_TAIL, 1 - _TAIL], axis=0)
        tables = by_game[0], np.minimum(low, by_game[0]), np.maximum(high, by_game[0])
        return [dict(zip(strategies, table.tolist(), strict=True)) for table in tables]

    return Replicator(
        (times / spreads[0]).tolist(), *with_interval(shares), *with_interval(regrets * spreads[:, None])
    )


def _integrate(opponents: Indices, games: Floats, times: Floats) -> tuple[Floats, Floats]:
    """For each table of payoffs: every strategy's share at each time, and its regret at the last."""
    from scipy.integrate import solve_ivp
    from scipy.special import gammaln, softmax

    log_orders = -gammaln(opponents + 1).sum(axis=1)

    def fitness(log_shares: Floats) -> Floats:
        chances = softmax(log_orders + log_shares.reshape(len(games), -1) @ opponents.T, axis=1)
        return (chances[:, None] @ games)[:, 0]

    # Each share's logarithm grows with its fitness, up to a term that all have in common.
    start = np.zeros(games[:, 0].size)
    path = solve_ivp(
        lambda _, x: fitness(x).ravel(), times[[0, -1]], start, t_eval=times, rtol=1e-8, atol=1e-6
    ).y
    last = fitness(path[:, -1])
    return softmax(path.reshape(*last.shape, -1), axis=1), last.max(axis=1, keepdims=True) - last
