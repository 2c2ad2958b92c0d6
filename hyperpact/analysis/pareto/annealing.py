"""The moves of the search for a front: annealing towards a goal, and trying a contract's neighbours."""

from typing import NamedTuple

import numpy as np

from hyperpact.analysis.pareto.archive import TIE, Archive, admit
from hyperpact.analysis.pareto.assembly import Assembly, Tour, choose, go_to, survey
from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.kernels.rng import Rng, uniform

SUM, LEAST, PRODUCT = range(3)
_TIE_BREAK = 1e-3
_SHORTFALL_COST = 3.0
_COLD_SWEEPS = 2


class Goal(NamedTuple):
    """The sum, the least or the product of the weighted gains over `floors`.

    A sum pays dearly for losses. A product's logarithms are linear below 1, so that it leads out of losses.
    """

    kind: int
    weights: Floats
    floors: Floats


@inner
def _merit(goal: Goal, options: Floats, x: int, caps: Floats) -> float:
    total, least = 0.0, np.inf
    for p in range(len(caps)):
        gain = min(options[x, p], caps[p]) - goal.floors[p]
        weighted = gain * goal.weights[p]
        if goal.kind == SUM:
            total += weighted + _SHORTFALL_COST * min(gain, 0.0)
        elif goal.kind == PRODUCT:
            total += np.log(weighted) if weighted > 1 else weighted - 1
        elif goal.weights[p] > 0:
            total, least = total + weighted, min(least, weighted)
    return least + _TIE_BREAK * total / len(caps) if least < np.inf else total


@kernel
def annealed(
    assembly: Assembly, tour: Tour, start: Point, goal: Goal, heat: float, sweeps: int, rng: Rng
) -> Point:
    """The best contract met while cooling from `start`, by heat-bath moves of one issue.

    The first temperature is `heat` times what a random change of one issue loses.
    """
    go_to(assembly, tour, start)
    best, best_merit, merits, loss = start.copy(), -np.inf, np.empty(len(tour.options)), 0.0
    for sweep in range(sweeps + _COLD_SWEEPS):
        check_signals()
        temperature = heat * loss * (1 - (sweep - 1) / sweeps) if sweep > 0 else 0.0
        for i in range(len(start)):
            size, x, mean = survey(assembly, tour, i), tour.point[i], 0.0
            for option in range(size):
                merits[option] = _merit(goal, tour.options, option, assembly.caps)
                mean += merits[option] / size
            for option in range(size):
                x = option if merits[option] > merits[x] else x
            top = merits[x]
            if top > best_merit + TIE:
                best_merit = top
                for k in range(len(best)):
                    best[k] = x if k == i else tour.point[k]
            if sweep == 0:
                loss += (top - mean) / len(start)
            choose(assembly, tour, i, _drawn(merits, size, top, temperature, rng) if temperature > 0 else x)
    return best


@inner
def _drawn(merits: Floats, size: int, top: float, temperature: float, rng: Rng) -> int:
    total = 0.0
    for x in range(size):
        cost = (top - merits[x]) / temperature
        total += np.exp(-cost) if cost < 12 else 0.0
        merits[x] = total
    mark, x = uniform(rng) * total, 0
    while x < size - 1 and merits[x] <= mark:
        x += 1
    return x


@kernel
def admit_around(assembly: Assembly, tour: Tour, archive: Archive, points: Point, slack: float) -> None:
    """Offer the archive each contract, and with `slack` those that differ from it in one issue."""
    vector = np.empty(len(tour.utilities))
    for point in points:
        go_to(assembly, tour, point)
        for p in range(len(vector)):
            vector[p] = min(tour.utilities[p], assembly.caps[p])
        admit(archive, vector, tour.point, TIE)
        for i in range(len(point)):
            check_signals()
            for x in range(survey(assembly, tour, i)):
                for p in range(len(vector)):
                    vector[p] = min(tour.options[x, p], assembly.caps[p])
                tour.point[i] = x
                admit(archive, vector, tour.point, slack)
            tour.point[i] = point[i]
