"""Replicator dynamics: a population in which strategies that earn more than the average spread."""

from dataclasses import dataclass

import numpy as np

from hyperpact.analysis.statistics import ROUNDING
from hyperpact.model.graph import Floats, Indices

_HORIZON = 200  # In units of one over the spread of the payoffs.
_POINTS = 201


@dataclass(frozen=True)
class Replicator:
    times: list[float]
    shares: dict[str, list[float]]  # From equal shares.
    regret: dict[str, float]  # How far each strategy is behind the best against the last population.


def replicate(strategies: list[str], opponents: Indices, payoffs: Floats) -> Replicator:
    """Both tables have a row for every mix of opponents and a column per strategy: its seats, its payoff."""
    from scipy.integrate import solve_ivp
    from scipy.special import gammaln, softmax

    log_orders = -gammaln(opponents + 1).sum(axis=1)

    def fitness(log_shares: Floats) -> Floats:
        return softmax(log_orders + opponents @ log_shares) @ payoffs

    spread = np.ptp(payoffs)
    times = np.linspace(0, _HORIZON / spread if spread > ROUNDING else _HORIZON, _POINTS)
    # Each share's logarithm grows with its fitness, up to a term that all have in common.
    start = np.zeros(len(strategies))
    path = solve_ivp(lambda _, x: fitness(x), times[[0, -1]], start, t_eval=times, rtol=1e-8, atol=1e-8).y
    last = fitness(path[:, -1])
    return Replicator(
        times.tolist(),
        dict(zip(strategies, softmax(path, axis=0).tolist(), strict=True)),
        dict(zip(strategies, (last.max() - last).tolist(), strict=True)),
    )
