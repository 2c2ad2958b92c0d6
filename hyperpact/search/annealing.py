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
from hyperpact.search.scoring import score, value_of
from hyperpact.search.standing import Standing
from hyperpact.search.sweeps import top_position
from hyperpact.search.walks import Walk, move, polished, walk_from, weigh

# The best value after adding Gumbel noise is a draw from the Boltzmann distribution, with no exponential.
_GUMBEL = np.random.default_rng(0).gumbel(size=4096)
_STAGES = 50
_POLISHING_SWEEPS = 3


class Cooling(NamedTuple):
    """The first and last temperature, as shares of the typical stake."""

    hot: float = 0.55
    cold: float = 0.11


def anneal(standing: Standing, seed: int, sweeps: int | None, share: float, cooling: Cooling) -> None:
    """Cool over so many sweeps or, for None, over a share of the time that is left."""
    layout, budget, chance = standing.layout, standing.budget, chance_from(seed)
    walk, earnings = walk_from(layout, standing.point.copy()), aligned_zeros(len(layout.unary))
    best = standing.point.copy()
    left = budget.left
    for stage in range(_STAGES):
        temperature = standing.stake * cooling.hot * (cooling.cold / cooling.hot) ** (stage / (_STAGES - 1))
        if sweeps is None:
            usable = budget.left - (1 - share) * left - _POLISHING_SWEEPS * budget.sweep_seconds
            count = math.floor(usable / budget.sweep_seconds / (_STAGES - stage))
        else:
            count = math.ceil(sweeps / _STAGES)
        for part in budget.slices(count):
            standing.offer(best, _bathe(layout, walk, earnings, temperature, len(part), best, chance))
            standing.sweeps += len(part)
    for start in (walk.point, standing.point):
        if budget.affordable(1):
            point = polished(layout, start)
            standing.offer(point, value_of(layout, point))


@kernel
def _bathe(
    layout: Layout, walk: Walk, earnings: Floats, temperature: float, sweeps: int, best: Point, chance: Chance
) -> float:
    """Write the best contract of these sweeps to `best`. An issue is weighed again only after a change."""
    gain, most = 0.0, -np.inf
    for _ in range(sweeps):
        for i in range(len(walk.point)):
            issue = layout.issues[i]
            if walk.unsettled[i]:
                weigh(layout, walk, i)
                for x in range(0, issue.width, LANES):
                    store(earnings, issue.at + x, load(walk.earnings, x))
            for x in range(0, issue.width, LANES):
                noise = load(_GUMBEL, below(chance, len(_GUMBEL) - LANES))
                store(walk.earnings, x, load(earnings, issue.at + x) + noise * temperature)
            position = top_position(walk.earnings, 0, issue.width)
            if position != walk.point[i]:
                gain += earnings[issue.at + position] - earnings[issue.at + walk.point[i]]
                move(layout, walk, i, position)
            walk.unsettled[i] = False
        if gain > most:
            most = gain
            for i in range(len(best)):
                best[i] = walk.point[i]
    return score(layout, best)
