"""Good contracts away from the best one."""

from collections.abc import Iterator

import numpy as np

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Indices
from hyperpact.model.space import Point
from hyperpact.search.kernels.factor_scale import factor_scale_of
from hyperpact.search.kernels.layout import Layout, restricted
from hyperpact.search.kernels.scoring import value_of
from hyperpact.search.local.moves import LEAST_GAIN, Assignment, assignment_at, move, move_gains, score_values
from hyperpact.search.solver import single_run

_PENALTY_ROUNDS = 6
_PATIENT_PASSES = 24


def peaks_around(layout: Layout, best: Point, margin: float) -> Iterator[Point]:
    """For issues in turn: the best contract in which it has a value that, alone, would lose over `margin`."""
    if not len(layout.constraints):
        return
    gains, ends = move_gains(layout, best), np.cumsum(layout.issues["size"], dtype=np.int64)
    for issue in np.random.default_rng(0).permutation(
        np.flatnonzero(layout.issues["end"] > layout.issues["first"])
    ):
        costly = np.flatnonzero(gains[ends[issue] - layout.issues["size"][issue] : ends[issue]] < -margin)
        if len(costly):
            yield single_run(restricted(layout, {issue: costly})).point


def tries_apart(layout: Layout, chosen: Point, apart: int) -> Iterator[tuple[float, Point]]:
    """Good contracts that differ from each row of `chosen` in `apart` issues or more, with their values.

    The first try moves away from the first row. Later ones search with a penalty on each row's values, which
    rises while the answer stays too close to that row. A try that fails is worth -inf.
    """
    factor_scale, start = factor_scale_of(layout), chosen[0]
    penalties = np.full(len(chosen), factor_scale / 8)
    for _ in range(_PENALTY_ROUNDS):
        point = _moved_apart(layout, start, chosen, apart, factor_scale)
        yield value_of(layout, point) if (point != chosen).sum(axis=1).min() >= apart else -np.inf, point
        unary = layout.unary.copy()
        np.subtract.at(unary, layout.issues["at"] + chosen, penalties[:, None])
        start = single_run(layout._replace(unary=unary, whole=False)).point
        penalties *= np.where((start != chosen).sum(axis=1) < apart, 2.5, 0.5)


@inner
def _weigh_relief(
    assignment: Assignment, i: int, chosen: Point, shortfalls: Indices, relief: Indices
) -> None:
    """For each value of issue i: by how much moving to it would lower the summed shortfall of distance."""
    freed = 0
    for k in range(len(chosen)):
        freed += chosen[k, i] == assignment.point[i] and shortfalls[k] > 0
    for x in range(len(relief)):
        relief[x] = freed
    for k in range(len(chosen)):
        relief[chosen[k, i]] -= shortfalls[k] >= 0
    relief[assignment.point[i]] = 0


@kernel
def _moved_apart(layout: Layout, start: Point, chosen: Point, apart: int, factor_scale: float) -> Point:
    """Buy distance by single moves at a rising price, and take any gain that gives none of it back."""
    assignment = assignment_at(layout, start.copy())
    shortfalls, relief = np.full(len(chosen), apart), np.empty(len(assignment.scores), np.int64)
    for k in range(len(chosen)):
        for i in range(len(start)):
            shortfalls[k] -= chosen[k, i] != start[i]
    for number in range(2 * _PATIENT_PASSES):
        check_signals()
        price, moved = factor_scale * 1.6 ** (number - 16) if number < _PATIENT_PASSES else np.inf, False
        for i in range(len(start)):
            score_values(layout, assignment, i)
            _weigh_relief(assignment, i, chosen, shortfalls, relief[: layout.issues[i].size])
            old = new = np.int64(assignment.point[i])
            now = assignment.scores[old]
            for x in range(0, layout.issues[i].size):
                least = now - price * relief[x] if relief[x] > 0 else now + LEAST_GAIN * abs(now)
                if (
                    relief[x] >= 0
                    and assignment.scores[x] > least
                    and (new == old or assignment.scores[x] > assignment.scores[new])
                ):
                    new = np.int64(x)
            if new != old:
                for k in range(len(chosen)):
                    shortfalls[k] += int(chosen[k, i] == new) - int(chosen[k, i] == old)
                move(layout, assignment, i, int(new))
                moved = True
        if not moved and shortfalls.max() <= 0:
            break
    return assignment.point
